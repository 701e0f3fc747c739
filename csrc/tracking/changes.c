#include "tracking/changes.h"

#include "core/boxes.h"
#include "core/numbers.h"
#include "core/zones.h"

#include <string.h>

/* A cell's difference is the sum of its samples'. */
enum { CELL = 4, LEVELS = 256, CACHE_LINE = 64, LANE_TOLERANCE = 6 };
#define CHANGE_OVER_NOISE 2.5f
#define LEAST_NOISE 16.0f
#define MOST_NOISE 64.0f
/* In an update. It moves slowly, so that a cut or a lorry that fills the view is not noise. */
#define NOISE_DRIFT 1.05f

static int32_t pitch(const lpd_changes *changes) { return changes->columns * CELL; }

static lpd_box cell_box(const lpd_changes *changes, int32_t column, int32_t row) {
    int32_t side = CELL << changes->halvings;
    return (lpd_box){(float)(changes->area.x + column * side),
                     (float)(changes->area.y + row * side), (float)side, (float)side};
}

/* The cells (`per_unit` CELL) or samples (1) that a box touches. */
static lpd_rect under(const lpd_changes *changes, lpd_box box, int32_t per_unit) {
    float side = (float)(per_unit << changes->halvings);
    float x = box.x - (float)changes->area.x, y = box.y - (float)changes->area.y;
    float columns = (float)(pitch(changes) / per_unit);
    float rows = (float)(changes->rows * CELL / per_unit);
    int32_t left = (int32_t)clamp_float(x / side, 0, columns);
    int32_t top = (int32_t)clamp_float(y / side, 0, rows);
    return (lpd_rect){left, top,
                      (int32_t)clamp_float((x + box.width) / side + 1, 0, columns) - left,
                      (int32_t)clamp_float((y + box.height) / side + 1, 0, rows) - top};
}

static int is_wanted(const lpd_image *image, const lpd_options *options, lpd_box cell) {
    for (int i = 0; i < 9; i++) {
        lpd_point point = {(cell.x + cell.width * (float)(i % 3) / 2) / (float)image->width,
                           (cell.y + cell.height * (float)(i / 3) / 2) / (float)image->height};
        int inside = point.x > 0 && point.x < 1 && point.y > 0 && point.y < 1;
        if (inside && lpd_zones_want(options->zones, options->zone_count, point))
            return 1;
    }
    return 0;
}

lpd_status lpd_changes_start(lpd_changes *changes, const lpd_image *image, lpd_rect area,
                             float min_size, const lpd_options *options) {
    int32_t halvings = min_size < 24 ? 2 : 3, side = CELL << halvings;
    int32_t columns = round_up(area.width, side) / side, rows = round_up(area.height, side) / side;
    size_t cells = (size_t)columns * (size_t)rows, samples = cells * CELL * CELL;
    size_t line = (size_t)(columns * side + 4 * LPD_BLOCK);
    size_t size = line * 2 + samples * 3 + cells * 2;
    uint8_t *memory = lpd_reserve(&changes->memory, size);
    if (!memory)
        return LPD_ERROR_MEMORY;
    memset(memory, 0, size);
    *changes = (lpd_changes){area, halvings, columns, rows, .memory = changes->memory};
    changes->sums = changes->memory.data;
    changes->line = memory + line;
    changes->now = changes->line + line;
    changes->searched = changes->now + samples;
    changes->lane = changes->searched + samples;
    changes->wanted = changes->lane + samples;
    changes->changed = changes->wanted + cells;
    for (int32_t i = 0; i < columns * rows; i++)
        changes->wanted[i] =
            (uint8_t)is_wanted(image, options, cell_box(changes, i % columns, i / columns));
    return LPD_OK;
}

/* The rows are too far apart for a processor to see the next one coming. */
static void prefetch(const uint8_t *row, int32_t bytes) {
    for (int32_t i = 0; i < bytes; i += CACHE_LINE) {
#ifdef __GNUC__
        __builtin_prefetch(row + i);
#endif
    }
}

/* Halves one row of the frame again and again, as an image whose two rows are the same. */
static void sample_row(lpd_changes *changes, const lpd_kernels *kernels, const lpd_image *image,
                       int32_t row) {
    lpd_rect area = changes->area;
    int32_t y = min_int((2 * row + 1) << (changes->halvings - 1), area.height - 1);
    lpd_image source = *image;
    source.data += (area.y + y) * image->stride + area.x * lpd_pixel_bytes(image->format);
    source.width = area.width, source.height = 2, source.stride = 0;
    if (y + (2 << changes->halvings) < area.height)
        prefetch(source.data + (2 << changes->halvings) * image->stride,
                 area.width * lpd_pixel_bytes(image->format));
    lpd_plane half = {changes->line, 0, 2, 0};
    for (int32_t i = 1; i <= changes->halvings; i++) {
        half.width = source.width / 2;
        if (i == changes->halvings)
            half.data = changes->now + row * pitch(changes);
        lpd_half_luma(kernels, &source, &half);
        source = lpd_plane_image(&half);
        half.data += half.width;
    }
}

static void add_differences(uint16_t *restrict sums, const uint8_t *a, const uint8_t *b,
                            int32_t count) {
    for (int32_t i = 0; i < count; i++)
        sums[i] += (uint8_t)((a[i] > b[i] ? a[i] : b[i]) - (a[i] > b[i] ? b[i] : a[i]));
}

int32_t lpd_changes_update(lpd_changes *changes, const lpd_kernels *kernels,
                           const lpd_image *image) {
    int32_t width = pitch(changes), columns = changes->columns, count = 0, wanted = 0;
    int32_t limit = (int32_t)(CHANGE_OVER_NOISE * changes->noise), histogram[LEVELS] = {0};
    uint16_t *sums = changes->sums;
    for (int32_t row = 0; row < changes->rows; row++) {
        memset(sums, 0, (size_t)width * sizeof *sums);
        for (int32_t y = row * CELL; y < (row + 1) * CELL; y++) {
            sample_row(changes, kernels, image, y);
            add_differences(sums, changes->now + y * width, changes->searched + y * width, width);
        }
        const uint8_t *is_wanted = changes->wanted + row * columns;
        uint8_t *changed = changes->changed + row * columns;
        for (int32_t x = 0; x < columns; x++) {
            const uint16_t *four = sums + x * CELL;
            int32_t difference = four[0] + four[1] + four[2] + four[3];
            count += changed[x] = is_wanted[x] & (difference > limit);
            histogram[min_int(difference, LEVELS - 1)] += is_wanted[x];
            wanted += is_wanted[x];
        }
    }
    int32_t median = 0;
    for (int32_t below = histogram[0]; 2 * below < wanted;)
        below += histogram[++median];
    float noise = clamp_float((float)median, LEAST_NOISE, MOST_NOISE), before = changes->noise;
    /* The first update has nothing to compare with, so the second sets the level. */
    changes->updates = min_int(changes->updates + 1, 3);
    changes->noise = changes->updates == 1 ? LEAST_NOISE
                     : changes->updates == 2
                         ? noise
                         : clamp_float(noise, before / NOISE_DRIFT, before * NOISE_DRIFT);
    return count;
}

int lpd_changes_touch(const lpd_changes *changes, lpd_box box) {
    lpd_rect cells = under(changes, box, CELL);
    for (int32_t row = cells.y; row < cells.y + cells.height; row++)
        if (memchr(changes->changed + row * changes->columns + cells.x, 1, (size_t)cells.width))
            return 1;
    return 0;
}

/* Adds a box to a list in which none meet. A full list's last box is made to hold it. */
static int32_t absorb(lpd_box *boxes, int32_t count, lpd_box box) {
    for (int32_t i = count; i-- > 0;)
        if (lpd_box_iomin(boxes[i], box) > 0 || (i == 0 && count == LPD_MAX_REGIONS)) {
            box = lpd_box_enclosing(box, boxes[i]);
            boxes[i] = boxes[--count];
            i = count;
        }
    boxes[count] = box;
    return count + 1;
}

int32_t lpd_changes_regions(const lpd_changes *changes, float margin, lpd_box *regions) {
    int32_t count = 0;
    for (int32_t row = 0; row < changes->rows; row++) {
        const uint8_t *changed = changes->changed + row * changes->columns;
        for (int32_t x = 0; x < changes->columns; x++) {
            if (!changed[x])
                continue;
            lpd_box run = cell_box(changes, x, row);
            for (; x + 1 < changes->columns && changed[x + 1]; x++)
                run.width += run.height;
            count = absorb(regions, count, lpd_box_grown(run, margin, margin / 2));
        }
    }
    return count;
}

static void copy_cell(const lpd_changes *changes, uint8_t *to, int32_t column, int32_t row) {
    for (int32_t y = row * CELL; y < (row + 1) * CELL; y++) {
        int32_t at = y * pitch(changes) + column * CELL;
        memcpy(to + at, changes->now + at, CELL);
    }
}

void lpd_changes_accept(lpd_changes *changes, int all) {
    for (int32_t row = 0; row < changes->rows; row++)
        for (int32_t x = 0; x < changes->columns; x++)
            if (all || changes->changed[row * changes->columns + x])
                copy_cell(changes, changes->searched, x, row);
}

void lpd_changes_learn_lane(lpd_changes *changes, const lpd_box *vehicles, int32_t count) {
    for (int32_t row = 0; row < changes->rows; row++)
        for (int32_t x = 0; x < changes->columns; x++) {
            int empty = !changes->changed[row * changes->columns + x];
            for (int32_t i = 0; empty && i < count; i++)
                empty = lpd_box_iomin(vehicles[i], cell_box(changes, x, row)) == 0;
            if (empty)
                copy_cell(changes, changes->lane, x, row);
        }
}

int lpd_changes_show_lane(const lpd_changes *changes, lpd_box box) {
    lpd_rect part = under(changes, box, 1);
    float now = 0, lane = 0, difference = 0, gain = 0;
    /* The first pass finds how the exposure has changed. */
    for (int pass = 0; pass < 2; pass++, gain = clamp_float(now / (lane + 1), 0.8f, 1.25f))
        for (int32_t y = part.y; y < part.y + part.height; y++)
            for (int32_t i = y * pitch(changes) + part.x, x = 0; x < part.width; x++, i++) {
                now += changes->now[i], lane += changes->lane[i];
                difference += (float)pass * fabsf(changes->now[i] - gain * changes->lane[i]);
            }
    float samples = (float)(part.width * part.height);
    return difference < min_float(LANE_TOLERANCE * samples, lane / 20);
}
