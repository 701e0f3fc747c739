/* The filters' sums for 128 and 256 bits, after x86.h. A file that defines HAS_DOT_PRODUCT supplies
 * dot16. */

#define PARTS (32 / LANES)
/* Held as `bytes`, whose lanes are 64 bits, the sums are copied and spilled by gcc. */
typedef int32_t ints __attribute__((vector_size(LANES)));
typedef struct {
    ints part[PARTS];
} sums;
typedef struct {
    bytes quad[4][PARTS];
} weights;

OP weights load_weights(const int8_t *p) {
    weights w;
    for (int quad = 0; quad < 4; quad++)
        for (int i = 0; i < PARTS; i++)
            w.quad[quad][i] = load((const uint8_t *)p + 32 * quad + LANES * i);
    return w;
}

OP sums sums_start(const int32_t biases[8]) {
    sums s;
    for (int i = 0; i < PARTS; i++)
        s.part[i] = (ints)load((const uint8_t *)biases + LANES * i);
    return s;
}

#ifndef HAS_DOT_PRODUCT
/* The model reader makes sure that eight products fit 16 bits, which saves three multiplies. */
OP sums dot16(sums s, const uint8_t in[16], weights w) {
    for (int i = 0; i < PARTS; i++) {
        bytes pairs = splat(0);
        for (int quad = 0; quad < 4; quad++)
            pairs = V(add_epi16)(pairs, pair_products(load_quad(in, quad), w.quad[quad][i]));
        s.part[i] = (ints)V(add_epi32)((bytes)s.part[i], V(madd_epi16)(pairs, V(set1_epi16)(1)));
    }
    return s;
}
#endif

#define SCALED(s, scales, i)                                                                       \
    V(mul_ps)(V(cvtepi32_ps)((bytes)s.part[i]), V(loadu_ps)(scales + 4 * i))

OP void store_floats(float out[8], sums s, const float scales[8]) {
    for (int i = 0; i < PARTS; i++)
        V(storeu_ps)(out + 4 * i, SCALED(s, scales, i));
}

OP void store_activations(uint8_t out[8], sums s, const float scales[8], int magnitudes) {
    bytes whole[PARTS];
    for (int i = 0; i < PARTS; i++)
        whole[i] = ACTIVATED(SCALED(s, scales, i), magnitudes);
    store_eight(out, whole);
}
