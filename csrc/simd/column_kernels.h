/* What concurrent columns needs beyond the gradient and the acc map. */

OP bytes larger(bytes a, bytes b) { return add(subtract_capped(a, b), b); }

KERNEL void stretch(uint8_t *pixels, uint8_t black, uint8_t gain, int32_t count) {
    for (ptrdiff_t x = 0; x < count; x += LANES)
        store(pixels + x, amplify(subtract_capped(load(pixels + x), splat(black)), gain));
}

KERNEL void bridge(const uint8_t *values, ptrdiff_t stride, uint8_t *out, int32_t count) {
    for (ptrdiff_t x = 0; x < count; x += LANES) {
        bytes v = load(values + x);
        bytes ends = minimum(load(values + x - stride), load(values + x + stride));
        store(out + x, larger(v, minimum(ends, add_capped(v, v))));
    }
}

KERNEL void widen(const uint8_t *row, uint8_t *out, int32_t count) {
    for (ptrdiff_t x = 0; x < count; x += LANES)
        store(out + x, larger(load(row + x), larger(load(row + x - 1), load(row + x + 1))));
}

OP bytes height_if_top(const uint8_t *down, const uint8_t *up) {
    return unless(at_most(splat(2), load(down)), load(up));
}

KERNEL int32_t tops(const uint8_t *down, const uint8_t *up, uint8_t least, uint8_t most,
                    uint8_t *out, int32_t count) {
    bytes any = splat(0);
    for (ptrdiff_t x = 0; x < count; x += LANES) {
        bytes height = height_if_top(down + x, up + x);
        bytes left = height_if_top(down + x - 1, up + x - 1);
        bytes right = height_if_top(down + x + 1, up + x + 1);
        bytes lesser = at_most(height, larger(left, subtract_capped(right, splat(1))));
        bytes unfit = at_most(splat(most - least + 1), subtract(height, splat(least)));
        height = unless(either(lesser, unfit), height);
        store(out + x, height);
        any = either(any, height);
    }
    return !all(at_most(any, splat(0)));
}

/* Rounds down, so that 0..127 gives 0..63. */
OP bytes halved(bytes v) { return subtract(v, average(v, splat(0))); }

KERNEL void tones(const uint8_t *const rows[3], const uint8_t *gradient, uint8_t *out,
                  int32_t count) {
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    for (ptrdiff_t x = 0; x < count; x += LANES) {
        uint8_t even[2 * LANES], odd[2 * LANES];
        bytes across = halved(compress(load(gradient + x)));
        bytes down = halved(compress(distance(load(above + x), load(below + x))));
        store2(even, halved(halved(load(row + x))), down);
        store2(odd, across, minimum(across, down));
        for (int i = 0; i < 2; i++)
            store2(out + 4 * x + 2 * i * LANES, load(even + i * LANES), load(odd + i * LANES));
    }
}

KERNEL void blend(const uint8_t *first, const uint8_t *second, uint8_t *out, int32_t count) {
    for (ptrdiff_t x = 0; x < count; x += LANES)
        store(out + x, average(load(first + x), load(second + x)));
}
