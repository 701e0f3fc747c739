/* Connectionist temporal classification (CTC): each column of two rows holds a character or a
 * blank, and a text is spelt by merging repeats and dropping blanks, the upper row first. */
#ifndef LPD_TEXT_CTC_H
#define LPD_TEXT_CTC_H

#include "lpd.h"

/* The blank, 0 to 9, A to Z, and any letter of another script. */
#define LPD_CTC_CLASSES 38
#define LPD_CTC_COLUMNS 32

typedef struct {
    int32_t columns;
    float probabilities[2][LPD_CTC_COLUMNS][LPD_CTC_CLASSES];
} lpd_ctc;

void lpd_ctc_set(lpd_ctc *ctc, int32_t row, int32_t column, const float *logits);

/* In the next two, O and 0 are one class, and so are I and 1: many plates print them alike. */

/* Spells the likeliest class of each column into LPD_MAX_TEXT + 1 bytes. Gives "" for a text that
 * is longer, or holds another script. */
void lpd_ctc_best(const lpd_ctc *ctc, char *text);
/* The probability of a text that lpd_ctc_best gave, summed over every way to spell it. */
float lpd_ctc_probability(const lpd_ctc *ctc, const char *text);

#endif
