/* Haar-AdaBoost: boosted ferns on differences of box means. The `ferns` kernel scores them. */
#ifndef LPD_HAAR_H
#define LPD_HAAR_H

#include "simd/kernels.h"
#include "core/reader.h"

#define LPD_MAX_STAGES 128
#define LPD_MAX_TIERS 8
/* The votes of a stage add up within a byte. */
#define LPD_MAX_VOTE 63

/* Reads a cascade whose tests name features under `feature_count`. */
void lpd_ferns_read(lpd_ferns *ferns, lpd_reader *reader, int32_t feature_count);
/* The same ferns under that set of floors, or under their last. */
lpd_ferns lpd_ferns_tier(const lpd_ferns *ferns, int32_t tier);
/* How many entries `features` has, and so the offsets that the kernel needs. */
int32_t lpd_ferns_operands(const lpd_ferns *ferns);

#endif
