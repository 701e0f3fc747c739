/* Four bytes in an ordinary register: ARMv6, and the Cortex-M4, M7 and M33. */
#include "tables.h"

#ifdef LPD_DSP
/* Loads that are moved early need more registers than there are. */
#ifndef __clang__
#pragma GCC optimize("no-schedule-insns")
#endif

#include <arm_acle.h>

#define TABLE lpd_dsp_kernels
#define NAME "dsp"
#define TARGET
#define LANES 4
#define TILE 6
#define DOT_FILTERS 1
#define DOT_WIDTH 4
#define DOT_SHIFT 8
#include "inline.h"

typedef uint32_t bytes;

#define EVEN 0x00ff00ffu
#define ODD 0xff00ff00u

OP bytes load(const uint8_t *p) {
    bytes v;
    memcpy(&v, p, sizeof v);
    return v;
}

OP void store(uint8_t *p, bytes v) { memcpy(p, &v, sizeof v); }
OP bytes splat(uint8_t v) { return v * 0x01010101u; }
OP bytes load_repeated(const int8_t p[16]) { return load((const uint8_t *)p); }

OP bytes join(uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    return a | b << 8 | c << 16 | d << 24;
}

OP bytes lookup(const uint8_t table[16], bytes index) {
    return join(table[index & 255], table[index >> 8 & 255], table[index >> 16 & 255],
                table[index >> 24]);
}

OP bytes add(bytes a, bytes b) { return __uadd8(a, b); }
OP bytes subtract(bytes a, bytes b) { return __usub8(a, b); }
OP bytes add_capped(bytes a, bytes b) { return __uqadd8(a, b); }
OP bytes subtract_capped(bytes a, bytes b) { return __uqsub8(a, b); }
/* Halving rounds down, so this rounds up. */
OP bytes average(bytes a, bytes b) { return __usub8(a, __uhsub8(a, b)); }
OP bytes distance(bytes a, bytes b) { return __uqsub8(a, b) | __uqsub8(b, a); }
OP bytes minimum(bytes a, bytes b) { return a - __uqsub8(a, b); }
OP bytes either(bytes a, bytes b) { return a | b; }
OP bytes unless(bytes mask, bytes v) { return ~mask & v; }
/* A subtraction sets the flags by which __sel chooses. */
OP bytes at_most(bytes a, bytes b) { return (void)__usub8(b, a), __sel(UINT32_MAX, 0); }
OP bytes greater_signed(bytes a, bytes b) {
    return (void)__ssub8((int32_t)b, (int32_t)a), __sel(0, UINT32_MAX);
}
OP int all(bytes mask) { return mask == UINT32_MAX; }
OP uint32_t total(bytes v) { return __usad8(v, 0); }

OP uint32_t amplify_pair(uint32_t pair, uint8_t gain) {
    return (uint32_t)__usat16((int32_t)(pair * gain >> 4 & 0x0fff0fff), 8);
}

OP bytes amplify(bytes v, uint8_t gain) {
    return amplify_pair(v & EVEN, gain) | amplify_pair(v >> 8 & EVEN, gain) << 8;
}

/* Transposes two words as 2x2 halves, and then each half's column as 2x2 bytes. */
OP void swap_halves(bytes a, bytes b, bytes out[2]) {
    out[0] = (a & 0xffff) | b << 16, out[1] = a >> 16 | (b & 0xffff0000);
}

OP void swap_bytes(bytes a, bytes b, bytes out[2]) {
    out[0] = (a & EVEN) | (b & EVEN) << 8, out[1] = (a >> 8 & EVEN) | (b & ODD);
}

OP void load2(const uint8_t *p, bytes out[2]) {
    swap_halves(load(p), load(p + 4), out);
    swap_bytes(out[0], out[1], out);
}

OP void load3(const uint8_t *p, bytes out[3]) {
    for (int i = 0; i < 3; i++)
        out[i] = join(p[i], p[i + 3], p[i + 6], p[i + 9]);
}

OP void load4(const uint8_t *p, bytes out[4]) {
    bytes even[2], odd[2];
    swap_halves(load(p), load(p + 8), even);
    swap_halves(load(p + 4), load(p + 12), odd);
    swap_bytes(even[0], odd[0], out);
    swap_bytes(even[1], odd[1], out + 2);
}

OP void store2(uint8_t *p, bytes even, bytes odd) {
    bytes v[2];
    swap_bytes(even, odd, v);
    swap_halves(v[0], v[1], v);
    store(p, v[0]), store(p + 4, v[1]);
}

typedef bytes history;

OP bytes delayed(bytes v, int by, history *past) {
    bytes before = *past;
    *past = v;
    return v << 8 * by | before >> (32 - 8 * by);
}

/* Two counts of 16 bits in each. */
typedef struct {
    uint32_t even, odd;
} tally;

OP tally tally_zero(void) { return (tally){0, 0}; }
OP tally tally_add(tally t, bytes v) {
    return (tally){t.even + (v & EVEN), t.odd + (v >> 8 & EVEN)};
}

OP tally tally_max(tally a, tally b) {
    return (tally){b.even + __uqsub16(a.even, b.even), b.odd + __uqsub16(a.odd, b.odd)};
}

OP bytes tally_below(tally t, int16_t floor) {
    uint32_t least = (uint16_t)floor * 0x10001u;
    bytes even = ((void)__usub16(t.even, least), __sel(0, EVEN));
    return (void)__usub16(t.odd, least), __sel(even, even | ODD);
}

OP void tally_store(uint16_t *p, tally t, int16_t less, bytes unwanted) {
    uint32_t base = (uint16_t)less * 0x10001u;
    bytes masks[2], pairs[2];
    swap_bytes(unwanted, unwanted, masks);
    swap_halves(unless(masks[0], __usub16(t.even, base)), unless(masks[1], __usub16(t.odd, base)),
                pairs);
    memcpy(p, pairs, sizeof pairs);
}

/* Two numbers of 16 bits in each. The odd weights stay in the upper bytes, which saves a shift for
 * each load, so the even inputs are moved up to match. Seven bits leave room for that. */
typedef uint64_t inputs;
typedef struct {
    int32_t even, odd;
} factors;

OP inputs load_inputs(const uint8_t *p) {
    return (uint64_t)(load(p) >> 8 & EVEN) << 32 | (load(p) << 8 & ODD);
}

OP factors load_factors(const int8_t *p) {
    bytes v = load((const uint8_t *)p);
    return (factors){__sxtb16((int32_t)v), (int32_t)(v & ODD)};
}

OP int32_t dot(int32_t sum, inputs in, factors w) {
    return __smlad((int32_t)(in >> 32), w.odd, __smlad((int32_t)in, w.even, sum));
}

#include "word_sums.h"
#include "template.h"
#endif
