/* From tracks to passages and their events. */
#ifndef LPD_TRACKING_PASSAGES_H
#define LPD_TRACKING_PASSAGES_H

#include "tracking/events.h"
#include "tracking/track.h"

/* Reads the tracks that have their boxes, moves them on, and reports what has become of them. */
void lpd_passages_update(lpd_tracks *tracks, const lpd_moment *now, lpd_events *events);
/* Frees a track. */
void lpd_passage_end(lpd_track *track, const lpd_moment *now, lpd_events *events);

#endif
