/* What a plate looks like, for following it and for telling it from the next one. */
#ifndef LPD_THUMBNAIL_H
#define LPD_THUMBNAIL_H

#include "imgproc/warp.h"

#define LPD_THUMBNAIL_WIDTH 32
#define LPD_THUMBNAIL_HEIGHT 8

/* A look: a small straightened picture that keeps upright strokes and loses the lighting. */
typedef struct {
    int16_t strokes[LPD_THUMBNAIL_HEIGHT][LPD_THUMBNAIL_WIDTH];
    int32_t brightness;
} lpd_thumbnail;

/* Likenesses are correlations, up to 1. */
typedef struct {
    lpd_point centre;
    float whole;
    float half; /* of the half that is most alike: the rest may be covered */
} lpd_match;

void lpd_thumbnail_take(lpd_thumbnail *look, const lpd_image *image, const lpd_pose *pose);
/* Finds a look near a pose, by CAMShift on a map of likeness. */
lpd_match lpd_thumbnail_find(const lpd_thumbnail *look, const lpd_image *image,
                             const lpd_pose *pose);
/* Grows with a plate's size, contrast and focus. */
float lpd_sharpness(const lpd_image *image, const lpd_pose *pose);

#endif
