/* The frame in hand, and all that came with it. */
#ifndef LPD_TRACKING_MOMENT_H
#define LPD_TRACKING_MOMENT_H

#include "tracking/motion.h"

typedef struct {
    const lpd_image *image; /* without pixels, only its size counts */
    const lpd_options *options;
    lpd_scope scope;
    const lpd_motion *motion;  /* or NULL, without pixels */
    lpd_detector *detector;    /* or NULL, if the boxes are given */
    lpd_text_reader *reader;   /* or NULL */
    const lpd_sighting *given; /* in place of a search */
    int32_t given_count;
    double time;
    float tick; /* since the last frame, up to LONGEST_TICK */
} lpd_moment;

#endif
