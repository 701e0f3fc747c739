#include "tracking/association.h"

#include "core/numbers.h"
#include "tracking/parameters.h"
#include "tracking/search.h"

/* Joins the nearest pair of an unbroken run and a box in its gate, whatever that looks like. */
static int match_by_course(lpd_tracks *tracks, const lpd_moment *now, const lpd_plates *found,
                           uint8_t *taken) {
    lpd_track *best = NULL;
    int32_t box = 0;
    float least = INFINITY;
    EACH_TRACK (track, tracks)
        for (int32_t i = 0; i < found->count && !track->box; i++) {
            const lpd_plate *plate = &found->items[i];
            if (taken[i] || !lpd_track_may_take(track, now, plate, lpd_is_strong(now, plate)))
                continue;
            /* Of two tracks that want a box, a passage is the likelier. */
            float rank = lpd_track_cost(track, plate, 0) + (track->state == LPD_TENTATIVE);
            if (rank < least)
                least = rank, best = track, box = i;
        }
    if (best)
        taken[box] = 1, best->box = &found->items[box];
    return best != NULL;
}

static int start_track(lpd_tracks *tracks, const lpd_moment *now, const lpd_plate *box) {
    int32_t slot = 0;
    while (slot < tracks->capacity && tracks->items[slot].state != LPD_FREE)
        slot++;
    if (slot == tracks->capacity)
        return 0;
    lpd_track_start(tracks, slot, box, now->time);
    tracks->items[slot].hits = lpd_is_strong(now, box);
    return 1;
}

/* A tentative track that looks or reads like a lost one was that plate all along. */
static void match_by_appearance(lpd_tracks *tracks, const lpd_moment *now, lpd_track *lost) {
    lpd_track *best = NULL;
    float most = 0;
    EACH_TRACK (track, tracks) {
        if (track->state != LPD_TENTATIVE || !track->box || lpd_track_crosses(track, lost))
            continue;
        float margin = lpd_readings_join(&lost->reading, &track->reading)
                           ? INFINITY
                           : lpd_track_recognise(lost, now, track->box);
        if (margin > most)
            most = margin, best = track;
    }
    if (!best || lpd_track_is_in_place(lost, now, best->box))
        return;
    if (most < INFINITY && lpd_pose_distance(&lost->pose, &best->pose) > GATE)
        lpd_reading_start_again(&lost->reading);
    lost->box = best->box, best->state = LPD_FREE;
}

int32_t lpd_associate(lpd_tracks *tracks, const lpd_moment *now, const lpd_plates *found) {
    uint8_t taken[LPD_MOST_BOXES] = {0};
    int32_t unfollowed = 0;
    while (match_by_course(tracks, now, found, taken))
        continue;
    for (int32_t i = 0; i < found->count; i++)
        if (!taken[i] && lpd_is_strong(now, &found->items[i]))
            unfollowed += !start_track(tracks, now, &found->items[i]);
        else if (!taken[i] && lpd_reading_matches(now) && lpd_is_wanted(now, &found->items[i]))
            start_track(tracks, now, &found->items[i]);
    EACH_TRACK (track, tracks)
        if (!track->box && track->fresh)
            match_by_appearance(tracks, now, track);
    return unfollowed;
}
