/* Acc maps: the length so far of each vertical run of edge pixels. */
#ifndef LPD_ACC_H
#define LPD_ACC_H

#include "imgproc/image.h"

/* Counts down the columns, or up them if `reverse`, the pixels over `threshold`, up to 255.
 * Strides are whole blocks. */
void lpd_acc_map(const lpd_kernels *kernels, const lpd_plane *values, uint8_t threshold,
                 int reverse, const lpd_plane *out);

#endif
