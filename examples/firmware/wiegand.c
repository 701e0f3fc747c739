#include "wiegand.h"

#include <string.h>

static uint32_t rotated(uint32_t word, int bits) { return word << bits | word >> (32 - bits); }

/* The last word of the digest, for a text that fits one block. See FIPS 180-4. */
static uint32_t sha1_tail(const char *text) {
    uint32_t length = (uint32_t)strlen(text), w[80] = {[15] = 8 * length};
    for (uint32_t i = 0; i <= length; i++)
        w[i / 4] |= (uint32_t)(i < length ? text[i] : 0x80) << (24 - i % 4 * 8);
    for (int i = 16; i < 80; i++)
        w[i] = rotated(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1);
    uint32_t a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476, e = 0xc3d2e1f0;
    for (int i = 0; i < 80; i++) {
        uint32_t mixed = i < 20   ? ((b & c) | (~b & d)) + 0x5a827999
                         : i < 40 ? (b ^ c ^ d) + 0x6ed9eba1
                         : i < 60 ? ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc
                                  : (b ^ c ^ d) + 0xca62c1d6;
        uint32_t next = rotated(a, 5) + mixed + e + w[i];
        e = d, d = c, c = rotated(b, 30), b = a, a = next;
    }
    return e + 0xc3d2e1f0;
}

static uint32_t is_odd(uint32_t bits) { return bits ? !is_odd(bits & (bits - 1)) : 0; }

/* The first bit makes the first half's ones even, and the last makes the second half's odd. */
uint32_t wiegand26(const char *text) {
    uint32_t number = sha1_tail(text) & 0xffffff;
    return is_odd(number >> 12) << 25 | number << 1 | !is_odd(number & 0xfff);
}

uint64_t wiegand64(const char *text) {
    uint64_t bits = 0;
    for (const char *c = text; *c; c++)
        bits = bits << 6 | (uint64_t)(*c <= '9' ? 16 + *c - '0' : 26 + *c - 'A');
    return strlen(text) <= 10 ? (uint64_t)6 << 60 | bits : 0;
}
