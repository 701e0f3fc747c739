#include "tracking/misses.h"

#include "core/numbers.h"
#include "core/zones.h"
#include "tracking/parameters.h"

/* Takes in a region of motion. Returns whether it is the best view so far. */
static int watch(lpd_intruder *thing, const lpd_moment *now, lpd_box region) {
    lpd_rect area = now->motion->area;
    if (region.width * region.height < MISS_AREA * (float)area.width * (float)area.height ||
        lpd_motion_scenery(now->motion, region) == LPD_BACKGROUND)
        return 0;
    lpd_box frame = {0, 0, (float)now->image->width, (float)now->image->height};
    region = lpd_box_shared(region, frame);
    if (!thing->present)
        *thing = (lpd_intruder){{.slot = LPD_MAX_TRACKS, .first_seen = now->time},
                                .extent = region,
                                .present = 1,
                                .misses = thing->misses};
    thing->extent = lpd_box_enclosing(thing->extent, region);
    thing->frames = min_int(thing->frames + 1, MISS_FRAMES), thing->resting = 0;
    thing->event.last_seen = now->time;
    if (lpd_box_size(region) <= lpd_box_size(thing->event.plate.box))
        return 0;
    thing->event.plate = lpd_plate_from_box(region, 0);
    thing->event.zone = lpd_zone_of(now->options, now->image, region);
    return 1;
}

void lpd_intruder_update(lpd_intruder *thing, const lpd_tracks *tracks, const lpd_moment *now,
                         lpd_events *events) {
    int32_t row = 0, best_view = 0;
    for (lpd_box region; (region = lpd_motion_region(now->motion, &row)).width;)
        best_view |= watch(thing, now, region);
    if (best_view)
        lpd_events_add(events, now, LPD_VIEW, thing->event);
    if (!thing->present)
        return;
    EACH_TRACK (track, tracks)
        thing->explained |= track->state == LPD_CONFIRMED && track->box && track->fresh;
    int wanted = !thing->explained && thing->frames == MISS_FRAMES;
    int gone = (thing->resting += now->tick) > WAIT_IF_GONE &&
               lpd_motion_scenery(now->motion, thing->extent) == LPD_BACKGROUND;
    if (gone && wanted) {
        thing->event.passage = ++thing->misses;
        lpd_events_add(events, now, LPD_MISS, thing->event);
    }
    if (gone || thing->resting > (wanted ? MISS_WAIT : WAIT_IF_LOST))
        thing->present = 0;
}
