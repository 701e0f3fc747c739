/* Luma, shrinking and warping. */
#include "core/numbers.h"

/* The last vector steps back to end with the row, so that the caller's frame needs no padding. */
#define EACH_VECTOR_EXACTLY(x, count)                                                              \
    for (ptrdiff_t x = 0, last = (count) - LANES; x < (count);                                     \
         x = x < last && x + LANES > last ? last : x + LANES)

OP bytes luma_of(const uint8_t *p, int pixel_bytes) {
    bytes v[4];
    if (pixel_bytes == 1)
        return load(p);
    if (pixel_bytes == 2)
        return load2(p, v), v[0];
    if (pixel_bytes == 3)
        load3(p, v);
    else
        load4(p, v);
    return average(average(v[0], v[2]), v[1]);
}

OP void luma_row(const uint8_t *row, int pixel_bytes, uint8_t *out, int32_t count) {
    EACH_VECTOR_EXACTLY (x, count)
        store(out + x, luma_of(row + x * pixel_bytes, pixel_bytes));
}

OP void halve_row(const uint8_t *upper, const uint8_t *lower, int pixel_bytes, uint8_t *out,
                  int32_t count) {
    EACH_VECTOR_EXACTLY (x, count) {
        uint8_t mixed[8 * LANES], grey[2 * LANES];
        bytes v[2];
        /* Rows are mixed first: that halves the shuffling, the costly part. */
        for (int i = 0; i < 2 * pixel_bytes; i++) {
            ptrdiff_t at = 2 * x * pixel_bytes + i * LANES;
            store(mixed + i * LANES, average(load(upper + at), load(lower + at)));
        }
        for (int i = 0; i < 2; i++)
            store(grey + i * LANES, luma_of(mixed + i * LANES * pixel_bytes, pixel_bytes));
        load2(grey, v);
        store(out + x, average(v[0], v[1]));
    }
}

/* A copy of the loop for each pixel size, so that the size is a constant in it. */
#define FOR_PIXEL_SIZE(size, call)                                                                 \
    ((size) == 1 ? call(1) : (size) == 2 ? call(2) : (size) == 3 ? call(3) : call(4))

KERNEL void luma(const uint8_t *row, int32_t pixel_bytes, uint8_t *out, int32_t count) {
#define LUMA(size) luma_row(row, size, out, count)
    FOR_PIXEL_SIZE(pixel_bytes, LUMA);
}

KERNEL void halve(const uint8_t *upper, const uint8_t *lower, int32_t pixel_bytes, uint8_t *out,
                  int32_t count) {
#define HALVE(size) halve_row(upper, lower, size, out, count)
    FOR_PIXEL_SIZE(pixel_bytes, HALVE);
}

OP bytes three_to_one(bytes near, bytes far) { return average(near, average(near, far)); }

KERNEL void two_thirds(const uint8_t *rows, ptrdiff_t stride, uint8_t *out, ptrdiff_t out_stride,
                       int32_t count) {
    EACH_VECTOR_EXACTLY (x, count)
        for (int y = 0; y < 2; y++) {
            uint8_t mixed[3 * LANES];
            bytes v[3];
            for (int i = 0; i < 3; i++) {
                const uint8_t *p = rows + 3 * x + i * LANES;
                store(mixed + i * LANES, three_to_one(load(p + 2 * y * stride), load(p + stride)));
            }
            load3(mixed, v);
            store2(out + y * out_stride + 2 * x, three_to_one(v[0], v[1]),
                   three_to_one(v[2], v[1]));
        }
}

/* Plain loops, split so that the compiler vectorises all but the fetching of the pixels. */
KERNEL void warp(const lpd_plane *plane, const lpd_line *columns, const lpd_line *rows,
                 uint8_t *out) {
    const uint8_t *pixels = plane->data;
    int32_t count = columns->count, stride = (int32_t)plane->stride;
    int32_t right = (plane->width - 1) * 256 - 1, bottom = (plane->height - 1) * 256 - 1;
    for (int32_t row = 0; row < rows->count; row++, out += count) {
        int32_t at[LPD_MAX_CROP_SIDE], row_x = rows->x[row], row_y = rows->y[row];
        uint16_t across[LPD_MAX_CROP_SIDE], down[LPD_MAX_CROP_SIDE];
        uint8_t upper[LPD_MAX_CROP_SIDE][2], lower[LPD_MAX_CROP_SIDE][2];
        for (int32_t i = 0; i < count; i++) {
            int32_t x = clamp_int(columns->x[i] + row_x, 0, right);
            int32_t y = clamp_int(columns->y[i] + row_y, 0, bottom);
            at[i] = (y >> 8) * stride + (x >> 8);
            across[i] = (uint16_t)(x & 255);
            down[i] = (uint16_t)(y & 255);
        }
        for (int32_t i = 0; i < count; i++) {
            memcpy(upper[i], pixels + at[i], 2);
            memcpy(lower[i], pixels + at[i] + stride, 2);
        }
        for (int32_t i = 0; i < count; i++) {
            uint16_t top = (uint16_t)(upper[i][0] * (256 - across[i]) + upper[i][1] * across[i]);
            uint16_t low = (uint16_t)(lower[i][0] * (256 - across[i]) + lower[i][1] * across[i]);
            uint16_t rest = (uint16_t)(256 - down[i]);
            out[i] = (uint8_t)(((uint32_t)top * rest + (uint32_t)low * down[i] + 32768) >> 16);
        }
    }
}
