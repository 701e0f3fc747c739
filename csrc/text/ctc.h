/* Connectionist temporal classification (CTC): each step holds a character or a blank, and a text
 * is spelt by merging repeats and dropping blanks. The steps are the columns of a plate's upper
 * row, and then of its lower. O and 0 are one character here, and so are I and 1. */
#ifndef LPD_TEXT_CTC_H
#define LPD_TEXT_CTC_H

#include "lpd.h"

/* The network's classes: the blank, 0 to 9, A to Z, and whatever rules out a text. */
#define LPD_CTC_CLASSES 38
#define LPD_CTC_COLUMNS 32
#define LPD_CTC_STEPS 65
#define LPD_CTC_LIKELY 3

/* Each probability is kept as its square root, in 65535ths, so that a passage can hold many. */
typedef struct {
    uint16_t blank, other; /* `other` is for each character that is not among the likely */
    uint16_t chances[LPD_CTC_LIKELY];
    char likely[LPD_CTC_LIKELY]; /* the likeliest first */
} lpd_ctc_step;

typedef struct {
    int32_t count;
    float obstacles; /* how many steps are expected to be hidden, or to rule out a text */
    char best[LPD_MAX_TEXT + 1]; /* what the likeliest of each step spell; "" if that is longer */
    lpd_ctc_step steps[LPD_CTC_STEPS];
} lpd_ctc;

/* The probability that the steps before each have spelt just a text, and end in a blank or not. */
typedef struct {
    float blank[LPD_CTC_STEPS + 1], character[LPD_CTC_STEPS + 1];
    char last;
} lpd_spelling;

/* Writes a step, and adds to `obstacles`. `hidden` is the logit that something hides one character
 * here, which may then be any. */
void lpd_ctc_set(lpd_ctc *ctc, int32_t place, const float logits[LPD_CTC_CLASSES], float hidden);
/* Takes the steps that were written for two rows of so many columns, with one left out between. */
void lpd_ctc_join_rows(lpd_ctc *ctc, int32_t columns);
/* Steps that spell a text and nothing else. */
void lpd_ctc_of_text(lpd_ctc *ctc, const char *text);

/* Summed over every way to spell the text. */
float lpd_ctc_probability(const lpd_ctc *ctc, const char *text);

/* The same, a character at a time, so that texts which begin alike share the work. */
void lpd_spelling_start(lpd_spelling *spelling, const lpd_ctc *ctc);
void lpd_spelling_extend(lpd_spelling *longer, const lpd_spelling *spelling, const lpd_ctc *ctc,
                         char character);
float lpd_spelling_probability(const lpd_spelling *spelling, const lpd_ctc *ctc);
/* A bit for each character that may follow with at least this probability, counted from '0'. */
uint64_t lpd_spelling_sequels(const lpd_spelling *spelling, const lpd_ctc *ctc, float least);

#endif
