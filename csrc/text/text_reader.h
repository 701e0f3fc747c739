/* The reader's inside, for passages and for calibrating its score. */
#ifndef LPD_TEXT_READER_H
#define LPD_TEXT_READER_H

#include "core/model.h"
#include "text/network.h"

#define LPD_TEXT_LOOKS 8

typedef struct {
    /* The score is the sigmoid of bias + the weighted evidence. */
    float bias, spelling_weight, doubt_weight;
    lpd_text_network network;
} lpd_text_model;

/* The likeliest text, sure or not, and the evidence for it. */
typedef struct {
    lpd_text text;
    float spelling; /* the log-odds of that text, by CTC */
    float doubt;    /* the network's log-odds of a misreading */
} lpd_text_guess;

struct lpd_text_reader {
    const lpd_model *model;
    const lpd_kernels *kernels;
    lpd_buffer scratch;
    lpd_pyramid pyramid;
    lpd_ctc looks[LPD_TEXT_LOOKS];
    float doubts[LPD_TEXT_LOOKS];
};

extern const lpd_method lpd_reader_method;

/* For a checked frame. The text is "" where there is none to be unsure of. */
lpd_status lpd_guess_text(lpd_text_reader *reader, const lpd_image *image,
                          const lpd_point corners[4], lpd_text_guess *guess);

#endif
