/* NEON, for both 32 and 64 bits. */
#include <arm_neon.h>

#define LANES 16
#include "inline.h"

typedef uint8x16_t bytes;

OP bytes load(const uint8_t *p) { return vld1q_u8(p); }
OP void store(uint8_t *p, bytes v) { vst1q_u8(p, v); }
OP bytes splat(uint8_t v) { return vdupq_n_u8(v); }
OP bytes load_repeated(const int8_t p[16]) { return load((const uint8_t *)p); }
OP bytes add(bytes a, bytes b) { return vaddq_u8(a, b); }
OP bytes subtract(bytes a, bytes b) { return vsubq_u8(a, b); }
OP bytes add_capped(bytes a, bytes b) { return vqaddq_u8(a, b); }
OP bytes subtract_capped(bytes a, bytes b) { return vqsubq_u8(a, b); }
OP bytes average(bytes a, bytes b) { return vrhaddq_u8(a, b); }
OP bytes distance(bytes a, bytes b) { return vabdq_u8(a, b); }
OP bytes minimum(bytes a, bytes b) { return vminq_u8(a, b); }
OP bytes either(bytes a, bytes b) { return vorrq_u8(a, b); }
OP bytes unless(bytes mask, bytes v) { return vbicq_u8(v, mask); }
OP bytes at_most(bytes a, bytes b) { return vcleq_u8(a, b); }
OP bytes greater_signed(bytes a, bytes b) {
    return vcgtq_s8(vreinterpretq_s8_u8(a), vreinterpretq_s8_u8(b));
}

OP bytes lookup(const uint8_t table[16], bytes index) {
#ifdef __aarch64__
    return vqtbl1q_u8(load(table), index);
#else
    uint8x8x2_t halves = {{vld1_u8(table), vld1_u8(table + 8)}};
    return vcombine_u8(vtbl2_u8(halves, vget_low_u8(index)), vtbl2_u8(halves, vget_high_u8(index)));
#endif
}

OP int all(bytes mask) {
    uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(mask), 4);
    return vget_lane_u64(vreinterpret_u64_u8(nibbles), 0) == UINT64_MAX;
}

OP uint32_t total(bytes v) {
    uint64x2_t halves = vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(v)));
    return (uint32_t)(vgetq_lane_u64(halves, 0) + vgetq_lane_u64(halves, 1));
}

OP bytes amplify(bytes v, uint8_t gain) {
    return vcombine_u8(vqshrn_n_u16(vmull_u8(vget_low_u8(v), vdup_n_u8(gain)), 4),
                       vqshrn_n_u16(vmull_u8(vget_high_u8(v), vdup_n_u8(gain)), 4));
}

OP void load2(const uint8_t *p, bytes out[2]) {
    uint8x16x2_t v = vld2q_u8(p);
    out[0] = v.val[0], out[1] = v.val[1];
}

OP void load3(const uint8_t *p, bytes out[3]) {
    uint8x16x3_t v = vld3q_u8(p);
    out[0] = v.val[0], out[1] = v.val[1], out[2] = v.val[2];
}

OP void load4(const uint8_t *p, bytes out[4]) {
    uint8x16x4_t v = vld4q_u8(p);
    out[0] = v.val[0], out[1] = v.val[1], out[2] = v.val[2], out[3] = v.val[3];
}

OP void store2(uint8_t *p, bytes even, bytes odd) {
    uint8x16x2_t v = {{even, odd}};
    vst2q_u8(p, v);
}

typedef bytes history;

OP bytes delayed(bytes v, int by, history *past) {
    bytes before = *past;
    *past = v;
    return by == 1 ? vextq_u8(before, v, 15) : vextq_u8(before, v, 14);
}

typedef struct {
    uint16x8_t low, high;
} tally;

OP tally tally_zero(void) { return (tally){vdupq_n_u16(0), vdupq_n_u16(0)}; }

OP tally tally_add(tally t, bytes v) {
    return (tally){vaddw_u8(t.low, vget_low_u8(v)), vaddw_u8(t.high, vget_high_u8(v))};
}

OP tally tally_max(tally a, tally b) {
    return (tally){vmaxq_u16(a.low, b.low), vmaxq_u16(a.high, b.high)};
}

OP bytes tally_below(tally t, int16_t floor) {
    uint16x8_t least = vdupq_n_u16((uint16_t)floor);
    return vcombine_u8(vmovn_u16(vcltq_u16(t.low, least)), vmovn_u16(vcltq_u16(t.high, least)));
}

OP void tally_store(uint16_t *p, tally t, int16_t less, bytes unwanted) {
    uint16x8_t base = vdupq_n_u16((uint16_t)less);
    uint8x16x2_t wide = vzipq_u8(unwanted, unwanted);
    vst1q_u16(p, vbicq_u16(vsubq_u16(t.low, base), vreinterpretq_u16_u8(wide.val[0])));
    vst1q_u16(p + 8, vbicq_u16(vsubq_u16(t.high, base), vreinterpretq_u16_u8(wide.val[1])));
}

typedef const int8_t *weights;

OP weights load_weights(const int8_t *p) { return p; }

#ifdef HAS_DOT_PRODUCT
typedef struct {
    int32x4_t part[2];
} sums;

OP sums sums_start(const int32_t biases[8]) {
    return (sums){{vld1q_s32(biases), vld1q_s32(biases + 4)}};
}

OP int32x4_t four_sums(sums s, int half) { return s.part[half]; }

OP sums dot16(sums s, const uint8_t in[16], weights w) {
    int8x16_t quads = vreinterpretq_s8_u8(load(in));
    for (int i = 0; i < 2; i++, w += 16) {
        s.part[i] = vdotq_laneq_s32(s.part[i], vld1q_s8(w), quads, 0);
        s.part[i] = vdotq_laneq_s32(s.part[i], vld1q_s8(w + 32), quads, 1);
        s.part[i] = vdotq_laneq_s32(s.part[i], vld1q_s8(w + 64), quads, 2);
        s.part[i] = vdotq_laneq_s32(s.part[i], vld1q_s8(w + 96), quads, 3);
    }
    return s;
}
#else
/* Each filter has two lanes, which are added at the end. */
typedef struct {
    int32x4_t part[4];
} sums;

OP sums sums_start(const int32_t biases[8]) {
    int32x4x2_t low = vzipq_s32(vld1q_s32(biases), vdupq_n_s32(0));
    int32x4x2_t high = vzipq_s32(vld1q_s32(biases + 4), vdupq_n_s32(0));
    return (sums){{low.val[0], low.val[1], high.val[0], high.val[1]}};
}

OP int32x4_t four_sums(sums s, int half) {
#ifdef __aarch64__
    return vpaddq_s32(s.part[2 * half], s.part[2 * half + 1]);
#else
    int32x4x2_t lanes = vuzpq_s32(s.part[2 * half], s.part[2 * half + 1]);
    return vaddq_s32(lanes.val[0], lanes.val[1]);
#endif
}

/* Each lane of `products` is the sum of four. One instruction loads and repeats the four quads. */
#ifdef __aarch64__
OP void multiply(const uint8_t in[16], weights w, int16x8_t products[4]) {
    int32x4x4_t quads = vld4q_dup_s32((const void *)in);
    for (int quad = 0; quad < 4; quad++)
        for (int i = 0; i < 4; i += 2) {
            int8x16_t a = vreinterpretq_s8_s32(quads.val[quad]),
                      b = vld1q_s8(w + 32 * quad + 8 * i);
            products[i] = quad ? vmlal_s8(products[i], vget_low_s8(a), vget_low_s8(b))
                               : vmull_s8(vget_low_s8(a), vget_low_s8(b));
            products[i + 1] = quad ? vmlal_high_s8(products[i + 1], a, b) : vmull_high_s8(a, b);
        }
}
#else
OP void multiply(const uint8_t in[16], weights w, int16x8_t products[4]) {
    int32x2x4_t quads = vld4_dup_s32((const void *)in);
    for (int quad = 0; quad < 4; quad++) {
        /* With 64-bit lanes this sorts nothing: it is four plain, aligned loads in one. */
        int64x1x4_t pairs = vld4_s64((const void *)(w + 32 * quad));
        for (int i = 0; i < 4; i++) {
            int8x8_t a = vreinterpret_s8_s32(quads.val[quad]),
                     b = vreinterpret_s8_s64(pairs.val[i]);
            products[i] = quad ? vmlal_s8(products[i], a, b) : vmull_s8(a, b);
        }
    }
}
#endif

OP sums dot16(sums s, const uint8_t in[16], weights w) {
    int16x8_t products[4];
    multiply(in, w, products);
    for (int i = 0; i < 4; i++)
        s.part[i] = vpadalq_s16(s.part[i], products[i]);
    return s;
}
#endif

OP float32x4_t scaled(sums s, const float scales[8], int half) {
    return vmulq_f32(vcvtq_f32_s32(four_sums(s, half)), vld1q_f32(scales + 4 * half));
}

OP void store_floats(float out[8], sums s, const float scales[8]) {
    vst1q_f32(out, scaled(s, scales, 0));
    vst1q_f32(out + 4, scaled(s, scales, 1));
}

OP int16x4_t activated(float32x4_t v, int magnitudes) {
    return vqmovn_s32(vcvtq_s32_f32(magnitudes ? vaddq_f32(vabsq_f32(v), vdupq_n_f32(0.5f)) : v));
}

OP void store_activations(uint8_t out[8], sums s, const float scales[8], int magnitudes) {
    int16x8_t shorts = vcombine_s16(activated(scaled(s, scales, 0), magnitudes),
                                    activated(scaled(s, scales, 1), magnitudes));
    vst1_u8(out, vmin_u8(vqmovun_s16(shorts), vdup_n_u8(127)));
}
