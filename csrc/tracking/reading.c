/* When a track's plate is read, and what its text says of which vehicle it is. */
#include "text/text_reader.h"
#include "tracking/tracker.h"

void lpd_tracker_read_with(lpd_tracker *tracker, lpd_text_reader *reader) {
    tracker->reader = reader;
}

lpd_text lpd_track_text(const lpd_tracker *tracker, const lpd_track *track, int32_t fewest_views) {
    float threshold = tracker->reader ? tracker->reader->model->threshold : 1;
    return lpd_vote_result(&track->reading.vote, threshold, fewest_views);
}

static int is_due(const lpd_track *track) {
    const lpd_reading *reading = &track->reading;
    if (track->fresh ? !track->box : reading->repeats >= MOST_REPEATS)
        return 0;
    float wait = reading->reported.characters[0] ? READ_AGAIN_IF_SURE
                 : reading->count < QUICK_READS  ? READ_AGAIN_AT_FIRST
                                                 : READ_AGAIN_LATER;
    return !reading->count || reading->since >= wait;
}

static void read_track(lpd_tracker *tracker, lpd_track *track) {
    const lpd_plate *plate = track->box ? track->box : &track->event.plate;
    lpd_reading *reading = &track->reading;
    lpd_text_guess guess;
    /* Without the memory for this view, the next will have to do. */
    if (lpd_guess_text(tracker->reader, tracker->now.image, plate->corners, &guess))
        return;
    if (track->box && guess.text.score >= PARTING_SCORE &&
        lpd_texts_differ(reading->reported.characters, guess.text.characters)) {
        lpd_passage_end(tracker, track);
        lpd_track_start(track, track->event.slot, plate, tracker->now.time);
    }
    lpd_vote_add(&reading->vote, &guess.text);
    reading->count = min_int(reading->count + 1, QUICK_READS);
    reading->repeats = track->fresh ? 0 : reading->repeats + 1;
    reading->since = 0;
}

void lpd_tracks_read(lpd_tracker *tracker) {
    EACH_TRACK (track)
        track->reading.since += tracker->now.tick;
    for (int i = 0; i < MOST_READS; i++) {
        lpd_track *next = NULL;
        EACH_TRACK (track)
            if (is_due(track) && (!next || track->reading.since > next->reading.since))
                next = track;
        if (!next)
            return;
        read_track(tracker, next);
    }
}

int lpd_tracks_read_alike(const lpd_tracker *tracker, const lpd_track *a, const lpd_track *b) {
    lpd_text first = lpd_track_text(tracker, a, 1), second = lpd_track_text(tracker, b, 1);
    return first.characters[0] && lpd_text_same(first.characters, second.characters);
}
