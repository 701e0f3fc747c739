/* What a plate or a part of a vehicle looks like, for finding it after a gap in its boxes. */
#ifndef LPD_TRACKING_TEMPLATE_H
#define LPD_TRACKING_TEMPLATE_H

#include "imgproc/warp.h"

/* 32x8 straightened samples that keep upright strokes and lose the lighting. */
typedef struct {
    int16_t strokes[256];
} lpd_template;

void lpd_template_take(lpd_template *look, const lpd_image *image, const lpd_pose *pose);
/* Moves a pose to the best match near it with any of the looks, and returns their normalised
 * cross-correlation. */
float lpd_template_find(const lpd_template *looks, int count, const lpd_image *image,
                        lpd_pose *pose);
/* Grows with a plate's size, contrast and focus. */
float lpd_sharpness(const lpd_image *image, const lpd_pose *pose);

#endif
