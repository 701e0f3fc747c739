/* Vertical edges, and Otsu's threshold between them and the rest. */
#ifndef LPD_GRADIENT_H
#define LPD_GRADIENT_H

#include "imgproc/image.h"

/* |[1, 0, -1]| along rows; 0 in the first and last column. Both planes have a block of padding
 * after their last row. */
void lpd_gradient(const lpd_kernels *kernels, const lpd_plane *luma, const lpd_plane *out);

/* The level that best parts the histogram into `<= level` and `> level`. */
uint8_t lpd_otsu(const uint32_t histogram[256]);

/* Otsu's threshold of the gradient, from a grid of about `samples` pixels. */
uint8_t lpd_edge_threshold(const lpd_plane *luma, int32_t samples);

#endif
