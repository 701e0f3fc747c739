/* Which box is which track's: by course, and failing that by appearance. */
#ifndef LPD_TRACKING_ASSOCIATION_H
#define LPD_TRACKING_ASSOCIATION_H

#include "tracking/track.h"

enum { LPD_MOST_BOXES = 4 * LPD_MAX_TRACKS };

/* Gives each box to a track, or starts one with it. Returns for how many there was no room. */
int32_t lpd_associate(lpd_tracks *tracks, const lpd_moment *now, const lpd_plates *found);

#endif
