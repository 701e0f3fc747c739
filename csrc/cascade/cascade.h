/* The default pipeline. Ferns propose; a cheap refiner, the scout, turns most proposals down and
 * finds the pose of the rest; a stronger one, the judge, looks at those straightened. */
#ifndef LPD_CASCADE_H
#define LPD_CASCADE_H

#include "core/method.h"
#include "cascade/refiner.h"

typedef struct {
    /* Failed proposals after which a search of 640x480 pixels ends: before any plate is found, and
     * after. */
    int32_t first_patience, patience;
    float vote_worth;  /* what one of a proposal's votes adds to the scout's margin at its floor */
    float scout_floor; /* the least of that sum with which a proposal reaches the judge */
    float scout_share; /* of the final margin */
    float size_doubt;  /* this over a box's size comes off its margin: most false boxes are small */
    lpd_proposer proposer;
    lpd_refiner scout, judge;
} lpd_cascade;

extern const lpd_method lpd_cascade_method;

/* The pyramid that the cascade searches for plates of these sizes. */
lpd_status lpd_cascade_pyramid(lpd_pyramid *pyramid, const lpd_kernels *kernels,
                               const lpd_image *image, float min_size, float max_size);

#endif
