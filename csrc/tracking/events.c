#include "tracking/events.h"

static int is_update(lpd_event_kind kind, int32_t slot) {
    return kind == LPD_BETTER_VIEW || kind == LPD_STOP || kind == LPD_ZONE ||
           slot == LPD_MAX_TRACKS;
}

void lpd_events_add(lpd_events *events, const lpd_moment *now, lpd_event_kind kind,
                    lpd_event event) {
    event.kind = kind, event.time = now->time;
    if (events->updates || !is_update(kind, event.slot))
        events->items[events->count++] = event;
}
