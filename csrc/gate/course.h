/* A plate's way along the lane, whichever way that runs on the screen. */
#ifndef LPD_GATE_COURSE_H
#define LPD_GATE_COURSE_H

#include "lpd.h"

/* A leg is the least move that shows a plate to be nearer or farther. One may be a bumped camera or
 * a stray box, so it takes two running to show which way a vehicle goes. */
typedef struct {
    lpd_place from;    /* where the last leg ended; without width before the first whole view */
    lpd_point forward; /* the last few legs, on the screen */
    int32_t legs;      /* running, from -2 to 2; negative backwards */
} lpd_course;

/* What one plate has done beside another. All zeros: they have not been seen together. */
typedef struct {
    lpd_point met, offset; /* where the first was then, and the other from it, in its sizes */
    float slipped;         /* seconds for which that offset has not held */
    int32_t has_met;
} lpd_pair;

/* Returns 1 on a leg that shows it arriving, -1 on one that shows it going back, and else 0. */
int lpd_course_update(lpd_course *course, lpd_side side, const lpd_passage *passage,
                      const lpd_traffic *traffic);
int lpd_is_ahead(const lpd_course *course, lpd_side side, lpd_place own, lpd_place other);

void lpd_pair_update(lpd_pair *pair, const lpd_passage *own, const lpd_passage *other, float tick);
/* Whether nothing shows that they are on two vehicles. */
int lpd_may_be_one(const lpd_pair *pair, const lpd_passage *own, const lpd_passage *other);
/* Whether they have also kept together for long enough to be sure. */
int lpd_are_one(const lpd_pair *pair, const lpd_passage *own, const lpd_passage *other);

#endif
