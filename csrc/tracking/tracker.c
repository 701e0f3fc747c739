/* The tracker's calls: its clock, and what it searches in each frame. */
#include "tracking/tracker.h"

#include <stdlib.h>

lpd_status lpd_tracker_new(lpd_detector *detector, lpd_tracker **tracker) {
    if (!(*tracker = calloc(1, sizeof **tracker)))
        return LPD_ERROR_MEMORY;
    (*tracker)->detector = detector, (*tracker)->end = (*tracker)->tracks;
    return LPD_OK;
}

void lpd_tracker_free(lpd_tracker *tracker) {
    if (tracker)
        lpd_release(&tracker->motion.cells);
    free(tracker);
}

void lpd_tracker_give_updates(lpd_tracker *tracker, int updates) { tracker->updates = updates; }
int32_t lpd_tracker_unfollowed(const lpd_tracker *tracker) { return tracker->unfollowed; }

static lpd_status search(lpd_tracker *tracker, lpd_box area, float smallest, float largest) {
    const lpd_moment *now = &tracker->now;
    const lpd_scope *all = &tracker->scope;
    lpd_scope scope = {lpd_box_shared(all->area, area),
                       max_float(smallest, WEAK_SIZE * all->min_size),
                       min_float(largest, all->max_size), WEAK_SCORE * all->threshold};
    lpd_plates found;
    lpd_status status = lpd_detector_search(tracker->detector, now->image, &scope, &found);
    for (int32_t i = 0; i < found.count; i++) {
        lpd_pose pose = lpd_pose_of(found.items[i].corners);
        if (found.items[i].score >= scope.threshold &&
            lpd_is_watched(now->options, now->image, pose.centre,
                           ZONE_SLACK * lpd_pose_size(&pose)))
            lpd_plates_add(&tracker->found, found.items[i]);
    }
    return status;
}

int lpd_is_strong(const lpd_tracker *tracker, const lpd_plate *box) {
    return box && lpd_detector_wants(tracker->detector, tracker->now.image, &tracker->scope, box);
}

/* Smaller plates cost three times as much to find, so they are sought only where one should be. */
static lpd_status search_near(lpd_tracker *tracker, const lpd_track *track) {
    for (const lpd_plate *box = tracker->boxes; box < tracker->boxes + tracker->found.count; box++)
        if (lpd_is_strong(tracker, box) && lpd_track_cost(track, box, 0) < 1)
            return LPD_OK;
    float size = lpd_pose_size(&track->pose);
    return search(tracker, lpd_track_way(track), size / SIZE_RANGE, size * SIZE_RANGE);
}

static lpd_status search_frame(lpd_tracker *tracker, int full) {
    lpd_motion *motion = &tracker->motion;
    float least = tracker->scope.min_size;
    int32_t row = lpd_motion_update(motion, tracker->now.image) ? 0 : motion->rows;
    tracker->found = (lpd_plates){tracker->boxes, 0, MOST_BOXES};
    lpd_status status = full ? search(tracker, tracker->scope.area, least, INFINITY) : LPD_OK;
    for (lpd_box region; !status && (region = lpd_motion_region(motion, &row)).width;) {
        lpd_intruder_watch(tracker, region);
        if (!full)
            status = search(tracker, lpd_box_grown(region, 2 * least, least), least, INFINITY);
    }
    EACH_TRACK (track) {
        /* A repeated frame is no evidence. Yet a new plate may be standing, as at start-up. */
        float wait = track->event.plate.score > SURE_SCORE ? CONFIRM_TIME : DOUBT_TIME;
        track->fresh = track->state != LPD_SEEN ||
                       lpd_motion_touches(motion, lpd_pose_box(&track->pose, 0)) ||
                       (!track->event.passage && track->since_hit >= wait);
        track->box = NULL;
        if (!status && track->fresh && lpd_track_is_unbroken(track))
            status = search_near(tracker, track);
    }
    lpd_plates_merge(&tracker->found, SAME_BOX, LPD_KEEP_BEST);
    return status;
}

static void learn_background(lpd_tracker *tracker) {
    EACH_TRACK (track)
        lpd_motion_occupy(&tracker->motion, lpd_pose_box(&track->pose, VEHICLE_MARGIN));
    if (tracker->intruder.frames)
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
    EACH_TRACK (track) {
        track->gap += tracker->interval, track->since_hit += tick, track->age += tick;
        if (time < last)
            rewind_event(&track->event, last, time);
    }
}

static lpd_status resize(lpd_tracker *tracker, const lpd_image *image) {
    EACH_TRACK (track)
        lpd_track_rescale(track, (float)image->width / (float)tracker->width,
                          (float)image->height / (float)tracker->height);
    tracker->width = image->width, tracker->height = image->height;
    tracker->intruder.frames = 0, tracker->since_full = FULL_SEARCH_TIME;
    tracker->scope = lpd_detector_scope(tracker->detector, image);
    lpd_status status =
        lpd_motion_start(&tracker->motion, tracker->now.options, image, &tracker->scope);
    /* The widest search is made once, and ignored, so that no later one needs more memory. */
    return status ? status : search(tracker, tracker->scope.area, 0, INFINITY);
}

lpd_status lpd_tracker_update(lpd_tracker *tracker, const lpd_image *image, double time,
                              const lpd_event **events, int32_t *count) {
    const lpd_detector *detector = tracker->detector;
    *events = tracker->events;
    *count = tracker->event_count = tracker->unfollowed = 0;
    lpd_status status = isfinite(time) ? lpd_detector_check(detector, image) : LPD_ERROR_TIME;
    if (status)
        return status;
    tracker->now = (lpd_moment){image, &detector->options, &tracker->motion, tracker->now.time, 0};
    set_clock(tracker, time);
    if (image->width != tracker->width || image->height != tracker->height ||
        !tracker->motion.cells.data)
        status = resize(tracker, image);
    int full = tracker->since_full >= FULL_SEARCH_TIME;
    if (status || (status = search_frame(tracker, full)))
        return tracker->since_full = FULL_SEARCH_TIME, status;
    lpd_associate(tracker);
    if (tracker->reader)
        lpd_tracks_read(tracker);
    lpd_passages_update(tracker);
    if (full)
        learn_background(tracker), tracker->since_full = 0;
    *count = tracker->event_count;
    return LPD_OK;
}

void lpd_tracker_finish(lpd_tracker *tracker, const lpd_event **events, int32_t *count) {
    tracker->event_count = tracker->width = 0;
    EACH_TRACK (track)
        lpd_passage_end(tracker, track);
    *events = tracker->events;
    *count = tracker->event_count;
}
