/* Distances are in plate sizes, growth is the logarithm of a ratio, and times are in seconds. */
#include "gate/course.h"

#include "core/numbers.h"

#include <string.h>

#define LEG 0.35f
#define LEG_GROWTH 0.1f      /* makes a move a leg, whichever way it goes on the screen */
#define GROWTH_IN_PLACE 0.3f /* is a leg with no move, as straight towards the camera */
#define GROWTH_NOISE 0.03f
#define LEAST_SLOPE 0.25f /* a flatter move at one size is across the lane */
#define LEG_MEMORY 0.8f
#define LEG_LIFE 2.0f /* of a lone leg, once its plate stands */

#define LEAST_LEAD 1.25f
#define LEAD_OF_GROWTH 3.0f
#define MOST_SIZE_AGAINST 0.5f /* a motorcycle's plate is smaller than a car's, but not by this */
#define HALF_LANE 3.5f
#define LANE_SPREAD 0.25f /* for each size ahead, since lanes bend */

#define VEHICLE_REACH 8.0f /* from a plate to its van's lettering */
#define SECOND_PLATE_REACH 2.0f
#define SLIP 0.4f
#define SLIP_SHARE 0.05f /* of the offset */
#define PARTING_TIME 0.5f
#define SHARED_WAY 5.0f
#define SHARED_WAY_TO_A_STOP 2.0f
#define STOP_TIME 0.5f

static float size_of(lpd_place place) { return sqrtf(place.width * place.height); }
static float length(lpd_point v) { return sqrtf(v.x * v.x + v.y * v.y); }
static int sign(float value) { return value > 0 ? 1 : -1; }

static lpd_point offset(lpd_point from, lpd_point to, float unit) {
    return (lpd_point){(to.x - from.x) / unit, (to.y - from.y) / unit};
}

/* 1 for nearer, -1 for farther, or 0. A cover moves one edge of a box, so only what opposite edges
 * agree on is a move, and only what both sides agree on is growth. */
static int leg_between(lpd_place a, lpd_place b) {
    float wider = logf(b.width / a.width), higher = logf(b.height / a.height), size = size_of(a);
    float growth = wider * higher <= 0 ? 0 : fabsf(wider) < fabsf(higher) ? wider : higher;
    lpd_point way = offset(a.centre, b.centre, size);
    lpd_point move = {max_float(fabsf(way.x) - fabsf(b.width - a.width) / 2 / size, 0),
                      max_float(fabsf(way.y) - fabsf(b.height - a.height) / 2 / size, 0)};
    if (fabsf(growth) >= (length(move) < LEG ? GROWTH_IN_PLACE : LEG_GROWTH))
        return sign(growth);
    /* Seen from above, lower is nearer, unless the size says otherwise, as on a ramp. */
    float support = max_float(growth * (float)sign(way.y), 0) / LEG_GROWTH;
    int steep = move.y >= LEG && move.y >= LEAST_SLOPE * (1 - support) * move.x;
    return steep && (wider + higher) / 2 * (float)sign(way.y) > -GROWTH_NOISE * (1 + move.y)
               ? sign(way.y)
               : 0;
}

static int is_whole(lpd_box box, const lpd_traffic *traffic) {
    return box.x >= 1 && box.x + box.width <= (float)traffic->width - 1 && box.y >= 1 &&
           box.y + box.height <= (float)traffic->height - 1;
}

int lpd_course_update(lpd_course *course, lpd_side side, const lpd_passage *passage,
                      const lpd_traffic *traffic) {
    lpd_place from = course->from, to = passage->place;
    if (passage->still > LEG_LIFE)
        course->legs = 0;
    if (passage->sight != LPD_SEEN || !is_whole(passage->event.plate.box, traffic))
        return 0;
    int leg = from.width ? leg_between(from, to) * (side == LPD_FRONT ? 1 : -1) : 0;
    if (leg || !from.width)
        course->from = to;
    if (!leg)
        return 0;
    course->legs = course->legs * leg > 0 ? 2 * leg : leg;
    lpd_point way = offset(from.centre, to.centre, size_of(to)), *forward = &course->forward;
    *forward = (lpd_point){LEG_MEMORY * forward->x + way.x, LEG_MEMORY * forward->y + way.y};
    if (course->legs == -2)
        *forward = (lpd_point){0, 0};
    return course->legs / 2;
}

int lpd_is_ahead(const lpd_course *course, lpd_side side, lpd_place own, lpd_place other) {
    float nearer = side == LPD_FRONT ? 1 : -1, way = length(course->forward);
    lpd_point forward =
        way < LEG ? (lpd_point){0, nearer} : offset((lpd_point){0, 0}, course->forward, way);
    lpd_point to = offset(own.centre, other.centre, size_of(other));
    float along = to.x * forward.x + to.y * forward.y, aside = to.x * forward.y - to.y * forward.x;
    float growth = nearer * logf(size_of(other) / size_of(own));
    return growth > -MOST_SIZE_AGAINST &&
           along + LEAD_OF_GROWTH * max_float(growth, 0) > LEAST_LEAD &&
           fabsf(aside) < HALF_LANE + LANE_SPREAD * along;
}

void lpd_pair_update(lpd_pair *pair, const lpd_passage *own, const lpd_passage *other, float tick) {
    if (own->sight != LPD_SEEN || other->sight != LPD_SEEN || pair->slipped >= PARTING_TIME)
        return;
    lpd_point now = offset(own->place.centre, other->place.centre, size_of(own->place));
    if (!pair->has_met)
        *pair = (lpd_pair){own->place.centre, now, .has_met = 1};
    int holds = length(now) < VEHICLE_REACH &&
                length(offset(pair->offset, now, 1)) < SLIP + SLIP_SHARE * length(now);
    pair->slipped = holds ? max_float(pair->slipped - tick, 0) : pair->slipped + tick;
}

/* Names and telephone numbers seldom mix letters and digits. */
static int is_registration(const char *text) {
    size_t all = strlen(text);
    return strspn(text, "0123456789") < all && strcspn(text, "0123456789") < all;
}

static int read_alike(const lpd_passage *own, const lpd_passage *other) {
    return lpd_text_same(own->event.text.characters, other->event.text.characters);
}

int lpd_may_be_one(const lpd_pair *pair, const lpd_passage *own, const lpd_passage *other) {
    int rivals = is_registration(own->event.text.characters) &&
                 is_registration(other->event.text.characters);
    return read_alike(own, other) || (other->sight == LPD_SEEN && pair->has_met && !pair->slipped &&
                                      !(rivals && length(pair->offset) > SECOND_PLATE_REACH));
}

int lpd_are_one(const lpd_pair *pair, const lpd_passage *own, const lpd_passage *other) {
    float way = length(offset(pair->met, own->place.centre, size_of(own->place)));
    return read_alike(own, other) ||
           (lpd_may_be_one(pair, own, other) &&
            way >= (own->still >= STOP_TIME ? SHARED_WAY_TO_A_STOP : SHARED_WAY));
}
