/* From tracks to events. */
#include "core/zones.h"
#include "tracking/tracker.h"

static void report(lpd_tracker *tracker, lpd_event_kind kind, lpd_event event) {
    event.kind = kind, event.time = tracker->now.time;
    if (tracker->updates || kind == LPD_READ || (kind <= LPD_LEAVE && event.slot < LPD_MAX_TRACKS))
        tracker->events[tracker->event_count++] = event;
}

static void report_track(lpd_tracker *tracker, lpd_event_kind kind, const lpd_track *track) {
    lpd_event event = track->event;
    event.direction = lpd_track_direction(track);
    event.plate = kind == LPD_LEAVE ? track->best : event.plate;
    event.zone = kind > LPD_LEAVE ? track->zone : event.zone;
    event.text = lpd_track_text(tracker, track, kind == LPD_LEAVE ? 1 : AGREEING_VIEWS);
    report(tracker, kind, event);
}

void lpd_passage_end(lpd_tracker *tracker, lpd_track *track) {
    if (track->event.passage)
        report_track(tracker, LPD_LEAVE, track);
    track->hits = 0;
}

static int32_t zone_at(const lpd_moment *now, lpd_box box) {
    lpd_point point = lpd_zone_point(box, now->image);
    for (int32_t i = 0; i < now->options->zone_count; i++)
        if (!now->options->zones[i].exclude && lpd_zone_holds(&now->options->zones[i], point))
            return i;
    return -1;
}

static int is_over(const lpd_track *track) {
    if (!track->event.passage)
        return track->since_hit > WAIT_IF_TENTATIVE;
    return track->lost > (track->state == LPD_GONE ? WAIT_IF_GONE : WAIT_IF_LOST) ||
           track->unseen > WAIT_IF_COVERED;
}

/* Counts a tentative track's box, and returns whether it has shown itself to be a plate. */
static int confirm(lpd_tracker *tracker, lpd_track *track) {
    if (!track->fresh || !lpd_is_strong(tracker, track->box))
        return 0;
    track->hits = min_int(track->hits + 1, CONFIRM_HITS), track->since_hit = 0;
    /* Beside a plate, a marginal box or a new one close by is more likely lettering on its vehicle.
     */
    int marginal = track->box->score < (tracker->now.options->threshold + 1) / 2;
    EACH_TRACK (old) {
        int close =
            track->age < DOUBT_TIME && old->age > track->age + CONFIRM_TIME &&
            lpd_box_iomin(lpd_pose_box(&old->pose, BADGE_MARGIN), track->box->box) > SAME_BOX;
        if (old->event.passage && old->state <= LPD_COVERED &&
            (close || (marginal && old->state == LPD_SEEN)))
            return 0;
    }
    return track->hits == CONFIRM_HITS || track->age >= CONFIRM_TIME;
}

static void enter(lpd_tracker *tracker, lpd_track *track) {
    EACH_TRACK (old)
        if (old->event.passage && !old->box && lpd_pose_distance(&old->pose, &track->pose) < GATE)
            lpd_passage_end(tracker, old);
    track->event.passage = ++tracker->passages;
    track->event.zone = track->zone = zone_at(&tracker->now, track->box->box);
    track->reported_quality = track->quality;
    report_track(tracker, LPD_ENTER, track);
}

static void report_updates(lpd_tracker *tracker, lpd_track *track) {
    if (track->views < MOST_VIEWS &&
        track->quality > CLEARLY_BETTER_VIEW * track->reported_quality) {
        track->views++, track->reported_quality = track->quality;
        report_track(tracker, LPD_BETTER_VIEW, track);
    }
    /* Only a move counts, so a plate that waits on the line between two zones stays in one. */
    int32_t zone = track->still ? -1 : zone_at(&tracker->now, lpd_pose_box(&track->pose, 0));
    if (zone >= 0 && zone != track->zone) {
        track->zone = zone;
        report_track(tracker, LPD_ZONE, track);
    }
    if (track->still >= STOP_TIME &&
        lpd_pose_distance(&track->stop, &track->pose) > STOP_DISTANCE) {
        track->stop = track->pose;
        report_track(tracker, LPD_STOP, track);
    }
}

static void report_text(lpd_tracker *tracker, lpd_track *track) {
    lpd_text text = lpd_track_text(tracker, track, AGREEING_VIEWS);
    if (text.characters[0] && !lpd_text_same(text.characters, track->reading.reported.characters)) {
        track->reading.reported = text;
        report_track(tracker, LPD_READ, track);
    }
}

void lpd_intruder_watch(lpd_tracker *tracker, lpd_box region) {
    lpd_intruder *thing = &tracker->intruder;
    lpd_rect area = tracker->motion.area;
    if (region.width * region.height < MISS_AREA * (float)area.width * (float)area.height ||
        lpd_motion_scenery(&tracker->motion, region) == LPD_BACKGROUND)
        return;
    region = lpd_box_shared(region, (lpd_box){0, 0, (float)tracker->width, (float)tracker->height});
    if (!thing->frames)
        *thing = (lpd_intruder){{.slot = LPD_MAX_TRACKS, .first_seen = tracker->now.time},
                                .extent = region};
    thing->extent = lpd_box_enclosing(thing->extent, region);
    thing->frames = min_int(thing->frames + 1, MISS_FRAMES), thing->resting = 0;
    thing->event.last_seen = tracker->now.time;
    if (lpd_box_size(region) > lpd_box_size(thing->event.plate.box)) {
        thing->event.plate = lpd_plate_from_box(region, 0);
        thing->event.zone = zone_at(&tracker->now, region);
        report(tracker, LPD_VIEW, thing->event);
    }
}

static void settle_intruder(lpd_tracker *tracker, lpd_intruder *thing) {
    EACH_TRACK (track)
        thing->explained |= track->event.passage && track->box && track->fresh;
    int wanted = !thing->explained && thing->frames == MISS_FRAMES;
    int gone = (thing->resting += tracker->now.tick) > WAIT_IF_GONE &&
               lpd_motion_scenery(&tracker->motion, thing->extent) == LPD_BACKGROUND;
    if (gone && wanted) {
        thing->event.passage = ++tracker->misses;
        report(tracker, LPD_MISS, thing->event);
    }
    if (gone || thing->resting > (wanted ? MISS_WAIT : WAIT_IF_LOST))
        thing->frames = 0;
}

void lpd_passages_update(lpd_tracker *tracker) {
    EACH_TRACK (track) {
        if (lpd_track_update(track, &tracker->now))
            report_track(tracker, LPD_VIEW, track);
        if (is_over(track))
            lpd_passage_end(tracker, track);
    }
    EACH_TRACK (track) {
        if (!track->event.passage && confirm(tracker, track))
            enter(tracker, track);
        else if (track->event.passage && track->state == LPD_SEEN)
            report_updates(tracker, track);
        if (tracker->reader && track->event.passage)
            report_text(tracker, track);
    }
    if (tracker->intruder.frames)
        settle_intruder(tracker, &tracker->intruder);
}
