/* One text from many views of a plate. */
#ifndef LPD_TEXT_VOTE_H
#define LPD_TEXT_VOTE_H

#include "lpd.h"

#define LPD_VOTE_CANDIDATES 4

/* All zeros is a vote that has not begun. */
typedef struct {
    struct {
        lpd_text best; /* of the views that gave this text */
        float weight, weighted_scores;
        int32_t views;
    } candidates[LPD_VOTE_CANDIDATES];
} lpd_vote;

/* Counts a view's best guess, sure or not. */
void lpd_vote_add(lpd_vote *vote, const lpd_text *guess);
/* The leading text. Its score is the weighted mean of its views', times its share of the weight. It
 * has no characters under the threshold, or with fewer views. */
lpd_text lpd_vote_result(const lpd_vote *vote, float threshold, int32_t fewest_views);
/* Whether two texts are too far apart to be one plate, misread or partly hidden. */
int lpd_texts_differ(const char *first, const char *second);

#endif
