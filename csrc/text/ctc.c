#include "text/ctc.h"

#include "core/numbers.h"

#include <string.h>

enum { BLANK, ZERO, ONE, A = 11, I = A + 8, O = A + 14, UNKNOWN = LPD_CTC_CLASSES - 1 };
static const char CHARACTERS[] = "_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
/* Classes this far under the best are dropped, which saves most calls of expf. */
#define NEGLIGIBLE (-14.0f)

void lpd_ctc_set(lpd_ctc *ctc, int32_t row, int32_t column, const float *logits) {
    float *out = ctc->probabilities[row][column], best = logits[0], sum = 0;
    for (int i = 1; i < LPD_CTC_CLASSES; i++)
        best = max_float(best, logits[i]);
    for (int i = 0; i < LPD_CTC_CLASSES; i++)
        sum += out[i] = logits[i] - best > NEGLIGIBLE ? expf(logits[i] - best) : 0;
    for (int i = 0; i < LPD_CTC_CLASSES; i++)
        out[i] /= sum;
}

static int merged(int index) { return index == O ? ZERO : index == I ? ONE : index; }

static int class_of(char character) {
    return merged((int)(strchr(CHARACTERS, character) - CHARACTERS));
}

static float merged_probability(const float *column, int index) {
    return column[index] + (index == ZERO ? column[O] : index == ONE ? column[I] : 0);
}

/* Of two that are one class, the likelier. */
static int likeliest(const float *column) {
    int best = BLANK;
    for (int i = 1; i < LPD_CTC_CLASSES; i++)
        if (merged_probability(column, i) > merged_probability(column, best))
            best = i;
    int twin = best == ZERO ? O : best == ONE ? I : best;
    return column[twin] > column[best] ? twin : best;
}

void lpd_ctc_best(const lpd_ctc *ctc, char *text) {
    int length = 0;
    memset(text, 0, LPD_MAX_TEXT + 1);
    for (int row = 0; row < 2; row++)
        for (int32_t x = 0, before = BLANK; x < ctc->columns; x++) {
            int best = likeliest(ctc->probabilities[row][x]);
            if (best != BLANK && merged(best) != before) {
                if (best == UNKNOWN || length == LPD_MAX_TEXT) {
                    memset(text, 0, LPD_MAX_TEXT);
                    return;
                }
                text[length++] = CHARACTERS[best];
            }
            before = merged(best);
        }
}

/* The forward algorithm. Odd states are the text's characters, and even ones the blanks around
 * them. Doubles cannot underflow far enough to be slow. */
float lpd_ctc_probability(const lpd_ctc *ctc, const char *text) {
    static const float between_rows[LPD_CTC_CLASSES] = {[BLANK] = 1};
    int states = 2 * (int)strlen(text) + 1, classes[2 * LPD_MAX_TEXT + 1];
    double reached[2 * LPD_MAX_TEXT + 1] = {1};
    for (int i = 0; i < states; i++)
        classes[i] = i % 2 ? class_of(text[i / 2]) : BLANK;
    for (int32_t step = 0; step <= 2 * ctc->columns; step++) {
        int32_t row = step > ctc->columns, x = step - row * (ctc->columns + 1);
        const float *column = x < ctc->columns ? ctc->probabilities[row][x] : between_rows;
        for (int i = states - 1; i >= 0; i--) {
            double skipping = i > 1 && classes[i] != classes[i - 2] ? reached[i - 2] : 0;
            reached[i] = (reached[i] + (i ? reached[i - 1] : 0) + skipping) *
                         merged_probability(column, classes[i]);
        }
    }
    return (float)(reached[states - 1] + (states > 1 ? reached[states - 2] : 0));
}

int lpd_text_same(const char *a, const char *b) {
    for (;; a++, b++) {
        if ((*a == 'O' ? '0' : *a == 'I' ? '1' : *a) != (*b == 'O' ? '0' : *b == 'I' ? '1' : *b))
            return 0;
        if (!*a)
            return 1;
    }
}
