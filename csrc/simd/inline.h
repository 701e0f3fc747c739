/* Function qualifiers. TARGET lets one set of compiler flags serve every instruction set. */
#include <string.h>

#define KERNEL static TARGET
#ifdef __GNUC__
#define OP static inline __attribute__((always_inline)) TARGET
#define UNROLLED _Pragma("GCC unroll 16")
#else
#define UNROLLED
#define OP static inline
#endif
