/* 256-bit x86 vectors. */
#include <immintrin.h>

#define LANES 32
#define TILE 8
#define HAS_SHUFFLE
#define V(name) _mm256_##name
#define BITS(name) _mm256_##name##_si256
#include "inline.h"

typedef __m256i bytes;

OP bytes load(const uint8_t *p) { return _mm256_loadu_si256((const void *)p); }
OP void store(uint8_t *p, bytes v) { _mm256_storeu_si256((void *)p, v); }
OP bytes load_table(const void *p) { return _mm256_broadcastsi128_si256(_mm_loadu_si128(p)); }

/* Shuffles stay within 128 bits, so each half of a vector takes its own run of the row. */
OP bytes load_part(const uint8_t *p, int n, int i) {
    return _mm256_inserti128_si256(
        _mm256_castsi128_si256(_mm_loadu_si128((const void *)(p + 16 * i))),
        _mm_loadu_si128((const void *)(p + 16 * (n + i))), 1);
}

OP void store_parts(uint8_t *p, bytes first, bytes second) {
    store(p, _mm256_permute2x128_si256(first, second, 0x20));
    store(p + 32, _mm256_permute2x128_si256(first, second, 0x31));
}

OP __m128i pack_eight(const bytes whole[1]) {
    return _mm_packs_epi32(_mm256_castsi256_si128(*whole), _mm256_extracti128_si256(*whole, 1));
}

OP bytes load_quad(const uint8_t in[16], int quad) {
    int32_t four;
    memcpy(&four, in + 4 * quad, sizeof four);
    return _mm256_set1_epi32(four);
}

#include "x86.h"
