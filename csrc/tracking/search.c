#include "tracking/search.h"

#include "core/numbers.h"
#include "tracking/parameters.h"

int lpd_is_strong(const lpd_moment *now, const lpd_plate *box) {
    return box && lpd_scope_wants(&now->scope, now->options, now->image, box);
}

int lpd_is_wanted(const lpd_moment *now, const lpd_plate *box) {
    lpd_scope lenient = now->scope;
    lenient.threshold = 0;
    return box && lpd_scope_wants(&lenient, now->options, now->image, box);
}

static lpd_scope narrowed(const lpd_scope *all, lpd_box area, float smallest, float largest) {
    return (lpd_scope){lpd_box_shared(all->area, area),
                       max_float(smallest, WEAK_SIZE * all->min_size),
                       min_float(largest, all->max_size), WEAK_SCORE * all->threshold};
}

/* Whether a detector that searched this scope would come upon the plate. */
static int is_within(const lpd_scope *scope, const lpd_image *image, const lpd_plate *plate) {
    lpd_rect part = lpd_search_area(image, scope->area);
    float x = plate->box.x + plate->box.width / 2 - (float)part.x;
    float y = plate->box.y + plate->box.height / 2 - (float)part.y, size = lpd_box_size(plate->box);
    return x > 0 && x < (float)part.width && y > 0 && y < (float)part.height &&
           size >= (1 - SIZE_SLACK) * scope->min_size && size <= (1 + SIZE_SLACK) * scope->max_size;
}

static void keep(const lpd_moment *now, const lpd_scope *scope, const lpd_plate *plate,
                 lpd_plates *found) {
    lpd_pose pose = lpd_pose_of(plate->corners);
    if (plate->score >= scope->threshold &&
        lpd_is_watched(now->options, now->image, pose.centre, ZONE_SLACK * lpd_pose_size(&pose)))
        lpd_plates_add(found, *plate);
}

static lpd_status search(const lpd_moment *now, lpd_scope scope, lpd_plates *found) {
    for (int32_t i = 0; i < now->given_count; i++)
        if (is_within(&scope, now->image, &now->given[i].plate))
            keep(now, &scope, &now->given[i].plate, found);
    if (!now->detector)
        return LPD_OK;
    lpd_plates plates;
    lpd_status status = lpd_detector_search(now->detector, now->image, &scope, &plates);
    for (int32_t i = 0; i < plates.count; i++)
        keep(now, &scope, &plates.items[i], found);
    return status;
}

/* Smaller plates cost three times as much to find, so they are sought only where one should be. */
static lpd_status search_near(const lpd_moment *now, const lpd_track *track, lpd_plates *found) {
    for (const lpd_plate *box = found->items; box < found->items + found->count; box++)
        if (lpd_is_strong(now, box) && lpd_track_cost(track, box, 0) < 1)
            return LPD_OK;
    float size = lpd_pose_size(&track->pose);
    return search(now,
                  narrowed(&now->scope, lpd_track_way(track), size / SIZE_RANGE, size * SIZE_RANGE),
                  found);
}

/* Away from the tracks, a weak box is of use only if a list may vouch for it. */
static lpd_status search_area(const lpd_moment *now, lpd_box area, lpd_plates *found) {
    lpd_scope scope = narrowed(&now->scope, area, now->scope.min_size, INFINITY);
    if (!lpd_reading_matches(now))
        scope.threshold = now->scope.threshold;
    return search(now, scope, found);
}

/* A part of a plate passes for a whole one, so the area takes in each plate that it would cut. */
static lpd_box area_around(lpd_tracks *tracks, const lpd_moment *now, lpd_box changed) {
    lpd_box area = lpd_box_grown(changed, 2 * now->scope.min_size, now->scope.min_size);
    lpd_rect part = lpd_search_area(now->image, area);
    lpd_box searched = {(float)part.x, (float)part.y, (float)part.width, (float)part.height};
    EACH_TRACK (track, tracks)
        if (track->sight == LPD_SEEN && lpd_box_iomin(searched, lpd_pose_box(&track->pose, 0)) > 0)
            area = lpd_box_enclosing(area, lpd_pose_box(&track->pose, PLATE_MARGIN));
    return area;
}

/* After a change of scene, only a passage is worth a search of its own. */
static int is_sought(const lpd_moment *now, const lpd_track *track) {
    const lpd_motion *motion = now->motion;
    int new_scene =
        motion && (float)motion->changed > NEW_SCENE * (float)(motion->columns * motion->rows);
    return track->fresh && lpd_track_is_unbroken(track) &&
           (track->state == LPD_CONFIRMED || !new_scene);
}

/* A repeated frame is no evidence. Yet a new plate may be standing, as at start-up. */
static int is_fresh(const lpd_moment *now, const lpd_track *track) {
    float wait = track->event.plate.score > SURE_SCORE ? CONFIRM_TIME : DOUBT_TIME;
    return !now->motion || track->sight != LPD_SEEN ||
           lpd_motion_touches(now->motion, lpd_pose_box(&track->pose, 0)) ||
           (track->state == LPD_TENTATIVE && track->since_hit >= wait);
}

lpd_status lpd_search_frame(lpd_tracks *tracks, const lpd_moment *now, int full,
                            lpd_plates *found) {
    int32_t row = 0;
    found->count = 0;
    lpd_status status = full ? search_area(now, now->scope.area, found) : LPD_OK;
    for (lpd_box region; !full && !status && (region = lpd_motion_region(now->motion, &row)).width;)
        status = search_area(now, area_around(tracks, now, region), found);
    EACH_TRACK (track, tracks) {
        track->fresh = is_fresh(now, track), track->box = NULL;
        if (!status && is_sought(now, track))
            status = search_near(now, track, found);
    }
    lpd_plates_merge(found, SAME_BOX, LPD_KEEP_BEST);
    return status;
}

lpd_status lpd_search_prepare(const lpd_moment *now) {
    lpd_scope widest = narrowed(&now->scope, now->scope.area, 0, INFINITY);
    return now->detector ? lpd_detector_prepare(now->detector, now->image, &widest) : LPD_OK;
}
