/* What has changed in a fixed camera's view, from a sparse sample of each frame. */
#ifndef LPD_CHANGES_H
#define LPD_CHANGES_H

#include "core/buffer.h"
#include "imgproc/image.h"

#define LPD_MAX_REGIONS 8

typedef struct {
    lpd_rect area;                  /* of the frame */
    int32_t halvings;               /* a sample is the mean of 2^halvings pixels of one row */
    int32_t columns, rows;          /* of cells, each 4x4 samples */
    int32_t updates;                /* so far, up to 3 */
    float noise;                    /* a quiet cell's difference */
    uint8_t *now, *searched, *lane; /* samples: this frame, the last searched, the empty lane */
    uint8_t *wanted, *changed;      /* for each cell */
    uint8_t *line;
    uint16_t *sums;
    lpd_buffer memory;
} lpd_changes;

/* Starts afresh on an area of frames like this one, for plates from `min_size`. */
lpd_status lpd_changes_start(lpd_changes *changes, const lpd_image *image, lpd_rect area,
                             float min_size, const lpd_options *options);
/* Marks the cells that differ from when they were last searched. Returns how many do. */
int32_t lpd_changes_update(lpd_changes *changes, const lpd_kernels *kernels,
                           const lpd_image *image);
int lpd_changes_touch(const lpd_changes *changes, lpd_box box);
/* Up to LPD_MAX_REGIONS boxes around the changed cells, each with at least `margin` around it. */
int32_t lpd_changes_regions(const lpd_changes *changes, float margin, lpd_box *regions);
/* Takes the changed cells, or all, as searched. */
void lpd_changes_accept(lpd_changes *changes, int all);

/* Takes the cells that are at rest, and outside the vehicles' boxes, for the empty lane. */
void lpd_changes_learn_lane(lpd_changes *changes, const lpd_box *vehicles, int32_t count);
int lpd_changes_show_lane(const lpd_changes *changes, lpd_box box);

#endif
