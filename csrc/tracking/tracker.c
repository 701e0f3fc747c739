/* The tracker's calls: its memory, its clock, and the steps of a frame. */
#include "tracking/tracker.h"

#include "core/numbers.h"
#include "text/characters.h"
#include "core/zones.h"
#include "tracking/association.h"
#include "tracking/misses.h"
#include "tracking/parameters.h"
#include "tracking/passages.h"
#include "tracking/search.h"

#include <stdlib.h>
#include <string.h>

enum { BOXES_OF_A_TRACK = LPD_MOST_BOXES / LPD_MAX_TRACKS, FEWEST_BOXES = 32 };

struct lpd_tracker {
    lpd_detector *detector; /* or NULL */
    lpd_options options;
    lpd_moment now;
    lpd_motion motion;
    int32_t width, height; /* 0 before the first frame */
    int32_t unfollowed;
    float interval, since_full;
    lpd_intruder intruder;
    lpd_tracks tracks;
    lpd_events events;
    lpd_plates found;
    lpd_traffic traffic;
    lpd_passage *passages;
    lpd_track memory[]; /* the tracks, then the passages, the events and the boxes */
};

static lpd_status make(lpd_block *block, lpd_detector *detector, const lpd_options *options,
                       int32_t tracks, lpd_tracker **out) {
    lpd_options chosen = detector  ? detector->options
                         : options ? *options
                                   : (lpd_options){.threshold = GIVEN_BOX_THRESHOLD};
    lpd_status status = lpd_options_check(&chosen);
    *out = NULL;
    if (status || tracks < 1 || tracks > LPD_MAX_TRACKS)
        return status ? status : LPD_ERROR_TRACKS;
    int32_t events = LPD_EVENTS_OF_A_TRACK * tracks + LPD_EVENTS_OF_A_MISS;
    int32_t boxes = max_int(BOXES_OF_A_TRACK * tracks, FEWEST_BOXES);
    lpd_tracker *tracker = lpd_take(
        block, sizeof *tracker + (size_t)tracks * (sizeof(lpd_track) + sizeof(lpd_passage)) +
                   (size_t)events * sizeof(lpd_event) + (size_t)boxes * sizeof(lpd_plate));
    if (!tracker)
        return LPD_ERROR_MEMORY;
    tracker->detector = detector, tracker->options = chosen;
    tracker->now.options = &tracker->options;
    tracker->tracks = (lpd_tracks){tracker->memory, .capacity = tracks};
    tracker->passages = (lpd_passage *)(tracker->memory + tracks);
    tracker->events.items = (lpd_event *)(tracker->passages + tracks);
    tracker->found = (lpd_plates){(lpd_plate *)(tracker->events.items + events), 0, boxes};
    *out = tracker;
    return LPD_OK;
}

lpd_status lpd_tracker_place(lpd_block *block, lpd_detector *detector, int32_t tracks,
                             const lpd_image *frame, lpd_tracker **out) {
    lpd_scope scope = lpd_scope_of(&detector->options, detector->wanted, frame);
    lpd_buffer cells = lpd_take_buffer(block, lpd_motion_size(frame, &scope));
    lpd_status status = make(block, detector, NULL, tracks, out);
    if (!status)
        (*out)->motion.cells = cells;
    return status;
}

lpd_status lpd_tracker_new_with(lpd_detector *detector, const lpd_options *options, int32_t tracks,
                                lpd_tracker **out) {
    return make(NULL, detector, options, tracks, out);
}

lpd_status lpd_tracker_new(lpd_detector *detector, lpd_tracker **tracker) {
    return lpd_tracker_new_with(detector, NULL, LPD_MAX_TRACKS, tracker);
}

void lpd_tracker_free(lpd_tracker *tracker) {
    if (tracker)
        lpd_release(&tracker->motion.cells);
    free(tracker);
}

void lpd_tracker_give_updates(lpd_tracker *tracker, int updates) {
    tracker->events.updates = updates;
}

void lpd_tracker_read_with(lpd_tracker *tracker, lpd_text_reader *reader) {
    tracker->now.reader = reader;
}

int32_t lpd_tracker_unfollowed(const lpd_tracker *tracker) { return tracker->unfollowed; }

static void learn_background(lpd_tracker *tracker) {
    EACH_TRACK (track, &tracker->tracks)
        lpd_motion_occupy(&tracker->motion, lpd_pose_box(&track->pose, VEHICLE_MARGIN));
    if (tracker->intruder.present)
        lpd_motion_occupy(&tracker->motion, tracker->intruder.extent);
    lpd_motion_learn(&tracker->motion);
}

static void rewind_event(lpd_event *event, double from, double to) {
    event->first_seen = to - (from - event->first_seen);
    event->last_seen = to - (from - event->last_seen);
}

/* A clock that stands or jumps back is taken to have run as before. */
static void set_clock(lpd_tracker *tracker, double time) {
    double last = tracker->now.time;
    if (!tracker->width || time > last)
        tracker->interval = tracker->width ? (float)fmin(time - last, 1e3) : USUAL_INTERVAL;
    else
        tracker->interval = clamp_float(tracker->interval, LEAST_INTERVAL, LONGEST_TICK);
    float tick = min_float(tracker->interval, LONGEST_TICK);
    tracker->now.time = time, tracker->now.tick = tick, tracker->since_full += tracker->interval;
    if (time < last)
        rewind_event(&tracker->intruder.event, last, time);
    EACH_TRACK (track, &tracker->tracks) {
        track->gap += tracker->interval, track->since_hit += tick, track->age += tick;
        if (time < last)
            rewind_event(&track->event, last, time);
    }
}

static void resize(lpd_tracker *tracker, const lpd_image *image) {
    const lpd_options *options = &tracker->options;
    EACH_TRACK (track, &tracker->tracks)
        lpd_track_rescale(track, (float)image->width / (float)tracker->width,
                          (float)image->height / (float)tracker->height);
    tracker->width = image->width, tracker->height = image->height;
    tracker->now.scope =
        lpd_scope_of(options, lpd_zones_bounds(options->zones, options->zone_count), image);
    tracker->now.motion = NULL;
}

/* Finds what has changed. With a new size, and after frames without pixels, it starts afresh. */
static lpd_status watch_motion(lpd_tracker *tracker) {
    lpd_moment *now = &tracker->now;
    if (!now->motion || !now->image->data) {
        now->motion = NULL, tracker->intruder.present = 0, tracker->since_full = FULL_SEARCH_TIME;
        if (!now->image->data)
            return LPD_OK;
        lpd_status status =
            lpd_motion_start(&tracker->motion, now->options, now->image, &now->scope);
        if (status || (status = lpd_search_prepare(now)))
            return status;
        now->motion = &tracker->motion;
    }
    lpd_motion_update(&tracker->motion, now->image);
    return LPD_OK;
}

static lpd_status take_frame(lpd_tracker *tracker, const lpd_image *image, double time) {
    lpd_moment *now = &tracker->now;
    if (!isfinite(time))
        return LPD_ERROR_TIME;
    float usual = tracker->interval;
    now->image = image;
    set_clock(tracker, time);
    int after_break = tracker->interval > BREAK_TIME + 2 * usual;
    if (image->width != tracker->width || image->height != tracker->height)
        resize(tracker, image);
    lpd_status status = watch_motion(tracker);
    int full = tracker->since_full >= FULL_SEARCH_TIME;
    if (status || (status = lpd_search_frame(&tracker->tracks, now, full, &tracker->found)))
        return tracker->since_full = FULL_SEARCH_TIME, status;
    tracker->unfollowed = lpd_associate(&tracker->tracks, now, &tracker->found);
    EACH_TRACK (track, &tracker->tracks)
        if (after_break && track->box)
            lpd_reading_start_again(&track->reading);
    lpd_passages_update(&tracker->tracks, now, &tracker->events);
    if (now->motion)
        lpd_intruder_update(&tracker->intruder, &tracker->tracks, now, &tracker->events);
    if (now->motion && full)
        learn_background(tracker), tracker->since_full = 0;
    return LPD_OK;
}

/* `status` is that of the call's checks. */
static lpd_status run(lpd_tracker *tracker, lpd_status status, const lpd_image *image, double time,
                      const lpd_event **events, int32_t *count) {
    tracker->events.count = tracker->unfollowed = 0;
    if (!status)
        status = take_frame(tracker, image, time);
    tracker->now.given_count = 0;
    *events = tracker->events.items, *count = tracker->events.count;
    return status;
}

lpd_status lpd_tracker_update(lpd_tracker *tracker, const lpd_image *image, double time,
                              const lpd_event **events, int32_t *count) {
    lpd_detector *detector = tracker->now.detector = tracker->detector;
    lpd_status status = detector ? lpd_detector_check(detector, image) : LPD_ERROR_NOT_A_LOCATOR;
    return run(tracker, status, image, time, events, count);
}

static int is_near(float x, float y) { return fabsf(x) + fabsf(y) <= 4 * LPD_MAX_SIDE; }

static int is_sound(const lpd_sighting *sighting) {
    const lpd_plate *plate = &sighting->plate;
    const char *text = sighting->text ? sighting->text : "";
    size_t length = strspn(text, LPD_CHARACTERS);
    int sound = length <= LPD_MAX_TEXT && !text[length] && plate->score >= 0 && plate->score <= 1 &&
                plate->box.width > 0 && plate->box.height > 0 &&
                is_near(plate->box.x, plate->box.y) && is_near(plate->box.width, plate->box.height);
    for (int i = 0; i < 4; i++)
        sound &= is_near(plate->corners[i].x, plate->corners[i].y);
    return sound && lpd_box_iou(lpd_box_around(plate->corners, 4), plate->box) > 0;
}

lpd_status lpd_tracker_step(lpd_tracker *tracker, const lpd_image *image, double time,
                            const lpd_sighting *given, int32_t given_count,
                            const lpd_event **events, int32_t *count) {
    lpd_image size = {(const uint8_t *)"", image->width, image->height, .stride = image->width};
    lpd_status status = lpd_image_check(image->data ? image : &size);
    for (int32_t i = 0; !status && i < given_count; i++)
        status = is_sound(&given[i]) ? LPD_OK : LPD_ERROR_SIGHTING;
    tracker->now.detector = NULL;
    tracker->now.given = given, tracker->now.given_count = given_count;
    return run(tracker, status, image, time, events, count);
}

const lpd_traffic *lpd_tracker_traffic(lpd_tracker *tracker) {
    for (int32_t slot = 0; slot < tracker->tracks.used; slot++)
        tracker->passages[slot] = lpd_passage_of(&tracker->tracks.items[slot], &tracker->now);
    tracker->traffic = (lpd_traffic){tracker->passages, tracker->tracks.used, tracker->width,
                                     tracker->height, tracker->now.tick};
    return &tracker->traffic;
}

void lpd_tracker_finish(lpd_tracker *tracker, const lpd_event **events, int32_t *count) {
    tracker->events.count = tracker->width = 0;
    EACH_TRACK (track, &tracker->tracks)
        lpd_passage_end(track, &tracker->now, &tracker->events);
    *events = tracker->events.items, *count = tracker->events.count;
}
