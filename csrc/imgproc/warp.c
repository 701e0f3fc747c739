#include "imgproc/warp.h"

#include "core/numbers.h"

/* The most level pixels between two samples at the crop's centre; more would alias the text. */
#define WIDEST_SAMPLING 1.45f

lpd_point lpd_pose_point(const lpd_pose *pose, float u, float v) {
    return (lpd_point){pose->centre.x + u * pose->across.x + v * pose->down.x,
                       pose->centre.y + u * pose->across.y + v * pose->down.y};
}

lpd_pose lpd_pose_of(const lpd_point c[4]) {
    return (lpd_pose){
        {(c[0].x + c[1].x + c[2].x + c[3].x) / 4, (c[0].y + c[1].y + c[2].y + c[3].y) / 4},
        {(c[1].x + c[2].x - c[0].x - c[3].x) / 2, (c[1].y + c[2].y - c[0].y - c[3].y) / 2},
        {(c[2].x + c[3].x - c[0].x - c[1].x) / 2, (c[2].y + c[3].y - c[0].y - c[1].y) / 2}};
}

lpd_pose lpd_pose_scaled(lpd_pose pose, lpd_point factors) {
    return (lpd_pose){pose.centre,
                      {pose.across.x * factors.x, pose.across.y * factors.x},
                      {pose.down.x * factors.y, pose.down.y * factors.y}};
}

static int32_t fixed(float v) { return (int32_t)(clamp_float(v, -1e6f, 1e6f) * 256); }

static void trace(lpd_line *line, int32_t count, float linear, float cubic, lpd_point start,
                  lpd_point axis, float step) {
    line->count = count;
    for (int32_t i = 0; i < count; i++) {
        float t = (float)(2 * i + 1 - count) / (float)count;
        float along = t * (linear + cubic * t * t) / step;
        line->x[i] = fixed(start.x + along * axis.x);
        line->y[i] = fixed(start.y + along * axis.y);
    }
}

static float length(lpd_point v) { return sqrtf(v.x * v.x + v.y * v.y); }

int32_t lpd_level_for(const lpd_pyramid *pyramid, const lpd_lens *lens, const lpd_pose *pose) {
    float spacing = 2 * max_float(length(pose->across) * lens->linear.x / (float)lens->width,
                                  length(pose->down) * lens->linear.y / (float)lens->height);
    int32_t level = 0;
    while (level + 1 < pyramid->count && spacing > WIDEST_SAMPLING * pyramid->levels[level].step)
        level++;
    return level;
}

void lpd_crop_pose(const lpd_kernels *kernels, const lpd_pyramid *pyramid, const lpd_lens *lens,
                   const lpd_pose *pose, uint8_t *out) {
    const lpd_level *level = &pyramid->levels[lpd_level_for(pyramid, lens, pose)];
    lpd_line columns, rows;
    lpd_point centre = {pose->centre.x / level->step - 0.5f, pose->centre.y / level->step - 0.5f};
    trace(&columns, lens->width, lens->linear.x, lens->cubic.x, centre, pose->across, level->step);
    trace(&rows, lens->height, lens->linear.y, lens->cubic.y, (lpd_point){0, 0}, pose->down,
          level->step);
    kernels->warp(&level->plane, &columns, &rows, out);
    kernels->normalise(out, lens->width * lens->height);
}
