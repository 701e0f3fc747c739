/* The caller's frame, and the grey planes made from it. */
#ifndef LPD_IMAGE_H
#define LPD_IMAGE_H

#include "simd/kernels.h"

typedef struct {
    int32_t x, y, width, height;
} lpd_rect;

lpd_status lpd_image_check(const lpd_image *image);
/* A view of a part of the image. Its corner is at even coordinates, where chroma samples start. */
lpd_image lpd_image_part(const lpd_image *image, lpd_rect part);
lpd_image lpd_plane_image(const lpd_plane *plane);

/* (R + 2G + B) / 4, or Y, at the image's size. `out` needs a stride of at least LPD_BLOCK. */
void lpd_luma(const lpd_kernels *kernels, const lpd_image *image, const lpd_plane *out);
/* The same at half the size, rounded down, in one pass. */
void lpd_half_luma(const lpd_kernels *kernels, const lpd_image *image, const lpd_plane *out);

#endif
