/* The default pipeline. Ferns propose. The scout turns most proposals down, and finds the pose of
 * the others; the judge, at several times the cost, looks at those straightened. */
#ifndef LPD_CASCADE_H
#define LPD_CASCADE_H

#include "core/method.h"
#include "cascade/refiner.h"

#define LPD_MAX_FRAMINGS 8

/* What became of a proposal. */
typedef enum {
    LPD_PROPOSED,
    LPD_SCOUT_REJECTED,
    LPD_SCOUT_KEPT,
    LPD_JUDGE_REJECTED,
    LPD_JUDGE_KEPT,
    LPD_FATES
} lpd_fate;

/* How the search weighs its stages. */
typedef struct {
    float patience;    /* the scout's refusals after which a search of 640x480 pixels ends */
    float vote_worth;  /* what each of a proposal's votes adds to a margin at a floor */
    float scout_floor; /* the least of the scout's sum with which a proposal reaches the judge */
    float scout_share; /* of the final margin */
    float size_doubt;  /* this over a box's size comes off its margin: most false boxes are small */
    /* Beside a lone sure plate, a proposal needs this share of that plate's votes, and this much
     * more for each level that it is coarser. */
    float second_share, coarser_share;
} lpd_cascade_settings;

typedef struct {
    lpd_cascade_settings settings;
    /* Factors on a doubtful plate's width and height, for each further look that it gets. */
    int32_t framing_count;
    lpd_point framings[LPD_MAX_FRAMINGS];
    lpd_ferns ferns;
    lpd_refiner scout, judge;
} lpd_cascade;

/* What shows the stages to a request's observer. */
typedef struct {
    /* Each level's edges and scores, before the first proposal suppresses any. */
    void (*scan)(const lpd_request *request, const lpd_pyramid *pyramid,
                 const lpd_proposals *proposals);
    /* A proposal, and the scout's verdict. */
    void (*scout)(const lpd_observer *observer, const lpd_pyramid *pyramid,
                  const lpd_proposal *proposal, const lpd_verdict *verdict, lpd_fate fate);
    void (*judge)(const lpd_observer *observer, lpd_plate plate, int kept);
} lpd_cascade_shows;

/* The silent one ignores an observer, so a program that names only it holds no code for one. */
extern const lpd_method lpd_cascade_method;
extern const lpd_method lpd_silent_cascade_method;

/* What the two share. `show` may be NULL. */
void lpd_cascade_read(void *model, lpd_reader *reader);
uint64_t lpd_cascade_scratch_size(const void *model, const lpd_request *request);
lpd_status lpd_cascade_search(const lpd_cascade *cascade, const lpd_request *request,
                              const lpd_cascade_shows *show, lpd_plates *found);

/* The pyramid that the cascade searches for plates of these sizes. */
lpd_status lpd_cascade_pyramid(lpd_pyramid *pyramid, const lpd_kernels *kernels,
                               const lpd_image *image, float min_size, float max_size);

#endif
