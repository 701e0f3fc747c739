/* The default pipeline. Ferns propose, and three refiners follow, each several times the cost of
 * the one before. The sieve turns most proposals down; the scout turns down most of the rest, and
 * finds the pose of the others; the judge looks at those straightened. */
#ifndef LPD_CASCADE_H
#define LPD_CASCADE_H

#include "core/method.h"
#include "cascade/refiner.h"

#define LPD_MAX_FRAMINGS 8

/* What became of a proposal. */
typedef enum {
    LPD_PROPOSED,
    LPD_SIEVE_REJECTED,
    LPD_SCOUT_REJECTED,
    LPD_SCOUT_KEPT,
    LPD_JUDGE_REJECTED,
    LPD_JUDGE_KEPT,
    LPD_FATES
} lpd_fate;

typedef struct {
    /* The scout's refusals after which a search of 640x480 pixels ends: before any plate is found,
     * and after. */
    int32_t first_patience, patience;
    float vote_worth;  /* what each of a proposal's votes adds to a margin at a floor */
    float scout_floor; /* the least of the scout's sum with which a proposal reaches the judge */
    float scout_share; /* of the final margin */
    float size_doubt;  /* this over a box's size comes off its margin: most false boxes are small */
    float sieve_floor; /* as the scout's */
    /* Most frames with a sure plate have no other. While that is the only one, both floors are
     * higher by this, and a proposal needs so many votes for each level that it is up: the ferns
     * are more lenient there. */
    float second_doubt;
    int32_t second_votes;
    /* Factors on a doubtful plate's width and height, for each further look that it gets. */
    int32_t framing_count;
    lpd_point framings[LPD_MAX_FRAMINGS];
    lpd_proposer proposer;
    lpd_refiner scout, judge;
    lpd_refiner sieve; /* of the scout's crops; a model may go without, and then it has no layers */
} lpd_cascade;

extern const lpd_method lpd_cascade_method;

/* The pyramid that the cascade searches for plates of these sizes. */
lpd_status lpd_cascade_pyramid(lpd_pyramid *pyramid, const lpd_kernels *kernels,
                               const lpd_image *image, float min_size, float max_size);

#endif
