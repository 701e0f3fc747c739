/* Haar-AdaBoost on the candidates, and the merging of those that it accepts. */
#ifndef LPD_COLUMNS_CLASSIFIER_H
#define LPD_COLUMNS_CLASSIFIER_H

#include "core/boxes.h"
#include "columns/looks.h"

/* A vote over this moves a side out, by the box's width or height for LPD_VOTES_PER_SIDE. */
#define LPD_STILL_VOTE 32
#define LPD_VOTES_PER_SIDE 320

/* Ferns, and where their features lie in what lpd_look_at gives. */
typedef struct {
    lpd_ferns ferns;
    const int32_t *offsets;
} lpd_look_ferns;

/* Ferns that turn candidates down, and ferns that move the four sides of the others. */
typedef struct {
    lpd_look_ferns verdict;
    lpd_look_ferns sides[4]; /* left, top, right, bottom */
} lpd_look;

typedef struct {
    lpd_merge merge;  /* LPD_KEEP_BEST takes the weighted mean of the boxes that agree */
    float least_iou;  /* of a candidate's last box with its pair and margins: else it is not the
                         plate */
    float worth;      /* a candidate's weight is exp(worth * score) */
    float gain, bias; /* from the logarithm of a plate's weight to its log-odds */
} lpd_voting;

typedef struct {
    lpd_integral integral;
    lpd_plates regions; /* in the image's pixels; a score is the logarithm of a weight */
    lpd_buffer features, region_memory;
} lpd_columns_classifier;

void lpd_look_read(lpd_look *look, lpd_reader *reader, int32_t number);
void lpd_voting_read(lpd_voting *voting, lpd_reader *reader);

/* Readies the classifier for an image, with no regions. */
lpd_status lpd_classifier_start(lpd_columns_classifier *classifier);
/* Shows look `number` the candidates that have passed all before it, or the best of too many. Those
 * that pass the last look join the regions. `step` is the image's pixels for one of the level's. */
void lpd_classifier_look(lpd_columns_classifier *classifier, const lpd_kernels *kernels,
                         const lpd_look *looks, int32_t number, const lpd_voting *voting,
                         const lpd_pairs *pairs, float step);
/* Merges the regions into plates. */
void lpd_classifier_finish(lpd_columns_classifier *classifier, const lpd_voting *voting,
                           lpd_plates *found);
void lpd_classifier_release(lpd_columns_classifier *classifier);

#endif
