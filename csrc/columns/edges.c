#include "columns/edges.h"

#include "imgproc/acc.h"
#include "imgproc/gradient.h"
#include "core/numbers.h"

#include <string.h>

enum { UNIT_GAIN = 16, MOST_GAIN = 128 };

void lpd_stretch(const lpd_kernels *kernels, const lpd_plane *luma) {
    uint8_t black = UINT8_MAX, white = 0;
    int32_t gain = MOST_GAIN;
    for (int32_t y = 0; y < luma->height && gain > UNIT_GAIN; y++) {
        const uint8_t *row = luma->data + y * luma->stride;
        for (int32_t x = 0; x < luma->width; x++) {
            black = row[x] < black ? row[x] : black;
            white = row[x] > white ? row[x] : white;
        }
        gain = min_int(UNIT_GAIN * UINT8_MAX / max_int(white - black, 1), MOST_GAIN);
    }
    if (gain > UNIT_GAIN)
        kernels->stretch(luma->data, black, (uint8_t)gain, (int32_t)luma->stride * luma->height);
}

lpd_status lpd_edges_start(lpd_edges *edges, const lpd_kernels *kernels, const lpd_plane *luma,
                           int bridge_gaps) {
    lpd_plane *planes[] = {&edges->gradient, &edges->strength, &edges->down, &edges->up};
    size_t stride = (size_t)luma->stride, size = stride * (size_t)luma->height;
    uint8_t *memory = lpd_reserve(&edges->memory, 4 * (size + 2 * stride) + 4 * stride);
    if (!memory)
        return LPD_ERROR_MEMORY;
    for (int i = 0; i < 4; i++, memory += size + 2 * stride) {
        *planes[i] = (lpd_plane){memory + stride, luma->width, luma->height, luma->stride};
        memset(memory, 0, stride);
        memset(memory + stride + size, 0, stride);
    }
    edges->row = memory;

    lpd_gradient(kernels, luma, &edges->gradient);
    if (bridge_gaps)
        kernels->bridge(edges->gradient.data, luma->stride, edges->strength.data, (int32_t)size);
    else
        edges->strength = edges->gradient;
    return LPD_OK;
}

void lpd_edges_count(const lpd_edges *edges, const lpd_kernels *kernels, uint8_t threshold,
                     int neighbours) {
    const lpd_plane *strength = &edges->strength;
    if (!neighbours) {
        lpd_acc_map(kernels, strength, threshold, 0, &edges->down);
        lpd_acc_map(kernels, strength, threshold, 1, &edges->up);
        return;
    }
    /* The two maps take turns, since unaligned loads stall on fresh stores. */
    ptrdiff_t stride = strength->stride;
    int32_t width = strength->width;
    for (int32_t y = 0; y < strength->height; y++) {
        ptrdiff_t upper = y * stride, lower = (strength->height - 1 - y) * stride;
        kernels->widen(edges->down.data + upper - stride, edges->row, width);
        kernels->acc(strength->data + upper, threshold, edges->row, edges->down.data + upper,
                     width);
        kernels->widen(edges->up.data + lower + stride, edges->row, width);
        kernels->acc(strength->data + lower, threshold, edges->row, edges->up.data + lower, width);
    }
}
