/* Kim, Jung and Kim's pipeline: SVMs score pixels by their colour texture, and CAMShift finds the
 * plates in those scores while asking for few of them. */
#ifndef LPD_TEXTURE_H
#define LPD_TEXTURE_H

#include "texture/windows.h"

#define LPD_BLOB_TRAITS 7

/* Linear functions of a blob's traits. */
typedef struct {
    float margin[LPD_BLOB_TRAITS];   /* whose sigmoid is the score */
    float lengthen[LPD_BLOB_TRAITS]; /* the plate's sides over the blob's */
    float broaden[LPD_BLOB_TRAITS];
} lpd_texture_verdict;

extern const lpd_method lpd_texture_method;

/* Fills in LPD_BLOB_TRAITS numbers. */
void lpd_texture_traits(const lpd_blob *blob, float *traits);
/* The plate that a blob stands for, on a sheet whose pixels are `step` of the image's. */
lpd_plate lpd_texture_plate(const lpd_texture_verdict *verdict, const lpd_blob *blob, float step);

#endif
