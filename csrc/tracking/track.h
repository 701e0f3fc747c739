/* One plate through time: where it should be, whether a box is it, and when it has gone. */
#ifndef LPD_TRACKING_TRACK_H
#define LPD_TRACKING_TRACK_H

#include "tracking/reading.h"
#include "tracking/template.h"

/* A confirmed track is a passage. */
typedef enum { LPD_FREE, LPD_TENTATIVE, LPD_CONFIRMED } lpd_track_state;

typedef struct {
    lpd_event event;      /* what it would report now */
    const lpd_plate *box; /* in this frame, or NULL */
    lpd_track_state state;
    lpd_sight sight;
    int64_t number;
    int32_t hits;      /* strong boxes, up to CONFIRM_HITS */
    int32_t fresh;     /* whether this frame can tell anything new of it */
    int32_t has_speed; /* once it has moved or stopped */
    int32_t parked;    /* a passage that has stood for STOP_TIME, and is still in that place */
    int32_t views, zone;
    lpd_pose pose, origin;      /* now and at first */
    lpd_pose rest, stand, stop; /* where it has been for `still`, last stood, and last stopped */
    lpd_point velocity;         /* pixels a second */
    float still, gap;           /* `gap` is since the pose moved */
    float unseen, lost;         /* without its plate, and without a cover to explain that */
    float age, since_hit;
    float quality, reported_quality;
    lpd_plate best;
    lpd_template looks[2], flanks[2]; /* of its last view and its best; of its left and right */
    lpd_reading reading;
} lpd_track;

typedef struct {
    lpd_track *items;
    int32_t used, capacity;    /* every slot from `used` on is free */
    int64_t started, passages; /* so far */
} lpd_tracks;

#define EACH_TRACK(t, all)                                                                         \
    for (lpd_track *t = (all)->items; t < (all)->items + (all)->used; t++)                         \
        if (t->state != LPD_FREE)

float lpd_pose_size(const lpd_pose *pose);
/* In sizes of the smaller, counting a change of size too. */
float lpd_pose_distance(const lpd_pose *from, const lpd_pose *to);
/* The upright box around a pose, with a margin in its sizes. */
lpd_box lpd_pose_box(const lpd_pose *pose, float margin);

void lpd_track_start(lpd_tracks *tracks, int32_t slot, const lpd_plate *box, double time);
/* Seen or covered. */
int lpd_track_is_there(const lpd_track *track);
/* Whether a track with a box has driven in from elsewhere, and so is not `old`, parked. */
int lpd_track_crosses(const lpd_track *track, const lpd_track *old);
/* Whether its course alone may give it a box. */
int lpd_track_is_unbroken(const lpd_track *track);
/* Around its vehicle, from where it was to where it should be. */
lpd_box lpd_track_way(const lpd_track *track);
/* How far a box is from the track's course: up to 1 within its gate. A wide one lets it swerve. */
float lpd_track_cost(const lpd_track *track, const lpd_plate *plate, int wide);
/* Over 0 if a box looks like the track's plate, by enough for its distance. */
float lpd_track_recognise(const lpd_track *track, const lpd_moment *now, const lpd_plate *plate);
/* Whether its plate still shows where it is parked, away from this box. */
int lpd_track_is_in_place(const lpd_track *track, const lpd_moment *now, const lpd_plate *box);
/* Whether its course alone gives it this box. */
int lpd_track_may_take(const lpd_track *track, const lpd_moment *now, const lpd_plate *box,
                       int strong);
/* Moves the track on to this frame, with or without a box. Returns whether it is the best view. */
int lpd_track_update(lpd_track *track, const lpd_moment *now);
lpd_direction lpd_track_direction(const lpd_track *track);
lpd_place lpd_track_place(const lpd_track *track);

/* For frames that are `across` times as wide as before, and `down` times as high. */
void lpd_track_rescale(lpd_track *track, float across, float down);

#endif
