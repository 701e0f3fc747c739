/* Function qualifiers. TARGET lets one set of compiler flags serve every instruction set. */
#include <string.h>

#define KERNEL static TARGET
#ifdef __GNUC__
#define OP static inline __attribute__((always_inline)) TARGET
#else
#define OP static inline
#endif
