#include "ml/camshift.h"

#include "core/numbers.h"

lpd_blob lpd_blob_in(const lpd_map *map, lpd_rect window) {
    lpd_rect area = {max_int(window.x, 0), max_int(window.y, 0), 0, 0};
    area.width = min_int(window.x + window.width, map->width) - area.x;
    area.height = min_int(window.y + window.height, map->height) - area.y;
    lpd_blob blob = {{0, 0}, 0, 0, 0, 0};
    if (area.width <= 0 || area.height <= 0)
        return blob;
    if (map->demand)
        map->demand(map->context, area);

    double m00 = 0, m10 = 0, m01 = 0, m20 = 0, m11 = 0, m02 = 0;
    for (int32_t y = 0; y < area.height; y++) {
        const uint16_t *row = map->weights + (area.y + y) * map->stride + area.x;
        uint64_t sum = 0, by_x = 0, by_xx = 0;
        for (uint32_t x = 0; x < (uint32_t)area.width; x++) {
            sum += row[x];
            by_x += row[x] * x;
            by_xx += (uint64_t)(row[x] * x) * x;
        }
        m00 += (double)sum, m01 += (double)sum * y, m02 += (double)sum * y * y;
        m10 += (double)by_x, m11 += (double)by_x * y, m20 += (double)by_xx;
    }
    if (m00 == 0)
        return blob;

    /* A cell is a unit square, whose own variance is 1/12. */
    double x = m10 / m00, y = m01 / m00;
    double a = m20 / m00 - x * x + 1.0 / 12, c = m02 / m00 - y * y + 1.0 / 12;
    double b = 2 * (m11 / m00 - x * y), spread = sqrt(b * b + (a - c) * (a - c));
    blob.centre = (lpd_point){(float)(area.x + x + 0.5), (float)(area.y + y + 0.5)};
    blob.length = (float)sqrt(6 * (a + c + spread));
    blob.breadth = sqrtf(max_float((float)(6 * (a + c - spread)), 1));
    blob.angle = atan2f((float)b, (float)(a - c)) / 2 * LPD_DEGREES_PER_RADIAN;
    blob.mass = (float)m00;
    return blob;
}

lpd_rect lpd_blob_window(const lpd_blob *blob, const lpd_camshift_rules *rules) {
    float cosine = fabsf(cosf(blob->angle / LPD_DEGREES_PER_RADIAN));
    float sine = fabsf(sinf(blob->angle / LPD_DEGREES_PER_RADIAN));
    float across = rules->growth * (blob->length * cosine + blob->breadth * sine);
    float down = rules->growth * (blob->length * sine + blob->breadth * cosine);
    across = min_float(across, rules->longest) / 2;
    down = min_float(down, rules->longest) / 2;
    int32_t left = (int32_t)floorf(blob->centre.x - across);
    int32_t top = (int32_t)floorf(blob->centre.y - down);
    return (lpd_rect){left, top, (int32_t)ceilf(blob->centre.x + across) - left,
                      (int32_t)ceilf(blob->centre.y + down) - top};
}

int lpd_blob_settled(const lpd_blob *before, const lpd_blob *after,
                     const lpd_camshift_rules *rules) {
    float turn = fabsf(after->angle - before->angle);
    return fabsf(after->centre.x - before->centre.x) < rules->move &&
           fabsf(after->centre.y - before->centre.y) < rules->move &&
           fabsf(after->length - before->length) < rules->resize &&
           fabsf(after->breadth - before->breadth) < rules->resize &&
           min_float(turn, 180 - turn) < rules->turn;
}

lpd_blob lpd_camshift(const lpd_map *map, lpd_rect window, const lpd_camshift_rules *rules) {
    lpd_blob blob = lpd_blob_in(map, window);
    for (int32_t step = 1; step < rules->steps && blob.mass > 0; step++) {
        lpd_blob before = blob;
        blob = lpd_blob_in(map, lpd_blob_window(&before, rules));
        if (lpd_blob_settled(&before, &blob, rules))
            break;
    }
    return blob;
}
