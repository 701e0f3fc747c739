#include "tables.h"

#ifdef LPD_DOTPROD
#define TABLE lpd_dotprod_kernels
#define NAME "dotprod"
#define TARGET __attribute__((target("arch=armv8.2-a+dotprod")))
#define TILE 8
#define HAS_DOT_PRODUCT
#include "arm.h"
#include "template.h"
#endif
