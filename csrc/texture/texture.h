/* Kim, Jung and Kim's pipeline: SVMs score pixels by their colour texture, and CAMShift finds the
 * plates in those scores while asking for few of them. */
#ifndef LPD_TEXTURE_H
#define LPD_TEXTURE_H

#include "texture/windows.h"

#define LPD_BLOB_FEATURES 7

/* Linear functions of a blob's features. */
typedef struct {
    float margin[LPD_BLOB_FEATURES];   /* whose sigmoid is the score */
    float lengthen[LPD_BLOB_FEATURES]; /* the plate's sides over the blob's */
    float broaden[LPD_BLOB_FEATURES];
} lpd_texture_verdict;

extern const lpd_method lpd_texture_method;

/* Fills in LPD_BLOB_FEATURES numbers. */
void lpd_texture_blob_features(const lpd_blob *blob, float *features);
/* The plate that a blob stands for, on an octave whose pixels are `step` of the image's. */
lpd_plate lpd_texture_plate(const lpd_texture_verdict *verdict, const lpd_blob *blob, float step);

#endif
