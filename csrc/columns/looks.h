/* The size-normalised candidate. A lattice cuts it and its surroundings into cells; a feature is
 * the mean of one tone over a box of cells, so the difference of two is a Haar-like filter.
 *
 * Feature ((box * LPD_TONES + tone) * rows + row) * columns + column is the box whose top left cell
 * that is. Boxes are 1x1, 1x2, 2x2, 4x2 and 4x4 cells, across by down. After them come a zero and
 * four measures of the pair: its aspect, height, drop and mismatch. */
#ifndef LPD_COLUMNS_LOOKS_H
#define LPD_COLUMNS_LOOKS_H

#include "columns/pairs.h"

#define LPD_TONES 4
#define LPD_BOX_SHAPES 5
#define LPD_PAIR_FEATURES 5
#define LPD_LOOKS 3
/* The largest box whose cells in the later lattices keep their sums within 16 bits. */
#define LPD_WIDEST_BOX 320
#define LPD_TALLEST_BOX 70

/* Cells within the candidate, and in the margin on each side of it. The margins are the candidate's
 * height to the left and right, and `margin_share` percent of it above and below. */
typedef struct {
    int32_t inner_columns, inner_rows, margin_columns, margin_rows, margin_share;
} lpd_lattice;

/* An integral image of the four tones, 16 bits each in one word. They overflow into each other,
 * which cancels out in any box whose own sums fit. */
typedef struct {
    int32_t width, height;
    lpd_buffer sums, inverse_areas;
} lpd_integral;

/* Each look has a finer lattice than the last. */
lpd_lattice lpd_look_lattice(int32_t look);
int32_t lpd_look_features(int32_t look);

lpd_status lpd_integral_build(lpd_integral *integral, const lpd_kernels *kernels,
                              const lpd_plane *luma, const lpd_edges *edges);
void lpd_integral_release(lpd_integral *integral);

/* Describes up to LPD_BLOCK candidates, which lie in the level: feature f of the i-th goes
 * to out[f * LPD_BLOCK + i]. `out` holds lpd_look_features blocks. The first look takes only
 * what lpd_pairs_reject has kept. */
void lpd_look_at(const lpd_integral *integral, const lpd_kernels *kernels, int32_t look,
                 const lpd_candidate *candidates, int32_t count, uint8_t *out);

#endif
