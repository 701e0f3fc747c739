/* Which box is which track's: by course, and failing that by appearance. */
#include "tracking/tracker.h"

/* Joins the nearest pair of an unbroken run and a box in its gate, whatever that looks like. */
static int match_by_course(lpd_tracker *tracker, uint8_t *taken) {
    lpd_track *best = NULL;
    int32_t box = 0;
    float least = INFINITY;
    EACH_TRACK (track)
        for (int32_t i = 0; i < tracker->found.count && !track->box; i++) {
            const lpd_plate *plate = &tracker->boxes[i];
            if (taken[i] || !lpd_track_is_unbroken(track) ||
                lpd_track_cost(track, plate, track->fresh && lpd_is_strong(tracker, plate)) >= 1)
                continue;
            /* Of two tracks that want a box, a passage is the likelier. */
            float rank = lpd_track_cost(track, plate, 0) + !track->event.passage;
            if (rank < least)
                least = rank, best = track, box = i;
        }
    if (best)
        taken[box] = 1, best->box = &tracker->boxes[box];
    return best != NULL;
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

/* A tentative track that looks or reads like a lost one was that plate all along. */
static void match_by_appearance(lpd_tracker *tracker, lpd_track *lost) {
    lpd_track *best = NULL;
    float most = 0;
    EACH_TRACK (track) {
        if (track->event.passage || !track->box)
            continue;
        float margin = lpd_tracks_read_alike(tracker, lost, track)
                           ? INFINITY
                           : lpd_track_recognise(lost, &tracker->now, track->box);
        if (margin > most)
            most = margin, best = track;
    }
    if (best)
        lost->box = best->box, best->hits = 0;
}

void lpd_associate(lpd_tracker *tracker) {
    uint8_t taken[MOST_BOXES] = {0};
    while (match_by_course(tracker, taken))
        continue;
    for (int32_t i = 0; i < tracker->found.count; i++)
        if (!taken[i] && lpd_is_strong(tracker, &tracker->boxes[i]))
            tracker->unfollowed += !start_track(tracker, &tracker->boxes[i]);
    EACH_TRACK (track)
        if (!track->box && track->fresh)
            match_by_appearance(tracker, track);
}
