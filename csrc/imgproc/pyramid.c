#include "imgproc/pyramid.h"

#include "core/numbers.h"

#include <string.h>

enum { LEAST_SIDE = 4, SLACK = 8 * LPD_BLOCK };

/* Level 2i + 2 is half of level 2i, and level 2i + 1 two thirds of it. */
static int32_t plan(lpd_level *levels, const lpd_image *image, float finest, float coarsest) {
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

lpd_status lpd_pyramid_build(lpd_pyramid *pyramid, const lpd_kernels *kernels,
                             const lpd_image *image, float finest, float coarsest) {
    lpd_level *levels = pyramid->levels;
    int32_t count = plan(levels, image, finest, coarsest), first = 0;
    uint64_t size = SLACK;
    for (int32_t i = 0; i < count; i++) {
        levels[i].plane.stride = round_up(levels[i].plane.width, 2 * LPD_BLOCK);
        size += (uint64_t)levels[i].plane.stride * (uint64_t)levels[i].plane.height;
        first = levels[i].step <= finest ? i : first;
    }
    pyramid->count = 0;
    uint8_t *memory = size <= PTRDIFF_MAX ? lpd_reserve(&pyramid->memory, (size_t)size) : NULL;
    if (!memory)
        return LPD_ERROR_MEMORY;
    for (int32_t i = 0; i < count; i++) {
        levels[i].plane.data = memory;
        memory += levels[i].plane.stride * levels[i].plane.height;
    }

    (levels[0].step == 2 ? lpd_half_luma : lpd_luma)(kernels, image, &levels[0].plane);
    if (levels[0].step < 1)
        enlarge(&levels[0].plane);
    for (int32_t i = 1; i < count; i++)
        if (i >= first || i % 2 == 0)
            shrink(kernels, &levels[(i - 1) & ~1].plane, &levels[i].plane, i % 2 == 0);
    pyramid->count = count - first;
    memmove(levels, levels + first, (size_t)pyramid->count * sizeof *levels);
    return LPD_OK;
}
