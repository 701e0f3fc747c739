/* Stands in for the compiler's header: a processor that has every feature. */
#define __builtin_cpu_supports(feature) 1
#define __get_cpuid_count(leaf, subleaf, eax, ebx, ecx, edx)                                       \
    (*(eax) = *(ebx) = *(ecx) = *(edx) = ~0u)
