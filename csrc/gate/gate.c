/* For whom the barrier opens, and when. docs/tracking.md explains the rules. */
#include "gate/gate.h"

#include "core/zones.h"
#include "gate/course.h"

#include <stdlib.h>

/* In seconds. */
#define MOVING_TIME 0.5f  /* a plate that has stood for less is on the move */
#define DENY_TIME 1.5f    /* of standing, after which a vehicle waits */
#define PARKED_TIME 600.f /* and after which it no longer does */
#define HELD_TIME 5.f     /* of standing, for a deny out of turn */
#define ENTERING_TIME 1.f /* a track that takes longer to become a passage is lettering */
#define STOOD_TIME 1.f    /* a plate that went out of sight after less was under way, */
#define HIDDEN_TIME 10.f  /* and is taken to have driven on after this */
#define RETURN_TIME 5.f   /* a plate that is back sooner was only lost */

typedef struct {
    int64_t track;
    lpd_course course;
    float unseen;
    int stood; /* when it was last seen */
    int arriving, leaving, held, opened;
    int denied, denied_out_of_turn;
} vehicle;

/* A queue moves by itself. What holds a vehicle may not: a sign, a parked car, a lost plate. */
typedef enum { FIRST, QUEUEING, HELD } position;

struct lpd_gate {
    lpd_side side;
    const lpd_zone *barrier;
    int32_t tracks;
    lpd_text admitted; /* by the last LPD_OPEN, */
    float absent;      /* and the time since that plate was there */
    lpd_event *events;
    lpd_pair *pairs; /* for each slot, one for every slot */
    vehicle vehicles[];
};

lpd_status lpd_gate_make(lpd_block *block, lpd_side side, const lpd_zone *barrier, int32_t tracks,
                         lpd_gate **out) {
    size_t count = (size_t)tracks;
    lpd_status status = lpd_zones_check(barrier, barrier != NULL);
    *out = NULL;
    if (status || tracks < 1 || tracks > LPD_MAX_TRACKS)
        return status ? status : LPD_ERROR_TRACKS;
    lpd_gate *gate = lpd_take(block, sizeof *gate + count * (sizeof(vehicle) + sizeof(lpd_event) +
                                                             count * sizeof(lpd_pair)));
    if (!gate)
        return LPD_ERROR_MEMORY;
    gate->side = side, gate->barrier = barrier, gate->tracks = tracks;
    gate->events = (lpd_event *)(gate->vehicles + count);
    gate->pairs = (lpd_pair *)(gate->events + count);
    *out = gate;
    return LPD_OK;
}

lpd_status lpd_gate_new(lpd_side side, const lpd_zone *barrier, int32_t tracks, lpd_gate **out) {
    return lpd_gate_make(NULL, side, barrier, tracks, out);
}

void lpd_gate_free(lpd_gate *gate) { free(gate); }

const char *lpd_deny_reason(const lpd_event *event) {
    if (event->turn != LPD_IN_TURN)
        return event->turn == LPD_NOT_FIRST ? "not first" : "not arriving";
    switch (event->text.standing) {
    case LPD_BLOCKED:
        return "blocked";
    case LPD_OUTSIDE_DATES:
        return "outside its dates";
    case LPD_OUTSIDE_HOURS:
        return "outside its hours";
    default:
        return event->text.characters[0] ? "not listed" : "not read";
    }
}

static lpd_pair *pair_of(const lpd_gate *gate, int32_t own, int32_t other) {
    return &gate->pairs[own * gate->tracks + other];
}

static int is_at_barrier(const lpd_gate *gate, const lpd_traffic *traffic, const lpd_passage *p) {
    lpd_point at = {p->place.centre.x / (float)traffic->width,
                    p->place.centre.y / (float)traffic->height};
    return p->track && p->sight != LPD_GONE &&
           (!gate->barrier || lpd_zone_holds(gate->barrier, at));
}

/* Whether a track, seen or not, may be a vehicle that others have to wait for. */
static int is_in_queue(const vehicle *its, const lpd_passage *passage) {
    if (!passage->event.passage)
        return !its->unseen && passage->event.time - passage->event.first_seen < ENTERING_TIME;
    return !its->unseen || its->stood || (!its->opened && its->unseen < HIDDEN_TIME);
}

static void follow(lpd_gate *gate, const lpd_traffic *traffic, int32_t slot) {
    const lpd_passage *passage = &traffic->slots[slot];
    vehicle *own = &gate->vehicles[slot];
    int returns = passage->sight == LPD_SEEN && own->unseen > HIDDEN_TIME && !own->stood;
    if (own->track != passage->track || returns) {
        *own = (vehicle){.track = passage->track};
        for (int32_t other = 0; other < gate->tracks; other++)
            *pair_of(gate, slot, other) = *pair_of(gate, other, slot) = (lpd_pair){.has_met = 0};
    }
    if (!own->track)
        return;
    own->unseen = passage->sight == LPD_SEEN ? 0 : own->unseen + traffic->tick;
    own->stood = own->unseen ? own->stood : passage->still >= STOOD_TIME;
    const char *text = passage->event.text.characters;
    int admitted = gate->absent < RETURN_TIME && lpd_text_same(text, gate->admitted.characters);
    int heading = lpd_course_update(&own->course, gate->side, passage, traffic);
    own->arriving = heading ? heading > 0 : own->arriving && passage->still < PARKED_TIME;
    own->leaving = heading ? heading < 0 : own->leaving;
    own->opened |= admitted;
    if (heading < 0)
        own->opened = own->denied = own->denied_out_of_turn = 0;
    if (admitted && passage->sight != LPD_GONE && is_in_queue(own, passage))
        gate->absent = heading < 0 ? RETURN_TIME : 0;
}

/* Beside another plate, a marginal one never becomes a passage, in case it is lettering. It is a
 * vehicle all the same if it has arrived, and before this one or apart from it. */
static int came_alone(const vehicle *its, const lpd_pair *pair, const lpd_passage *own,
                      const lpd_passage *other) {
    int earlier = own->event.first_seen - other->event.first_seen > ENTERING_TIME;
    return !other->event.passage && its->arriving && (earlier || !lpd_may_be_one(pair, own, other));
}

/* Behind a plate that went out of sight, a vehicle is held until it moves up. */
static position position_of(lpd_gate *gate, const lpd_traffic *traffic, int32_t slot) {
    const lpd_passage *passage = &traffic->slots[slot];
    vehicle *own = &gate->vehicles[slot];
    own->held &= passage->still >= MOVING_TIME;
    for (int32_t i = 0; i < traffic->count; i++) {
        const lpd_passage *other = &traffic->slots[i];
        const vehicle *its = &gate->vehicles[i];
        const lpd_pair *pair = pair_of(gate, slot, i);
        if (is_at_barrier(gate, traffic, other) &&
            (is_in_queue(its, other) || came_alone(its, pair, passage, other)) &&
            lpd_is_ahead(&own->course, gate->side, passage->place, other->place) &&
            !lpd_are_one(pair, passage, other)) {
            own->held = other->sight != LPD_SEEN;
            return its->arriving ? QUEUEING : HELD;
        }
    }
    return own->held ? HELD : FIRST;
}

/* Whether another plate of the same vehicle has had the answer, or is better placed to get it. */
static int is_answered(const lpd_gate *gate, const lpd_traffic *traffic, int32_t slot,
                       const lpd_event *event) {
    const lpd_passage *passage = &traffic->slots[slot];
    for (int32_t i = 0; i < traffic->count; i++) {
        const lpd_passage *other = &traffic->slots[i];
        const vehicle *its = &gate->vehicles[i];
        int denied = event->turn == LPD_IN_TURN ? its->denied : its->denied_out_of_turn;
        int clearer = its->arriving && other->event.passage && other->event.text.characters[0] &&
                      !passage->event.text.characters[0];
        if (i != slot && other->track && lpd_may_be_one(pair_of(gate, slot, i), passage, other) &&
            (its->opened || (event->kind == LPD_DENY && (denied || clearer))))
            return 1;
    }
    return 0;
}

/* Returns whether there is an event. */
static int deny(lpd_gate *gate, const lpd_traffic *traffic, int32_t slot, lpd_event *event) {
    vehicle *own = &gate->vehicles[slot];
    int in_turn = event->turn == LPD_IN_TURN;
    int *done = in_turn ? &own->denied : &own->denied_out_of_turn;
    event->kind = LPD_DENY;
    if (own->denied || *done || traffic->slots[slot].still < (in_turn ? DENY_TIME : HELD_TIME) ||
        is_answered(gate, traffic, slot, event))
        return 0;
    return *done = 1;
}

/* Returns whether there is an event. Signs and strangers that never arrived get none. */
static int decide(lpd_gate *gate, const lpd_traffic *traffic, int32_t slot, lpd_event *event) {
    const lpd_passage *passage = &traffic->slots[slot];
    vehicle *own = &gate->vehicles[slot];
    if (own->leaving || own->opened || !passage->event.passage ||
        !(own->arriving || passage->event.text.standing != LPD_UNLISTED))
        return 0;
    position place = position_of(gate, traffic, slot);
    if (place == QUEUEING || !is_at_barrier(gate, traffic, passage))
        return 0;
    *event = passage->event;
    event->turn = !own->arriving ? LPD_NOT_ARRIVING : place == HELD ? LPD_NOT_FIRST : LPD_IN_TURN;
    if (event->turn != LPD_IN_TURN || event->text.standing != LPD_IN_FORCE)
        return deny(gate, traffic, slot, event);
    if (passage->sight != LPD_SEEN || own->course.legs < 0)
        return 0;
    event->kind = LPD_OPEN, own->opened = 1;
    gate->admitted = event->text, gate->absent = 0;
    return !is_answered(gate, traffic, slot, event);
}

lpd_status lpd_gate_update(lpd_gate *gate, const lpd_traffic *traffic, const lpd_event **events,
                           int32_t *count) {
    *events = gate->events, *count = 0;
    if (traffic->count > gate->tracks)
        return LPD_ERROR_TRACKS;
    gate->absent += traffic->tick;
    for (int32_t slot = 0; slot < traffic->count; slot++)
        follow(gate, traffic, slot);
    for (int32_t slot = 0; slot < traffic->count; slot++)
        for (int32_t i = 0; traffic->slots[slot].track && i < traffic->count; i++)
            if (i != slot && traffic->slots[i].track)
                lpd_pair_update(pair_of(gate, slot, i), &traffic->slots[slot], &traffic->slots[i],
                                traffic->tick);
    for (int32_t slot = 0; slot < traffic->count; slot++)
        *count += decide(gate, traffic, slot, &gate->events[*count]);
    return LPD_OK;
}
