#include "tracking/passages.h"

#include "core/numbers.h"
#include "core/zones.h"
#include "tracking/parameters.h"
#include "tracking/search.h"

static lpd_event event_of(const lpd_track *track, const lpd_moment *now, lpd_event_kind kind) {
    lpd_event event = track->event;
    event.direction = lpd_track_direction(track);
    event.text = lpd_reading_text(&track->reading, now, kind == LPD_LEAVE);
    if (kind == LPD_LEAVE)
        event.plate = track->best;
    else if (kind != LPD_ENTER && kind != LPD_VIEW)
        event.zone = track->zone;
    return event;
}

static void report(const lpd_track *track, const lpd_moment *now, lpd_events *events,
                   lpd_event_kind kind) {
    lpd_events_add(events, now, kind, event_of(track, now, kind));
}

/* It has had only weak boxes, and is followed in case it matches an entry. */
static int is_faint(const lpd_track *track) {
    return track->state == LPD_TENTATIVE && !track->hits;
}

lpd_passage lpd_passage_of(const lpd_track *track, const lpd_moment *now) {
    if (track->state == LPD_FREE || is_faint(track))
        return (lpd_passage){.track = 0};
    lpd_event event = event_of(track, now, LPD_READ);
    event.time = now->time;
    return (lpd_passage){track->number, event, lpd_track_place(track), track->sight, track->still};
}

void lpd_passage_end(lpd_track *track, const lpd_moment *now, lpd_events *events) {
    if (track->state == LPD_CONFIRMED)
        report(track, now, events, LPD_LEAVE);
    track->state = LPD_FREE;
}

static lpd_view view_of(const lpd_track *track) {
    return (lpd_view){track->box ? track->box : &track->event.plate, !!track->box, track->fresh};
}

/* A passage whose box has become another vehicle's ends, and that vehicle's track begins. */
static void read_track(lpd_track *track, lpd_tracks *tracks, const lpd_moment *now,
                       lpd_events *events) {
    lpd_glance glance;
    lpd_reading_glance(&track->reading, now, view_of(track), &glance);
    if (track->box && lpd_reading_parts(&track->reading, now, &glance)) {
        lpd_passage_end(track, now, events);
        lpd_track_start(tracks, track->event.slot, track->box, now->time);
    }
    lpd_reading_add(&track->reading, now, view_of(track), &glance);
}

static void read_tracks(lpd_tracks *tracks, const lpd_moment *now, lpd_events *events) {
    EACH_TRACK (track, tracks)
        lpd_reading_wait(&track->reading, now, view_of(track));
    for (int i = 0; i < LPD_MOST_READS; i++) {
        lpd_track *next = NULL;
        float most = -1;
        EACH_TRACK (track, tracks) {
            float urgency = lpd_reading_urgency(&track->reading, now, view_of(track));
            if (urgency >= 0 && urgency > most)
                most = urgency, next = track;
        }
        if (!next)
            return;
        read_track(next, tracks, now, events);
    }
}

static int is_over(const lpd_track *track) {
    if (track->state == LPD_TENTATIVE)
        return track->since_hit > WAIT_IF_TENTATIVE;
    return track->lost > (track->sight == LPD_GONE ? WAIT_IF_GONE : WAIT_IF_LOST) ||
           track->unseen > WAIT_IF_COVERED;
}

/* Beside a plate, a marginal box or a new one close by is more likely lettering on its vehicle. */
static int may_be_lettering(const lpd_track *track, const lpd_tracks *tracks,
                            const lpd_moment *now) {
    int marginal = track->box->score < (now->options->threshold + 1) / 2;
    EACH_TRACK (old, tracks) {
        int close =
            track->age < DOUBT_TIME && old->age > track->age + CONFIRM_TIME &&
            lpd_box_iomin(lpd_pose_box(&old->pose, BADGE_MARGIN), track->box->box) > SAME_BOX;
        if (old->state == LPD_CONFIRMED && lpd_track_is_there(old) &&
            (close || (marginal && old->sight == LPD_SEEN)))
            return 1;
    }
    return 0;
}

/* Counts a tentative track's box, and returns whether it has shown itself to be a plate. One that
 * matches an entry has, however weak its boxes. */
static int confirm(lpd_track *track, const lpd_tracks *tracks, const lpd_moment *now) {
    if (track->reading.text.standing != LPD_UNLISTED && lpd_is_wanted(now, track->box))
        return 1;
    if (!track->fresh || !lpd_is_strong(now, track->box))
        return 0;
    track->hits = min_int(track->hits + 1, CONFIRM_HITS), track->since_hit = 0;
    return !may_be_lettering(track, tracks, now) &&
           (track->hits == CONFIRM_HITS || (track->hits > 1 && track->age >= CONFIRM_TIME));
}

static void enter(lpd_track *track, lpd_tracks *tracks, const lpd_moment *now, lpd_events *events) {
    EACH_TRACK (old, tracks)
        if (old->state == LPD_CONFIRMED && !old->box && !lpd_track_crosses(track, old) &&
            lpd_pose_distance(&old->pose, &track->pose) < GATE)
            lpd_passage_end(old, now, events);
    if (!track->quality)
        track->best = *track->box, report(track, now, events, LPD_VIEW);
    track->state = LPD_CONFIRMED, track->event.passage = ++tracks->passages;
    track->event.zone = track->zone = lpd_zone_of(now->options, now->image, track->box->box);
    track->reported_quality = track->quality;
    report(track, now, events, LPD_ENTER);
}

static void report_updates(lpd_track *track, const lpd_moment *now, lpd_events *events) {
    if (track->views < MOST_VIEWS &&
        track->quality > CLEARLY_BETTER_VIEW * track->reported_quality) {
        track->views++, track->reported_quality = track->quality;
        report(track, now, events, LPD_BETTER_VIEW);
    }
    /* Only a move counts, so a plate that waits on the line between two zones stays in one. */
    int32_t zone =
        track->still ? -1 : lpd_zone_of(now->options, now->image, lpd_pose_box(&track->pose, 0));
    if (zone >= 0 && zone != track->zone) {
        track->zone = zone;
        report(track, now, events, LPD_ZONE);
    }
    if (track->still >= STOP_TIME &&
        lpd_pose_distance(&track->stop, &track->pose) > STOP_DISTANCE) {
        track->stop = track->pose;
        report(track, now, events, LPD_STOP);
    }
}

static void report_text(lpd_track *track, const lpd_moment *now, lpd_events *events) {
    lpd_event event = event_of(track, now, LPD_READ);
    if (lpd_reading_news(&track->reading, &event))
        lpd_events_add(events, now, LPD_READ, event);
}

void lpd_passages_update(lpd_tracks *tracks, const lpd_moment *now, lpd_events *events) {
    read_tracks(tracks, now, events);
    EACH_TRACK (track, tracks) {
        int is_best = lpd_track_update(track, now);
        if (is_faint(track))
            track->quality = 0; /* or the caller would keep a picture of every grille and sign */
        else if (is_best)
            report(track, now, events, LPD_VIEW);
        if (is_over(track))
            lpd_passage_end(track, now, events);
    }
    EACH_TRACK (track, tracks) {
        if (track->state == LPD_TENTATIVE && confirm(track, tracks, now))
            enter(track, tracks, now, events);
        else if (track->state == LPD_CONFIRMED && track->sight == LPD_SEEN)
            report_updates(track, now, events);
        if (track->state == LPD_CONFIRMED)
            report_text(track, now, events);
    }
}
