/* A plate, straightened, from a frame in any format. */
#include "core/numbers.h"
#include "imgproc/image.h"

/* One of red, green and blue, or of Y, U and V. */
typedef struct {
    const uint8_t *data;
    ptrdiff_t stride, step;
} channel;

/* Along one axis, the four samples around a position and their Catmull-Rom weights. */
typedef struct {
    int32_t at[4];
    float weights[4];
} taps;

static taps taps_at(float position, int32_t count) {
    int32_t before = (int32_t)(position + 0.5f) - 1;
    float t = position - 0.5f - (float)before, s = 1 - t;
    taps result = {
        {0},
        {-t * s * s / 2, s + t * s * (1 - 1.5f * t), t + t * s * (1 - 1.5f * s), -t * t * s / 2}};
    for (int i = 0; i < 4; i++)
        result.at[i] = clamp_int(before - 1 + i, 0, count - 1);
    return result;
}

static float interpolate(const channel *from, const taps *x, const taps *y) {
    float sum = 0;
    for (int i = 0; i < 4; i++) {
        const uint8_t *row = from->data + y->at[i] * from->stride;
        float line = 0;
        for (int j = 0; j < 4; j++)
            line += x->weights[j] * row[x->at[j] * from->step];
        sum += y->weights[i] * line;
    }
    return sum;
}

static void split(const lpd_image *image, channel out[3]) {
    static const uint8_t no_colour = 128;
    const uint8_t *u = image->chroma[0], *v = image->chroma[1];
    ptrdiff_t size = lpd_pixel_bytes(image->format);
    int blue_first = image->format == LPD_BGR || image->format == LPD_BGRA;
    out[0] = (channel){image->data + 2 * blue_first, image->stride, size};
    for (int i = 1; i < 3; i++) {
        if (size > 2)
            out[i] = (channel){image->data + (blue_first ? 2 - i : i), image->stride, size};
        else if (image->format == LPD_YUYV)
            out[i] = (channel){image->data + 2 * i - 1, image->stride, 4};
        else if (image->format == LPD_NV12 && u)
            out[i] = (channel){u + i - 1, image->chroma_stride, 2};
        else if (image->format == LPD_I420 && u && v)
            out[i] = (channel){i == 1 ? u : v, image->chroma_stride, 1};
        else
            out[i] = (channel){&no_colour, 0, 0};
    }
}

static uint8_t rounded(float value) { return (uint8_t)clamp_float(value + 0.5f, 0, 255); }

static void read_pixel(const lpd_image *image, const channel from[3], lpd_point at, uint8_t *out) {
    taps x = taps_at(at.x, image->width), y = taps_at(at.y, image->height);
    if (image->format == LPD_GRAY || from->step > 2) {
        for (int i = 0; i < (from->step > 2 ? 3 : 1); i++)
            out[i] = rounded(interpolate(&from[i], &x, &y));
        return;
    }
    /* Chroma is smooth, so the nearest will do. An odd last pixel of YUYV has no V of its own. */
    int packed = image->format == LPD_YUYV;
    int32_t column = min_int(((int32_t)at.x) / 2, (image->width - 1 - packed) / 2);
    int32_t row = (int32_t)at.y >> !packed;
    float luma = 1.164f * (interpolate(from, &x, &y) - 16);
    float u = from[1].data[row * from[1].stride + column * from[1].step] - 128.0f;
    float v = from[2].data[row * from[2].stride + column * from[2].step] - 128.0f;
    out[0] = rounded(luma + 1.596f * v);
    out[1] = rounded(luma - 0.392f * u - 0.813f * v);
    out[2] = rounded(luma + 2.017f * u);
}

static lpd_point between(lpd_point a, lpd_point b, int32_t index, int32_t count) {
    float along = (float)index + 0.5f;
    return (lpd_point){a.x + (b.x - a.x) / (float)count * along,
                       a.y + (b.y - a.y) / (float)count * along};
}

static int32_t longer_side(lpd_point a, lpd_point b, lpd_point c, lpd_point d) {
    float length = max_float(hypotf(a.x - b.x, a.y - b.y), hypotf(c.x - d.x, c.y - d.y));
    return (int32_t)clamp_float(length + 0.5f, 1, LPD_MAX_SIDE);
}

void lpd_crop_size(const lpd_point c[4], int32_t *width, int32_t *height) {
    *width = longer_side(c[0], c[1], c[2], c[3]);
    *height = longer_side(c[0], c[3], c[1], c[2]);
}

lpd_status lpd_crop(const lpd_image *image, const lpd_point c[4], uint8_t *out, int32_t width,
                    int32_t height) {
    lpd_status status = lpd_image_check(image);
    if (status)
        return status;
    channel from[3];
    split(image, from);
    int32_t depth = image->format == LPD_GRAY ? 1 : 3;
    for (int32_t y = 0; y < height; y++) {
        lpd_point left = between(c[0], c[3], y, height), right = between(c[1], c[2], y, height);
        for (int32_t x = 0; x < width; x++, out += depth) {
            lpd_point at = between(left, right, x, width);
            if (at.x >= 0 && at.y >= 0 && at.x < (float)image->width && at.y < (float)image->height)
                read_pixel(image, from, at, out);
            else
                out[0] = out[depth / 2] = out[depth - 1] = 0;
        }
    }
    return LPD_OK;
}
