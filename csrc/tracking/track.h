/* One plate through time: where it should be, whether a box is it, and when it has gone.
 * Distances are in the plate's own sizes and times in seconds, so no rule depends on the camera. */
#ifndef LPD_TRACK_H
#define LPD_TRACK_H

#include "core/boxes.h"
#include "tracking/changes.h"
#include "tracking/thumbnail.h"

/* The frame in hand. */
typedef struct {
    const lpd_image *image;
    const lpd_options *options;
    const lpd_changes *changes;
    double time;
    float interval; /* since the last frame */
} lpd_moment;

typedef enum {
    LPD_TRACK_FREE,
    LPD_TRACK_SEEN,    /* found by the detector, or known by its look */
    LPD_TRACK_COVERED, /* its vehicle is there */
    LPD_TRACK_LOST
} lpd_track_state;

typedef struct {
    lpd_track_state state;
    int64_t passage; /* 0 until there is enough evidence */
    int32_t zone, sightings;
    float evidence;
    lpd_plate plate, first, best; /* the last whole sighting, the first, and the best view */
    lpd_plate sighting;           /* the last, perhaps of a part */
    float best_quality;
    lpd_pose pose;      /* at `placed` */
    lpd_point velocity; /* pixels a second */
    double first_seen, last_seen, sighted, placed;
    float unseen, lost; /* seconds of video without the plate, and without its vehicle too */
    lpd_thumbnail look, best_look, flanks[2];
    float usual; /* its likeness to itself from frame to frame: low for a small or noisy plate */
    lpd_match match; /* of `look` in this frame */
} lpd_track;

void lpd_track_start(lpd_track *track, const lpd_moment *now, const lpd_plate *plate);
/* For frames that are `across` times as wide as before, and `down` times as high. */
void lpd_track_rescale(lpd_track *track, float across, float down);
/* Where its plate is, or was last. */
lpd_box lpd_track_box(const lpd_track *track);
lpd_direction lpd_track_direction(const lpd_track *track);

/* Seeks its look in this frame, and returns where the plate should be. */
lpd_box lpd_track_follow(lpd_track *track, const lpd_moment *now);
/* After following: whether its look alone will do for this frame. */
int lpd_track_is_firm(const lpd_track *track, const lpd_moment *now);
/* After following: how well a box suits it. 0 if that is another plate. */
float lpd_track_fit(const lpd_track *track, const lpd_moment *now, const lpd_plate *plate);

/* Whether a new track may yet prove to be a part of this passage's plate or vehicle. */
int lpd_track_may_own(const lpd_track *track, const lpd_moment *now, const lpd_track *rival);
/* Goes on as the new track, and returns 1, if that drove off from where this passage's plate was a
 * moment before: it is the same plate, however unlike. */
int lpd_track_take_over(lpd_track *track, const lpd_track *rival);

/* Each frame takes one of these three. The first returns whether this is the best view so far. */
int lpd_track_sighted(lpd_track *track, const lpd_moment *now, const lpd_plate *plate);
void lpd_track_unchanged(lpd_track *track, const lpd_moment *now);
/* `taken`: another track's plate is in its place. */
void lpd_track_missed(lpd_track *track, const lpd_moment *now, int taken);

int lpd_track_is_over(const lpd_track *track, const lpd_moment *now);

#endif
