#include "texture/score_map.h"

#include "core/numbers.h"

#include <string.h>

enum {
    LEVELS = LPD_TEXTURE_LEVELS,
    OCTAVES = LPD_TEXTURE_OCTAVES,
    ALL_LEVELS = LEVELS + OCTAVES - 1,
    BATCH = LPD_TEXTURE_BATCH,
    RADIUS = LPD_COLOUR_BORDER,
    PIXEL = LPD_COLOUR_BYTES,
    SHOWN_LEAST = 64
};
static const float LEAST_MARGINS[LPD_READINGS] = {0.4f, -0.25f};
/* Of the sigmoid from margin to weight: enough to make a plate a nearly uniform bar. */
#define STEEPNESS 8.0f

void lpd_texture_classifier_read(lpd_texture_classifier *classifier, lpd_reader *reader) {
    classifier->probes = reader->version > 2;
    classifier->voter_count = lpd_read_int(reader, 1, LPD_MAX_VOTERS);
    for (int32_t i = 0; i < classifier->voter_count; i++) {
        lpd_svm_read(&classifier->voters[i], reader, LPD_PATTERN_BYTES);
        lpd_require(reader, classifier->voters[i].vectors.outputs <= LPD_MAX_VOTER_VECTORS);
    }
    lpd_svm_read(&classifier->arbitrator, reader, LPD_ARBITRATOR_BYTES);
    lpd_require(reader, classifier->arbitrator.vectors.outputs == LPD_FILTER_BLOCK);
}

/* Each pixel is copied as one word, whose zero the next pixel overwrites. */
void lpd_texture_pattern(const lpd_plane *level, int32_t x, int32_t y, uint8_t *out) {
    ptrdiff_t stride = level->stride;
    const uint8_t *p = level->data + (y - RADIUS) * stride + x * PIXEL;
    for (int arm = RADIUS; arm > 0; arm--, p += stride)
        for (int side = -1; side <= 1; side++, out += 3)
            memcpy(out, p + side * arm * PIXEL, PIXEL);
    for (int i = -RADIUS; i <= RADIUS; i++, out += 3)
        memcpy(out, p + i * PIXEL, PIXEL);
    for (int arm = 1; arm <= RADIUS; arm++) {
        p += stride;
        for (int side = -1; side <= 1; side++, out += 3)
            memcpy(out, p + side * arm * PIXEL, PIXEL);
    }
}

void lpd_texture_arbitrator_input(const lpd_texture_octave *octave, int32_t x, int32_t y,
                                  uint8_t *out) {
    for (int level = 0; level < LEVELS; level++) {
        ptrdiff_t stride = octave->votes[level].stride;
        const uint8_t *p =
            octave->votes[level].data + ((y >> level) - 1) * stride + (x >> level) - 1;
        for (int row = 0; row < 3; row++, out += 3)
            memcpy(out, p + row * stride, 4);
    }
    *out = 0;
}

/* From -1 to 1: a sigmoid that needs no exponential, and so rounds alike everywhere. */
static float squashed(float margin) { return margin / (1 + fabsf(margin)); }

/* The vote is unanimous: it is the least margin, and a pattern leaves at its first no. */
void lpd_texture_vote(lpd_texture_map *map) {
    int32_t count = map->waiting;
    for (int32_t voter = 0; count && voter < map->classifier->voter_count; voter++) {
        float margins[BATCH];
        uint8_t votes[BATCH];
        lpd_svm_score(&map->classifier->voters[voter], map->kernels, map->patterns[0], margins,
                      count);
        for (int32_t i = 0; i < count; i++)
            votes[i] = (uint8_t)(LPD_VOTE_YES + (LPD_VOTE_YES - 1) * squashed(margins[i]));
        int32_t kept = 0;
        for (int32_t i = 0; i < count; i++) {
            uint8_t *destination = map->destinations[i];
            *destination = votes[i] < *destination ? votes[i] : *destination;
            if (votes[i] < LPD_VOTE_YES)
                continue;
            if (kept != i)
                memcpy(map->patterns[kept], map->patterns[i], LPD_PATTERN_BYTES);
            map->destinations[kept++] = destination;
        }
        count = kept;
    }
    map->waiting = 0;
}

/* The first zero of row[from..to), or `to`. Long known runs are usual as a window grows. */
static int32_t next_unknown(const uint8_t *row, int32_t from, int32_t to) {
    for (uint64_t eight; from + 8 <= to && row[from]; from += 8) {
        memcpy(&eight, row + from, sizeof eight);
        if ((eight - 0x0101010101010101) & ~eight & 0x8080808080808080)
            break;
    }
    while (from < to && row[from])
        from++;
    return from;
}

#define EACH_UNKNOWN(x, row, from, to)                                                             \
    for (int32_t x = next_unknown(row, from, to); x < (to); x = next_unknown(row, x + 1, to))

void lpd_texture_ask(const lpd_texture_octave *octave, lpd_rect area, int32_t levels,
                     int32_t reach) {
    lpd_texture_map *map = octave->map;
    for (int32_t level = 0; level < levels; level++) {
        lpd_plane votes = octave->votes[level];
        int32_t left = max_int((area.x >> level) - reach, 0);
        int32_t right = min_int(((area.x + area.width - 1) >> level) + 1 + reach, votes.width);
        int32_t bottom = min_int(((area.y + area.height - 1) >> level) + 1 + reach, votes.height);
        for (int32_t y = max_int((area.y >> level) - reach, 0); y < bottom; y++) {
            uint8_t *row = votes.data + y * votes.stride;
            EACH_UNKNOWN(x, row, left, right) {
                row[x] = 2 * LPD_VOTE_YES - 1;
                lpd_texture_pattern(&octave->levels[level], x, y, map->patterns[map->waiting]);
                map->destinations[map->waiting] = row + x;
                if (++map->waiting == BATCH)
                    lpd_texture_vote(map);
            }
        }
    }
}

int lpd_texture_has_a_yes(const lpd_texture_octave *octave, int32_t x, int32_t y) {
    int any = 0;
    for (int level = 0; level < LEVELS; level++)
        any |= octave->votes[level].data[(y >> level) * octave->votes[level].stride + (x >> level)];
    return any & LPD_VOTE_YES;
}

lpd_rect lpd_texture_dismiss(const lpd_texture_octave *octave, lpd_rect area) {
    lpd_texture_ask(octave, area, LEVELS, 0);
    lpd_texture_vote(octave->map);
    int32_t left = INT32_MAX, top = INT32_MAX, right = 0, bottom = 0;
    for (int32_t y = area.y; y < area.y + area.height; y++) {
        uint8_t *shown = octave->shown.data + y * octave->shown.stride;
        EACH_UNKNOWN(x, shown, area.x, area.x + area.width) {
            if (lpd_texture_has_a_yes(octave, x, y)) {
                left = min_int(left, x), right = max_int(right, x + 1);
                top = min_int(top, y), bottom = y + 1;
            } else {
                shown[x] = SHOWN_LEAST;
                for (int reading = 0; reading < LPD_READINGS; reading++)
                    octave->scores[reading].weights[y * octave->shown.width + x] = 0;
            }
        }
    }
    return (lpd_rect){left, top, right ? right - left : 0, right ? bottom - top : 0};
}

/* A no weighs nothing. With the sigmoid's small tail, a window on bare road would never shrink. */
static void weigh(const lpd_texture_octave *octave, const uint8_t *inputs, const int32_t *cells,
                  int32_t count) {
    float margins[BATCH];
    const lpd_texture_map *map = octave->map;
    lpd_svm_score(&map->classifier->arbitrator, map->kernels, inputs, margins, count);
    for (int32_t i = 0; i < count; i++) {
        int32_t sum = 0;
        for (int reading = 0; reading < LPD_READINGS; reading++) {
            float over = STEEPNESS * max_float(margins[i] - LEAST_MARGINS[reading], 0);
            int32_t weight = (int32_t)(LPD_FULL_WEIGHT * squashed(over));
            octave->scores[reading].weights[cells[i]] = (uint16_t)weight;
            sum += weight;
        }
        octave->shown.data[cells[i]] = (uint8_t)(SHOWN_LEAST + sum * 3 / (4 * LPD_READINGS));
    }
}

static void arbitrate(const lpd_texture_octave *octave, lpd_rect area) {
    uint8_t inputs[BATCH][LPD_ARBITRATOR_BYTES] = {{0}};
    int32_t cells[BATCH], count = 0;
    for (int32_t y = area.y; y < area.y + area.height; y++) {
        const uint8_t *shown = octave->shown.data + y * octave->shown.stride;
        EACH_UNKNOWN(x, shown, area.x, area.x + area.width) {
            lpd_texture_arbitrator_input(octave, x, y, inputs[count]);
            cells[count++] = y * octave->shown.width + x;
            if (count == BATCH)
                weigh(octave, inputs[0], cells, count), count = 0;
        }
    }
    if (count)
        weigh(octave, inputs[0], cells, count);
}

static void demand(void *context, lpd_rect area) {
    const lpd_texture_octave *octave = context;
    area = lpd_texture_dismiss(octave, area);
    if (!area.width)
        return;
    lpd_texture_ask(octave, area, LEVELS, 1);
    lpd_texture_vote(octave->map);
    arbitrate(octave, area);
}

static size_t area_of(const lpd_plane *level) {
    return (size_t)level->width * (size_t)level->height;
}

lpd_status lpd_texture_map_start(lpd_texture_map *map, const lpd_texture_classifier *classifier,
                                 const lpd_kernels *kernels, const lpd_image *image,
                                 int32_t halvings) {
    if (lpd_colour_build(&map->pyramid, image, halvings + ALL_LEVELS))
        return LPD_ERROR_MEMORY;
    const lpd_plane *levels = map->pyramid.levels + halvings;
    size_t pixels = 0, votes = 0;
    for (int i = 0; i < OCTAVES; i++)
        pixels += area_of(&levels[i]);
    /* Votes have a border for the arbitrator: one cell, and on the right one more for a whole word.
     */
    for (int i = 0; i < ALL_LEVELS; i++)
        votes += (size_t)(levels[i].width + 3) * (size_t)(levels[i].height + 2);
    size_t words = LPD_READINGS * pixels;
    uint16_t *weights = lpd_reserve(&map->memory, words * sizeof *weights + pixels + votes);
    if (!weights)
        return LPD_ERROR_MEMORY;

    uint8_t *next = memset(weights + words, 0, pixels + votes);
    for (int i = 0; i < OCTAVES; i++) {
        int32_t width = levels[i].width, height = levels[i].height;
        lpd_texture_octave *octave = &map->octaves[i];
        for (int reading = 0; reading < LPD_READINGS; reading++, weights += area_of(&levels[i]))
            octave->scores[reading] = (lpd_map){.weights = weights,
                                                .width = width,
                                                .height = height,
                                                .stride = width,
                                                .demand = demand,
                                                .context = octave};
        octave->shown = (lpd_plane){next, width, height, width};
        octave->levels = levels + i, octave->votes = map->votes + i, octave->map = map;
        next += area_of(&levels[i]);
    }
    for (int i = 0; i < ALL_LEVELS; i++) {
        ptrdiff_t stride = levels[i].width + 3;
        map->votes[i] = (lpd_plane){next + stride + 1, levels[i].width, levels[i].height, stride};
        next += stride * (levels[i].height + 2);
    }
    map->step = (float)(1 << halvings);
    map->classifier = classifier;
    map->kernels = kernels;
    map->waiting = 0;
    return LPD_OK;
}

const lpd_plane *lpd_texture_map_picture(lpd_texture_map *map) {
    for (int i = OCTAVES - 1; i > 0; i--) {
        lpd_plane coarse = map->octaves[i].shown, fine = map->octaves[i - 1].shown;
        for (int32_t y = 0; y < fine.height; y++)
            for (int32_t x = 0; x < fine.width; x++)
                if (!fine.data[y * fine.stride + x])
                    fine.data[y * fine.stride + x] = coarse.data[y / 2 * coarse.stride + x / 2];
    }
    return &map->octaves[0].shown;
}

void lpd_texture_map_release(lpd_texture_map *map) {
    lpd_release(&map->pyramid.memory);
    lpd_release(&map->memory);
}
