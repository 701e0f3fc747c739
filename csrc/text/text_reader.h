/* The reader's inside, for passages and for calibrating its score. */
#ifndef LPD_TEXT_READER_H
#define LPD_TEXT_READER_H

#include "core/model.h"
#include "text/evidence.h"
#include "text/network.h"

#define LPD_PICTURE_LOOKS 5

typedef struct {
    /* The score is the sigmoid of bias + the weighted evidence. */
    float bias, spelling_weight, doubt_weight;
    lpd_text_network network;
} lpd_text_model;

struct lpd_text_reader {
    const lpd_model *model;
    const lpd_kernels *kernels;
    const lpd_list *list; /* or NULL */
    uint32_t lists_given; /* a new list may have a freed one's address */
    lpd_buffer scratch;   /* holds nothing between looks, so others may share it */
    lpd_text_look looks[LPD_PICTURE_LOOKS];
    int32_t look_count;
};

/* How one plate is looked at next. Each pair is for the crop as it is, and inverted. All zeros is
 * a plate that has had no look. */
typedef struct {
    float doubts[2];     /* of the last look */
    uint8_t framings[2]; /* the next */
} lpd_lookout;

extern const lpd_method lpd_reader_method;

/* lpd_text_reader_new, in a block or on the heap. */
lpd_status lpd_text_reader_make(lpd_block *block, const lpd_model *model, const char *isa,
                                lpd_text_reader **reader);
/* The most scratch memory that a look at a frame of this size and format can need. */
uint64_t lpd_text_reader_scratch(const lpd_model *model, const lpd_image *frame);

/* Whether the characters in a crop seem lighter than their ground. It is right for 97% of plates.
 */
int lpd_text_seems_light(const lpd_lens *lens, const uint8_t *crop);

/* The next two are for a checked frame. */

/* Takes one look. Returns 0 if the frame's edge may cut the plate, or memory has run out. */
int lpd_text_look_at(lpd_text_reader *reader, const lpd_image *image, const lpd_point corners[4],
                     lpd_lookout *lookout, lpd_text_look *look);
/* Takes as many looks as are of use, and leaves them in the reader. */
lpd_status lpd_text_study(lpd_text_reader *reader, const lpd_image *image,
                          const lpd_point corners[4], lpd_text_guess *guess);

/* The chance that a guess is right. */
float lpd_text_score(const lpd_text_reader *reader, const lpd_text_guess *guess);
lpd_text lpd_text_of(const lpd_text_guess *guess, float score, float threshold);

#endif
