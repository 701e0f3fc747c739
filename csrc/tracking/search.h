/* Where a frame is searched, and for what. */
#ifndef LPD_TRACKING_SEARCH_H
#define LPD_TRACKING_SEARCH_H

#include "tracking/track.h"

/* Whether there is a box, and lpd_detect would report it. */
int lpd_is_strong(const lpd_moment *now, const lpd_plate *box);
/* The same, but for its score. */
int lpd_is_wanted(const lpd_moment *now, const lpd_plate *box);
/* Fills `found` from what has changed, or with `full` from all of the scope, and from around the
 * tracks. Says of each track whether it is fresh, and takes its last box away. */
lpd_status lpd_search_frame(lpd_tracks *tracks, const lpd_moment *now, int full, lpd_plates *found);
/* Has the detector take all the memory that a search of such a frame can need. */
lpd_status lpd_search_prepare(const lpd_moment *now);

#endif
