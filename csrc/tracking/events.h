/* The events of one call. */
#ifndef LPD_TRACKING_EVENTS_H
#define LPD_TRACKING_EVENTS_H

#include "tracking/moment.h"

/* In a frame: for each track, and for what may be a miss. */
enum { LPD_EVENTS_OF_A_TRACK = 7, LPD_EVENTS_OF_A_MISS = 2 };

typedef struct {
    lpd_event *items;
    int32_t count;
    int updates; /* whether they are wanted */
} lpd_events;

void lpd_events_add(lpd_events *events, const lpd_moment *now, lpd_event_kind kind,
                    lpd_event event);

#endif
