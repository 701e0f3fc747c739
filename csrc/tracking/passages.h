/* From tracks to passages and their events. */
#ifndef LPD_TRACKING_PASSAGES_H
#define LPD_TRACKING_PASSAGES_H

#include "tracking/events.h"
#include "tracking/track.h"

/* Reads the tracks that have their boxes, moves them on, and reports what has become of them. */
void lpd_passages_update(lpd_tracks *tracks, const lpd_moment *now, lpd_events *events);
/* Empty for a free slot, and for a track of weak boxes that nothing has confirmed. */
lpd_passage lpd_passage_of(const lpd_track *track, const lpd_moment *now);
/* Frees a track. */
void lpd_passage_end(lpd_track *track, const lpd_moment *now, lpd_events *events);

#endif
