#include "text/evidence.h"

#include "core/numbers.h"

#include <string.h>

#define LEAST_PROBABILITY 1e-6f /* no look is surer than this that a text is wrong */
#define LEAST_WEIGHT 1e-6f
#define USUAL_LENGTH 6
/* Far under an even chance, since a fragment that passes for a text does more harm than none. */
#define MOST_OBSTACLES 0.1f
/* And further under for a text shorter than most, as a fragment is. */
#define MOST_OBSTACLES_IF_SHORT 0.05f

/* A distant look's poor odds must not add up to a near look's good ones. */
void lpd_text_look_doubt(lpd_text_look *look, float doubt) {
    look->doubt = doubt, look->weight = max_float(sigmoid(-doubt), LEAST_WEIGHT);
}

void lpd_evidence_add(lpd_evidence *evidence, const lpd_text_look *look, float fading) {
    lpd_text_look *lightest = evidence->looks;
    for (lpd_text_look *old = evidence->looks; old < evidence->looks + evidence->count; old++) {
        old->weight = max_float(old->weight * (1 - fading * look->weight), LEAST_WEIGHT);
        lightest = old->weight < lightest->weight ? old : lightest;
    }
    if (evidence->count < LPD_KEPT_LOOKS)
        evidence->looks[evidence->count++] = *look;
    else if (look->weight >= lightest->weight)
        *lightest = *look;
}

float lpd_evidence_weight(const lpd_text_look *looks, int32_t count) {
    float sum = 0;
    for (int32_t i = 0; i < count; i++)
        sum += looks[i].weight;
    return sum;
}

float lpd_evidence_for(const lpd_text_look *looks, int32_t count, const char *text) {
    float sum = 0;
    for (int32_t i = 0; i < count; i++)
        sum += looks[i].weight *
               logf(clamp_float(lpd_ctc_probability(&looks[i].ctc, text), LEAST_PROBABILITY, 1));
    return sum / lpd_evidence_weight(looks, count);
}

lpd_text_guess lpd_evidence_guess(const lpd_text_look *looks, int32_t count) {
    lpd_text_guess guess = {.doubt = 0};
    float best = -INFINITY, obstacles = 0, weight = lpd_evidence_weight(looks, count);
    for (int32_t i = 0; i < count; i++) {
        const char *text = looks[i].ctc.best;
        guess.doubt += looks[i].weight / weight * looks[i].doubt;
        /* Not in logarithms, where a look that misses an obstacle outvotes one that sees it. */
        obstacles += looks[i].weight / weight * min_float(looks[i].ctc.obstacles, 1);
        if (strlen(text) < LPD_MIN_TEXT || lpd_text_same(text, guess.characters))
            continue;
        float sum = lpd_evidence_for(looks, count, text);
        if (sum > best)
            best = sum, memcpy(guess.characters, text, sizeof guess.characters);
    }
    float probability = clamp_float(expf(best), 1e-4f, 1 - 1e-4f);
    guess.spelling = logf(probability / (1 - probability));
    guess.is_short = strlen(guess.characters) < USUAL_LENGTH;
    guess.obstructed = obstacles > (guess.is_short ? MOST_OBSTACLES_IF_SHORT : MOST_OBSTACLES);
    return guess;
}
