#include "imgproc/gradient.h"

#include "core/numbers.h"

void lpd_gradient(const lpd_kernels *kernels, const lpd_plane *luma, const lpd_plane *out) {
    for (int32_t y = 0; y < luma->height; y++) {
        uint8_t *row = out->data + y * out->stride;
        kernels->gradient(luma->data + y * luma->stride, row + 1, luma->width - 2);
        row[0] = row[luma->width - 1] = 0;
    }
}

uint8_t lpd_otsu(const uint32_t histogram[256]) {
    int64_t count = 0, sum = 0, low_count = 0, low_sum = 0;
    for (int level = 0; level < 256; level++) {
        count += histogram[level];
        sum += (int64_t)level * histogram[level];
    }
    double best = -1;
    int chosen = 0;
    for (int level = 0; level < 256 && low_count < count; level++) {
        if (!histogram[level])
            continue;
        low_count += histogram[level];
        low_sum += (int64_t)level * histogram[level];
        double gap = (double)sum * (double)low_count - (double)low_sum * (double)count;
        double sizes = (double)low_count * (double)(count - low_count);
        double between = low_count < count ? gap * gap / sizes : 0;
        if (between > best)
            best = between, chosen = level;
    }
    return (uint8_t)chosen;
}

uint8_t lpd_edge_threshold(const lpd_plane *luma, int32_t samples) {
    uint32_t by_sign[511] = {0};
    /* An odd gap does not fall in step with JPEG's blocks. */
    int32_t gap = (int32_t)sqrtf((float)luma->width * (float)luma->height / (float)samples) | 1;
    for (int32_t y = min_int(gap, luma->height) / 2; y < luma->height; y += gap) {
        const uint8_t *row = luma->data + y * luma->stride;
        for (ptrdiff_t x = 0, end = luma->width - 2; x < end; x += gap)
            by_sign[255 + row[x + 2] - row[x]]++;
    }
    uint32_t *histogram = by_sign + 255;
    for (int i = 1; i < 256; i++)
        histogram[i] += histogram[-i];
    return lpd_otsu(histogram);
}
