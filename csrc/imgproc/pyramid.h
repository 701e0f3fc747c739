/* Luma at 1, 2/3, 1/2, 1/3, 1/4 ... of the frame's size: steps that need only byte averages. */
#ifndef LPD_PYRAMID_H
#define LPD_PYRAMID_H

#include "core/buffer.h"
#include "imgproc/image.h"

#define LPD_MAX_LEVELS 32

typedef struct {
    lpd_plane plane; /* safe to read four blocks past any row's end */
    float step;      /* frame pixels for one of this level's */
} lpd_level;

typedef struct {
    lpd_level levels[LPD_MAX_LEVELS]; /* finest first */
    int32_t count;
    lpd_buffer memory;
} lpd_pyramid;

/* Builds the levels from the coarsest whose step is at most `finest` (0.5 or more; under 1 the
 * frame is enlarged) to the last whose step is at most `coarsest`. */
lpd_status lpd_pyramid_build(lpd_pyramid *pyramid, const lpd_kernels *kernels,
                             const lpd_image *image, float finest, float coarsest);

#endif
