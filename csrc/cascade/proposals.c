#include "cascade/proposals.h"

#include "imgproc/gradient.h"
#include "ml/haar.h"
#include "core/numbers.h"

#include <string.h>

enum {
    OTSU_SAMPLES = 1500,
    /* A map's border of zeros. The first cell's upper left neighbour lies two rows up in memory. */
    BORDER_ROWS_ABOVE = 2,
    BORDER_ROWS = BORDER_ROWS_ABOVE + 1,
    BORDER_COLUMNS = 8
};

/* How far a proposal suppresses other peaks, in windows across and down. */
static const lpd_point own_level_reach = {.x = 2.5f, .y = 1.5f};
static const lpd_point next_level_reach = {.x = 1.25f, .y = 1};

typedef struct {
    uint16_t score, level, column, row;
} peak;

/* A total order, so that ties fall the same way everywhere. */
static uint64_t rank(peak p) {
    return (uint64_t)p.score << 48 | (uint64_t)p.level << 32 | (uint32_t)p.row << 16 | p.column;
}

/* The peaks are a heap: of thousands, only the first few are ever asked for. */
static void sift_down(peak *heap, int32_t count, int32_t at) {
    for (int32_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && rank(heap[child + 1]) > rank(heap[child]);
        if (rank(heap[at]) > rank(heap[child]))
            return;
        peak parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

/* Maps have a border of zeros. Of equal neighbours the first is the peak. */
static peak *add_peaks(peak *peaks, const lpd_score_map *map, int32_t level, int32_t row) {
    const uint16_t *here = map->scores + row * map->stride;
    const uint16_t *above = here - map->stride, *below = here + map->stride;
    for (int32_t first = 0; first < map->width; first += 4) {
        uint64_t four;
        memcpy(&four, here + first, sizeof four);
        for (int32_t x = first; four && x < first + 4; x++) {
            uint16_t v = here[x];
            if ((v > here[x - 1]) & (v >= here[x + 1]) & (v > above[x]) & (v >= below[x]) &&
                v > above[x - 1] && v > above[x + 1] && v >= below[x - 1] && v >= below[x + 1])
                *peaks++ = (peak){.score = v,
                                  .level = (uint16_t)level,
                                  .column = (uint16_t)x,
                                  .row = (uint16_t)row};
        }
    }
    return peaks;
}

static lpd_score_map map_for(const lpd_plane *luma) {
    int32_t width = lpd_windows_across(luma);
    return (lpd_score_map){.width = width,
                           .height = lpd_windows_down(luma),
                           .stride = round_up(width, LPD_BLOCK) + BORDER_COLUMNS};
}

static size_t offsets_size(const lpd_ferns *ferns) {
    return LPD_RING_PHASES * (size_t)lpd_ferns_operands(ferns) * sizeof(int32_t);
}

/* In order: the maps and the peaks, which are kept, and the ferns' offsets and the channels. */
lpd_scan_size lpd_proposals_size(const lpd_ferns *ferns, const lpd_pyramid *pyramid) {
    uint64_t kept = 0;
    for (int32_t i = pyramid->first; i < pyramid->count; i++) {
        lpd_score_map map = map_for(&pyramid->levels[i].plane);
        kept += (uint64_t)(map.stride * (map.height + BORDER_ROWS)) * sizeof *map.scores +
                (uint64_t)((map.width / 2 + 1) * (map.height / 2 + 1)) * sizeof(peak);
    }
    size_t channels = lpd_channels_size(pyramid->levels[pyramid->first].plane.width);
    return (lpd_scan_size){lpd_whole_lines(kept), lpd_whole_lines(offsets_size(ferns) + channels)};
}

static void place_maps(lpd_proposals *proposals, const lpd_pyramid *pyramid) {
    uint16_t *scores = proposals->memory.data;
    proposals->window_count = 0;
    for (int32_t i = 0; i < pyramid->count; i++) {
        lpd_score_map *map = &proposals->maps[i];
        *map = map_for(&pyramid->levels[i].plane);
        proposals->window_count += map->width * map->height;
        map->scores = scores + BORDER_ROWS_ABOVE * map->stride;
        memset(scores, 0, BORDER_ROWS_ABOVE * (size_t)map->stride * sizeof *scores);
        scores += map->stride * (map->height + BORDER_ROWS);
        memset(scores - map->stride, 0, (size_t)map->stride * sizeof *scores);
    }
    proposals->peaks = scores;
}

static peak *scan_level(lpd_proposals *proposals, const lpd_kernels *kernels,
                        const lpd_ferns *ferns, const int32_t *offsets, int32_t level,
                        peak *peaks) {
    const lpd_ferns tier = lpd_ferns_tier(ferns, level);
    const lpd_score_map *map = &proposals->maps[level];
    int32_t operands = lpd_ferns_operands(&tier), any_above = 0;
    for (int32_t row = 0; row < map->height; row++) {
        uint16_t *scores = map->scores + row * map->stride;
        int32_t any =
            kernels->ferns(&tier, offsets + row % LPD_RING_PHASES * operands,
                           lpd_channels_seek(&proposals->channels, row), scores, map->width);
        memset(scores + map->width, 0, (size_t)(map->stride - map->width) * sizeof *scores);
        if (any_above)
            peaks = add_peaks(peaks, map, level, row - 1);
        any_above = any;
    }
    return any_above ? add_peaks(peaks, map, level, map->height - 1) : peaks;
}

lpd_status lpd_proposals_scan(lpd_proposals *proposals, const lpd_kernels *kernels,
                              const lpd_ferns *ferns, const lpd_pyramid *pyramid) {
    const lpd_plane *finest = &pyramid->levels[0].plane;
    proposals->peak_count = 0;
    lpd_scan_size size = lpd_proposals_size(ferns, pyramid);
    uint8_t *memory = lpd_reserve(&proposals->memory, size.kept + size.scanning);
    if (!memory)
        return LPD_ERROR_MEMORY;
    int32_t *offsets = (int32_t *)(memory + size.kept);
    place_maps(proposals, pyramid);
    lpd_channels_place(&proposals->channels, finest->width,
                       memory + size.kept + offsets_size(ferns));
    lpd_feature_offsets(&proposals->channels, ferns->features, lpd_ferns_operands(ferns), offsets);

    proposals->edge_threshold = lpd_edge_threshold(finest, OTSU_SAMPLES);
    peak *peaks = proposals->peaks, *end = peaks;
    for (int32_t level = 0; level < pyramid->count; level++) {
        lpd_channels_start(&proposals->channels, kernels, &pyramid->levels[level].plane,
                           proposals->edge_threshold);
        end = scan_level(proposals, kernels, ferns, offsets, level, end);
    }
    proposals->peak_count = (int32_t)(end - peaks);
    for (int32_t i = proposals->peak_count / 2; i-- > 0;)
        sift_down(peaks, proposals->peak_count, i);
    return LPD_OK;
}

/* Clears a proposal's surroundings from a map, which takes the peaks there out of the running. */
static void suppress(const lpd_score_map *map, float step, lpd_point centre, lpd_point reach) {
    lpd_point origin = lpd_window_centre(0, 0);
    float x = (centre.x / step - origin.x) / LPD_WINDOW_STEP;
    float y = (centre.y / step - origin.y) / LPD_WINDOW_STEP;
    int32_t right = min_int((int32_t)(x + reach.x), map->width - 1);
    int32_t bottom = min_int((int32_t)(y + reach.y), map->height - 1);
    for (int32_t row = max_int((int32_t)(y - reach.y + 1), 0); row <= bottom; row++)
        for (int32_t column = max_int((int32_t)(x - reach.x + 1), 0); column <= right; column++)
            map->scores[row * map->stride + column] = 0;
}

int lpd_proposals_next(lpd_proposals *proposals, const lpd_pyramid *pyramid, lpd_proposal *next) {
    peak *heap = proposals->peaks;
    while (proposals->peak_count) {
        peak best = heap[0];
        heap[0] = heap[--proposals->peak_count];
        sift_down(heap, proposals->peak_count, 0);
        const lpd_score_map *map = &proposals->maps[best.level];
        if (!map->scores[best.row * map->stride + best.column])
            continue;

        lpd_point centre = lpd_window_centre(best.column, best.row);
        float step = pyramid->levels[best.level].step;
        *next = (lpd_proposal){
            .level = best.level, .centre = {centre.x * step, centre.y * step}, .score = best.score};
        for (int32_t i = max_int(best.level - 1, 0); i <= best.level + 1 && i < pyramid->count; i++)
            suppress(&proposals->maps[i], pyramid->levels[i].step, next->centre,
                     i == best.level ? own_level_reach : next_level_reach);
        return 1;
    }
    return 0;
}

void lpd_proposals_release(lpd_proposals *proposals) { lpd_release(&proposals->memory); }

lpd_pose lpd_crop_proposal(const lpd_kernels *kernels, const lpd_pyramid *pyramid,
                           const lpd_lens *lens, const lpd_proposal *proposal, uint8_t *out) {
    const lpd_plane *plane = &pyramid->levels[proposal->level].plane;
    float step = pyramid->levels[proposal->level].step;
    int32_t width = lens->width, height = lens->height;
    int32_t x = clamp_int((int32_t)(proposal->centre.x / step + 0.5f), 0, plane->width);
    int32_t y = clamp_int((int32_t)(proposal->centre.y / step + 0.5f), 0, plane->height);
    int32_t left = x - width / 2, before = max_int(-left, 0);
    int32_t inside = min_int(left + width, plane->width) - (left + before);
    for (int32_t i = 0; i < height; i++) {
        const uint8_t *row =
            plane->data + clamp_int(y - height / 2 + i, 0, plane->height - 1) * plane->stride;
        uint8_t *target = out + i * width;
        memcpy(target + before, row + left + before, (size_t)inside);
        if (inside < width) {
            memset(target, row[0], (size_t)before);
            memset(target + before + inside, row[plane->width - 1],
                   (size_t)(width - before - inside));
        }
    }
    kernels->normalise(out, width * height);
    return (lpd_pose){{(float)x * step, (float)y * step},
                      {step * (float)width / 2 / lens->linear.x, 0},
                      {0, step * (float)height / 2 / lens->linear.y}};
}
