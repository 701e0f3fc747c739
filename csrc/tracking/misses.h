/* Something large in the view. It is a miss if it goes and no passage explains it. */
#ifndef LPD_TRACKING_MISSES_H
#define LPD_TRACKING_MISSES_H

#include "tracking/events.h"
#include "tracking/track.h"

typedef struct {
    lpd_event event;
    lpd_box extent; /* of all its motion */
    int present, explained;
    int32_t frames; /* in motion, up to MISS_FRAMES */
    float resting;
    int64_t misses; /* so far */
} lpd_intruder;

/* After the passages' update, in a frame with pixels. */
void lpd_intruder_update(lpd_intruder *thing, const lpd_tracks *tracks, const lpd_moment *now,
                         lpd_events *events);

#endif
