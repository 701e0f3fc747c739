/* The int8 arithmetic of the refiner and the SVM. */

enum { HALF_TILE = (TILE + 1) / 2 };

KERNEL void normalise(uint8_t *pixels, int32_t count) {
    const uint8_t *middle = pixels + count / 4;
    uint32_t half = (uint32_t)count / 2, sum = 0, spread = 0;
    for (uint32_t i = 0; i < half; i += LANES)
        sum += total(load(middle + i));
    bytes mean = splat((uint8_t)((sum + half / 2) / half));
    for (uint32_t i = 0; i < half; i += LANES)
        spread += total(distance(load(middle + i), mean));
    /* A mean deviation of d becomes 16 d / (d + 2), which keeps flat noise from being blown up. */
    uint8_t gain = (uint8_t)(256 * half / (spread + 2 * half));
    for (int32_t i = 0; i < count; i += LANES) {
        bytes v = load(pixels + i);
        bytes up = minimum(amplify(subtract_capped(v, mean), gain), splat(63));
        bytes down = amplify(subtract_capped(mean, v), gain);
        store(pixels + i, subtract_capped(add(up, splat(64)), down));
    }
}

/* Unless these loops are unrolled early, GCC keeps a tile's sums in memory. */
#define EACH_OF_TILE(i, tile) UNROLLED for (int i = 0; i < (tile); i++)

/* Either file gives dot_tile, which runs up to SPAN blocks of filters on `tile` input vectors. The
 * vectors share each load of the weights. Without `group_at`, a vector's groups follow each other.
 * The sums of block b and vector i go to out[b * tile + i]. */
#ifdef DOT_WIDTH
#include "word_dots.h"
#else
#include "vector_dots.h"
#endif

#ifndef HAS_CONVOLVE_TILE
OP void convolve_tile(const lpd_filters *filters, const lpd_taps *taps, lpd_span groups,
                      int32_t first, int tile, const uint8_t *in, uint8_t *out) {
    const uint8_t *sources[TILE];
    const int32_t *targets = taps->targets + first;
    for (int i = 0; i < tile; i++)
        sources[i] = in + taps->sources[first + i];
    for (int32_t output = 0; output < filters->outputs; output += SPAN * LPD_FILTER_BLOCK) {
        int blocks = SPAN > 1 ? min_int((filters->outputs - output) / LPD_FILTER_BLOCK, SPAN) : 1;
        sums dots[SPAN * TILE];
        dot_tile(filters, output, blocks, sources, taps->groups, groups, tile, dots);
        for (int block = 0; block < blocks; block++) {
            int32_t at = output + block * LPD_FILTER_BLOCK;
            EACH_OF_TILE (i, tile)
                store_activations(out + targets[i] + at, dots[block * tile + i],
                                  filters->scales + at, taps->magnitudes);
        }
    }
}
#endif

KERNEL void convolve(const lpd_filters *shared, const lpd_taps *shared_taps, const uint8_t *in,
                     uint8_t *out) {
    /* Copies, which the compiler knows that stores to `out` cannot change. */
    lpd_filters filters = *shared;
    lpd_taps taps = *shared_taps;
    for (int i = 0; i < LPD_BANDS; i++) {
        lpd_band band = shared_taps->bands[i];
        int32_t done = band.pixels.first;
        for (; done + TILE <= band.pixels.end; done += TILE)
            convolve_tile(&filters, &taps, band.groups, done, TILE, in, out);
        for (; HALF_TILE > 1 && done + HALF_TILE <= band.pixels.end; done += HALF_TILE)
            convolve_tile(&filters, &taps, band.groups, done, HALF_TILE, in, out);
        for (; TILE > 1 && done < band.pixels.end; done++)
            convolve_tile(&filters, &taps, band.groups, done, 1, in, out);
    }
}

KERNEL void project(const lpd_filters *filters, const uint8_t *in, float *out) {
    for (int32_t output = 0; output < filters->outputs; output += LPD_FILTER_BLOCK) {
        sums dots;
        dot_tile(filters, output, 1, &in, NULL, (lpd_span){0, filters->groups}, 1, &dots);
        store_floats(out + output, dots, filters->scales + output);
    }
}

/* Eight partial sums, in one order whatever the vector width, so that rounding is the same. */
OP void power_tile(const lpd_filters *filters, int32_t degree, const uint8_t *in, int tile,
                   float *out) {
    const uint8_t *sources[TILE];
    float partial[TILE * LPD_FILTER_BLOCK] = {0};
    for (int i = 0; i < tile; i++)
        sources[i] = in + (ptrdiff_t)i * filters->groups * LPD_FILTER_GROUP;
    for (int32_t output = 0; output < filters->outputs; output += LPD_FILTER_BLOCK) {
        sums dots[TILE];
        float terms[TILE * LPD_FILTER_BLOCK];
        dot_tile(filters, output, 1, sources, NULL, (lpd_span){0, filters->groups}, tile, dots);
        for (int i = 0; i < tile; i++)
            store_floats(terms + i * LPD_FILTER_BLOCK, dots[i], filters->scales + output);
        /* Flat loops: GCC unrolls nested ones first, and then leaves them scalar. */
        if (degree == 3)
            for (int i = 0; i < tile * LPD_FILTER_BLOCK; i++)
                partial[i] += terms[i] * (terms[i] * terms[i]);
        else
            for (int i = 0; i < tile * LPD_FILTER_BLOCK; i++)
                partial[i] += terms[i];
    }
    for (int i = 0; i < tile; i++) {
        const float *p = partial + i * LPD_FILTER_BLOCK;
        out[i] = ((p[0] + p[4]) + (p[1] + p[5])) + ((p[2] + p[6]) + (p[3] + p[7]));
    }
}

KERNEL void power_sums(const lpd_filters *filters, int32_t degree, const uint8_t *in, float *out,
                       int32_t count) {
    ptrdiff_t size = (ptrdiff_t)filters->groups * LPD_FILTER_GROUP, done = 0;
    for (; done + TILE <= count; done += TILE)
        power_tile(filters, degree, in + done * size, TILE, out + done);
    for (; done < count; done++)
        power_tile(filters, degree, in + done * size, 1, out + done);
}
