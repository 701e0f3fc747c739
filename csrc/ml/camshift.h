/* CAMShift: a window climbs a map of weights and takes the shape of the blob that it finds. */
#ifndef LPD_CAMSHIFT_H
#define LPD_CAMSHIFT_H

#include "imgproc/image.h"

typedef struct {
    uint16_t *weights;
    int32_t width, height;
    ptrdiff_t stride; /* in weights */
    /* If set, called before an area is read, so that weights can be worked out on demand. */
    void (*demand)(void *context, lpd_rect area);
    void *context;
} lpd_map;

/* The uniform bar that has a blob's moments. Cell (0, 0) of the map spans 0 to 1. */
typedef struct {
    lpd_point centre;
    float length, breadth; /* sqrt(12) standard deviations along the two axes */
    float angle;           /* of the long axis, in degrees, clockwise */
    float mass;            /* the sum of the weights; 0 for no blob */
} lpd_blob;

typedef struct {
    float growth;             /* the next window's size over the blob's */
    float longest;            /* a limit on the window's sides */
    float move, resize, turn; /* changes under these count as standing still */
    int32_t steps;            /* the most that lpd_camshift takes */
} lpd_camshift_rules;

/* The blob in the part of `window` that is on the map. */
lpd_blob lpd_blob_in(const lpd_map *map, lpd_rect window);
/* The upright window in which to look for the blob next. */
lpd_rect lpd_blob_window(const lpd_blob *blob, const lpd_camshift_rules *rules);
int lpd_blob_settled(const lpd_blob *before, const lpd_blob *after,
                     const lpd_camshift_rules *rules);
/* Repeats those steps from `window` until the blob settles or vanishes. */
lpd_blob lpd_camshift(const lpd_map *map, lpd_rect window, const lpd_camshift_rules *rules);

#endif
