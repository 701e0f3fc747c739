/* What moves in a fixed camera's view, and what the view is without it, from a sparse sample. */
#ifndef LPD_TRACKING_MOTION_H
#define LPD_TRACKING_MOTION_H

#include "core/detector.h"

/* 4x4 samples each: of this frame, of the last that was searched here, and of the background. */
typedef struct {
    uint8_t now[16], searched[16], background[16];
    uint8_t wanted, changed, learnt;
} lpd_cell;

typedef struct {
    lpd_rect area;
    int32_t side, columns, rows; /* a cell's pixels, and the cells */
    float noise;
    int32_t changed; /* cells, in this frame */
    lpd_buffer cells;
} lpd_motion;

typedef enum { LPD_UNKNOWN, LPD_BACKGROUND, LPD_FOREGROUND } lpd_scenery;

/* Whether plates are wanted within `margin` pixels of a point. */
int lpd_is_watched(const lpd_options *options, const lpd_image *image, lpd_point at, float margin);
/* The bytes of the cells for such a frame. */
size_t lpd_motion_size(const lpd_image *image, const lpd_scope *scope);
lpd_status lpd_motion_start(lpd_motion *motion, const lpd_options *options, const lpd_image *image,
                            const lpd_scope *scope);
/* Marks the cells that differ from when they last did. Returns how many do. */
int32_t lpd_motion_update(lpd_motion *motion, const lpd_image *image);
/* A box around the next band of changed cells from `*row` down; without width if there is none. */
lpd_box lpd_motion_region(const lpd_motion *motion, int32_t *row);
int lpd_motion_touches(const lpd_motion *motion, lpd_box box);
/* Learning takes the unchanged cells for background. Occupied ones count as changed. */
void lpd_motion_occupy(lpd_motion *motion, lpd_box box);
void lpd_motion_learn(lpd_motion *motion);
/* Darkness and glare count as foreground. */
lpd_scenery lpd_motion_scenery(const lpd_motion *motion, lpd_box box);

#endif
