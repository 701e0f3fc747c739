#include "tracking/template.h"

#include "core/numbers.h"
#include "ml/camshift.h"

#include <string.h>

/* A template is sought at every shift of a map. RIM is the reach of the stroke filter. */
enum { WIDTH = 32, HEIGHT = 8, MAP_WIDTH = 13, MAP_HEIGHT = 7, RIM = 3 };
enum { PATCH_WIDTH = WIDTH + MAP_WIDTH - 1, PATCH_HEIGHT = HEIGHT + MAP_HEIGHT - 1 };
enum { SHIFTS = MAP_WIDTH * MAP_HEIGHT };
/* A sample's share of a pose. Plates' borders are all alike, so they are left out. */
#define STEP_X (0.9f / WIDTH)
#define STEP_Y (0.8f / HEIGHT)

/* Grey, Y, or green, which is most of luma. */
static int32_t pixel(const lpd_image *image, int32_t size, float x, float y) {
    return image->data[(int32_t)clamp_float(y, 0, (float)image->height - 1) * image->stride +
                       (int32_t)clamp_float(x, 0, (float)image->width - 1) * size + (size > 2)];
}

/* Fills columns of `rows` around the pose's centre. A sample is the sum of 2x2 pixels. */
static void sample(const lpd_image *image, const lpd_pose *pose, int columns, int rows,
                   int16_t *out) {
    int32_t size = lpd_pixel_bytes(image->format), count = columns + 2 * RIM;
    float dx = STEP_X / 2 * pose->across.x, dy = STEP_X / 2 * pose->across.y;
    for (int row = 0; row < rows; row++, out += columns) {
        int32_t line[PATCH_WIDTH + 2 * RIM] = {0}, *p = line + RIM;
        for (int tap = 2 * row; tap < 2 * row + 2; tap++) {
            lpd_point at = lpd_pose_point(pose, STEP_X / 2 * (0.5f - (float)count),
                                          STEP_Y / 2 * (0.5f + (float)(tap - rows)));
            for (int i = 0; i < 2 * count; i++, at.x += dx, at.y += dy)
                line[i / 2] += pixel(image, size, at.x, at.y);
        }
        for (int i = 0; i < columns; i++, p++) {
            float stroke = (float)(2 * p[0] + p[-1] + p[1] - p[-2] - p[2] - p[-3] - p[3]);
            /* The root keeps one hard edge, of an arm or a shadow, from outweighing the text. */
            out[i] = (int16_t)copysignf(4 * sqrtf(fabsf(stroke)), stroke);
        }
    }
}

void lpd_template_take(lpd_template *look, const lpd_image *image, const lpd_pose *pose) {
    sample(image, pose, WIDTH, HEIGHT, look->strokes);
}

static int32_t product(const int16_t *a, int a_stride, const int16_t *b) {
    int32_t sum = 0;
    for (int y = 0; y < HEIGHT; y++, a += a_stride, b += PATCH_WIDTH)
        for (int x = 0; x < WIDTH; x++)
            sum += a[x] * b[x];
    return sum;
}

static const int16_t *shifted(const int16_t *patch, int shift) {
    return patch + shift / MAP_WIDTH * PATCH_WIDTH + shift % MAP_WIDTH;
}

/* Fills the map of a look's correlations, and returns its peak. */
static int correlate(const lpd_template *look, const int16_t *patch, const float *energies,
                     float *map) {
    int32_t energy = 0, peak = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        energy += look->strokes[i] * look->strokes[i];
    for (int i = 0; i < SHIFTS; i++) {
        map[i] = (float)product(look->strokes, WIDTH, shifted(patch, i)) /
                 sqrtf((float)energy * energies[i] + 1);
        peak = map[i] > map[peak] ? i : peak;
    }
    return peak;
}

float lpd_template_find(const lpd_template *looks, int count, const lpd_image *image,
                        lpd_pose *pose) {
    static const lpd_camshift_rules rules = {
        .growth = 1.2f, .longest = 5, .move = 0.1f, .resize = 1, .turn = 180, .steps = 4};
    int16_t patch[PATCH_HEIGHT * PATCH_WIDTH];
    uint16_t weights[SHIFTS];
    float energies[SHIFTS], map[SHIFTS], other[SHIFTS];
    sample(image, pose, PATCH_WIDTH, PATCH_HEIGHT, patch);
    for (int i = 0; i < SHIFTS; i++)
        energies[i] = (float)product(shifted(patch, i), PATCH_WIDTH, shifted(patch, i));
    int peak = correlate(looks, patch, energies, map);
    for (int i = 1; i < count; i++) {
        int other_peak = correlate(&looks[i], patch, energies, other);
        if (other[other_peak] > map[peak])
            peak = other_peak, memcpy(map, other, sizeof map);
    }
    /* Text repeats, so the map has lesser hills: CAMShift starts on the highest. */
    for (int i = 0; i < SHIFTS; i++)
        weights[i] = (uint16_t)(1e4f * max_float(map[i] - 0.6f * map[peak], 0));
    lpd_map hills = {weights, MAP_WIDTH, MAP_HEIGHT, MAP_WIDTH, NULL, NULL};
    lpd_rect start = {peak % MAP_WIDTH - 1, peak / MAP_WIDTH - 1, 3, 3};
    lpd_point top = lpd_camshift(&hills, start, &rules).centre;
    pose->centre = lpd_pose_point(pose, (top.x - MAP_WIDTH / 2.0f) * STEP_X,
                                  (top.y - MAP_HEIGHT / 2.0f) * STEP_Y);
    return map[peak];
}

float lpd_sharpness(const lpd_image *image, const lpd_pose *pose) {
    int32_t size = lpd_pixel_bytes(image->format), across = 0, down = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        lpd_point at = lpd_pose_point(pose, STEP_X * (float)(i % WIDTH - WIDTH / 2),
                                      STEP_Y * (float)(i / WIDTH - HEIGHT / 2));
        int32_t here = pixel(image, size, at.x, at.y);
        int32_t a = pixel(image, size, at.x + 1, at.y) - here;
        int32_t b = pixel(image, size, at.x, at.y + 1) - here;
        across += a * a, down += b * b;
    }
    /* Motion blurs one direction only, which a product shows and a sum would hide. */
    float area = fabsf(pose->across.x * pose->down.y - pose->across.y * pose->down.x);
    return area * sqrtf((float)across * (float)down);
}
