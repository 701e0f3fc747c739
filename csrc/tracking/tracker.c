/* Decides what to search in each frame, shares the boxes out among the tracks, and reports. */
#include "core/detector.h"
#include "core/numbers.h"
#include "tracking/track.h"
#include "core/zones.h"

#include <stdlib.h>

enum {
    MOST_BOXES = 2 * LPD_MAX_TRACKS,
    /* The most frames from one search of the changes to the next: the second frame after a plate
     * is found confirms it. */
    SWEEP_FRAMES = 2,
    SWEEP_FRAMES_FOLLOWING = 3,
    FULL_SEARCH_FRAMES = 30
};
/* Seconds. */
#define SLOW_FRAME                                                                                 \
    0.15 /* at such rates a fast car may show in only two frames, so none is skipped */
#define SHORTEST_FULL_GAP 1.0
#define LONGEST_FULL_GAP 5.0

#define ENOUGH_EVIDENCE 2.0f
#define SAME_BOX 0.5f
/* Boxes down to this share of the threshold's odds keep a track going, but start no passage. */
#define WEAK_ODDS 0.15f

struct lpd_tracker {
    lpd_detector *detector;
    lpd_changes changes;
    int32_t width, height; /* 0 before the first frame */
    double time, full_time;
    int32_t unswept, since_full; /* frames since the changes, and everything, were searched */
    int64_t passages;
    lpd_track tracks[LPD_MAX_TRACKS];
    lpd_plate boxes[MOST_BOXES];
    float fits[LPD_MAX_TRACKS][MOST_BOXES];
    lpd_event events[3 * LPD_MAX_TRACKS];
    int32_t event_count;
};

/* One frame's work. */
typedef struct {
    lpd_moment now;
    lpd_scope scope;
    lpd_plates boxes;
    uint8_t sought[LPD_MAX_TRACKS]; /* followed, and without a box so far */
    uint8_t claimed[MOST_BOXES];
} frame;

lpd_status lpd_tracker_new(lpd_detector *detector, lpd_tracker **tracker) {
    *tracker = calloc(1, sizeof **tracker);
    if (!*tracker)
        return LPD_ERROR_MEMORY;
    (*tracker)->detector = detector;
    return LPD_OK;
}

void lpd_tracker_free(lpd_tracker *tracker) {
    if (tracker)
        lpd_release(&tracker->changes.memory);
    free(tracker);
}

static void report(lpd_tracker *tracker, lpd_event_kind kind, const lpd_track *track) {
    tracker->events[tracker->event_count++] =
        (lpd_event){kind,
                    (int32_t)(track - tracker->tracks),
                    track->passage,
                    track->zone,
                    lpd_track_direction(track),
                    kind == LPD_LEAVE ? track->best : track->sighting,
                    tracker->time,
                    track->first_seen,
                    track->last_seen};
}

static void end(lpd_tracker *tracker, lpd_track *track) {
    if (track->passage)
        report(tracker, LPD_LEAVE, track);
    track->state = LPD_TRACK_FREE;
    track->passage = 0;
}

static lpd_status resize(lpd_tracker *tracker, const frame *work) {
    const lpd_image *image = work->now.image;
    lpd_status status =
        lpd_changes_start(&tracker->changes, image, lpd_search_area(image, work->scope.area),
                          work->scope.min_size, work->now.options);
    if (status) {
        tracker->changes = (lpd_changes){0};
        return status;
    }
    for (lpd_track *track = tracker->tracks; track < tracker->tracks + LPD_MAX_TRACKS; track++)
        if (track->state)
            lpd_track_rescale(track, (float)image->width / (float)tracker->width,
                              (float)image->height / (float)tracker->height);
    tracker->width = image->width, tracker->height = image->height;
    tracker->full_time = -INFINITY;
    return LPD_OK;
}

/* Never more than a full search would take, so the detector needs no more memory. */
static lpd_status search(lpd_tracker *tracker, frame *work, lpd_box area, float smallest,
                         float largest) {
    lpd_scope scope = work->scope;
    scope.area = lpd_box_shared(scope.area, area);
    scope.min_size = clamp_float(smallest, scope.min_size, scope.max_size);
    scope.max_size = clamp_float(largest, scope.min_size, scope.max_size);
    lpd_plates found;
    lpd_status status = lpd_detector_search(tracker->detector, work->now.image, &scope, &found);
    for (int32_t i = 0; !status && i < found.count; i++)
        lpd_plates_add(&work->boxes, found.items[i]);
    return status;
}

static lpd_box vehicle_box(const lpd_track *track) {
    lpd_box box = lpd_track_box(track);
    return lpd_box_grown(box, 3 * lpd_box_size(box), 3 * lpd_box_size(box));
}

static lpd_status search_all(lpd_tracker *tracker, frame *work) {
    lpd_box vehicles[LPD_MAX_TRACKS];
    int32_t count = 0;
    for (int32_t i = 0; i < LPD_MAX_TRACKS; i++)
        if (tracker->tracks[i].state)
            vehicles[count++] = vehicle_box(&tracker->tracks[i]);
    lpd_changes_learn_lane(&tracker->changes, vehicles, count);
    lpd_changes_accept(&tracker->changes, 1);
    tracker->full_time = tracker->time;
    tracker->since_full = 0;
    return search(tracker, work, work->scope.area, 0, INFINITY);
}

static lpd_status search_changes(lpd_tracker *tracker, frame *work) {
    lpd_box regions[LPD_MAX_REGIONS];
    int32_t count = lpd_changes_regions(&tracker->changes, 2 * work->scope.min_size, regions);
    lpd_status status = LPD_OK;
    for (int32_t i = 0; !status && i < count; i++)
        status = search(tracker, work, regions[i], 0, INFINITY);
    lpd_changes_accept(&tracker->changes, 0);
    return status;
}

/* A track that waits for evidence is sought even where nothing has changed. */
static int needs_search(const lpd_tracker *tracker, const lpd_track *track) {
    return (!track->passage && track->evidence > 0) ||
           lpd_changes_touch(&tracker->changes, lpd_track_box(track));
}

static int has_box(const frame *work, lpd_box place) {
    for (const lpd_plate *p = work->boxes.items; p < work->boxes.items + work->boxes.count; p++)
        if (p->score >= work->now.options->threshold && lpd_box_iomin(p->box, place) > SAME_BOX)
            return 1;
    return 0;
}

/* CAMShift follows each known plate. The detector is asked only if that leaves a doubt. */
static lpd_status follow_tracks(lpd_tracker *tracker, frame *work, int all) {
    lpd_status status = LPD_OK;
    for (int32_t i = 0; !status && i < LPD_MAX_TRACKS; i++) {
        lpd_track *track = &tracker->tracks[i];
        if (!track->state)
            continue;
        int changed = all || needs_search(tracker, track);
        if (!changed && track->state == LPD_TRACK_SEEN) {
            lpd_track_unchanged(track, &work->now);
            continue;
        }
        work->sought[i] = 1;
        lpd_box box = lpd_track_follow(track, &work->now);
        float size = lpd_box_size(box);
        /* A new plate is judged on what a full search would see; a known one can do with less. */
        float room = track->passage ? size : 2 * size,
              smallest = size / (track->passage ? 1.5f : 3);
        if (changed && !has_box(work, box) && !lpd_track_is_firm(track, &work->now))
            status =
                search(tracker, work, lpd_box_grown(box, 1.5f * room, room), smallest, size * 1.5f);
    }
    return status;
}

/* Between sweeps, the changes that the last one found stand for this frame's. */
static lpd_status search_frame(lpd_tracker *tracker, frame *work) {
    int32_t frames = SWEEP_FRAMES;
    for (lpd_track *track = tracker->tracks; track < tracker->tracks + LPD_MAX_TRACKS; track++)
        if (track->state == LPD_TRACK_SEEN && track->passage)
            frames = SWEEP_FRAMES_FOLLOWING;
    int sweep = ++tracker->unswept >= frames || work->now.interval > SLOW_FRAME;
    tracker->since_full = min_int(tracker->since_full + 1, FULL_SEARCH_FRAMES);
    int soon = sweep && tracker->since_full == FULL_SEARCH_FRAMES;
    int all = tracker->time - tracker->full_time >= (soon ? SHORTEST_FULL_GAP : LONGEST_FULL_GAP);

    lpd_status status = LPD_OK;
    if (sweep || all) {
        tracker->unswept = 0;
        if (lpd_changes_update(&tracker->changes, tracker->detector->kernels, work->now.image) ||
            all)
            status = all ? search_all(tracker, work) : search_changes(tracker, work);
    }
    if (!status)
        status = follow_tracks(tracker, work, all);
    lpd_plates_merge(&work->boxes, SAME_BOX, LPD_KEEP_BEST);
    return status;
}

static void sight(lpd_tracker *tracker, frame *work, int32_t slot, int32_t box) {
    work->sought[slot] = 0;
    work->claimed[box] = 1;
    if (lpd_track_sighted(&tracker->tracks[slot], &work->now, &work->boxes.items[box]))
        report(tracker, LPD_VIEW, &tracker->tracks[slot]);
}

/* Another track that has its plate in sight, or with `seen` 0 a passage that has not, at `box`. */
static lpd_track *track_at(lpd_tracker *tracker, const frame *work, const lpd_track *self,
                           lpd_box box, int seen) {
    for (int32_t i = 0; i < LPD_MAX_TRACKS; i++) {
        lpd_track *track = &tracker->tracks[i];
        int in_sight = track->state == LPD_TRACK_SEEN && !work->sought[i];
        if (track != self && (seen ? in_sight : track->passage && !in_sight) &&
            lpd_box_iomin(lpd_track_box(track), box) > SAME_BOX)
            return track;
    }
    return NULL;
}

/* The best fit goes first, and any passage before any track that is not yet one. */
static void share_boxes(lpd_tracker *tracker, frame *work) {
    for (int32_t box = 0; box < work->boxes.count; box++) {
        const lpd_plate *plate = &work->boxes.items[box];
        work->claimed[box] = track_at(tracker, work, NULL, plate->box, 1) != NULL;
        for (int32_t i = 0; i < LPD_MAX_TRACKS; i++) {
            const lpd_track *track = &tracker->tracks[i];
            int open = work->sought[i] && !work->claimed[box];
            float fit = open ? lpd_track_fit(track, &work->now, plate) : 0;
            tracker->fits[i][box] = fit > 0 && track->passage ? fit + 2 : fit;
        }
    }
    for (;;) {
        int32_t slot = 0, box = 0;
        float best = 0;
        for (int32_t i = 0; i < LPD_MAX_TRACKS; i++)
            for (int32_t j = 0; work->sought[i] && j < work->boxes.count; j++)
                if (!work->claimed[j] && tracker->fits[i][j] > best)
                    best = tracker->fits[slot = i][box = j];
        if (best == 0)
            return;
        sight(tracker, work, slot, box);
    }
}

static void settle_missed(lpd_tracker *tracker, frame *work) {
    for (int32_t i = 0; i < LPD_MAX_TRACKS; i++) {
        lpd_track *track = &tracker->tracks[i];
        if (!work->sought[i])
            continue;
        lpd_track *other = track_at(tracker, work, track, lpd_track_box(track), 1);
        int taken = other && other->passage;
        lpd_track_missed(track, &work->now, taken);
        work->sought[i] = 0;
        if (lpd_track_is_over(track, &work->now) || (taken && !track->passage))
            end(tracker, track);
    }
}

/* Weak boxes leave half of the slots for the others. */
static void start_tracks(lpd_tracker *tracker, frame *work) {
    for (int32_t box = 0, slot = 0; box < work->boxes.count; box++) {
        const lpd_plate *plate = &work->boxes.items[box];
        int32_t slots = LPD_MAX_TRACKS / (plate->score < work->now.options->threshold ? 2 : 1);
        while (slot < slots && tracker->tracks[slot].state)
            slot++;
        if (slot < slots && !work->claimed[box] && !track_at(tracker, work, NULL, plate->box, 1)) {
            lpd_track_start(&tracker->tracks[slot], &work->now, plate);
            sight(tracker, work, slot, box);
        }
    }
}

static int32_t zone_at(const lpd_moment *now, lpd_box box) {
    lpd_point centre = {(box.x + box.width / 2) / (float)now->image->width,
                        (box.y + box.height / 2) / (float)now->image->height};
    for (int32_t i = 0; i < now->options->zone_count; i++)
        if (!now->options->zones[i].exclude && lpd_zone_holds(&now->options->zones[i], centre))
            return i;
    return -1;
}

static int is_new(lpd_tracker *tracker, const frame *work, lpd_track *track) {
    int doubtful = 0;
    for (lpd_track *old = tracker->tracks; old < tracker->tracks + LPD_MAX_TRACKS; old++) {
        if (old->passage && lpd_track_take_over(old, track)) {
            end(tracker, track);
            return 0;
        }
        doubtful |= old->passage && lpd_track_may_own(old, &work->now, track);
    }
    return !doubtful;
}

static void open_passages(lpd_tracker *tracker, frame *work) {
    for (lpd_track *track = tracker->tracks; track < tracker->tracks + LPD_MAX_TRACKS; track++) {
        if (track->state != LPD_TRACK_SEEN || track->passage || track->evidence < ENOUGH_EVIDENCE)
            continue;
        if (!is_new(tracker, work, track))
            continue;
        lpd_track *hidden = track_at(tracker, work, track, track->plate.box, 0);
        if (hidden)
            end(tracker, hidden);
        track->passage = ++tracker->passages;
        track->zone = zone_at(&work->now, track->plate.box);
        report(tracker, LPD_ENTER, track);
    }
}

lpd_status lpd_tracker_update(lpd_tracker *tracker, const lpd_image *image, double time,
                              const lpd_event **events, int32_t *count) {
    const lpd_detector *detector = tracker->detector;
    *events = tracker->events;
    *count = tracker->event_count = 0;
    lpd_status status = lpd_detector_check(detector, image);
    if (status)
        return status;
    if (!isfinite(time) || (tracker->width && time < tracker->time))
        return LPD_ERROR_TIME;

    float interval = tracker->width ? (float)fmin(time - tracker->time, 1e3) : 0;
    frame work = {.now = {image, &detector->options, &tracker->changes, time, interval},
                  .scope = lpd_detector_scope(detector, image),
                  .boxes = {tracker->boxes, 0, MOST_BOXES}};
    float weak = WEAK_ODDS * work.scope.threshold;
    work.scope.threshold = weak / (weak + 1 - work.scope.threshold);
    if (image->width != tracker->width || image->height != tracker->height || !tracker->changes.now)
        status = resize(tracker, &work);
    tracker->time = time;
    if (status || (status = search_frame(tracker, &work))) {
        tracker->full_time = -INFINITY;
        return status;
    }
    share_boxes(tracker, &work);
    settle_missed(tracker, &work);
    start_tracks(tracker, &work);
    open_passages(tracker, &work);
    *count = tracker->event_count;
    return LPD_OK;
}

void lpd_tracker_finish(lpd_tracker *tracker, const lpd_event **events, int32_t *count) {
    tracker->event_count = 0;
    for (int32_t i = 0; i < LPD_MAX_TRACKS; i++)
        end(tracker, &tracker->tracks[i]);
    tracker->width = tracker->height = 0;
    *events = tracker->events;
    *count = tracker->event_count;
}
