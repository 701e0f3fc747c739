/* The frame in colour at 1, 1/2, 1/4 ... of its size. A pixel's bytes lie together, unlike the
 * luma pyramid's planes, because the texture SVM gathers scattered pixels. */
#ifndef LPD_COLOUR_H
#define LPD_COLOUR_H

#include "core/buffer.h"
#include "imgproc/image.h"

#define LPD_COLOUR_BYTES 4
#define LPD_COLOUR_BORDER 5
#define LPD_MAX_COLOUR_LEVELS 16

/* A pixel is red, green and blue of 0 to 127, then a zero. Sides round up, and the edge pixels
 * are repeated LPD_COLOUR_BORDER times all round. */
typedef struct {
    lpd_plane levels[LPD_MAX_COLOUR_LEVELS];
    lpd_buffer memory;
} lpd_colour_pyramid;

/* The image is checked and has colour. YUV is read as BT.601 in limited range. */
lpd_status lpd_colour_build(lpd_colour_pyramid *pyramid, const lpd_image *image, int32_t count);

#endif
