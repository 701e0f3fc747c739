#include "tracking/reading.h"

#include "core/numbers.h"
#include "text/characters.h"
#include "text/match.h"

#include <string.h>

#define QUICK_READS 40            /* of a track, */
#define READ_AGAIN_AT_FIRST 0.06f /* which are this many seconds apart */
#define READ_AGAIN_LATER 0.25f
#define READ_AGAIN_IF_SURE 0.4f
#define REPEATS_IF_SURE 2 /* reads of a plate that has not changed */
#define MOST_REPEATS 16
#define FADING 0.15f         /* see lpd_evidence_add: it lets a wrong text be undone */
#define CAUTION 3.5f         /* see lpd_match */
#define LEAST_WEIGHT 1.5f    /* of the looks, for a text before the passage ends: two good ones */
#define EARLY_SCORE 0.85f    /* and its score */
#define PARTING_SCORE 0.9f   /* for another text to show that this is another vehicle, */
#define MOST_MISREAD 2       /* if it differs in more characters */
#define GIVEN_THRESHOLD 0.7f /* without a reader */
#define GIVEN_DOUBT (-8.0f)
#define GIVEN_IOU 0.5f /* for a given text to be this plate's */

/* The text that came with this plate's box, or NULL. */
static const char *given_text(const lpd_moment *now, const lpd_plate *plate) {
    for (int32_t i = 0; i < now->given_count; i++)
        if (now->given[i].text && lpd_box_iou(now->given[i].plate.box, plate->box) > GIVEN_IOU)
            return now->given[i].text;
    return NULL;
}

static const lpd_list *list_of(const lpd_moment *now) {
    return now->reader ? now->reader->list : NULL;
}

int lpd_reading_matches(const lpd_moment *now) { return list_of(now) != NULL; }

static lpd_text blind_text(const lpd_text_guess *guess, const lpd_moment *now) {
    if (now->reader)
        return lpd_text_of(guess, lpd_text_score(now->reader, guess),
                           now->reader->model->threshold);
    return lpd_text_of(guess, guess->characters[0] ? sigmoid(guess->spelling) : 0, GIVEN_THRESHOLD);
}

static lpd_list_state list_state(const lpd_moment *now) {
    const lpd_list *list = list_of(now);
    return list ? (lpd_list_state){list, now->reader->lists_given, list->date, list->minute}
                : (lpd_list_state){NULL, 0, 0, 0};
}

static int is_current(const lpd_reading *reading, const lpd_moment *now) {
    lpd_list_state a = list_state(now), b = reading->list;
    return a.list == b.list && a.number == b.number && a.date == b.date && a.minute == b.minute;
}

static lpd_text conclusion(const lpd_evidence *evidence, const lpd_moment *now) {
    lpd_text_guess guess = lpd_evidence_guess(evidence->looks, evidence->count);
    lpd_text text = blind_text(&guess, now);
    if (list_of(now) && evidence->count > 1) /* one framing may leave an obstacle out */
        lpd_match(list_of(now), evidence->looks, evidence->count, &guess, CAUTION, &text);
    return text;
}

static void conclude(lpd_reading *reading, const lpd_moment *now) {
    reading->text = conclusion(&reading->evidence, now), reading->list = list_state(now);
}

void lpd_reading_wait(lpd_reading *reading, const lpd_moment *now, lpd_view view) {
    if (view.fresh) /* a change counts even if no read is due in its frame */
        reading->repeats = 0;
    reading->since += now->tick;
    if (!is_current(reading, now))
        conclude(reading, now);
}

float lpd_reading_urgency(const lpd_reading *reading, const lpd_moment *now, lpd_view view) {
    int sure = lpd_text_same(reading->text.characters, reading->reported);
    if (view.fresh ? !view.has_box : reading->repeats >= (sure ? REPEATS_IF_SURE : MOST_REPEATS))
        return -1;
    if (!(now->reader && now->image->data) && !given_text(now, view.plate))
        return -1;
    float wait = sure                           ? READ_AGAIN_IF_SURE
                 : reading->count < QUICK_READS ? READ_AGAIN_AT_FIRST
                                                : READ_AGAIN_LATER;
    return !reading->count || reading->since >= wait ? reading->since : -1;
}

void lpd_reading_glance(const lpd_reading *reading, const lpd_moment *now, lpd_view view,
                        lpd_glance *glance) {
    const char *given = given_text(now, view.plate);
    glance->lookout = reading->lookout;
    if (given) {
        lpd_ctc_of_text(&glance->look.ctc, given);
        lpd_text_look_doubt(&glance->look, GIVEN_DOUBT);
    }
    glance->taken = given ? given[0] != '\0'
                          : lpd_text_look_at(now->reader, now->image, view.plate->corners,
                                             &glance->lookout, &glance->look);
}

/* How much of the shorter is not in their longest common subsequence. */
static int32_t misread(const char *first, const char *second) {
    uint8_t common[LPD_MAX_TEXT + 1][LPD_MAX_TEXT + 1] = {{0}};
    int32_t rows = (int32_t)strlen(first), columns = (int32_t)strlen(second);
    for (int32_t i = 0; i < rows; i++)
        for (int32_t j = 0; j < columns; j++)
            common[i + 1][j + 1] = (uint8_t)(lpd_merged(first[i]) == lpd_merged(second[j])
                                                 ? common[i][j] + 1
                                                 : max_int(common[i][j + 1], common[i + 1][j]));
    return min_int(rows, columns) - common[rows][columns];
}

int lpd_reading_parts(const lpd_reading *reading, const lpd_moment *now, const lpd_glance *glance) {
    if (!glance->taken || !reading->reported[0])
        return 0;
    lpd_text_guess guess = lpd_evidence_guess(&glance->look, 1);
    lpd_text seen = blind_text(&guess, now);
    return seen.score >= PARTING_SCORE && misread(reading->reported, seen.guess) > MOST_MISREAD;
}

void lpd_reading_add(lpd_reading *reading, const lpd_moment *now, lpd_view view,
                     const lpd_glance *glance) {
    reading->lookout = glance->lookout;
    reading->count = min_int(reading->count + 1, QUICK_READS);
    reading->repeats += !view.fresh;
    reading->since = 0;
    if (glance->taken) {
        lpd_evidence_add(&reading->evidence, &glance->look, FADING);
        conclude(reading, now);
    }
}

lpd_text lpd_reading_text(const lpd_reading *reading, const lpd_moment *now, int ended) {
    const lpd_evidence *evidence = &reading->evidence;
    lpd_text text = is_current(reading, now) ? reading->text : conclusion(evidence, now);
    /* An open passage is asked again after every look, so one lucky moment must not do. */
    if (!ended && text.standing == LPD_UNLISTED &&
        (text.score < EARLY_SCORE ||
         lpd_evidence_weight(evidence->looks, evidence->count) < LEAST_WEIGHT))
        memset(text.characters, 0, sizeof text.characters);
    return text;
}

void lpd_reading_start_again(lpd_reading *reading) {
    if (reading->text.standing == LPD_UNLISTED)
        return;
    memset(&reading->evidence, 0, sizeof reading->evidence);
    memset(&reading->text, 0, sizeof reading->text);
    reading->count = 0;
}

int lpd_readings_join(const lpd_reading *a, const lpd_reading *b) {
    return lpd_text_same(a->text.characters, b->text.characters);
}

int lpd_reading_news(lpd_reading *reading, lpd_event *event) {
    const char *text = event->text.characters;
    event->known = !reading->was_known && event->text.standing == LPD_IN_FORCE;
    if (!event->known && (!text[0] || lpd_text_same(text, reading->reported)))
        return 0;
    reading->was_known |= event->known;
    memcpy(reading->reported, text, sizeof reading->reported);
    return 1;
}
