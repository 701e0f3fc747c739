#include "texture/windows.h"

#include "core/numbers.h"

#include <string.h>

enum { PAPER_SEED = 5, PAPER_PITCH = 25, MOST_STEPS = 24, TIGHT_STEPS = 3, READS_PER_PIXEL = 48 };
#define LEAST_SEED_MASS (3.3f * LPD_FULL_WEIGHT)
#define PAPER_GROWTH 1.5f
/* A window's growth is this at a density of 0, and rises as steeply as GROWTH_PER_DENSITY. */
#define LEAST_GROWTH 0.2f
#define GROWTH_PER_DENSITY 1.8f
/* A window of a larger size goes to the next sheet. */
#define LARGEST_ON_SHEET 100.0f
/* A window that holds a plate and is this many times its size has spread into the clutter. */
#define RUNAWAY_SIZE 2.0f
#define TIGHT_GROWTH 1.1f
#define SAME_OBJECT 0.5f
#define LONGEST_PLATE 2.5f /* over its size */

void lpd_texture_windows_start(lpd_texture_windows *windows, lpd_texture_map *map, int32_t reading,
                               float min_size, float max_size, const lpd_observer *observer) {
    int32_t width = map->sheets[0].shown.width, height = map->sheets[0].shown.height;
    int32_t pitch = (int32_t)clamp_float(min_size, LPD_MIN_PLATE, PAPER_PITCH);
    windows->map = map;
    windows->reading = reading;
    windows->observer = observer;
    windows->rules =
        (lpd_camshift_rules){PAPER_GROWTH, PAPER_GROWTH * LONGEST_PLATE * max_size, 3, 2, 1, 0};
    windows->seed_side = (int32_t)clamp_float(min_size / 8, 2, PAPER_SEED);
    windows->pitch = pitch;
    windows->columns = (width + pitch - 1) / pitch;
    windows->seed_count = windows->columns * ((height + pitch - 1) / pitch);
    windows->next_seed = windows->count = 0;
    windows->allowance = (int64_t)READS_PER_PIXEL * width * height;
}

/* Every other column is half a pitch lower, so a low plate cannot slip between two rows. */
static lpd_rect seed(const lpd_texture_windows *windows, int32_t index) {
    int32_t side = windows->seed_side, pitch = windows->pitch;
    int32_t column = index % windows->columns, row = index / windows->columns;
    const lpd_plane *map = &windows->map->sheets[0].shown;
    int32_t x = min_int(column * pitch + pitch / 2, map->width - side);
    int32_t y = min_int(row * pitch + pitch / 4 + column % 2 * (pitch / 2), map->height - side);
    return (lpd_rect){max_int(x, 0), max_int(y, 0), side, side};
}

static lpd_box box_of(lpd_rect r) {
    return (lpd_box){(float)r.x, (float)r.y, (float)r.width, (float)r.height};
}

static lpd_rect rect_of(lpd_box b) {
    return (lpd_rect){(int32_t)b.x, (int32_t)b.y, (int32_t)b.width, (int32_t)b.height};
}

/* The merger keeps the higher score and the order, so a score can say which blob a window is for:
 * minus its index. */
static lpd_plate window_for(lpd_rect area, int32_t blob) {
    return lpd_plate_from_box(box_of(area), (float)-blob);
}

static int32_t blob_of(const lpd_plate *window) { return (int32_t)-window->score; }

static lpd_box in_image(const lpd_texture_windows *windows, lpd_box b) {
    float step = windows->map->step;
    return (lpd_box){b.x * step, b.y * step, b.width * step, b.height * step};
}

static void show(lpd_texture_windows *windows, const lpd_plates *live, int32_t step) {
    char names[LPD_READINGS][20] = {"strict windows 00", "lenient windows 00"};
    char *name = names[windows->reading], *digits = strchr(name, '0');
    digits[0] = (char)('0' + step / 10), digits[1] = (char)('0' + step % 10);
    for (int32_t i = 0; i < live->count; i++) {
        lpd_box box = in_image(windows, live->items[i].box);
        const lpd_blob *blob = &windows->blobs[blob_of(&live->items[i])];
        windows->shown[i] = lpd_plate_from_box(box, lpd_texture_density(blob));
    }
    windows->observer->outlines(windows->observer->context, name, windows->shown, live->count);
}

float lpd_texture_density(const lpd_blob *blob) {
    return min_float(blob->mass / (LPD_FULL_WEIGHT * blob->length * blob->breadth), 1);
}

static void sow(lpd_texture_windows *windows, lpd_plates *live) {
    const lpd_texture_sheet *sheet = windows->map->sheets;
    for (; windows->next_seed < windows->seed_count && live->count < live->capacity;
         windows->next_seed++) {
        int32_t index = windows->next_seed;
        /* A row at a time, as one seed is too few pixels to keep the SVM busy. */
        if (index % windows->columns == 0)
            for (int32_t i = 0; i < windows->columns; i++)
                lpd_texture_ask(sheet, seed(windows, index + i), LPD_TEXTURE_LEVELS, 0);
        lpd_rect area = seed(windows, index);
        lpd_blob blob = lpd_blob_in(&sheet->scores[windows->reading], area);
        if (blob.mass >= LEAST_SEED_MASS) {
            windows->blobs[live->count] = blob;
            windows->settled[live->count] = (lpd_rect){0, 0, 0, 0};
            windows->sheets[live->count] = 0;
            lpd_plates_add(live, window_for(area, live->count));
        }
    }
}

static void widen(lpd_plates *live, float margin) {
    for (lpd_plate *window = live->items; window < live->items + live->count; window++)
        window->box = lpd_box_grown(window->box, margin, margin);
}

/* Neighbouring seeds would grow until they merged, classifying every pixel between them. */
static void join_neighbours(const lpd_texture_windows *windows, lpd_plates *live) {
    float reach = (float)(windows->pitch * 3 / 2);
    widen(live, reach);
    lpd_plates_merge(live, SAME_OBJECT, LPD_ENCLOSE);
    widen(live, -reach);
}

static int32_t sheet_for(float size) {
    int32_t sheet = 0;
    while (sheet < LPD_TEXTURE_SHEETS - 1 && size > LARGEST_ON_SHEET * (float)(1 << sheet))
        sheet++;
    return sheet;
}

static lpd_blob scaled(lpd_blob blob, float scale) {
    blob.centre.x *= scale, blob.centre.y *= scale;
    blob.length *= scale, blob.breadth *= scale, blob.mass *= scale * scale;
    return blob;
}

/* A window stays on its last sheet until that is clearly too coarse, or it could never settle. */
static lpd_blob measure(lpd_texture_windows *windows, lpd_rect area, int32_t *sheet) {
    float size = lpd_box_size(box_of(area));
    *sheet = clamp_int(*sheet, sheet_for(size), sheet_for(1.3f * size));
    const lpd_map *map = &windows->map->sheets[*sheet].scores[windows->reading];
    int32_t left = max_int(area.x, 0) >> *sheet, top = max_int(area.y, 0) >> *sheet;
    area =
        (lpd_rect){left, top, min_int(((area.x + area.width - 1) >> *sheet) + 1, map->width) - left,
                   min_int(((area.y + area.height - 1) >> *sheet) + 1, map->height) - top};
    windows->allowance -= area.width * area.height;
    return scaled(lpd_blob_in(map, area), (float)(1 << *sheet));
}

/* Measures a window's blob and moves it on. Returns whether it is still moving. */
static int advance(lpd_texture_windows *windows, lpd_plate *window) {
    int32_t index = blob_of(window);
    lpd_rect area = rect_of(window->box);
    if (!memcmp(&area, &windows->settled[index], sizeof area))
        return 0;
    lpd_blob before = windows->blobs[index],
             after = measure(windows, area, &windows->sheets[index]);
    if (after.mass == 0)
        after = before; /* only the finer sheet sees it */
    windows->blobs[index] = after;

    /* A window grows only while it is mostly plate. A sparse one shrinks on to its densest part. */
    lpd_camshift_rules rules = windows->rules;
    rules.growth =
        min_float(rules.growth, LEAST_GROWTH + GROWTH_PER_DENSITY * lpd_texture_density(&after));
    lpd_rect next = lpd_blob_window(&after, &rules);
    /* A blob of a few pixels can double without moving by the paper's thresholds. */
    int rests = lpd_blob_settled(&before, &after, &rules) &&
                lpd_box_size(box_of(next)) < 1.1f * lpd_box_size(window->box);
    windows->settled[index] = rests ? next : (lpd_rect){0, 0, 0, 0};
    *window = window_for(next, index);
    return !rests;
}

/* The last measures are taken in a close window, because far specks weigh heavily in a variance. */
static lpd_blob tightened(lpd_texture_windows *windows, lpd_blob blob, int32_t *sheet) {
    lpd_camshift_rules rules = windows->rules;
    rules.growth = TIGHT_GROWTH;
    for (int step = 0; step < TIGHT_STEPS && windows->allowance > 0; step++) {
        lpd_blob closer = measure(windows, lpd_blob_window(&blob, &rules), sheet);
        blob = closer.mass > 0 ? closer : blob;
    }
    return blob;
}

static void drop_runaways(lpd_texture_windows *windows, lpd_plates *live, const lpd_plates *known,
                          float sure) {
    int32_t kept = 0;
    for (int32_t i = 0; i < live->count; i++) {
        lpd_box box = in_image(windows, live->items[i].box);
        int swallows = 0;
        for (int32_t j = 0; j < known->count; j++) {
            lpd_plate plate = known->items[j];
            swallows |= plate.score >= sure && lpd_box_iomin(box, plate.box) >= SAME_OBJECT &&
                        lpd_box_size(box) > RUNAWAY_SIZE * lpd_box_size(plate.box);
        }
        if (!swallows)
            live->items[kept++] = live->items[i];
    }
    windows->allowance -= live->count * known->count;
    live->count = kept;
}

int lpd_texture_windows_climb(lpd_texture_windows *windows, const lpd_plates *known, float sure) {
    lpd_plates live = {windows->windows, 0, LPD_MAX_WINDOWS};
    if (windows->allowance > 0)
        sow(windows, &live);
    if (!live.count)
        return 0;
    for (int32_t step = 0, moving = 1; moving && step < MOST_STEPS; step++) {
        if (windows->observer)
            show(windows, &live, step);
        if (step == 0)
            join_neighbours(windows, &live);
        drop_runaways(windows, &live, known, sure);
        int32_t before = live.count;
        moving = 0;
        for (int32_t i = 0; i < live.count && windows->allowance > 0; i++)
            moving |= advance(windows, &live.items[i]);
        lpd_plates_merge(&live, SAME_OBJECT, LPD_ENCLOSE);
        moving |= live.count != before;
    }
    for (int32_t i = 0; i < live.count; i++) {
        int32_t index = blob_of(&live.items[i]), sheet = windows->sheets[index];
        lpd_blob blob = tightened(windows, windows->blobs[index], &sheet);
        windows->blobs[i] = scaled(blob, 1 / (float)(1 << sheet));
        windows->sheets[i] = sheet;
    }
    windows->count = live.count;
    return 1;
}
