/* Dot products for instruction sets that keep each sum in an ordinary register. They define:
 *   DOT_WIDTH    how many products `dot` adds to a sum: 1, 4 or 16
 *   DOT_SHIFT    by how many bits those products are too large
 *   DOT_FILTERS  how many filters' sums, for TILE vectors each, fit in the registers
 * and the types `inputs` and `factors`, with load_inputs and load_factors.
 *
 * A tile's inputs are first staged side by side, in the form that `dot` takes. That is done once
 * for many filters, and leaves the inner loop one pointer for them all. */

enum {
    SPAN = 12,
    STEPS = LPD_FILTER_GROUP / DOT_WIDTH, /* in a group */
    STAGED_GROUPS = 3456 / (STEPS * TILE * sizeof(inputs))
};

/* Where a weight lies, from its block's first. See lpd_filters. */
OP ptrdiff_t weight_at(const lpd_filters *filters, int32_t filter, int32_t group, int input) {
    return LPD_INTERLEAVED_WEIGHTS ? (group * 4 + input / 4) * 32 + filter * 4 + input % 4
                                   : (filter * filters->groups + group) * LPD_FILTER_GROUP + input;
}

/* Adds to the sums of DOT_FILTERS filters, from `lane` on. Unless the inputs are volatile, gcc
 * splits their loads in two, or spends instructions on their addresses. */
OP void dot_staged(const lpd_filters *filters, const int8_t *w, const volatile inputs *in,
                   int32_t groups, int tile, sums *out, int lane) {
    int32_t running[DOT_FILTERS][TILE];
    const int8_t *row[DOT_FILTERS];
    EACH_OF_TILE (f, DOT_FILTERS) {
        row[f] = w + weight_at(filters, f, 0, 0);
        EACH_OF_TILE (i, tile)
            running[f][i] = DOT_SHIFT ? 0 : out[i].lane[lane + f];
    }
    do {
        EACH_OF_TILE (step, STEPS) {
            factors each[DOT_FILTERS];
            EACH_OF_TILE (f, DOT_FILTERS)
                each[f] = load_factors(row[f] + weight_at(filters, 0, 0, step * DOT_WIDTH));
            EACH_OF_TILE (i, tile) {
                int last = tile - 1 - i; /* backwards, the last load can move the pointer on */
                inputs v = in[last];
                EACH_OF_TILE (f, DOT_FILTERS)
                    running[f][last] = dot(running[f][last], v, each[f]);
            }
            in += tile;
        }
        EACH_OF_TILE (f, DOT_FILTERS)
            row[f] += weight_at(filters, 0, 1, 0);
    } while (--groups);
    EACH_OF_TILE (f, DOT_FILTERS)
        EACH_OF_TILE (i, tile)
            out[i].lane[lane + f] =
                (DOT_SHIFT ? out[i].lane[lane + f] : 0) + (running[f][i] >> DOT_SHIFT);
}

OP void dot_tile(const lpd_filters *filters, int32_t output, int blocks, const uint8_t *const *in,
                 const int32_t *group_at, lpd_span groups, int tile, sums *out) {
    inputs staged[STAGED_GROUPS * STEPS * TILE];
    for (int block = 0; block < blocks; block++)
        EACH_OF_TILE (i, tile)
            out[block * tile + i] = sums_start(filters->biases + output + block * LPD_FILTER_BLOCK);
    for (int32_t first = groups.first; first < groups.end; first += STAGED_GROUPS) {
        int32_t count = min_int(groups.end - first, STAGED_GROUPS);
        inputs *next = staged;
        for (int32_t group = first; group < first + count; group++) {
            ptrdiff_t at = group_at ? group_at[group] : group * LPD_FILTER_GROUP;
            EACH_OF_TILE (step, STEPS)
                EACH_OF_TILE (i, tile)
                    *next++ = load_inputs(in[i] + at + step * DOT_WIDTH);
        }
        for (int block = 0; block < blocks; block++) {
            const int8_t *w = filters->weights + (output + block * LPD_FILTER_BLOCK) *
                                                     filters->groups * LPD_FILTER_GROUP;
            for (int lane = 0; lane < LPD_FILTER_BLOCK; lane += DOT_FILTERS)
                dot_staged(filters, w + weight_at(filters, lane, first, 0), staged, count, tile,
                           out + block * tile, lane);
        }
    }
}
