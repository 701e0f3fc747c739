#include "tracking/reading.h"

#include "core/numbers.h"
#include "text/text_reader.h"

#include <string.h>

#define QUICK_READS 40            /* of a track, */
#define READ_AGAIN_AT_FIRST 0.06f /* which are this many seconds apart */
#define READ_AGAIN_LATER 0.25f
#define READ_AGAIN_IF_SURE 0.4f
#define MOST_REPEATS 2       /* reads of a plate that has not changed */
#define AGREEING_VIEWS 2     /* for LPD_READ */
#define PARTING_SCORE 0.9f   /* for another text to show that this is another vehicle */
#define GIVEN_THRESHOLD 0.7f /* without a reader: the share of given texts that must agree */
#define GIVEN_IOU 0.5f       /* for a given text to be this plate's */

/* The text that came with this plate's box, or NULL. */
static const char *given_text(const lpd_moment *now, const lpd_plate *plate) {
    for (int32_t i = 0; i < now->given_count; i++)
        if (now->given[i].text && lpd_box_iou(now->given[i].plate.box, plate->box) > GIVEN_IOU)
            return now->given[i].text;
    return NULL;
}

void lpd_reading_wait(lpd_reading *reading, const lpd_moment *now) { reading->since += now->tick; }

float lpd_reading_urgency(const lpd_reading *reading, const lpd_moment *now, lpd_view view) {
    if (view.fresh ? !view.has_box : reading->repeats >= MOST_REPEATS)
        return -1;
    if (!(now->reader && now->image->data) && !given_text(now, view.plate))
        return -1;
    float wait = reading->reported.characters[0] ? READ_AGAIN_IF_SURE
                 : reading->count < QUICK_READS  ? READ_AGAIN_AT_FIRST
                                                 : READ_AGAIN_LATER;
    return !reading->count || reading->since >= wait ? reading->since : -1;
}

int lpd_reading_glance(const lpd_reading *reading, const lpd_moment *now, lpd_view view,
                       lpd_glance *glance) {
    (void)reading;
    const char *given = given_text(now, view.plate);
    lpd_text_guess guess = {.text.score = 1};
    if (given)
        strcpy(guess.text.characters, given);
    else if (lpd_guess_text(now->reader, now->image, view.plate->corners, &guess))
        return 0; /* without the memory for this view, the next will have to do */
    glance->guess = guess.text;
    return 1;
}

int lpd_reading_parts(const lpd_reading *reading, const lpd_glance *glance) {
    return glance->guess.score >= PARTING_SCORE &&
           lpd_texts_differ(reading->reported.characters, glance->guess.characters);
}

void lpd_reading_add(lpd_reading *reading, lpd_view view, const lpd_glance *glance) {
    lpd_vote_add(&reading->vote, &glance->guess);
    reading->count = min_int(reading->count + 1, QUICK_READS);
    reading->repeats = view.fresh ? 0 : reading->repeats + 1;
    reading->since = 0;
}

lpd_text lpd_reading_text(const lpd_reading *reading, const lpd_moment *now, int ended) {
    float threshold = now->reader ? now->reader->model->threshold : GIVEN_THRESHOLD;
    return lpd_vote_result(&reading->vote, threshold, ended ? 1 : AGREEING_VIEWS);
}

int lpd_readings_join(const lpd_reading *a, const lpd_reading *b, const lpd_moment *now) {
    lpd_text first = lpd_reading_text(a, now, 1), second = lpd_reading_text(b, now, 1);
    return first.characters[0] && lpd_text_same(first.characters, second.characters);
}

int lpd_reading_news(lpd_reading *reading, const lpd_moment *now, lpd_event *event) {
    const char *text = event->text.characters;
    (void)now;
    if (!text[0] || lpd_text_same(text, reading->reported.characters))
        return 0;
    reading->reported = event->text;
    return 1;
}
