/* What several looks at one plate add up to, whether of one picture or of a passage. */
#ifndef LPD_TEXT_EVIDENCE_H
#define LPD_TEXT_EVIDENCE_H

#include "text/ctc.h"

#define LPD_KEPT_LOOKS 8

typedef struct {
    lpd_ctc ctc;
    float doubt;  /* the network's log-odds that this look misleads */
    float weight; /* 0 to 1 */
} lpd_text_look;

/* The weightiest looks so far. All zeros is none. */
typedef struct {
    lpd_text_look looks[LPD_KEPT_LOOKS];
    int32_t count;
} lpd_evidence;

/* The likeliest text, sure or not. */
typedef struct {
    char characters[LPD_MAX_TEXT + 1]; /* "" if no look spells one */
    float spelling;                    /* its log-odds */
    float doubt;                       /* the looks' mean */
    int32_t is_short;                  /* whether it has few characters, as a fragment has */
    int32_t obstructed;                /* whether a part of the plate may be hidden */
} lpd_text_guess;

/* Sets the weight too. */
void lpd_text_look_doubt(lpd_text_look *look, float doubt);
/* A look of full weight takes the share `fading` from those before it. */
void lpd_evidence_add(lpd_evidence *evidence, const lpd_text_look *look, float fading);
float lpd_evidence_weight(const lpd_text_look *looks, int32_t count);
/* The weighted mean of the looks' log-probabilities. Looks at one plate share their mistakes, so
 * their number makes nothing likelier, and any that sees something else speaks against the text. */
float lpd_evidence_for(const lpd_text_look *looks, int32_t count, const char *text);
lpd_text_guess lpd_evidence_guess(const lpd_text_look *looks, int32_t count);

#endif
