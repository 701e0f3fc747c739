/* CAMShift from a grid of seeds, with the windows climbing side by side and merging as they meet.
 * Sizes and places are in the pixels of the map's first octave. */
#ifndef LPD_TEXTURE_WINDOWS_H
#define LPD_TEXTURE_WINDOWS_H

#include "core/method.h"
#include "texture/score_map.h"

#define LPD_MAX_WINDOWS 512

typedef struct {
    lpd_box box;      /* first, for lpd_boxes_merge */
    lpd_blob blob;    /* as last measured */
    int32_t octave;   /* on which it was measured */
    lpd_rect settled; /* the box in which the blob came to rest, if it has */
} lpd_texture_window;

typedef struct {
    /* After a climb, each blob is in the pixels of its own octave. */
    lpd_texture_window items[LPD_MAX_WINDOWS];
    int32_t count;

    lpd_texture_map *map;
    const lpd_observer *observer;
    lpd_camshift_rules rules;
    int32_t reading, seed_side, pitch, columns, seed_count, next_seed;
    int64_t allowance; /* pixels that windows may still read, which bounds the worst scene's time */
    lpd_plate shown[LPD_MAX_WINDOWS];
} lpd_texture_windows;

/* Lays out the seeds for plates of these sizes. The observer may be NULL. */
void lpd_texture_windows_start(lpd_texture_windows *windows, lpd_texture_map *map, int32_t reading,
                               float min_size, float max_size, const lpd_observer *observer);
/* Takes the next seeds that touch a plate, usually all of them, up to their blobs.
 * Returns 0 when none is left. A window ends early if it far outgrows one of the `known` plates (in
 * the image's pixels) whose score is at least `sure`. */
int lpd_texture_windows_climb(lpd_texture_windows *windows, const lpd_plates *known, float sure);

/* The mean weight over a blob's bar, from 0 to 1. */
float lpd_texture_density(const lpd_blob *blob);

#endif
