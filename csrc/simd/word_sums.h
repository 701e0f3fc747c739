/* The sums of a block of eight filters, without vectors. */
#include <math.h>

typedef struct {
    int32_t lane[8];
} sums;

OP sums sums_start(const int32_t biases[8]) {
    sums s;
    memcpy(s.lane, biases, sizeof s.lane);
    return s;
}

OP void store_floats(float out[8], sums s, const float scales[8]) {
    for (int lane = 0; lane < 8; lane++) {
        float sum = (float)s.lane[lane];
        out[lane] = sum * scales[lane];
    }
}

OP void store_activations(uint8_t out[8], sums s, const float scales[8], int magnitudes) {
    float scaled[8];
    store_floats(scaled, s, scales);
    for (int lane = 0; lane < 8; lane++) {
        float v = magnitudes ? fabsf(scaled[lane]) + 0.5f : scaled[lane];
        out[lane] = v < 0 ? 0 : v > 127 ? 127 : (uint8_t)v;
    }
}
