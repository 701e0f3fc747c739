/* Banks of int8 filters, as the refiner's layers and the SVM's vectors are stored. */
#ifndef LPD_FILTERS_H
#define LPD_FILTERS_H

#include "simd/kernels.h"
#include "core/reader.h"

#define LPD_MAX_FILTERS 4096
#define LPD_MAX_FILTER_INPUTS 4096
/* Take inputs 0, 1, 4, 5, 8, 9, 12 and 13 of a group, or the other eight. Their positive weights
 * add up to at most this, and so do their negative ones: 127 times it fits 16 bits. */
#define LPD_MAX_WEIGHT_SUM 258

/* Reads filters that take `inputs` values, a multiple of LPD_FILTER_GROUP. */
void lpd_filters_read(lpd_filters *filters, lpd_reader *reader, int32_t inputs);

#endif
