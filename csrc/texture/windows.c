#include "texture/windows.h"

#include "core/numbers.h"

#include <string.h>

enum { PAPER_SEED = 5, PAPER_PITCH = 25, MOST_STEPS = 24, TIGHT_STEPS = 3, READS_PER_PIXEL = 48 };
#define LEAST_SEED_MASS (3.3f * LPD_FULL_WEIGHT)
#define PAPER_GROWTH 1.5f
/* A window's growth is this at a density of 0, and rises as steeply as GROWTH_PER_DENSITY. */
#define LEAST_GROWTH 0.2f
#define GROWTH_PER_DENSITY 1.8f
/* A window of a larger size goes to the next octave. Only its last measures need much detail. */
#define LARGEST_GROWING 60.0f
#define LARGEST_TIGHT 100.0f
/* It comes back to a finer octave only when it would fit there at this many times its size. */
#define OCTAVE_HYSTERESIS 1.3f
/* A window that holds a plate and is this many times its size has spread into the clutter. */
#define RUNAWAY_SIZE 2.0f
#define RESTING_GROWTH 1.1f
#define TIGHT_GROWTH 1.1f
#define SAME_OBJECT 0.5f
#define LONGEST_PLATE 2.5f /* over its size */

void lpd_texture_windows_start(lpd_texture_windows *windows, lpd_texture_map *map, int32_t reading,
                               float min_size, float max_size, const lpd_observer *observer) {
    int32_t width = map->octaves[0].shown.width, height = map->octaves[0].shown.height;
    int32_t pitch = (int32_t)clamp_float(min_size, LPD_MIN_PLATE, PAPER_PITCH);
    windows->map = map;
    windows->reading = reading;
    windows->observer = observer;
    windows->rules = (lpd_camshift_rules){.growth = PAPER_GROWTH,
                                          .longest = PAPER_GROWTH * LONGEST_PLATE * max_size,
                                          .move = 3,
                                          .resize = 2,
                                          .turn = 1};
    windows->seed_side = (int32_t)clamp_float(min_size / 8, 2, PAPER_SEED);
    windows->pitch = pitch;
    windows->columns = (width + pitch - 1) / pitch;
    windows->seed_count = windows->columns * ((height + pitch - 1) / pitch);
    windows->next_seed = windows->count = 0;
    windows->allowance = (int64_t)READS_PER_PIXEL * width * height;
}

/* Every other column is half a pitch lower, so a low plate cannot slip between two rows. */
static lpd_rect seed_area(const lpd_texture_windows *windows, int32_t index) {
    int32_t side = windows->seed_side, pitch = windows->pitch;
    int32_t column = index % windows->columns, row = index / windows->columns;
    const lpd_plane *map = &windows->map->octaves[0].shown;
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

static lpd_box in_image(const lpd_texture_windows *windows, lpd_box b) {
    return lpd_box_scaled(b, windows->map->step);
}

static void show(lpd_texture_windows *windows, int32_t step) {
    char names[LPD_READINGS][20] = {"strict windows 00", "lenient windows 00"};
    char *name = names[windows->reading], *digits = strchr(name, '0');
    digits[0] = (char)('0' + step / 10), digits[1] = (char)('0' + step % 10);
    for (int32_t i = 0; i < windows->count; i++) {
        lpd_box box = in_image(windows, windows->items[i].box);
        const lpd_blob *blob = &windows->items[i].blob;
        windows->shown[i] = lpd_plate_from_box(box, lpd_texture_density(blob));
    }
    windows->observer->outlines(windows->observer->context, name, windows->shown, windows->count);
}

float lpd_texture_density(const lpd_blob *blob) {
    return min_float(blob->mass / (LPD_FULL_WEIGHT * blob->length * blob->breadth), 1);
}

static lpd_rect middle_of(lpd_rect area) {
    return (lpd_rect){area.x + area.width / 2, area.y + area.height / 2, 1, 1};
}

static void seed(lpd_texture_windows *windows) {
    const lpd_texture_octave *octave = windows->map->octaves;
    int probes = windows->map->classifier->probes;
    for (; windows->next_seed < windows->seed_count && windows->count < LPD_MAX_WINDOWS;
         windows->next_seed++) {
        int32_t index = windows->next_seed;
        /* A row at a time, as one seed is too few pixels to keep the SVM busy. */
        if (index % windows->columns == 0)
            for (int32_t i = 0; i < windows->columns; i++) {
                lpd_rect area = seed_area(windows, index + i);
                lpd_texture_ask(octave, probes ? middle_of(area) : area, LPD_TEXTURE_LEVELS, 0);
            }
        lpd_rect area = seed_area(windows, index), middle = middle_of(area);
        if (probes) {
            lpd_texture_dismiss(octave, middle);
            if (!lpd_texture_has_a_yes(octave, middle.x, middle.y))
                continue;
        }
        lpd_blob blob = lpd_blob_in(&octave->scores[windows->reading], area);
        if (blob.mass >= LEAST_SEED_MASS)
            windows->items[windows->count++] =
                (lpd_texture_window){.box = box_of(area), .blob = blob};
    }
}

static void merge(lpd_texture_windows *windows) {
    windows->count = lpd_boxes_merge(windows->items, sizeof *windows->items, windows->count,
                                     SAME_OBJECT, LPD_ENCLOSE);
}

static void widen(lpd_texture_windows *windows, float margin) {
    for (int32_t i = 0; i < windows->count; i++)
        windows->items[i].box = lpd_box_grown(windows->items[i].box, margin, margin);
}

/* Neighbouring seeds would grow until they merged, classifying every pixel between them. */
static void join_neighbours(lpd_texture_windows *windows) {
    float reach = (float)(windows->pitch * 3 / 2);
    widen(windows, reach);
    merge(windows);
    widen(windows, -reach);
}

static int32_t octave_for(float size, float largest) {
    int32_t octave = 0;
    while (octave < LPD_TEXTURE_OCTAVES - 1 && size > largest * (float)(1 << octave))
        octave++;
    return octave;
}

static lpd_blob scaled(lpd_blob blob, float scale) {
    blob.centre.x *= scale, blob.centre.y *= scale;
    blob.length *= scale, blob.breadth *= scale, blob.mass *= scale * scale;
    return blob;
}

/* A window stays on its last octave until that is clearly too coarse, or it could never settle. */
static lpd_blob measure(lpd_texture_windows *windows, lpd_rect area, float largest,
                        int32_t *octave) {
    float size = lpd_box_size(box_of(area));
    *octave = clamp_int(*octave, octave_for(size, largest),
                        octave_for(OCTAVE_HYSTERESIS * size, largest));
    const lpd_map *map = &windows->map->octaves[*octave].scores[windows->reading];
    int32_t left = max_int(area.x, 0) >> *octave, top = max_int(area.y, 0) >> *octave;
    area = (lpd_rect){left, top,
                      min_int(((area.x + area.width - 1) >> *octave) + 1, map->width) - left,
                      min_int(((area.y + area.height - 1) >> *octave) + 1, map->height) - top};
    windows->allowance -= area.width * area.height;
    return scaled(lpd_blob_in(map, area), (float)(1 << *octave));
}

/* Measures a window's blob and moves it on. Returns whether it is still moving. */
static int advance(lpd_texture_windows *windows, lpd_texture_window *window) {
    lpd_rect area = rect_of(window->box);
    if (!memcmp(&area, &window->settled, sizeof area))
        return 0;
    lpd_blob before = window->blob,
             after = measure(windows, area, LARGEST_GROWING, &window->octave);
    if (after.mass == 0)
        after = before; /* only the finer octave sees it */
    window->blob = after;

    /* A window grows only while it is mostly plate. A sparse one shrinks on to its densest part. */
    lpd_camshift_rules rules = windows->rules;
    rules.growth =
        min_float(rules.growth, LEAST_GROWTH + GROWTH_PER_DENSITY * lpd_texture_density(&after));
    lpd_rect next = lpd_blob_window(&after, &rules);
    /* A blob of a few pixels can double without moving by the paper's thresholds. */
    int rests = lpd_blob_settled(&before, &after, &rules) &&
                lpd_box_size(box_of(next)) < RESTING_GROWTH * lpd_box_size(window->box);
    window->settled = rests ? next : (lpd_rect){0, 0, 0, 0};
    window->box = box_of(next);
    return !rests;
}

/* The last measures are taken in a close window, because far specks weigh heavily in a variance. */
static lpd_blob tightened(lpd_texture_windows *windows, lpd_blob blob, int32_t *octave) {
    lpd_camshift_rules rules = windows->rules;
    rules.growth = TIGHT_GROWTH;
    for (int step = 0; step < TIGHT_STEPS && windows->allowance > 0; step++) {
        lpd_blob closer = measure(windows, lpd_blob_window(&blob, &rules), LARGEST_TIGHT, octave);
        blob = closer.mass > 0 ? closer : blob;
    }
    return blob;
}

static void drop_runaways(lpd_texture_windows *windows, const lpd_plates *known, float sure) {
    int32_t kept = 0;
    for (int32_t i = 0; i < windows->count; i++) {
        lpd_box box = in_image(windows, windows->items[i].box);
        int swallows = 0;
        for (int32_t j = 0; j < known->count; j++) {
            lpd_plate plate = known->items[j];
            swallows |= plate.score >= sure && lpd_box_iomin(box, plate.box) >= SAME_OBJECT &&
                        lpd_box_size(box) > RUNAWAY_SIZE * lpd_box_size(plate.box);
        }
        if (!swallows)
            windows->items[kept++] = windows->items[i];
    }
    windows->allowance -= windows->count * known->count;
    windows->count = kept;
}

int lpd_texture_windows_climb(lpd_texture_windows *windows, const lpd_plates *known, float sure) {
    windows->count = 0;
    if (windows->allowance > 0)
        seed(windows);
    if (!windows->count)
        return 0;
    for (int32_t step = 0, moving = 1; moving && step < MOST_STEPS; step++) {
        if (windows->observer)
            show(windows, step);
        if (step == 0)
            join_neighbours(windows);
        drop_runaways(windows, known, sure);
        int32_t before = windows->count;
        moving = 0;
        for (int32_t i = 0; i < windows->count && windows->allowance > 0; i++)
            moving |= advance(windows, &windows->items[i]);
        merge(windows);
        moving |= windows->count != before;
    }
    for (int32_t i = 0; i < windows->count; i++) {
        lpd_texture_window *window = &windows->items[i];
        lpd_blob blob = tightened(windows, window->blob, &window->octave);
        window->blob = scaled(blob, 1 / (float)(1 << window->octave));
    }
    return 1;
}
