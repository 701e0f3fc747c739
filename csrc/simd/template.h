/* Every kernel, written once. The including file first defines:
 *   TABLE, NAME   the lpd_kernels that this makes, and its name
 *   TARGET        the attribute that lets a function use the instruction set
 *   LANES         the bytes in a vector, at most LPD_BLOCK
 *   TILE          how many input vectors' sums fit in the registers at once
 *   KERNEL, OP    by including inline.h
 * and the types `bytes`, `tally` and `sums`, with the operations that scalar.c has. For the dot
 * products it defines what either vector_dots.h or word_dots.h asks for.
 * With HAS_CONVOLVE_TILE, it has its own convolve_tile. */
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
