#include "imgproc/acc.h"

#include <string.h>

void lpd_acc_map(const lpd_kernels *kernels, const lpd_plane *values, uint8_t threshold,
                 int reverse, const lpd_plane *out) {
    int32_t y = reverse ? values->height - 1 : 0;
    uint8_t *previous = memset(out->data + y * out->stride, 0, (size_t)values->width);
    for (; y >= 0 && y < values->height; y += reverse ? -1 : 1) {
        uint8_t *row = out->data + y * out->stride;
        kernels->acc(values->data + y * values->stride, threshold, previous, row, values->width);
        previous = row;
    }
}
