/* Dot products for instruction sets that sum a block of filters side by side, in the lanes of
 * `sums`. They define `weights`, a block's for one group, and load_weights, sums_start and dot16.
 */

enum { SPAN = 1, GROUP_BYTES = LPD_FILTER_BLOCK * LPD_FILTER_GROUP };

OP void dot_tile(const lpd_filters *filters, int32_t output, int blocks, const uint8_t *const *in,
                 const int32_t *group_at, lpd_span groups, int tile, sums *out) {
    const int8_t *packed = filters->weights +
                           (ptrdiff_t)output * filters->groups * LPD_FILTER_GROUP +
                           groups.first * GROUP_BYTES;
    (void)blocks;
    EACH_OF_TILE (i, tile)
        out[i] = sums_start(filters->biases + output);
    for (ptrdiff_t group = groups.first; group < groups.end; group++, packed += GROUP_BYTES) {
        weights w = load_weights(packed);
        ptrdiff_t at = group_at ? group_at[group] : group * LPD_FILTER_GROUP;
        EACH_OF_TILE (i, tile)
            out[i] = dot16(out[i], in[i] + at, w);
    }
}
