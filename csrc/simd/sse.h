/* 128-bit x86 vectors. */
#include <immintrin.h>

#define LANES 16
#define V(name) _mm_##name
#define BITS(name) _mm_##name##_si128
#include "inline.h"

typedef __m128i bytes;

OP bytes load_table(const void *p) { return _mm_loadu_si128(p); }
OP bytes load(const uint8_t *p) { return load_table(p); }
OP void store(uint8_t *p, bytes v) { _mm_storeu_si128((void *)p, v); }
OP bytes load_part(const uint8_t *p, int n, int i) { return (void)n, load(p + 16 * i); }
OP void store_parts(uint8_t *p, bytes first, bytes second) {
    store(p, first), store(p + 16, second);
}
OP bytes parts_before(bytes last, bytes v) { return (void)v, last; }
OP bytes pack_eight(const bytes whole[2]) { return _mm_packs_epi32(whole[0], whole[1]); }

OP bytes load_quad(const uint8_t in[16], int quad) {
    return quad == 0   ? _mm_shuffle_epi32(load(in), 0x00)
           : quad == 1 ? _mm_shuffle_epi32(load(in), 0x55)
           : quad == 2 ? _mm_shuffle_epi32(load(in), 0xaa)
                       : _mm_shuffle_epi32(load(in), 0xff);
}

#include "x86.h"
#include "x86_sums.h"
