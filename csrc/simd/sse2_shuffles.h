/* What SSE2 has to do the long way, for lack of SSSE3's byte shuffle and byte multiply. */

OP bytes pick(bytes mask, bytes no, bytes yes) {
    return _mm_xor_si128(no, _mm_and_si128(mask, _mm_xor_si128(no, yes)));
}

OP bytes has_bit(bytes v, uint8_t bit) {
    return _mm_cmpeq_epi8(_mm_and_si128(v, splat(bit)), splat(bit));
}

/* One of four entries, each of which fills a quarter of `four`, by the index's low bits. */
OP bytes pick_of_four(bytes four, bytes odd, bytes upper) {
    return pick(upper, pick(odd, _mm_shuffle_epi32(four, 0x00), _mm_shuffle_epi32(four, 0x55)),
                pick(odd, _mm_shuffle_epi32(four, 0xaa), _mm_shuffle_epi32(four, 0xff)));
}

OP bytes lookup(const uint8_t table[16], bytes index) {
    bytes all = load(table), odd = has_bit(index, 1), upper = has_bit(index, 2), eights[2];
    for (int i = 0; i < 2; i++) {
        bytes pairs = i ? _mm_unpackhi_epi8(all, all) : _mm_unpacklo_epi8(all, all);
        eights[i] =
            pick(has_bit(index, 4), pick_of_four(_mm_unpacklo_epi16(pairs, pairs), odd, upper),
                 pick_of_four(_mm_unpackhi_epi16(pairs, pairs), odd, upper));
    }
    return pick(has_bit(index, 8), eights[0], eights[1]);
}

/* Four perfect shuffles of 48 bytes sort them by their place modulo three. */
OP void load3(const uint8_t *p, bytes out[3]) {
    bytes a = load(p), b = load(p + 16), c = load(p + 32);
    for (int round = 0; round < 4; round++) {
        out[0] = _mm_unpacklo_epi8(a, _mm_srli_si128(b, 8));
        out[1] = _mm_unpacklo_epi8(_mm_srli_si128(a, 8), c);
        out[2] = _mm_unpacklo_epi8(b, _mm_srli_si128(c, 8));
        a = out[0], b = out[1], c = out[2];
    }
}

OP void load4(const uint8_t *p, bytes out[4]) {
    bytes left[2], right[2];
    load2(p, left);
    load2(p + 32, right);
    unzip(left[0], right[0], &out[0], &out[2]);
    unzip(left[1], right[1], &out[1], &out[3]);
}

OP bytes pair_products(bytes in, bytes w) {
    bytes even_in = _mm_and_si128(in, _mm_set1_epi16(255));
    return _mm_add_epi16(_mm_mullo_epi16(even_in, _mm_srai_epi16(_mm_slli_epi16(w, 8), 8)),
                         _mm_mullo_epi16(_mm_srli_epi16(in, 8), _mm_srai_epi16(w, 8)));
}
