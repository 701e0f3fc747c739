/* Which box is which track's: by course, and failing that by appearance. */
#include "tracking/tracker.h"

/* Of two tracks that want a box, one that is in sight is likelier, and a passage likelier still. */
static float rank_of(const lpd_track *track, const lpd_plate *box) {
    float doubt = !track->event.passage ? 1 : track->state == LPD_SEEN ? 0 : 0.5f;
    return lpd_track_cost(track, box, 0) + doubt;
}

/* A plate that was in sight is still there if its place has not changed. */
static int may_have_moved(const lpd_track *track) {
    return track->changed || track->state != LPD_SEEN;
}

/* Joins the nearest pair of an unbroken run and a box in its gate, whatever that looks like. */
static int match_by_course(lpd_tracker *tracker, lpd_track **owners) {
    lpd_track *best = NULL;
    int32_t box = 0;
    float least = INFINITY;
    EACH_TRACK (track)
        for (int32_t i = 0; !track->box && lpd_track_is_unbroken(track) && i < tracker->found.count;
             i++) {
            float rank = owners[i] ? INFINITY : rank_of(track, &tracker->boxes[i]);
            int wide = tracker->strong[i] && may_have_moved(track) && track->state != LPD_COVERED;
            if (rank < least && lpd_track_cost(track, &tracker->boxes[i], wide) < 1)
                least = rank, best = track, box = i;
        }
    if (best)
        owners[box] = best, best->box = &tracker->boxes[box];
    return best != NULL;
}

/* A passage may take its box from a tentative track, which was that plate all along. Their
 * texts tell that best. */
static void match_by_appearance(lpd_tracker *tracker, lpd_track **owners, lpd_track *track) {
    int32_t box = -1;
    float most = 0;
    for (int32_t i = 0; i < tracker->found.count; i++) {
        int open = !owners[i] || (track->event.passage && !owners[i]->event.passage);
        float margin = open && tracker->strong[i]
                           ? lpd_track_recognise(track, &tracker->now, &tracker->boxes[i])
                           : 0;
        if (open && owners[i] && lpd_tracks_read_alike(tracker, track, owners[i]))
            margin = INFINITY;
        if (margin > most)
            most = margin, box = i;
    }
    if (box >= 0 && owners[box])
        lpd_passage_end(tracker, owners[box]);
    if (box >= 0)
        owners[box] = track, track->box = &tracker->boxes[box];
}

static int start_track(lpd_tracker *tracker, const lpd_plate *box) {
    int32_t slot = 0;
    while (slot < LPD_MAX_TRACKS && tracker->tracks[slot].hits)
        slot++;
    if (slot == LPD_MAX_TRACKS)
        return 0;
    lpd_track_start(&tracker->tracks[slot], slot, box, tracker->now.time);
    tracker->end += tracker->end == tracker->tracks + slot;
    return 1;
}

void lpd_associate(lpd_tracker *tracker) {
    lpd_track *owners[MOST_BOXES];
    for (int32_t i = 0; i < tracker->found.count; i++)
        owners[i] = NULL;
    while (match_by_course(tracker, owners))
        continue;
    EACH_TRACK (track)
        if (!track->box && may_have_moved(track))
            match_by_appearance(tracker, owners, track);
    for (int32_t i = 0; i < tracker->found.count; i++)
        if (!owners[i] && tracker->strong[i])
            tracker->unfollowed += !start_track(tracker, &tracker->boxes[i]);
}
