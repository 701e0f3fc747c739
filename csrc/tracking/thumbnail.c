#include "tracking/thumbnail.h"

#include "core/numbers.h"
#include "ml/camshift.h"

#include <string.h>

enum {
    WIDTH = LPD_THUMBNAIL_WIDTH,
    HEIGHT = LPD_THUMBNAIL_HEIGHT,
    HALF = WIDTH / 2,
    REACH_X = 6, /* how far a look is sought, in its own samples */
    REACH_Y = 3,
    MAP_WIDTH = 2 * REACH_X + 1,
    MAP_HEIGHT = 2 * REACH_Y + 1,
    PATCH_WIDTH = WIDTH + 2 * REACH_X,
    PATCH_HEIGHT = HEIGHT + 2 * REACH_Y,
    RIM = 3 /* samples on each side, for the local mean */
};
/* The share of a pose that a look shows. Plates' borders are all alike, so they are left out. */
#define SPAN_X 0.9f
#define SPAN_Y 0.8f

/* One byte for each pixel: grey, Y, or green, which is most of luma. */
typedef struct {
    const uint8_t *data;
    ptrdiff_t stride;
    int32_t step, right, bottom;
} channel;

static channel channel_of(const lpd_image *image) {
    int32_t step = lpd_pixel_bytes(image->format);
    return (channel){image->data + (step > 2), image->stride, step, image->width - 1,
                     image->height - 1};
}

/* Coordinates have eight bits of fraction. */
static int32_t pixel(const channel *from, int32_t x, int32_t y) {
    return from->data[min_int(max_int(y, 0) >> 8, from->bottom) * from->stride +
                      min_int(max_int(x, 0) >> 8, from->right) * from->step];
}

static int32_t fixed(float v) { return (int32_t)(clamp_float(v, -1e5f, 1e5f) * 256); }

/* Fills rows of `columns` around the pose's centre, and returns their mean brightness. */
static int32_t sample(const lpd_image *image, const lpd_pose *pose, int32_t columns, int32_t rows,
                      int16_t *out) {
    channel from = channel_of(image);
    float du = SPAN_X / WIDTH / 2, dv = SPAN_Y / HEIGHT / 2; /* a sample is 2x2 taps */
    int32_t count = columns + 2 * RIM, total = 0;
    int32_t dx = fixed(du * pose->across.x), dy = fixed(du * pose->across.y);
    for (int32_t row = 0; row < rows; row++, out += columns) {
        int32_t line[PATCH_WIDTH + 2 * RIM] = {0};
        for (int32_t tap = 2 * row; tap < 2 * row + 2; tap++) {
            lpd_point start =
                lpd_pose_point(pose, du * (0.5f - (float)count), dv * (0.5f + (float)(tap - rows)));
            int32_t x = fixed(start.x), y = fixed(start.y);
            for (int32_t i = 0; i < count; i++, x += 2 * dx, y += 2 * dy)
                line[i] += pixel(&from, x, y) + pixel(&from, x + dx, y + dy);
        }
        for (int32_t i = 0; i < columns; i++) {
            const int32_t *p = line + RIM + i;
            float stroke = (float)(2 * p[0] + p[-1] + p[1] - p[-2] - p[2] - p[-3] - p[3]);
            /* The root keeps one hard edge, of an arm or a shadow, from outweighing the text. */
            out[i] = (int16_t)copysignf(4 * sqrtf(fabsf(stroke)), stroke);
            total += p[0];
        }
    }
    return total / (4 * columns * rows);
}

void lpd_thumbnail_take(lpd_thumbnail *look, const lpd_image *image, const lpd_pose *pose) {
    int16_t strokes[HEIGHT * WIDTH];
    look->brightness = sample(image, pose, WIDTH, HEIGHT, strokes);
    memcpy(look->strokes, strokes, sizeof strokes);
}

typedef struct {
    int32_t both, first, second;
} products;

static products plus(products a, products b) {
    return (products){a.both + b.both, a.first + b.first, a.second + b.second};
}

static float likeness(products p) {
    return (float)p.both / sqrtf((float)p.first * (float)p.second + 1);
}

/* Each quarter of a look is kept in one run, which compilers turn into vector code. */
enum { QUARTER = HALF * HEIGHT / 2 };

static void gather(int16_t *run, const int16_t *from, int32_t stride, int32_t rows) {
    for (int32_t y = 0; y < rows; y++)
        memcpy(run + y * HALF, from + y * stride, HALF * sizeof *run);
}

static int32_t dot(const int16_t *a, const int16_t *b) {
    int32_t sum = 0;
    for (int32_t i = 0; i < QUARTER; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Fills a map with the products of each quarter: top left, top right, then those below. */
static void compare(const lpd_thumbnail *look, const int16_t *patch, products (*map)[4]) {
    int16_t strokes[HEIGHT * WIDTH], known[2][2 * QUARTER], seen[2][HALF * PATCH_HEIGHT];
    int32_t energy[4];
    memcpy(strokes, look->strokes, sizeof strokes);
    for (int s = 0; s < 2; s++)
        gather(known[s], strokes + s * HALF, WIDTH, HEIGHT);
    for (int q = 0; q < 4; q++)
        energy[q] = dot(known[q % 2] + q / 2 * QUARTER, known[q % 2] + q / 2 * QUARTER);
    for (int32_t x = 0; x < MAP_WIDTH; x++) {
        for (int s = 0; s < 2; s++)
            gather(seen[s], patch + x + s * HALF, PATCH_WIDTH, PATCH_HEIGHT);
        for (int32_t y = 0, at = x; y < MAP_HEIGHT; y++, at += MAP_WIDTH) {
            for (int q = 0; q < 4; q++) {
                const int16_t *run = seen[q % 2] + y * HALF + q / 2 * QUARTER;
                map[at][q] =
                    (products){dot(known[q % 2] + q / 2 * QUARTER, run), energy[q], dot(run, run)};
            }
        }
    }
}

static float best_half(const products *p) {
    return max_float(max_float(likeness(plus(p[0], p[1])), likeness(plus(p[2], p[3]))),
                     max_float(likeness(plus(p[0], p[2])), likeness(plus(p[1], p[3]))));
}

lpd_match lpd_thumbnail_find(const lpd_thumbnail *look, const lpd_image *image,
                             const lpd_pose *pose) {
    enum { CELLS = MAP_WIDTH * MAP_HEIGHT };
    static const lpd_camshift_rules rules = {1.2f, 5, 0.1f, 1, 180, 4};
    int16_t patch[PATCH_HEIGHT * PATCH_WIDTH];
    products quarters[CELLS][4];
    float map[CELLS];
    sample(image, pose, PATCH_WIDTH, PATCH_HEIGHT, patch);
    compare(look, patch, quarters);
    for (int32_t i = 0; i < CELLS; i++) {
        const products *p = quarters[i];
        map[i] = likeness(plus(plus(p[0], p[1]), plus(p[2], p[3])));
    }

    /* Text repeats, so the map has lesser hills: the climb starts on the highest. */
    int32_t peak = CELLS / 2;
    for (int32_t i = 0; i < CELLS; i++)
        peak = map[i] > map[peak] ? i : peak;
    uint16_t weights[CELLS];
    for (int32_t i = 0; i < CELLS; i++)
        weights[i] = (uint16_t)(1e4f * max_float(map[i] - 0.6f * map[peak], 0));
    lpd_rect start = {peak % MAP_WIDTH - 1, peak / MAP_WIDTH - 1, 3, 3};
    lpd_blob blob = lpd_camshift(&(lpd_map){weights, MAP_WIDTH, MAP_HEIGHT, MAP_WIDTH, NULL, NULL},
                                 start, &rules);
    if (blob.mass == 0)
        return (lpd_match){pose->centre, 0, 0};
    return (lpd_match){lpd_pose_point(pose, (blob.centre.x - MAP_WIDTH / 2.0f) * SPAN_X / WIDTH,
                                      (blob.centre.y - MAP_HEIGHT / 2.0f) * SPAN_Y / HEIGHT),
                       map[peak], best_half(quarters[peak])};
}

float lpd_sharpness(const lpd_image *image, const lpd_pose *pose) {
    enum { COLUMNS = 48, ROWS = 12, ONE = 256 };
    channel from = channel_of(image);
    int32_t dx = fixed(pose->across.x * SPAN_X / COLUMNS), across = 0;
    int32_t dy = fixed(pose->across.y * SPAN_X / COLUMNS), down = 0;
    for (int32_t row = 0; row < ROWS; row++) {
        lpd_point start =
            lpd_pose_point(pose, -SPAN_X / 2, SPAN_Y * (((float)row + 0.5f) / ROWS - 0.5f));
        int32_t x = fixed(start.x), y = fixed(start.y);
        for (int32_t i = 0; i < COLUMNS; i++, x += dx, y += dy) {
            int32_t here = pixel(&from, x, y);
            int32_t a = pixel(&from, x + ONE, y) - here, b = pixel(&from, x, y + ONE) - here;
            across += a * a, down += b * b;
        }
    }
    /* Motion blurs one direction only, which a product shows and a sum would hide. */
    float area = fabsf(pose->across.x * pose->down.y - pose->across.y * pose->down.x);
    return area * sqrtf((float)across * (float)down) / (COLUMNS * ROWS);
}
