/* Poses, and the straightened, normalised crops that networks look at. */
#ifndef LPD_IMGPROC_WARP_H
#define LPD_IMGPROC_WARP_H

#include "imgproc/pyramid.h"

/* A parallelogram: the point (u, v) is centre + u * across + v * down, and a plate that fits it has
 * its corners at u, v = +-0.5. */
typedef struct {
    lpd_point centre, across, down;
} lpd_pose;

/* A crop's pixel at t, from -1 to 1 across it, shows u = linear.x * t + cubic.x * t^3; likewise
 * downwards. The cubic term squeezes the vehicle around the plate into a few pixels. */
typedef struct {
    int32_t width, height;
    lpd_point linear, cubic;
} lpd_lens;

lpd_point lpd_pose_point(const lpd_pose *pose, float u, float v);
/* The parallelogram nearest to four corners. */
lpd_pose lpd_pose_of(const lpd_point corners[4]);
/* About its centre. A negative factor mirrors it. */
lpd_pose lpd_pose_scaled(lpd_pose pose, lpd_point factors);

/* The level that suits a pose's size. */
int32_t lpd_level_for(const lpd_pyramid *pyramid, const lpd_lens *lens, const lpd_pose *pose);
/* Samples a pose, straightened, from that level. */
void lpd_crop_pose(const lpd_kernels *kernels, const lpd_pyramid *pyramid, const lpd_lens *lens,
                   const lpd_pose *pose, uint8_t *out);

#endif
