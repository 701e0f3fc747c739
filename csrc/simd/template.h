/* Every kernel, written once. The including file first defines:
 *   TABLE, NAME   the lpd_kernels that this makes, and its name
 *   TARGET        the attribute that lets a function use the instruction set
 *   LANES         the bytes in a vector, at most LPD_BLOCK
 *   TILE          how many `sums` fit in the registers beside one `weights`
 *   KERNEL, OP    by including inline.h
 * and the types `bytes`, `tally`, `sums` and `weights`, with the operations that scalar.c has. */
#include "image_kernels.h"
#include "search_kernels.h"
#include "column_kernels.h"
#include "filter_kernels.h"

const lpd_kernels TABLE = {
    .name = NAME,
    .luma = luma,
    .halve = halve,
    .two_thirds = two_thirds,
    .gradient = gradient,
    .acc = acc,
    .deinterleave = deinterleave,
    .cells = cells,
    .pool = pool,
    .ferns = ferns,
    .warp = warp,
    .stretch = stretch,
    .bridge = bridge,
    .widen = widen,
    .tops = tops,
    .tones = tones,
    .blend = blend,
    .normalise = normalise,
    .convolve = convolve,
    .project = project,
    .power_sums = power_sums,
};
