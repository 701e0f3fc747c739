/* Every kernel, written once over the including file's vector operations (see scalar.c). */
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
