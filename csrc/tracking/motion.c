#include "tracking/motion.h"

#include "core/numbers.h"
#include "core/zones.h"
#include "tracking/parameters.h"

#include <stdlib.h>
#include <string.h>

int lpd_is_watched(const lpd_options *options, const lpd_image *image, lpd_point at, float margin) {
    for (int i = 0; i < 9; i++) {
        lpd_point p = {(at.x + margin * (float)(i % 3 - 1)) / (float)image->width,
                       (at.y + margin * (float)(i / 3 - 1)) / (float)image->height};
        if (p.x > 0 && p.x < 1 && p.y > 0 && p.y < 1 &&
            lpd_zones_want(options->zones, options->zone_count, p))
            return 1;
    }
    return 0;
}

static lpd_box cell_box(const lpd_motion *motion, int32_t column, int32_t row) {
    float side = (float)motion->side;
    return (lpd_box){(float)motion->area.x + (float)column * side,
                     (float)motion->area.y + (float)row * side, side, side};
}

/* The columns and rows of the cells that a box touches. */
static lpd_rect cells_under(const lpd_motion *motion, lpd_box box) {
    float side = (float)motion->side, columns = (float)motion->columns, rows = (float)motion->rows;
    float x = (box.x - (float)motion->area.x) / side, y = (box.y - (float)motion->area.y) / side;
    int32_t left = (int32_t)clamp_float(x, 0, columns), top = (int32_t)clamp_float(y, 0, rows);
    return (lpd_rect){left, top, (int32_t)clamp_float(x + box.width / side + 1, 0, columns) - left,
                      (int32_t)clamp_float(y + box.height / side + 1, 0, rows) - top};
}

static lpd_cell *cell_of(const lpd_motion *motion, lpd_rect part, int32_t index) {
    return (lpd_cell *)motion->cells.data + (part.y + index / part.width) * motion->columns +
           part.x + index % part.width;
}

/* The mean of every other byte of eight, whatever the format. */
static uint8_t mean_at(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return (uint8_t)((word & 0x00ff00ff00ff00ff) * 0x0001000100010001 >> 50);
}

int32_t lpd_motion_update(lpd_motion *motion, const lpd_image *image) {
    int32_t size = lpd_pixel_bytes(image->format), step = motion->side / 4,
            columns = motion->columns;
    int32_t pitch = min_int(step * size, (image->width * size - 8) / 3),
            last = image->width * size - 8 - 3 * pitch;
    int32_t changed = 0, noisy = 0, noise = (int32_t)(16 * motion->noise),
            left = motion->area.x * size;
    int32_t limit = (int32_t)(16 * CHANGE_OVER_NOISE * motion->noise);
    lpd_cell *cells = motion->cells.data;
    for (int32_t row = 0; row < motion->rows; row++, cells += columns) {
        const uint8_t *lines[4];
        for (int32_t i = 0; i < 4; i++)
            lines[i] = image->data +
                       image->stride * min_int(motion->area.y + (4 * row + i) * step + step / 2,
                                               image->height - 1);
        for (int32_t x = 0; x < columns; x++) {
            int32_t at = min_int(left + 4 * x * step * size, last);
            for (int i = 0; i < 16; i++)
                cells[x].now[i] = mean_at(lines[i / 4] + at + i % 4 * pitch);
        }
        for (lpd_cell *cell = cells; cell < cells + columns; cell++) {
            int32_t difference = 0;
#pragma GCC unroll 1 /* whole, the loop becomes one vector instruction */
            for (int i = 0; i < 16; i++)
                difference += abs(cell->now[i] - cell->searched[i]);
            noisy += cell->wanted * (difference > noise ? 1 : -1);
            changed += cell->changed = cell->wanted && difference > limit;
            if (cell->changed)
                memcpy(cell->searched, cell->now, sizeof cell->now);
        }
    }
    /* This settles at the median difference. */
    motion->noise *= noisy > 0 ? NOISE_DRIFT : 1 / NOISE_DRIFT;
    motion->noise = clamp_float(motion->noise, LEAST_NOISE, MOST_NOISE);
    return motion->changed = changed;
}

static lpd_motion grid_for(const lpd_image *image, const lpd_scope *scope) {
    lpd_rect area = lpd_search_area(image, scope->area);
    int32_t side = scope->min_size < 24 ? 16 : 32;
    return (lpd_motion){area, side, round_up(area.width, side) / side,
                        round_up(area.height, side) / side, .noise = FIRST_NOISE};
}

size_t lpd_motion_size(const lpd_image *image, const lpd_scope *scope) {
    lpd_motion grid = grid_for(image, scope);
    return (size_t)(grid.columns * grid.rows) * sizeof(lpd_cell);
}

lpd_status lpd_motion_start(lpd_motion *motion, const lpd_options *options, const lpd_image *image,
                            const lpd_scope *scope) {
    lpd_buffer memory = motion->cells;
    *motion = grid_for(image, scope), motion->cells = memory;
    int32_t columns = motion->columns, rows = motion->rows;
    lpd_cell *cells = lpd_reserve(&motion->cells, lpd_motion_size(image, scope));
    for (int32_t i = 0; cells && i < columns * rows; i++) {
        lpd_box box = cell_box(motion, i % columns, i / columns);
        lpd_point centre = {box.x + box.width / 2, box.y + box.height / 2};
        cells[i] =
            (lpd_cell){.wanted = (uint8_t)lpd_is_watched(options, image, centre, box.width / 2)};
    }
    if (cells) /* so that the first frame is at rest */
        lpd_motion_update(motion, image);
    return cells ? LPD_OK : LPD_ERROR_MEMORY;
}

lpd_box lpd_motion_region(const lpd_motion *motion, int32_t *row) {
    const lpd_cell *cells = motion->cells.data;
    int32_t left = motion->columns, right = -1, top = 0, bottom = 0;
    for (int32_t end = motion->changed ? motion->rows : 0; *row < end; ++*row)
        for (int32_t x = 0; x < motion->columns; x++)
            if (cells[*row * motion->columns + x].changed) {
                top = right < 0 ? *row : top, bottom = *row;
                left = min_int(left, x), right = max_int(right, x);
                end = min_int(*row + 4, motion->rows); /* nearer bands' margins would overlap */
            }
    return right < 0
               ? (lpd_box){0, 0, 0, 0}
               : lpd_box_enclosing(cell_box(motion, left, top), cell_box(motion, right, bottom));
}

int lpd_motion_touches(const lpd_motion *motion, lpd_box box) {
    lpd_rect part = cells_under(motion, box);
    for (int32_t i = 0; i < part.width * part.height; i++)
        if (cell_of(motion, part, i)->changed)
            return 1;
    return 0;
}

void lpd_motion_occupy(lpd_motion *motion, lpd_box box) {
    lpd_rect part = cells_under(motion, box);
    for (int32_t i = 0; i < part.width * part.height; i++)
        cell_of(motion, part, i)->changed = 1;
}

void lpd_motion_learn(lpd_motion *motion) {
    lpd_cell *cell = motion->cells.data;
    for (int32_t i = 0; i < motion->columns * motion->rows; i++, cell++)
        if (!cell->changed) {
            memcpy(cell->background, cell->now, sizeof cell->now);
            cell->learnt = 1;
        }
}

static int32_t sum_of(const uint8_t samples[16]) {
    int32_t sum = 0;
#pragma GCC unroll 1
    for (int i = 0; i < 16; i++)
        sum += samples[i];
    return sum;
}

/* In 128ths of a grey level, as is the gain. */
static int32_t difference_of(const lpd_cell *cell, uint16_t gain) {
    int32_t sum = 0;
#pragma GCC unroll 1
    for (int i = 0; i < 16; i++)
        sum += abs((uint16_t)(128 * cell->now[i]) - (uint16_t)(gain * cell->background[i]));
    return sum;
}

lpd_scenery lpd_motion_scenery(const lpd_motion *motion, lpd_box box) {
    lpd_rect part = cells_under(motion, box);
    int32_t count = part.width * part.height, learnt = 0;
    float now = 0, before = 0, difference = 0, samples = 16 * (float)count;
    for (int32_t i = 0; i < count; i++) {
        const lpd_cell *cell = cell_of(motion, part, i);
        now += (float)sum_of(cell->now), before += (float)sum_of(cell->background),
            learnt += cell->learnt;
    }
    float gain = clamp_float(now / (before + 1), 1 / EXPOSURE_STEP, EXPOSURE_STEP);
    for (int32_t i = 0; i < count; i++)
        difference +=
            (float)difference_of(cell_of(motion, part, i), (uint16_t)(128 * gain + 0.5f)) / 128;
    if (difference < min_float(BACKGROUND_DIFFERENCE * samples, before / 20))
        return LPD_BACKGROUND;
    int blinded = now < BLINDING * samples || now > (255 - BLINDING) * samples;
    return blinded || learnt == count ? LPD_FOREGROUND : LPD_UNKNOWN;
}
