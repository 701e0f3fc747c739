/* The operations that are one text for 128 and 256 bits. V(name) is the intrinsic of that width and
 * BITS(name) the bitwise one; load_part(p, n, i) is the i-th 16 bytes of each run of 16 * n. */

OP bytes splat(uint8_t v) { return V(set1_epi8)((char)v); }
OP bytes add(bytes a, bytes b) { return V(add_epi8)(a, b); }
OP bytes subtract(bytes a, bytes b) { return V(sub_epi8)(a, b); }
OP bytes add_capped(bytes a, bytes b) { return V(adds_epu8)(a, b); }
OP bytes subtract_capped(bytes a, bytes b) { return V(subs_epu8)(a, b); }
OP bytes average(bytes a, bytes b) { return V(avg_epu8)(a, b); }
OP bytes minimum(bytes a, bytes b) { return V(min_epu8)(a, b); }
OP bytes either(bytes a, bytes b) { return BITS(or)(a, b); }
OP bytes unless(bytes mask, bytes v) { return BITS(andnot)(mask, v); }
OP bytes distance(bytes a, bytes b) { return either(V(subs_epu8)(a, b), V(subs_epu8)(b, a)); }
OP bytes at_most(bytes a, bytes b) { return V(cmpeq_epi8)(minimum(a, b), a); }
OP bytes greater_signed(bytes a, bytes b) { return V(cmpgt_epi8)(a, b); }
OP int all(bytes mask) { return (uint32_t)V(movemask_epi8)(mask) == UINT32_MAX >> (32 - LANES); }
OP bytes load_repeated(const int8_t p[16]) { return load_table(p); }

OP uint32_t total(bytes v) {
    uint32_t parts[LANES / 4], sum = 0;
    store((uint8_t *)parts, V(sad_epu8)(v, splat(0)));
    for (int i = 0; i < LANES / 4; i += 2)
        sum += parts[i];
    return sum;
}

OP bytes amplify(bytes v, uint8_t gain) {
    bytes factor = V(set1_epi16)((short)(gain << 4));
    return V(packus_epi16)(V(mulhi_epu16)(V(unpacklo_epi8)(splat(0), v), factor),
                           V(mulhi_epu16)(V(unpackhi_epi8)(splat(0), v), factor));
}

OP void unzip(bytes a, bytes b, bytes *even, bytes *odd) {
    bytes low = V(set1_epi16)(255);
    *even = V(packus_epi16)(BITS (and)(a, low), BITS (and)(b, low));
    *odd = V(packus_epi16)(V(srli_epi16)(a, 8), V(srli_epi16)(b, 8));
}

OP void load2(const uint8_t *p, bytes out[2]) {
    unzip(load_part(p, 2, 0), load_part(p, 2, 1), &out[0], &out[1]);
}

OP void store2(uint8_t *p, bytes even, bytes odd) {
    store_parts(p, V(unpacklo_epi8)(even, odd), V(unpackhi_epi8)(even, odd));
}

#ifdef HAS_SHUFFLE
#define JOINED V(alignr_epi8)

OP bytes lookup(const uint8_t table[16], bytes index) {
    return V(shuffle_epi8)(load_table(table), index);
}

OP void load3(const uint8_t *p, bytes out[3]) {
    /* Byte i of channel c is byte 3i + c of the three parts; -1 picks nothing. */
#define PICK(c, part, i) ((3 * (i) + (c)) / 16 == (part) ? (3 * (i) + (c)) % 16 : -1)
#define FOUR(c, p, i) PICK(c, p, i), PICK(c, p, i + 1), PICK(c, p, i + 2), PICK(c, p, i + 3)
#define PART(c, p) {FOUR(c, p, 0), FOUR(c, p, 4), FOUR(c, p, 8), FOUR(c, p, 12)}
#define CHANNEL(c)                                                                                 \
    {                                                                                              \
        PART(c, 0), PART(c, 1), PART(c, 2)                                                         \
    }
    static const int8_t picks[3][3][16] = {CHANNEL(0), CHANNEL(1), CHANNEL(2)};
    for (int c = 0; c < 3; c++) {
        out[c] = splat(0);
        for (int i = 0; i < 3; i++)
            out[c] = either(out[c], V(shuffle_epi8)(load_part(p, 3, i), load_table(picks[c][i])));
    }
}

OP void load4(const uint8_t *p, bytes out[4]) {
    static const int8_t transpose[16] = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    bytes v[4];
    for (int i = 0; i < 4; i++)
        v[i] = V(shuffle_epi8)(load_part(p, 4, i), load_table(transpose));
    bytes a = V(unpacklo_epi32)(v[0], v[1]), b = V(unpacklo_epi32)(v[2], v[3]);
    bytes c = V(unpackhi_epi32)(v[0], v[1]), d = V(unpackhi_epi32)(v[2], v[3]);
    out[0] = V(unpacklo_epi64)(a, b), out[1] = V(unpackhi_epi64)(a, b);
    out[2] = V(unpacklo_epi64)(c, d), out[3] = V(unpackhi_epi64)(c, d);
}

OP bytes pair_products(bytes in, bytes w) { return V(maddubs_epi16)(in, w); }
#else
#define JOINED(high, low, skip) either(_mm_slli_si128(high, 16 - skip), _mm_srli_si128(low, skip))
#endif

typedef bytes history;

OP bytes delayed(bytes v, int by, history *past) {
    bytes before = parts_before(*past, v);
    *past = v;
    return by == 1 ? JOINED(v, before, 15) : JOINED(v, before, 14);
}

typedef struct {
    bytes low, high;
} tally;

OP tally tally_zero(void) { return (tally){splat(0), splat(0)}; }

OP tally tally_add(tally t, bytes v) {
    return (tally){V(add_epi16)(t.low, V(unpacklo_epi8)(v, splat(0))),
                   V(add_epi16)(t.high, V(unpackhi_epi8)(v, splat(0)))};
}

OP tally tally_max(tally a, tally b) {
    return (tally){V(max_epi16)(a.low, b.low), V(max_epi16)(a.high, b.high)};
}

OP bytes tally_below(tally t, int16_t floor) {
    bytes least = V(set1_epi16)(floor);
    return V(packs_epi16)(V(cmpgt_epi16)(least, t.low), V(cmpgt_epi16)(least, t.high));
}

OP void tally_store(uint16_t *p, tally t, int16_t less, bytes unwanted) {
    bytes base = V(set1_epi16)(less);
    store_parts((uint8_t *)p,
                unless(V(unpacklo_epi8)(unwanted, unwanted), V(sub_epi16)(t.low, base)),
                unless(V(unpackhi_epi8)(unwanted, unwanted), V(sub_epi16)(t.high, base)));
}

#define ROUNDED_MAGNITUDE(v) V(add_ps)(V(andnot_ps)(V(set1_ps)(-0.0f), v), V(set1_ps)(0.5f))
#define ACTIVATED(v, magnitudes) V(cvttps_epi32)((magnitudes) ? ROUNDED_MAGNITUDE(v) : (v))

/* Eight 32-bit numbers, held to 0..127. */
OP void store_eight(uint8_t out[8], const bytes *whole) {
    __m128i shorts = _mm_max_epi16(pack_eight(whole), _mm_setzero_si128());
    _mm_storel_epi64((__m128i *)(void *)out, _mm_packs_epi16(shorts, shorts));
}

#ifndef HAS_SHUFFLE
#include "sse2_shuffles.h"
#endif
