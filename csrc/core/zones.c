#include "core/zones.h"

#include "core/boxes.h"
#include "core/numbers.h"

enum { GRID = 32 };
#define LEAST_AREA 1e-6f

/* Twice the triangle's area, with a sign for the way it turns. */
static float turn(lpd_point a, lpd_point b, lpd_point c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/* Whether c and d are clearly on opposite sides of the line through a and b. */
static int parts(lpd_point a, lpd_point b, lpd_point c, lpd_point d) {
    float first = turn(a, b, c), second = turn(a, b, d);
    return min_float(first, second) < -LEAST_AREA && max_float(first, second) > LEAST_AREA;
}

/* Corners given out of order make an hourglass, which leaves out half of what was meant. */
static int crosses_itself(const lpd_point *p, int32_t count) {
    for (int32_t i = 0; i + 2 < count; i++)
        for (int32_t j = i + 2; j < count; j++) {
            lpd_point a = p[i], b = p[i + 1], c = p[j], d = p[(j + 1) % count];
            if (parts(a, b, c, d) && parts(c, d, a, b))
                return 1;
        }
    return 0;
}

static int is_polygon(const lpd_zone *zone) {
    if (!zone->points || zone->count < 3 || zone->count > LPD_MAX_ZONE_POINTS)
        return 0;
    const lpd_point *p = zone->points;
    float area = 0;
    for (int32_t i = 0; i < zone->count; i++) {
        if (!(p[i].x >= 0 && p[i].x <= 1 && p[i].y >= 0 && p[i].y <= 1))
            return 0;
        if (i >= 2)
            area += turn(p[0], p[i - 1], p[i]);
    }
    return fabsf(area) > LEAST_AREA && !crosses_itself(p, zone->count);
}

lpd_status lpd_zones_check(const lpd_zone *zones, int32_t count) {
    int sound = count >= 0 && count <= LPD_MAX_ZONES && (zones || !count);
    for (int32_t i = 0; sound && i < count; i++)
        sound = is_polygon(&zones[i]);
    if (!sound)
        return LPD_ERROR_ZONE;
    lpd_box wanted = lpd_zones_bounds(zones, count);
    return wanted.width > 0 && wanted.height > 0 ? LPD_OK : LPD_ERROR_ALL_EXCLUDED;
}

lpd_point lpd_zone_point(lpd_box box, const lpd_image *frame) {
    return (lpd_point){(box.x + box.width / 2) / (float)frame->width,
                       (box.y + box.height / 2) / (float)frame->height};
}

int lpd_zone_holds(const lpd_zone *zone, lpd_point point) {
    int inside = 0;
    for (int32_t i = 0, last = zone->count - 1; i < zone->count; last = i++) {
        lpd_point a = zone->points[last], b = zone->points[i];
        if ((a.y > point.y) != (b.y > point.y))
            inside ^= point.x < a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y);
    }
    return inside;
}

int32_t lpd_zone_of(const lpd_options *options, const lpd_image *frame, lpd_box box) {
    lpd_point point = lpd_zone_point(box, frame);
    for (int32_t i = 0; i < options->zone_count; i++)
        if (!options->zones[i].exclude && lpd_zone_holds(&options->zones[i], point))
            return i;
    return -1;
}

int lpd_zones_want(const lpd_zone *zones, int32_t count, lpd_point point) {
    int limited = 0, wanted = 0;
    for (int32_t i = 0; i < count; i++) {
        int holds = lpd_zone_holds(&zones[i], point);
        if (zones[i].exclude && holds)
            return 0;
        limited |= !zones[i].exclude;
        wanted |= holds;
    }
    return wanted || !limited;
}

/* Whether some edge of the zone may pass through the box. */
static int edge_meets(const lpd_zone *zone, lpd_box box) {
    for (int32_t i = 0; i < zone->count; i++) {
        lpd_point ends[2] = {zone->points[i], zone->points[(i + 1) % zone->count]};
        lpd_box edge = lpd_box_around(ends, 2);
        if (edge.x < box.x + box.width && edge.x + edge.width > box.x &&
            edge.y < box.y + box.height && edge.y + edge.height > box.y)
            return 1;
    }
    return 0;
}

static int is_excluded(const lpd_zone *zones, int32_t count, lpd_box cell) {
    lpd_point centre = {cell.x + cell.width / 2, cell.y + cell.height / 2};
    for (int32_t i = 0; i < count; i++)
        if (zones[i].exclude && lpd_zone_holds(&zones[i], centre) && !edge_meets(&zones[i], cell))
            return 1;
    return 0;
}

static lpd_box grown(lpd_box so_far, lpd_box more) {
    return so_far.width > 0 ? lpd_box_enclosing(so_far, more) : more;
}

lpd_box lpd_zones_bounds(const lpd_zone *zones, int32_t count) {
    lpd_box searched = {0, 0, 0, 0}, left = searched;
    for (int32_t i = 0; i < count; i++)
        if (!zones[i].exclude)
            searched = grown(searched, lpd_box_around(zones[i].points, zones[i].count));
    for (int i = 0; i < GRID * GRID; i++) {
        lpd_box cell = {(float)(i % GRID) / GRID, (float)(i / GRID) / GRID, 1.0f / GRID,
                        1.0f / GRID};
        if (!is_excluded(zones, count, cell))
            left = grown(left, cell);
    }
    return searched.width > 0 ? lpd_box_shared(searched, left) : left;
}
