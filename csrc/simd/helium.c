/* Helium, the vectors of the Cortex-M55 and M85. */
#include "tables.h"

#ifdef LPD_HELIUM
/* Loads that are moved early need more registers, and no longer overlap with the arithmetic. */
#ifndef __clang__
#pragma GCC optimize("no-schedule-insns")
#endif

#include <arm_mve.h>

#define TABLE lpd_helium_kernels
#define NAME "helium"
#define TARGET
#define LANES 16
/* Only the even registers can hold a sum. */
#define TILE 3
#define DOT_FILTERS 2
#define DOT_WIDTH 16
#define DOT_SHIFT 0
#include "inline.h"

typedef uint8x16_t bytes;

OP int8x16_t with_sign(bytes v) { return vreinterpretq_s8_u8(v); }
/* Comparisons give predicates, which take more instructions to turn into masks than signs do. */
OP bytes negative(int8x16_t v) { return vreinterpretq_u8_s8(vshrq_n_s8(v, 7)); }

OP bytes load(const uint8_t *p) { return vldrbq_u8(p); }
OP void store(uint8_t *p, bytes v) { vstrbq_u8(p, v); }
OP bytes splat(uint8_t v) { return vdupq_n_u8(v); }
OP bytes load_repeated(const int8_t p[16]) { return load((const uint8_t *)p); }
OP bytes lookup(const uint8_t table[16], bytes index) {
    return vldrbq_gather_offset_u8(table, index);
}

OP bytes add(bytes a, bytes b) { return vaddq_u8(a, b); }
OP bytes subtract(bytes a, bytes b) { return vsubq_u8(a, b); }
OP bytes add_capped(bytes a, bytes b) { return vqaddq_u8(a, b); }
OP bytes subtract_capped(bytes a, bytes b) { return vqsubq_u8(a, b); }
OP bytes average(bytes a, bytes b) { return vrhaddq_u8(a, b); }
OP bytes distance(bytes a, bytes b) { return vabdq_u8(a, b); }
OP bytes minimum(bytes a, bytes b) { return vminq_u8(a, b); }
OP bytes either(bytes a, bytes b) { return vorrq_u8(a, b); }
OP bytes unless(bytes mask, bytes v) { return vbicq_u8(v, mask); }
OP bytes at_most(bytes a, bytes b) { return vmvnq_u8(negative(with_sign(vhsubq_u8(b, a)))); }
OP bytes greater_signed(bytes a, bytes b) {
    return negative(vhsubq_s8(with_sign(b), with_sign(a)));
}
OP uint32_t total(bytes v) { return vaddvq_u8(v); }
OP int all(bytes mask) { return total(mask) == 255 * LANES; }

/* Not vqshrnb, whose result comes out rounded under QEMU 7.2. */
OP bytes amplify(bytes v, uint8_t gain) {
    bytes even = vqmovnbq_u16(v, vshrq_n_u16(vmullbq_int_u8(v, splat(gain)), 4));
    return vqmovntq_u16(even, vshrq_n_u16(vmulltq_int_u8(v, splat(gain)), 4));
}

OP void load2(const uint8_t *p, bytes out[2]) {
    uint8x16x2_t v = vld2q_u8(p);
    out[0] = v.val[0], out[1] = v.val[1];
}

/* It scatters: gcc 12 does not know that a gather reads memory, and would move it before a store.
 */
OP void load3(const uint8_t *p, bytes out[3]) {
    bytes places = {0, 16, 32, 1, 17, 33, 2, 18, 34, 3, 19, 35, 4, 20, 36, 5};
    bytes later = {21, 37, 6, 22, 38, 7, 23, 39, 8, 24, 40, 9, 25, 41, 10, 26};
    bytes last = {42, 11, 27, 43, 12, 28, 44, 13, 29, 45, 14, 30, 46, 15, 31, 47};
    uint8_t sorted[3 * LANES];
    vstrbq_scatter_offset_u8(sorted, places, load(p));
    vstrbq_scatter_offset_u8(sorted, later, load(p + LANES));
    vstrbq_scatter_offset_u8(sorted, last, load(p + 2 * LANES));
    for (int i = 0; i < 3; i++)
        out[i] = load(sorted + i * LANES);
}

OP void load4(const uint8_t *p, bytes out[4]) {
    uint8x16x4_t v = vld4q_u8(p);
    out[0] = v.val[0], out[1] = v.val[1], out[2] = v.val[2], out[3] = v.val[3];
}

/* Not vst2q, for which gcc 12 can choose an addressing mode that does not exist. */
OP void store2(uint8_t *p, bytes even, bytes odd) {
    bytes halves = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    vstrbq_scatter_offset_u8(p, halves, even);
    vstrbq_scatter_offset_u8(p + 1, halves, odd);
}

typedef uint32_t history;

OP bytes delayed(bytes v, int by, history *past) {
    return by == 1 ? vshlcq_u8(v, past, 8) : vshlcq_u8(v, past, 16);
}

typedef struct {
    uint16x8_t even, odd;
} tally;

OP tally tally_zero(void) { return (tally){vdupq_n_u16(0), vdupq_n_u16(0)}; }

OP tally tally_add(tally t, bytes v) {
    return (tally){vaddq_u16(t.even, vmovlbq_u8(v)), vaddq_u16(t.odd, vmovltq_u8(v))};
}

OP tally tally_max(tally a, tally b) {
    return (tally){vmaxq_u16(a.even, b.even), vmaxq_u16(a.odd, b.odd)};
}

OP bytes tally_below(tally t, int16_t floor) {
    int16x8_t even = vsubq_n_s16(vreinterpretq_s16_u16(t.even), floor);
    int16x8_t odd = vsubq_n_s16(vreinterpretq_s16_u16(t.odd), floor);
    return negative(vqmovntq_s16(vqmovnbq_s16(vreinterpretq_s8_s16(even), even), odd));
}

OP uint16x8_t kept(uint16x8_t counts, int16_t less, int16x8_t unwanted) {
    return vbicq_u16(vsubq_n_u16(counts, (uint16_t)less), vreinterpretq_u16_s16(unwanted));
}

OP void tally_store(uint16_t *p, tally t, int16_t less, bytes unwanted) {
    uint16x8_t halves = {0, 2, 4, 6, 8, 10, 12, 14};
    int8x16_t mask = with_sign(unwanted);
    vstrhq_scatter_shifted_offset_u16(p, halves, kept(t.even, less, vmovlbq_s8(mask)));
    vstrhq_scatter_shifted_offset_u16(p + 1, halves, kept(t.odd, less, vmovltq_s8(mask)));
}

typedef int8x16_t inputs, factors;

OP inputs load_inputs(const uint8_t *p) { return vldrbq_s8((const int8_t *)p); }
OP factors load_factors(const int8_t *p) { return vldrbq_s8(p); }
OP int32_t dot(int32_t sum, inputs in, factors w) { return vmladavaq_s8(sum, in, w); }

typedef union {
    int32x4_t half[2];
    int32_t lane[8];
} sums;

OP sums sums_start(const int32_t biases[8]) {
    return (sums){{vldrwq_s32(biases), vldrwq_s32(biases + 4)}};
}

OP float32x4_t scaled(sums s, const float scales[8], int half) {
    return vmulq_f32(vcvtq_f32_s32(s.half[half]), vldrwq_f32(scales + 4 * half));
}

OP void store_floats(float out[8], sums s, const float scales[8]) {
    vstrwq_f32(out, scaled(s, scales, 0));
    vstrwq_f32(out + 4, scaled(s, scales, 1));
}

OP void store_four(uint8_t out[4], float32x4_t v, int magnitudes) {
    uint32x4_t whole = vcvtq_u32_f32(magnitudes ? vaddq_n_f32(vabsq_f32(v), 0.5f) : v);
    vstrbq_u32(out, vminq_u32(whole, vdupq_n_u32(127)));
}

OP void store_activations(uint8_t out[8], sums s, const float scales[8], int magnitudes) {
    store_four(out, scaled(s, scales, 0), magnitudes);
    store_four(out + 4, scaled(s, scales, 1), magnitudes);
}

#include "template.h"
#endif
