/* Small arithmetic that C99 lacks. The float forms skip libm's slower care for NaN. */
#ifndef LPD_NUMBERS_H
#define LPD_NUMBERS_H

#include <math.h>
#include <stdint.h>

#define LPD_DEGREES_PER_RADIAN 57.29578f

static inline int32_t min_int(int32_t a, int32_t b) { return a < b ? a : b; }
static inline int32_t max_int(int32_t a, int32_t b) { return a > b ? a : b; }
static inline int32_t clamp_int(int32_t v, int32_t low, int32_t high) {
    return min_int(max_int(v, low), high);
}
static inline int32_t round_up(int32_t v, int32_t step) { return (v + step - 1) / step * step; }

static inline float min_float(float a, float b) { return a < b ? a : b; }
static inline float max_float(float a, float b) { return a > b ? a : b; }
/* NaN gives `low`. */
static inline float clamp_float(float v, float low, float high) {
    return min_float(max_float(v, low), high);
}
static inline float sigmoid(float margin) { return 1 / (1 + expf(-margin)); }

#endif
