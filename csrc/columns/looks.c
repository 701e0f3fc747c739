#include "columns/looks.h"

#include "core/numbers.h"

#include <string.h>

enum { MOST_LINES = 23, LARGEST_CELL = 65535 / 63 };
#ifdef __GNUC__
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#else
#define ALWAYS_INLINE static inline
#endif
#define LOW_BYTES 0x00ff00ff00ff00ffu
#define EVEN_LANES 0x0000ffff0000ffffu

static const lpd_lattice lattices[LPD_LOOKS] = {
    {.inner_columns = 4,
     .inner_rows = 2,
     .margin_columns = 1,
     .margin_rows = 1,
     .margin_share = 50},
    {.inner_columns = 10,
     .inner_rows = 4,
     .margin_columns = 2,
     .margin_rows = 2,
     .margin_share = 75},
    {.inner_columns = 16,
     .inner_rows = 6,
     .margin_columns = 3,
     .margin_rows = 2,
     .margin_share = 70},
};

lpd_lattice lpd_look_lattice(int32_t look) { return lattices[look]; }

static int32_t columns_of(lpd_lattice l) { return l.inner_columns + 2 * l.margin_columns; }
static int32_t rows_of(lpd_lattice l) { return l.inner_rows + 2 * l.margin_rows; }

static int32_t cells_of(lpd_lattice l) { return columns_of(l) * rows_of(l); }

int32_t lpd_look_features(int32_t look) {
    return LPD_BOX_SHAPES * LPD_TONES * cells_of(lpd_look_lattice(look)) + LPD_PAIR_FEATURES;
}

lpd_status lpd_integral_build(lpd_integral *integral, const lpd_kernels *kernels,
                              const lpd_plane *luma, const lpd_edges *edges) {
    int32_t width = integral->width = luma->width, height = integral->height = luma->height;
    size_t pitch = (size_t)width + 1;
    uint64_t *sums = lpd_reserve(&integral->sums, pitch * (size_t)(height + 1) * sizeof *sums);
    uint32_t *inverses =
        lpd_reserve(&integral->inverse_areas, (LARGEST_CELL + 1) * sizeof *inverses);
    if (!sums || !inverses)
        return LPD_ERROR_MEMORY;
    for (uint32_t area = inverses[1] ? 0 : LARGEST_CELL; area > 0; area--)
        inverses[area] = (2 << 16) / area + 1;

    memset(sums, 0, pitch * sizeof *sums);
    for (int32_t y = 0; y < height; y++, sums += pitch) {
        const uint8_t *row = luma->data + y * luma->stride, *p = edges->row;
        const uint8_t *rows[3] = {y ? row - luma->stride : row, row,
                                  y + 1 < height ? row + luma->stride : row};
        kernels->tones(rows, edges->gradient.data + y * luma->stride, edges->row, width);
        uint64_t sum = sums[pitch] = 0;
        for (size_t x = 1; x < pitch; x++, p += LPD_TONES) {
            uint64_t four =
                p[0] | (uint32_t)p[1] << 8 | (uint32_t)p[2] << 16 | (uint32_t)p[3] << 24;
            sum += (four | four << 24) & LOW_BYTES;
            sums[pitch + x] = sums[x] + sum;
        }
    }
    return LPD_OK;
}

void lpd_integral_release(lpd_integral *integral) {
    lpd_release(&integral->sums);
    lpd_release(&integral->inverse_areas);
}

/* Where a lattice's lines lie along one axis, held within the level. */
ALWAYS_INLINE void place_lines(int32_t *lines, int32_t start, int32_t length, int32_t inner,
                               int32_t margin_length, int32_t margin, int32_t limit) {
    for (int32_t i = 0; i <= inner; i++)
        lines[margin + i] = start + (int32_t)((uint32_t)(length * i + inner / 2) / (uint32_t)inner);
    for (int32_t i = 1; i <= margin; i++) {
        int32_t away = (int32_t)((uint32_t)(margin_length * i + margin / 2) / (uint32_t)margin);
        lines[margin - i] = max_int(start - away, 0);
        lines[margin + inner + i] = min_int(start + length + away, limit);
    }
}

/* Twice the mean of each tone, as four bytes. A cell outside the level has no area, and gives 0. */
static inline void store_means(uint8_t *out, uint64_t sums, uint32_t inverse_area) {
    uint64_t even = (sums & EVEN_LANES) * inverse_area >> 16 & EVEN_LANES;
    uint64_t odd = (sums >> 16 & EVEN_LANES) * inverse_area & ~EVEN_LANES;
    uint32_t four = (uint32_t)(even | odd | (even | odd) >> 24);
    for (int i = 0; i < LPD_TONES; i++)
        out[i] = (uint8_t)(four >> 8 * i);
}

ALWAYS_INLINE void sample_cells(const lpd_integral *integral, lpd_lattice lattice, lpd_small_rect c,
                                uint8_t *out) {
    const uint64_t *sums = integral->sums.data;
    const uint32_t *inverses = integral->inverse_areas.data;
    ptrdiff_t pitch = integral->width + 1;
    int32_t xs[MOST_LINES], ys[MOST_LINES], columns = columns_of(lattice);
    place_lines(xs, c.x, c.width, lattice.inner_columns, c.height, lattice.margin_columns,
                integral->width);
    place_lines(ys, c.y, c.height, lattice.inner_rows, c.height * lattice.margin_share / 100,
                lattice.margin_rows, integral->height);
    for (int32_t row = 0; row < rows_of(lattice); row++) {
        const uint64_t *upper = sums + ys[row] * pitch, *lower = sums + ys[row + 1] * pitch;
        uint64_t before = lower[xs[0]] - upper[xs[0]];
        int32_t tall = ys[row + 1] - ys[row];
        for (int32_t i = 0; i < columns; i++, out += LPD_TONES * LPD_BLOCK) {
            uint64_t after = lower[xs[i + 1]] - upper[xs[i + 1]];
            store_means(out, after - before, inverses[(xs[i + 1] - xs[i]) * tall]);
            before = after;
        }
    }
}

void lpd_look_at(const lpd_integral *integral, const lpd_kernels *kernels, int32_t look,
                 const lpd_candidate *candidates, int32_t count, uint8_t *out) {
    lpd_lattice lattice = lpd_look_lattice(look);
    int32_t row = columns_of(lattice) * LPD_BLOCK;
    int32_t plane = cells_of(lattice) * LPD_BLOCK, shape = LPD_TONES * plane;
    /* The second shape's place first holds the cells with their tones side by side. Each lattice
     * has its own call, so that it is a constant there. */
    for (int32_t i = 0; i < count; i++) {
#define SAMPLE(look)                                                                               \
    sample_cells(integral, lattices[look], candidates[i].box, out + shape + LPD_TONES * i)
        look == 0 ? SAMPLE(0) : look == 1 ? SAMPLE(1) : SAMPLE(2);
    }
    kernels->deinterleave(out + shape, out, plane, plane);

    /* Each shape is two of the last. Boxes that leave the lattice are filled, but mean nothing. */
    const int32_t gaps[LPD_BOX_SHAPES - 1] = {row, LPD_BLOCK, 2 * LPD_BLOCK, 2 * row};
    for (int i = 0; i < LPD_BOX_SHAPES - 1; i++, out += shape)
        kernels->blend(out, out + gaps[i], out + shape, shape);

    out += shape;
    for (int32_t i = 0; i < count; i++) {
        lpd_candidate c = candidates[i];
        uint32_t inverse = ((const uint32_t *)integral->inverse_areas.data)[c.box.height];
        out[i] = 0;
        out[LPD_BLOCK + i] =
            (uint8_t)min_int((int32_t)((uint32_t)c.box.width * inverse * 3 >> 15), 127);
        out[2 * LPD_BLOCK + i] = (uint8_t)(3 * c.box.height / 2);
        out[3 * LPD_BLOCK + i] = (uint8_t)min_int((int32_t)(c.drop * inverse >> 10), 127);
        out[4 * LPD_BLOCK + i] = (uint8_t)min_int((int32_t)(c.mismatch * inverse >> 10), 127);
    }
}
