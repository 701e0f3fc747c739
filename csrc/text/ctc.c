#include "text/ctc.h"

#include "core/numbers.h"
#include "text/characters.h"

#include <string.h>

enum { BLANK, ZERO, ONE, A = 11, I = A + 8, O = A + 14, NO_TEXT = LPD_CTC_CLASSES - 1 };
enum { DISTINCT = 34, CERTAIN = UINT16_MAX };
static const char CHARACTERS[] = "_" LPD_CHARACTERS;
static const lpd_ctc_step GAP = {.blank = CERTAIN};
/* Classes this far under the best are dropped, which saves most calls of expf. */
#define NEGLIGIBLE (-14.0f)
#define SURELY_BLANK 0.9999f
#define HIDDEN_GUESSES 30.0f /* the characters that could stand in one place of a plate */
#define UNDERFLOW 1e-20f     /* subnormal numbers are slow */

static uint16_t packed(float chance) {
    return (uint16_t)(sqrtf(clamp_float(chance, 0, 1)) * CERTAIN + 0.5f);
}

static float unpacked(uint16_t root) {
    return (float)((uint32_t)root * root) * (1.0f / CERTAIN / CERTAIN);
}

static float exponential(float logit) { return logit > NEGLIGIBLE ? expf(logit) : 0; }

/* The likelier of two that print alike stands for both. */
static void merge_twins(float *odds, int digit, int letter) {
    int likelier = odds[letter] > odds[digit] ? letter : digit;
    odds[likelier] = odds[digit] + odds[letter];
    odds[digit + letter - likelier] = 0;
}

void lpd_ctc_set(lpd_ctc *ctc, int32_t place, const float logits[LPD_CTC_CLASSES], float hidden) {
    float odds[LPD_CTC_CLASSES], best = hidden;
    for (int i = 0; i < LPD_CTC_CLASSES; i++)
        best = max_float(best, logits[i]);
    float sum = hidden = exponential(hidden - best);
    for (int i = 0; i < LPD_CTC_CLASSES; i++)
        sum += odds[i] = exponential(logits[i] - best);
    ctc->obstacles += (odds[NO_TEXT] + hidden) / sum;
    ctc->steps[place] = GAP;
    if (odds[BLANK] > SURELY_BLANK * sum)
        return;
    merge_twins(odds, ZERO, O);
    merge_twins(odds, ONE, I);
    lpd_ctc_step step = {.blank = packed(odds[BLANK] / sum)};
    float any = hidden / HIDDEN_GUESSES, rest = 0;
    for (int rank = 0; rank < LPD_CTC_LIKELY; rank++) {
        int next = ZERO;
        for (int i = ONE; i < NO_TEXT; i++)
            next = odds[i] > odds[next] ? i : next;
        step.likely[rank] = odds[next] > 0 ? CHARACTERS[next] : '\0';
        step.chances[rank] = packed((odds[next] + any) / sum);
        odds[next] = 0;
    }
    for (int i = ZERO; i < NO_TEXT; i++)
        rest += odds[i];
    step.other = packed((rest / (DISTINCT - LPD_CTC_LIKELY) + any) / sum);
    ctc->steps[place] = step;
}

static void spell_best(lpd_ctc *ctc) {
    int length = 0;
    char before = '\0', *text = ctc->best;
    memset(text, 0, LPD_MAX_TEXT + 1);
    for (const lpd_ctc_step *step = ctc->steps; step < ctc->steps + ctc->count; step++) {
        char best = step->chances[0] > step->blank ? step->likely[0] : '\0';
        if (best && lpd_merged(best) != before) {
            if (length == LPD_MAX_TEXT) {
                memset(text, 0, LPD_MAX_TEXT);
                return;
            }
            text[length++] = best;
        }
        before = lpd_merged(best);
    }
}

/* A run of sure blanks says no more than one, and most steps are such. */
void lpd_ctc_join_rows(lpd_ctc *ctc, int32_t columns) {
    ctc->steps[columns] = GAP;
    ctc->count = 0;
    for (int32_t i = 0; i <= 2 * columns; i++)
        if (ctc->steps[i].blank < CERTAIN ||
            (ctc->count && ctc->steps[ctc->count - 1].blank < CERTAIN))
            ctc->steps[ctc->count++] = ctc->steps[i];
    spell_best(ctc);
}

void lpd_ctc_of_text(lpd_ctc *ctc, const char *text) {
    ctc->count = 0, ctc->obstacles = 0;
    for (int i = 0; i < LPD_MAX_TEXT && text[i]; i++) {
        ctc->steps[ctc->count++] = (lpd_ctc_step){.chances = {CERTAIN}, .likely = {text[i]}};
        ctc->steps[ctc->count++] = GAP;
    }
    spell_best(ctc);
}

static float chance_of(const lpd_ctc_step *step, char merged) {
    for (int rank = 0; rank < LPD_CTC_LIKELY; rank++)
        if (lpd_merged(step->likely[rank]) == merged)
            return unpacked(step->chances[rank]);
    return unpacked(step->other);
}

static float times(float reached, float chance) {
    return reached > UNDERFLOW ? reached * chance : 0;
}

void lpd_spelling_start(lpd_spelling *spelling, const lpd_ctc *ctc) {
    spelling->last = '\0', spelling->blank[0] = 1, spelling->character[0] = 0;
    for (int32_t i = 0; i < ctc->count; i++) {
        spelling->blank[i + 1] = times(spelling->blank[i], unpacked(ctc->steps[i].blank));
        spelling->character[i + 1] = 0;
    }
}

/* The forward algorithm. A character can follow itself only after a blank. */
void lpd_spelling_extend(lpd_spelling *longer, const lpd_spelling *spelling, const lpd_ctc *ctc,
                         char character) {
    longer->last = lpd_merged(character), longer->blank[0] = longer->character[0] = 0;
    for (int32_t i = 0; i < ctc->count; i++) {
        const lpd_ctc_step *step = &ctc->steps[i];
        float entering =
            spelling->blank[i] + (longer->last == spelling->last ? 0 : spelling->character[i]);
        longer->character[i + 1] =
            times(longer->character[i] + entering, chance_of(step, longer->last));
        longer->blank[i + 1] =
            times(longer->blank[i] + longer->character[i], unpacked(step->blank));
    }
}

float lpd_spelling_probability(const lpd_spelling *spelling, const lpd_ctc *ctc) {
    return spelling->blank[ctc->count] + spelling->character[ctc->count];
}

uint64_t lpd_spelling_sequels(const lpd_spelling *spelling, const lpd_ctc *ctc, float least) {
    float likely['Z' - '0' + 1] = {0}, any = 0;
    for (int32_t i = 0; i < ctc->count; i++) {
        const lpd_ctc_step *step = &ctc->steps[i];
        float reached = spelling->blank[i] + spelling->character[i];
        any += times(reached, unpacked(step->other));
        for (int rank = 0; rank < LPD_CTC_LIKELY; rank++)
            if (step->likely[rank] >= '0' && step->likely[rank] <= 'Z')
                likely[lpd_merged(step->likely[rank]) - '0'] +=
                    times(reached, unpacked(step->chances[rank]));
    }
    uint64_t sequels = 0;
    for (int i = 0; i <= 'Z' - '0'; i++)
        sequels |= (uint64_t)(likely[i] + any >= least) << i;
    return sequels;
}

float lpd_ctc_probability(const lpd_ctc *ctc, const char *text) {
    lpd_spelling spellings[2];
    int length = 0;
    lpd_spelling_start(spellings, ctc);
    for (; text[length]; length++)
        lpd_spelling_extend(&spellings[(length + 1) % 2], &spellings[length % 2], ctc,
                            text[length]);
    return lpd_spelling_probability(&spellings[length % 2], ctc);
}
