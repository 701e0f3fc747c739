/* Luma and shrinking. */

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
    for (ptrdiff_t x = 0; x < count; x += LANES)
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
