/* Box geometry, and the merging of boxes that show one plate. */
#ifndef LPD_BOXES_H
#define LPD_BOXES_H

#include "lpd.h"

/* A list with room for `capacity`. */
typedef struct {
    lpd_plate *items;
    int32_t count, capacity;
} lpd_plates;

typedef enum { LPD_KEEP_BEST, LPD_ENCLOSE } lpd_merge;

lpd_box lpd_box_around(const lpd_point *points, int32_t count);
/* Empty, with a side of 0, if they do not meet. */
lpd_box lpd_box_shared(lpd_box a, lpd_box b);
lpd_box lpd_box_enclosing(lpd_box a, lpd_box b);
/* With `across` more on the left and right, and `down` more above and below. */
lpd_box lpd_box_grown(lpd_box box, float across, float down);
lpd_box lpd_box_scaled(lpd_box box, float scale);
float lpd_box_size(lpd_box box);
float lpd_box_iou(lpd_box a, lpd_box b);
/* Intersection over minimum: the shared area over the smaller box's. */
float lpd_box_iomin(lpd_box a, lpd_box b);

lpd_plate lpd_plate_from_box(lpd_box box, float score);
/* Returns 0 if the list is full. */
int lpd_plates_add(lpd_plates *plates, lpd_plate plate);

/* Takes structs of `size` bytes that start with an lpd_box, and leaves no two whose lpd_box_iomin
 * reaches `iomin`: the later is dropped, and with LPD_ENCLOSE the earlier grows to hold both.
 * Returns how many are left, in their order. */
int32_t lpd_boxes_merge(void *items, size_t size, int32_t count, float iomin, lpd_merge how);
/* Sorts best first, and then does the same. LPD_ENCLOSE leaves upright plates. */
void lpd_plates_merge(lpd_plates *plates, float iomin, lpd_merge how);

#endif
