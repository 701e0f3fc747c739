#include "core/boxes.h"

#include "core/numbers.h"

#include <string.h>

static float area(lpd_box box) { return box.width * box.height; }

lpd_box lpd_box_around(const lpd_point *points, int32_t count) {
    lpd_point low = points[0], high = points[0];
    for (int32_t i = 1; i < count; i++) {
        low = (lpd_point){min_float(low.x, points[i].x), min_float(low.y, points[i].y)};
        high = (lpd_point){max_float(high.x, points[i].x), max_float(high.y, points[i].y)};
    }
    return (lpd_box){low.x, low.y, high.x - low.x, high.y - low.y};
}

lpd_box lpd_box_shared(lpd_box a, lpd_box b) {
    float x = max_float(a.x, b.x), y = max_float(a.y, b.y);
    return (lpd_box){x, y, max_float(min_float(a.x + a.width, b.x + b.width) - x, 0),
                     max_float(min_float(a.y + a.height, b.y + b.height) - y, 0)};
}

lpd_box lpd_box_enclosing(lpd_box a, lpd_box b) {
    lpd_point ends[4] = {
        {a.x, a.y}, {a.x + a.width, a.y + a.height}, {b.x, b.y}, {b.x + b.width, b.y + b.height}};
    return lpd_box_around(ends, 4);
}

lpd_box lpd_box_grown(lpd_box box, float across, float down) {
    return (lpd_box){box.x - across, box.y - down, box.width + 2 * across, box.height + 2 * down};
}

lpd_box lpd_box_scaled(lpd_box box, float scale) {
    return (lpd_box){box.x * scale, box.y * scale, box.width * scale, box.height * scale};
}

float lpd_box_size(lpd_box box) { return sqrtf(area(box)); }

float lpd_box_iou(lpd_box a, lpd_box b) {
    float shared = area(lpd_box_shared(a, b));
    return shared > 0 ? shared / (area(a) + area(b) - shared) : 0;
}

float lpd_box_iomin(lpd_box a, lpd_box b) {
    float shared = area(lpd_box_shared(a, b));
    return shared > 0 ? shared / min_float(area(a), area(b)) : 0;
}

lpd_plate lpd_plate_from_corners(const lpd_point c[4], float score) {
    float angle = atan2f(c[1].y + c[2].y - c[0].y - c[3].y, c[1].x + c[2].x - c[0].x - c[3].x);
    return (lpd_plate){
        lpd_box_around(c, 4), {c[0], c[1], c[2], c[3]}, angle * LPD_DEGREES_PER_RADIAN, score};
}

lpd_plate lpd_plate_from_box(lpd_box box, float score) {
    float right = box.x + box.width, bottom = box.y + box.height;
    return (lpd_plate){
        box, {{box.x, box.y}, {right, box.y}, {right, bottom}, {box.x, bottom}}, 0, score};
}

int lpd_plates_add(lpd_plates *plates, lpd_plate plate) {
    if (plates->count == plates->capacity)
        return 0;
    plates->items[plates->count++] = plate;
    return 1;
}

/* Not qsort, which may allocate and orders ties differently from one libc to the next. */
static void sort(lpd_plate *items, int32_t count) {
    for (int32_t i = 1; i < count; i++) {
        lpd_plate plate = items[i];
        int32_t at = i;
        for (; at > 0 && items[at - 1].score < plate.score; at--)
            items[at] = items[at - 1];
        items[at] = plate;
    }
}

static lpd_box *box_at(void *items, size_t size, int32_t index) {
    return (void *)((char *)items + (size_t)index * size);
}

int32_t lpd_boxes_merge(void *items, size_t size, int32_t count, float iomin, lpd_merge how) {
    for (int32_t before = -1; before != count;) {
        int32_t kept = 0;
        for (int32_t i = 0; i < count; i++) {
            lpd_box *box = box_at(items, size, i);
            int32_t first = 0;
            while (first < kept && lpd_box_iomin(*box_at(items, size, first), *box) < iomin)
                first++;
            lpd_box *earlier = box_at(items, size, first);
            if (first == kept)
                memmove(earlier, box, size), kept++;
            else if (how == LPD_ENCLOSE)
                *earlier = lpd_box_enclosing(*earlier, *box);
        }
        /* A box that grew may now reach others. */
        before = how == LPD_ENCLOSE ? count : kept;
        count = kept;
    }
    return count;
}

void lpd_plates_merge(lpd_plates *plates, float iomin, lpd_merge how) {
    lpd_plate *items = plates->items;
    sort(items, plates->count);
    plates->count = lpd_boxes_merge(items, sizeof *items, plates->count, iomin, how);
    for (int32_t i = 0; how == LPD_ENCLOSE && i < plates->count; i++)
        items[i] = lpd_plate_from_box(items[i].box, items[i].score);
}
