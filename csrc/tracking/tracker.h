/* The tracker's state, and the steps that each frame takes after its search. */
#ifndef LPD_TRACKING_TRACKER_H
#define LPD_TRACKING_TRACKER_H

#include "core/numbers.h"
#include "tracking/parameters.h"
#include "tracking/track.h"

enum { MOST_BOXES = 4 * LPD_MAX_TRACKS };

/* Something large in the view. It is a miss if it goes and no passage explains it. */
typedef struct {
    lpd_event event;
    lpd_box extent;            /* of all its motion */
    int32_t frames, explained; /* no frames: there is nothing */
    float resting;
} lpd_intruder;

struct lpd_tracker {
    lpd_detector *detector;
    lpd_text_reader *reader; /* or NULL */
    lpd_moment now;
    lpd_scope scope;
    lpd_motion motion;
    int32_t width, height; /* 0 before the first frame */
    int32_t updates, unfollowed, event_count;
    float interval, since_full;
    int64_t passages, misses;
    lpd_intruder intruder;
    lpd_track tracks[LPD_MAX_TRACKS], *end; /* no slot from `end` on is in use */
    lpd_plates found;                       /* in `boxes` */
    lpd_plate boxes[MOST_BOXES];
    lpd_event events[7 * LPD_MAX_TRACKS];
};

#define EACH_TRACK(track)                                                                          \
    for (lpd_track *track = tracker->tracks; track < tracker->end; track++)                        \
        if (track->hits)

/* Whether there is a box, and lpd_detect would report it. */
int lpd_is_strong(const lpd_tracker *tracker, const lpd_plate *box);
/* Gives each box to a track, or starts one with it. */
void lpd_associate(lpd_tracker *tracker);
/* Reads the plates that are due, and ends a passage whose box has become another's. */
void lpd_tracks_read(lpd_tracker *tracker);
lpd_text lpd_track_text(const lpd_tracker *tracker, const lpd_track *track, int32_t fewest_views);
int lpd_tracks_read_alike(const lpd_tracker *tracker, const lpd_track *a, const lpd_track *b);
/* Moves the tracks on, and reports what has become of them. */
void lpd_passages_update(lpd_tracker *tracker);
void lpd_passage_end(lpd_tracker *tracker, lpd_track *track);
/* Is shown each region of motion, before the update. */
void lpd_intruder_watch(lpd_tracker *tracker, lpd_box region);

#endif
