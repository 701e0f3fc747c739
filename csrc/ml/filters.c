#include "ml/filters.h"

#include "simd/tables.h"

#include <string.h>

/* With these, an output stays within 32 bits. */
#define MAX_BIAS 67108864
#define MAX_SCALE 8.0f

static int sums_fit(const int8_t group[LPD_FILTER_GROUP]) {
    int fits = 1;
    for (int half = 0; half < 4; half += 2) {
        int sum = 0, magnitude = 0;
        for (int i = 0; i < 8; i++) {
            int weight = group[i / 2 * 4 + half + i % 2];
            sum += weight;
            magnitude += weight < 0 ? -weight : weight;
        }
        fits &= magnitude + (sum < 0 ? -sum : sum) <= 2 * LPD_MAX_WEIGHT_SUM;
    }
    return fits;
}

/* In the order that the kernels want. See lpd_filters. */
static const int8_t *arranged(lpd_reader *reader, const int8_t *stored, int32_t outputs,
                              int32_t inputs) {
    if (reader->block && !LPD_INTERLEAVED_WEIGHTS)
        return stored;
    int32_t together = LPD_INTERLEAVED_WEIGHTS ? LPD_FILTER_BLOCK : 1;
    int8_t *weights = lpd_reader_allocate(reader, (size_t)outputs * (size_t)inputs);
    for (int32_t i = 0; weights && i < outputs; i++, stored += inputs)
        for (int32_t at = 0, lane = i % together; at < inputs; at += 4)
            memcpy(weights + (i - lane) * inputs + at * together + 4 * lane, stored + at, 4);
    return weights;
}

void lpd_filters_read(lpd_filters *filters, lpd_reader *reader, int32_t inputs) {
    int32_t outputs = lpd_read_int(reader, LPD_FILTER_BLOCK, LPD_MAX_FILTERS);
    lpd_read_int(reader, inputs, inputs);
    lpd_require(reader, outputs % LPD_FILTER_BLOCK == 0 && inputs % LPD_FILTER_GROUP == 0 &&
                            inputs > 0 && inputs <= LPD_MAX_FILTER_INPUTS);
    size_t count = (size_t)outputs, size = count * (size_t)inputs;
    const int8_t *stored = (const int8_t *)lpd_read_bytes(reader, size);
    for (size_t at = 0; at < size && !reader->status; at += LPD_FILTER_GROUP)
        lpd_require(reader, sums_fit(stored + at));
    const int8_t *weights = arranged(reader, stored, outputs, inputs);
    int32_t *biases = lpd_reader_allocate(reader, count * sizeof *biases);
    float *scales = lpd_reader_allocate(reader, count * sizeof *scales);
    *filters = (lpd_filters){outputs, inputs / LPD_FILTER_GROUP, weights, biases, scales};
    for (int32_t i = 0; i < outputs && !reader->status; i++) {
        int32_t bias = lpd_read_int(reader, -MAX_BIAS, MAX_BIAS);
        float scale = lpd_read_float(reader, -MAX_SCALE, MAX_SCALE);
        if (scales)
            biases[i] = bias, scales[i] = scale;
    }
}
