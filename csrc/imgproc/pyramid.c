#include "imgproc/pyramid.h"

#include "core/numbers.h"

#include <string.h>

enum { LEAST_SIDE = 4, SLACK = 8 * LPD_BLOCK, NARROWEST_LENT = 4 * LPD_BLOCK };

/* Level 2i + 2 is half of level 2i, and level 2i + 1 two thirds of it. */
static int32_t size_levels(lpd_level *levels, const lpd_image *image, float finest,
                           float coarsest) {
    float step = finest < 1 ? 0.5f : finest < 2 || image->width < 16 || image->height < 16 ? 1 : 2;
    levels[0] = (lpd_level){
        {NULL, (int32_t)((float)image->width / step), (int32_t)((float)image->height / step), 0},
        step};
    int32_t count = 1;
    for (; count < LPD_MAX_LEVELS; count++) {
        lpd_level next = levels[(count - 1) & ~1];
        lpd_plane *plane = &next.plane;
        plane->width = count % 2 ? plane->width / 3 * 2 : plane->width / 2;
        plane->height = count % 2 ? plane->height / 3 * 2 : plane->height / 2;
        next.step *= count % 2 ? 1.5f : 2;
        if (next.step > max_float(coarsest, finest) || plane->width < 2 * LEAST_SIDE ||
            plane->height < LEAST_SIDE)
            break;
        levels[count] = next;
    }
    return count;
}

/* Doubles the picture in the plane's top left quarter, bilinearly. Going backwards, each source
 * pixel is read before it is overwritten. */
static void enlarge(const lpd_plane *plane) {
    for (int32_t y = plane->height - 1; y > 0; y--) {
        int32_t other = min_int(y / 2 + (y % 2 ? 1 : -1), plane->height / 2 - 1);
        const uint8_t *near = plane->data + y / 2 * plane->stride;
        const uint8_t *far = plane->data + other * plane->stride;
        for (int32_t x = 0; x < plane->width / 2; x++)
            plane->data[y * plane->stride + x] = (uint8_t)((3 * near[x] + far[x] + 2) >> 2);
    }
    for (int32_t y = 0; y < plane->height; y++) {
        uint8_t *row = plane->data + y * plane->stride;
        for (int32_t x = plane->width - 1; x > 0; x--) {
            int32_t other = min_int(x / 2 + (x % 2 ? 1 : -1), plane->width / 2 - 1);
            row[x] = (uint8_t)((3 * row[x / 2] + row[other] + 2) >> 2);
        }
    }
}

static void shrink(const lpd_kernels *kernels, const lpd_plane *octave, const lpd_plane *out,
                   int by_half) {
    for (int32_t y = 0; y < out->height; y += by_half ? 1 : 2) {
        const uint8_t *rows = octave->data + (by_half ? 2 * y : y / 2 * 3) * octave->stride;
        uint8_t *row = out->data + y * out->stride;
        if (by_half)
            kernels->halve(rows, rows + octave->stride, 1, row, out->width);
        else
            kernels->two_thirds(rows, octave->stride, row, out->stride, out->width / 2);
    }
}

/* The kernels keep within rows of whole vectors, and the warp's offsets are of 32 bits. */
static int can_lend(const lpd_image *image) {
    ptrdiff_t most = INT32_MAX / image->height;
    return lpd_pixel_bytes(image->format) == 1 && image->width >= NARROWEST_LENT &&
           image->stride <= most && image->stride >= -most;
}

void lpd_pyramid_plan(lpd_pyramid *pyramid, const lpd_image *image, float finest, float coarsest,
                      int may_borrow) {
    lpd_level *levels = pyramid->levels;
    pyramid->count = size_levels(levels, image, finest, coarsest), pyramid->first = 0;
    pyramid->borrows = may_borrow && levels[0].step == 1 && can_lend(image);
    for (int32_t i = 0; i < pyramid->count; i++) {
        levels[i].plane.stride = round_up(levels[i].plane.width, 2 * LPD_BLOCK);
        pyramid->first = levels[i].step <= finest ? i : pyramid->first;
    }
}

/* None for a level from which no wanted one is made. A borrowed one counts as the widest that would
 * be copied, so that a part of a frame never needs more than the whole. */
static uint64_t bytes_of(const lpd_pyramid *pyramid, int32_t level) {
    const lpd_plane *plane = &pyramid->levels[level].plane;
    ptrdiff_t stride = !level && pyramid->borrows ? NARROWEST_LENT : plane->stride;
    return level >= pyramid->first || level % 2 == 0 ? (uint64_t)stride * (uint64_t)plane->height
                                                     : 0;
}

uint64_t lpd_pyramid_size(const lpd_pyramid *pyramid) {
    uint64_t size = SLACK;
    for (int32_t i = 0; i < pyramid->count; i++)
        size += bytes_of(pyramid, i);
    return size;
}

void lpd_pyramid_fill(lpd_pyramid *pyramid, const lpd_kernels *kernels, const lpd_image *image,
                      uint8_t *memory) {
    lpd_level *levels = pyramid->levels;
    for (int32_t i = 0; i < pyramid->count; memory += bytes_of(pyramid, i++))
        levels[i].plane.data = memory;
    if (pyramid->borrows)
        levels[0].plane.data = (uint8_t *)image->data, levels[0].plane.stride = image->stride;
    else
        (levels[0].step == 2 ? lpd_half_luma : lpd_luma)(kernels, image, &levels[0].plane);
    if (levels[0].step < 1)
        enlarge(&levels[0].plane);
    for (int32_t i = 1; i < pyramid->count; i++)
        if (bytes_of(pyramid, i))
            shrink(kernels, &levels[(i - 1) & ~1].plane, &levels[i].plane, i % 2 == 0);
    pyramid->count -= pyramid->first;
    memmove(levels, levels + pyramid->first, (size_t)pyramid->count * sizeof *levels);
    pyramid->first = 0;
}

lpd_status lpd_pyramid_build(lpd_pyramid *pyramid, const lpd_kernels *kernels,
                             const lpd_image *image, float finest, float coarsest) {
    lpd_pyramid_plan(pyramid, image, finest, coarsest, 0);
    if (!lpd_reserve(&pyramid->memory, lpd_pyramid_size(pyramid)))
        return pyramid->count = 0, LPD_ERROR_MEMORY;
    lpd_pyramid_fill(pyramid, kernels, image, pyramid->memory.data);
    return LPD_OK;
}
