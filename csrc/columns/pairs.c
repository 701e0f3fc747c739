#include "columns/pairs.h"

#include "core/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { TILE = 8, PIXELS_PER_CANDIDATE = 4, SPARE_CANDIDATES = 4096 };

/* Tile t holds the columns from starts[t] up to starts[t + 1]. */
typedef struct {
    int32_t across, down;
    int32_t *starts;
} tiling;

void lpd_pairing_read(lpd_pairing *rules, lpd_reader *reader) {
    rules->shortest = lpd_read_int(reader, 4, LPD_TALLEST_COLUMN);
    rules->tallest = lpd_read_int(reader, rules->shortest, LPD_TALLEST_COLUMN);
    rules->top_pixels = lpd_read_int(reader, 0, 8);
    rules->top_share = lpd_read_int(reader, 0, 100);
    rules->height_share = lpd_read_int(reader, 0, 100);
    rules->reach_share = lpd_read_int(reader, 100, 1200);
    rules->least_aspect = lpd_read_int(reader, 0, 1200);
}

static int32_t list_columns(const lpd_kernels *kernels, const lpd_edges *edges,
                            const lpd_pairing *rules, lpd_column *out) {
    const lpd_plane *down = &edges->down;
    uint8_t *heights = edges->row;
    int32_t count = 0, width = down->width;
    for (int32_t y = 0; y < down->height; y++) {
        if (!kernels->tops(down->data + y * down->stride, edges->up.data + y * down->stride,
                           (uint8_t)rules->shortest, (uint8_t)rules->tallest, heights, width))
            continue;
        for (int32_t first = 0; first < width; first += 8) {
            uint64_t eight;
            memcpy(&eight, heights + first, sizeof eight);
            for (int32_t x = first; eight && x < min_int(first + 8, width); x++) {
                out[count] = (lpd_column){(int16_t)x, (int16_t)y, heights[x]};
                count += heights[x] != 0;
            }
        }
    }
    return count;
}

static int32_t tile_of(const tiling *tiles, lpd_column column) {
    return column.top / TILE * tiles->across + column.x / TILE;
}

static void sort_by_tile(const tiling *tiles, const lpd_column *in, int32_t count,
                         lpd_column *out) {
    int32_t *starts = tiles->starts, tile_count = tiles->across * tiles->down;
    memset(starts, 0, (size_t)(tile_count + 1) * sizeof *starts);
    for (int32_t i = 0; i < count; i++)
        starts[tile_of(tiles, in[i])]++;
    for (int32_t tile = 1, sum = starts[0]; tile <= tile_count; tile++)
        starts[tile] = sum += starts[tile];
    for (int32_t i = count; i-- > 0;)
        out[--starts[tile_of(tiles, in[i])]] = in[i];
}

static lpd_candidate between(lpd_column left, lpd_column right) {
    int32_t top = min_int(left.top, right.top);
    int32_t bottom = max_int(left.top + left.height, right.top + right.height);
    lpd_small_rect box = {left.x, (int16_t)top, (int16_t)(right.x + 1 - left.x),
                          (int16_t)(bottom - top)};
    return (lpd_candidate){.pair = box,
                           .box = box,
                           .drop = (uint8_t)abs(left.top - right.top),
                           .mismatch = (uint8_t)abs(left.height - right.height)};
}

/* Writes up to `room` candidates whose left end is `left`, the widest of each band first. */
static int32_t pair_with(lpd_column left, const lpd_column *columns, const tiling *tiles,
                         const lpd_pairing *rules, int32_t room, lpd_candidate *out) {
    int32_t drop = rules->top_pixels + left.height * rules->top_share / 100;
    int32_t mismatch = left.height * rules->height_share / 100;
    int32_t reach = left.height * rules->reach_share / 100;
    int32_t last_tile = min_int((left.x + reach) / TILE, tiles->across - 1);
    int32_t last_band = min_int((left.top + drop) / TILE, tiles->down - 1);
    int32_t partners[LPD_MOST_PARTNERS], count = 0;
    for (int32_t band = max_int(left.top - drop, 0) / TILE; band <= last_band; band++) {
        const int32_t *starts = tiles->starts + band * tiles->across;
        for (int32_t i = starts[last_tile + 1]; i-- > starts[left.x / TILE] && count < room;) {
            partners[count] = i;
            count +=
                ((uint32_t)(columns[i].x - left.x - 1) < (uint32_t)reach) &
                ((uint32_t)(columns[i].top - left.top + drop) <= 2u * (uint32_t)drop) &
                ((uint32_t)(columns[i].height - left.height + mismatch) <= 2u * (uint32_t)mismatch);
        }
    }
    for (int32_t i = 0; i < count; i++)
        out[i] = between(left, columns[partners[i]]);
    return count;
}

lpd_status lpd_pairs_find(lpd_pairs *pairs, const lpd_kernels *kernels, const lpd_edges *edges,
                          const lpd_pairing *rules) {
    int32_t width = edges->down.width, height = edges->down.height;
    tiling tiles = {(width - 1) / TILE + 1, (height - 1) / TILE + 1, NULL};
    /* No two tops are side by side. */
    size_t most_columns = (size_t)(width / 2 + 1) * (size_t)height + 1;
    int32_t band_room = width * TILE / PIXELS_PER_CANDIDATE;
    size_t room = (size_t)(band_room * tiles.down + SPARE_CANDIDATES);
    pairs->column_count = pairs->count = 0;
    pairs->columns = lpd_reserve(&pairs->column_memory, 2 * most_columns * sizeof(lpd_column));
    pairs->candidates = lpd_reserve(&pairs->candidate_memory, room * sizeof(lpd_candidate));
    tiles.starts =
        lpd_reserve(&pairs->tile_memory, (size_t)(tiles.across * tiles.down + 1) * sizeof(int32_t));
    if (!pairs->columns || !pairs->candidates || !tiles.starts)
        return LPD_ERROR_MEMORY;

    lpd_column *unsorted = pairs->columns + most_columns;
    pairs->column_count = list_columns(kernels, edges, rules, unsorted);
    sort_by_tile(&tiles, unsorted, pairs->column_count, pairs->columns);
    for (int32_t band = 0; band < tiles.down; band++) {
        int32_t end = tiles.starts[(band + 1) * tiles.across];
        int32_t limit = (band + 1) * band_room + SPARE_CANDIDATES;
        for (int32_t i = tiles.starts[band * tiles.across]; i < end; i++) {
            int32_t share = min_int((limit - pairs->count) / (end - i), LPD_MOST_PARTNERS);
            pairs->count += pair_with(pairs->columns[i], pairs->columns, &tiles, rules, share,
                                      pairs->candidates + pairs->count);
        }
    }
    return LPD_OK;
}

void lpd_pairs_reject(lpd_pairs *pairs, const lpd_pairing *rules, float min_size, float max_size) {
    int32_t least = (int32_t)min_float(min_size * min_size, LPD_LARGEST_CANDIDATE + 1);
    int32_t most = (int32_t)min_float(max_size * max_size, LPD_LARGEST_CANDIDATE);
    int32_t kept = 0, aspect = rules->least_aspect;
    lpd_candidate *candidates = pairs->candidates;
    for (int32_t i = 0; i < pairs->count; i++) {
        lpd_small_rect c = candidates[i].box;
        int32_t area = c.width * c.height;
        candidates[kept] = candidates[i];
        kept += (100 * c.width >= aspect * c.height) & (c.width >= LPD_NARROWEST_CANDIDATE) &
                (c.height <= LPD_TALLEST_COLUMN) & (area >= least) & (area <= most);
    }
    pairs->count = kept;
}

void lpd_pairs_release(lpd_pairs *pairs) {
    lpd_release(&pairs->column_memory);
    lpd_release(&pairs->tile_memory);
    lpd_release(&pairs->candidate_memory);
}
