/* Luma at 1, 2/3, 1/2, 1/3, 1/4 ... of the frame's size: steps that need only byte averages. */
#ifndef LPD_PYRAMID_H
#define LPD_PYRAMID_H

#include "core/buffer.h"
#include "imgproc/image.h"

#define LPD_MAX_LEVELS 32

typedef struct {
    lpd_plane plane; /* unless borrowed, safe to read four blocks past any row's end */
    float step;      /* frame pixels for one of this level's */
} lpd_level;

typedef struct {
    lpd_level levels[LPD_MAX_LEVELS]; /* finest first */
    int32_t count;
    int32_t first;     /* of a plan: the levels before this are only steps towards the others */
    int32_t borrows;   /* whether the frame's own luma is the first level */
    lpd_buffer memory; /* for lpd_pyramid_build */
} lpd_pyramid;

/* Plans the levels from the coarsest whose step is at most `finest` (0.5 or more; under 1 the
 * frame is enlarged) to the last whose step is at most `coarsest`. It reads no pixel. One that may
 * borrow must not be written to, nor outlast the frame. */
void lpd_pyramid_plan(lpd_pyramid *pyramid, const lpd_image *image, float finest, float coarsest,
                      int may_borrow);
/* The bytes that a plan needs, in whole cache lines. */
uint64_t lpd_pyramid_size(const lpd_pyramid *pyramid);
/* Makes the planned levels, and drops those before the first. */
void lpd_pyramid_fill(lpd_pyramid *pyramid, const lpd_kernels *kernels, const lpd_image *image,
                      uint8_t *memory);
/* All three, in the pyramid's own memory, and without borrowing. */
lpd_status lpd_pyramid_build(lpd_pyramid *pyramid, const lpd_kernels *kernels,
                             const lpd_image *image, float finest, float coarsest);

#endif
