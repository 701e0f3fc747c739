#include "imgproc/colour.h"

#include <string.h>

enum { PIXEL = LPD_COLOUR_BYTES, BORDER = LPD_COLOUR_BORDER, RUN = 128 };

static uint32_t load_pixel(const uint8_t *p) {
    uint32_t pixel;
    memcpy(&pixel, p, sizeof pixel);
    return pixel;
}

static void store_pixel(uint8_t *p, uint32_t pixel) { memcpy(p, &pixel, sizeof pixel); }

/* A pixel's bytes are worked on as one word. The mask drops the bit that crosses between them. */
static uint32_t halved(uint32_t pixel) {
    static const uint8_t mask[PIXEL] = {127, 127, 127, 0};
    return pixel >> 1 & load_pixel(mask);
}

static uint32_t reversed(uint32_t v) {
    return v << 24 | (v & 0xff00) << 8 | (v >> 8 & 0xff00) | v >> 24;
}

/* Words are loaded from the middle pixels only, since they reach a byte into a neighbour. */
static inline void from_rgb(const uint8_t *restrict row, ptrdiff_t size, int blue_first,
                            uint8_t *restrict out, ptrdiff_t width) {
    for (ptrdiff_t x = 1; x < width - 1; x++) {
        const uint8_t *p = row + x * size;
        store_pixel(out + x * PIXEL,
                    halved(blue_first ? reversed(load_pixel(p - 1)) : load_pixel(p)));
    }
    for (ptrdiff_t x = 0; x < width; x += width - 1) {
        const uint8_t *p = row + x * size;
        uint8_t end[PIXEL] = {p[blue_first ? 2 : 0], p[1], p[blue_first ? 0 : 2], 0};
        store_pixel(out + x * PIXEL, halved(load_pixel(end)));
    }
}

/* From 64ths. In 16 bits, the compiler can vectorise eight or more wide. */
static uint8_t seven_bits(int16_t value) {
    value = value < 0 ? 0 : value;
    value = value > 127 * 64 ? 127 * 64 : value;
    return (uint8_t)(value >> 6);
}

/* A pair of pixels shares u and v. With an odd width, the last pixel of YUYV has no v. */
static inline void from_yuv(const uint8_t *luma, ptrdiff_t luma_step, const uint8_t *u,
                            const uint8_t *v, ptrdiff_t chroma_step, uint8_t *restrict out,
                            ptrdiff_t width) {
    ptrdiff_t last_v = (luma_step == 2 ? width / 2 : (width + 1) / 2) - 1;
    for (ptrdiff_t start = 0; start < width; start += RUN) {
        ptrdiff_t count = width - start < RUN ? width - start : RUN, first = start / 2;
        ptrdiff_t whole = count / 2;
        uint8_t us[RUN + 2], vs[RUN + 2];
        for (ptrdiff_t i = 0; i < whole; i++) {
            us[2 * i] = us[2 * i + 1] = u[(first + i) * chroma_step];
            vs[2 * i] = vs[2 * i + 1] = v[(first + i) * chroma_step];
        }
        if (count % 2) {
            us[count - 1] = u[(first + whole) * chroma_step];
            vs[count - 1] = v[last_v * chroma_step];
        }
        for (ptrdiff_t i = 0; i < count; i++) {
            int grey = (luma[(start + i) * luma_step] * 149 >> 2) - 580;
            int red = vs[i] - 128;
            uint8_t *p = out + (start + i) * PIXEL;
            /* Cb weighs -12.5 and 64.5; the constants centre it on 128. */
            p[0] = seven_bits((int16_t)(grey + 51 * red));
            p[1] = seven_bits((int16_t)(grey - (25 * us[i] >> 1) + 1600 - 26 * red));
            p[2] = seven_bits((int16_t)(grey + (129 * us[i] >> 1) - 8256));
            p[3] = 0;
        }
    }
}

static void convert_row(const lpd_image *image, int32_t y, uint8_t *out) {
    const uint8_t *row = image->data + y * image->stride, *const *chroma = image->chroma;
    int32_t width = image->width;
    if (image->format == LPD_RGB)
        from_rgb(row, 3, 0, out, width);
    else if (image->format == LPD_BGR)
        from_rgb(row, 3, 1, out, width);
    else if (image->format == LPD_RGBA)
        from_rgb(row, 4, 0, out, width);
    else if (image->format == LPD_BGRA)
        from_rgb(row, 4, 1, out, width);
    else if (image->format == LPD_YUYV)
        from_yuv(row, 2, row + 1, row + 3, 4, out, width);
    else {
        ptrdiff_t at = y / 2 * image->chroma_stride;
        if (image->format == LPD_NV12)
            from_yuv(row, 1, chroma[0] + at, chroma[0] + at + 1, 2, out, width);
        else
            from_yuv(row, 1, chroma[0] + at, chroma[1] + at, 1, out, width);
    }
}

/* Rounds up between rows and down between columns, so that levels do not darken. */
static void halve_row(const uint8_t *restrict upper, const uint8_t *restrict lower,
                      uint8_t *restrict out, ptrdiff_t width) {
    for (ptrdiff_t x = 0; x < width; x++) {
        const uint8_t *a = upper + 2 * x * PIXEL, *b = lower + 2 * x * PIXEL;
        uint32_t left = halved(load_pixel(a) + load_pixel(b) + 0x01010101);
        uint32_t right = halved(load_pixel(a + PIXEL) + load_pixel(b + PIXEL) + 0x01010101);
        store_pixel(out + x * PIXEL, halved(left + right));
    }
}

static void repeat_edges(const lpd_plane *plane) {
    for (int32_t y = 0; y < plane->height; y++) {
        uint8_t *first = plane->data + y * plane->stride;
        uint8_t *last = first + (plane->width - 1) * PIXEL;
        for (int i = 1; i <= BORDER; i++) {
            store_pixel(first - i * PIXEL, load_pixel(first));
            store_pixel(last + i * PIXEL, load_pixel(last));
        }
    }
    uint8_t *top = plane->data - BORDER * PIXEL;
    uint8_t *bottom = top + (plane->height - 1) * plane->stride;
    for (int i = 1; i <= BORDER; i++) {
        memcpy(top - i * plane->stride, top, (size_t)plane->stride);
        memcpy(bottom + i * plane->stride, bottom, (size_t)plane->stride);
    }
}

lpd_status lpd_colour_build(lpd_colour_pyramid *pyramid, const lpd_image *image, int32_t count) {
    lpd_plane *levels = pyramid->levels;
    size_t size = 0; /* under 1.5 GB for the largest frame */
    for (int32_t i = 0; i < count; i++) {
        int32_t width = ((image->width - 1) >> i) + 1, height = ((image->height - 1) >> i) + 1;
        levels[i] = (lpd_plane){NULL, width, height, (width + 2 * BORDER) * PIXEL};
        size += (size_t)levels[i].stride * (size_t)(height + 2 * BORDER);
    }
    uint8_t *memory = lpd_reserve(&pyramid->memory, size);
    if (!memory)
        return LPD_ERROR_MEMORY;
    for (lpd_plane *level = levels; level < levels + count; level++) {
        level->data = memory + BORDER * (level->stride + PIXEL);
        memory += level->stride * (level->height + 2 * BORDER);
        for (int32_t y = 0; y < level->height; y++) {
            uint8_t *row = level->data + y * level->stride;
            if (level == levels) {
                convert_row(image, y, row);
            } else {
                const uint8_t *upper = level[-1].data + 2 * y * level[-1].stride;
                halve_row(upper, upper + level[-1].stride, row, level->width);
            }
        }
        repeat_edges(level);
    }
    return LPD_OK;
}
