#include "tracking/track.h"

#include "core/numbers.h"
#include "tracking/parameters.h"

enum { LAST, BEST }; /* looks */

static float dot(lpd_point a, lpd_point b) { return a.x * b.x + a.y * b.y; }
static float length(lpd_point v) { return sqrtf(dot(v, v)); }
static lpd_point minus(lpd_point a, lpd_point b) { return (lpd_point){a.x - b.x, a.y - b.y}; }
static lpd_point plus(lpd_point a, float times, lpd_point b) {
    return (lpd_point){a.x + times * b.x, a.y + times * b.y};
}

float lpd_pose_size(const lpd_pose *pose) {
    return max_float(sqrtf(length(pose->across) * length(pose->down)), 1);
}

float lpd_pose_distance(const lpd_pose *from, const lpd_pose *to) {
    float a = lpd_pose_size(from), b = lpd_pose_size(to),
          way = length(minus(to->centre, from->centre));
    return length((lpd_point){way / min_float(a, b), SIZE_WEIGHT * logf(a / b)});
}

lpd_box lpd_pose_box(const lpd_pose *pose, float margin) {
    margin *= lpd_pose_size(pose);
    return lpd_box_grown((lpd_box){pose->centre.x, pose->centre.y, 0, 0},
                         (fabsf(pose->across.x) + fabsf(pose->down.x)) / 2 + margin,
                         (fabsf(pose->across.y) + fabsf(pose->down.y)) / 2 + margin);
}

/* As a standing plate is covered its boxes shrink, and their centre seems to move. */
static int is_standing(const lpd_track *track) {
    return lpd_box_iomin(lpd_pose_box(&track->stand, 0), lpd_pose_box(&track->pose, 0)) >
           STANDING_OVERLAP;
}

void lpd_track_start(lpd_tracks *tracks, int32_t slot, const lpd_plate *box, double time) {
    lpd_pose pose = lpd_pose_of(box->corners);
    lpd_event event = {.slot = slot, .zone = -1, .first_seen = time};
    tracks->used = max_int(tracks->used, slot + 1);
    tracks->items[slot] =
        (lpd_track){event,     box,          LPD_TENTATIVE,  LPD_SEEN,    ++tracks->started,
                    .hits = 1, .pose = pose, .origin = pose, .rest = pose};
}

int lpd_track_is_there(const lpd_track *track) {
    return track->sight == LPD_SEEN || track->sight == LPD_COVERED;
}

int lpd_track_is_unbroken(const lpd_track *track) {
    return track->unseen <=
           (is_standing(track) || track->sight == LPD_GONE ? UNBROKEN_TIME : COASTING_TIME);
}

int lpd_track_crosses(const lpd_track *track, const lpd_track *old) {
    lpd_pose now = lpd_pose_of(track->box->corners);
    return old->parked && old->sight != LPD_GONE &&
           lpd_pose_distance(&track->origin, &old->pose) > GATE &&
           lpd_pose_distance(&track->origin, &now) > GATE;
}

static lpd_pose predict(const lpd_track *track) {
    lpd_pose pose = track->pose;
    pose.centre = plus(pose.centre, track->gap, track->velocity);
    return pose;
}

lpd_box lpd_track_way(const lpd_track *track) {
    lpd_pose ahead = predict(track);
    return lpd_box_enclosing(lpd_pose_box(&track->pose, VEHICLE_MARGIN),
                             lpd_pose_box(&ahead, VEHICLE_MARGIN));
}

static int is_under_way(const lpd_track *track) {
    return length(track->velocity) > UNDER_WAY * lpd_pose_size(&track->pose);
}

/* What turns up behind a plate that was under way is the next vehicle. */
static int is_left_behind(const lpd_track *track, const lpd_pose *box) {
    float size = lpd_pose_size(&track->pose), speed = length(track->velocity);
    return track->gap > UNBROKEN_TIME && is_under_way(track) && !is_standing(track) &&
           dot(minus(box->centre, track->pose.centre), track->velocity) < -GATE * size * speed;
}

/* The course is a line: the vehicle may have stopped, or doubled its pace. */
float lpd_track_cost(const lpd_track *track, const lpd_plate *plate, int wide) {
    lpd_pose box = lpd_pose_of(plate->corners), nearest = track->pose;
    if (is_left_behind(track, &box))
        return INFINITY;
    lpd_point step = minus(predict(track).centre, nearest.centre);
    lpd_point off = minus(box.centre, nearest.centre);
    float along = dot(off, step) / (dot(step, step) + 1e-3f);
    nearest.centre = plus(nearest.centre, clamp_float(along, 0, 2), step);
    float swerve = !wide ? 0 : track->has_speed ? SWERVE : UNKNOWN_SPEED;
    float gate = GATE + swerve * min_float(track->gap, WIDEST_GAP);
    /* A detector may give all of a plate in one frame, and half of it in the next. */
    float iou = lpd_box_iou(lpd_pose_box(&track->pose, 0), plate->box);
    return min_float(lpd_pose_distance(&nearest, &box) / gate, iou > SAME_IOU ? 1 - iou : INFINITY);
}

/* The last look may have been taken as something began to cover the plate, so the best view's
 * gets a chance too. */
static float find_plate(const lpd_track *track, const lpd_moment *now, lpd_pose *pose) {
    return lpd_template_find(track->looks, 2, now->image, pose);
}

float lpd_track_recognise(const lpd_track *track, const lpd_moment *now, const lpd_plate *plate) {
    float cost = max_float(lpd_track_cost(track, plate, 1), 1), found = 0;
    float needed = NCC_SAME + NCC_PER_GATE * log2f(cost);

    for (int stretch = -1; stretch <= 1 && needed < 1 && now->image->data; stretch++) {
        lpd_pose pose = lpd_pose_of(plate->corners);
        pose.across = plus(pose.across, STRETCH * (float)stretch, pose.across);
        found = max_float(found, find_plate(track, now, &pose));
    }
    return found - needed;
}

int lpd_track_is_in_place(const lpd_track *track, const lpd_moment *now, const lpd_plate *box) {
    lpd_pose pose = track->stand;
    return track->parked && now->image->data && !lpd_box_iou(lpd_pose_box(&pose, 0), box->box) &&
           find_plate(track, now, &pose) >= NCC_FOLLOW;
}

/* Once something hides a parked plate, a box near its place is as likely that thing's. Nor does a
 * parked plate swerve, unless the video froze while it was under way. */
int lpd_track_may_take(const lpd_track *track, const lpd_moment *now, const lpd_plate *box,
                       int strong) {
    int wide = strong && track->fresh && (!track->parked || is_under_way(track));
    int doubtful = track->parked && track->sight == LPD_COVERED &&
                   lpd_box_iou(lpd_pose_box(&track->stand, 0), box->box) < VERY_PLACE;
    return lpd_track_is_unbroken(track) && !doubtful && lpd_track_cost(track, box, wide) < 1 &&
           !lpd_track_is_in_place(track, now, box);
}

/* The lamp and bumper on one side, 0 or 1: a person before the plate leaves one of them in view. */
static lpd_pose flank_of(const lpd_pose *plate, int side) {
    float size = lpd_pose_size(plate);
    lpd_point offset = {side ? FLANK_OFFSET : -FLANK_OFFSET, -0.5f};
    return (lpd_pose){plus(plate->centre, size, offset), {FLANK_OFFSET * size, 0}, {0, 3 * size}};
}

static void move(lpd_track *track, const lpd_pose *to) {
    lpd_point step = minus(to->centre, track->pose.centre);
    if (length(step) > JITTER * lpd_pose_size(to)) {
        float span = max_float(track->gap, SMOOTHING);
        track->velocity = plus(track->velocity, 1 / span, plus(step, -track->gap, track->velocity));
        track->pose.centre = to->centre, track->gap = 0, track->has_speed = 1;
    }
    track->pose.across = to->across, track->pose.down = to->down;
    if (lpd_pose_distance(&track->rest, to) > REST_RADIUS)
        track->rest = *to, track->still = 0;
}

static int is_whole(const lpd_pose *pose, const lpd_image *image, float margin) {
    lpd_box room = lpd_pose_box(pose, margin);
    return room.x > 0 && room.y > 0 && room.x + room.width < (float)image->width &&
           room.y + room.height < (float)image->height;
}

/* Without a box: seeks the plate by its look, and failing that a reason why it does not show. */
static lpd_sight follow(lpd_track *track, const lpd_moment *now) {
    if (is_standing(track))
        track->pose = track->stand, track->velocity = (lpd_point){0, 0};
    lpd_pose plate = predict(track), ahead = plate;
    if (!lpd_is_watched(now->options, now->image, plate.centre, ZONE_SLACK * lpd_pose_size(&plate)))
        return LPD_GONE;
    if (!now->image->data)
        return LPD_LOST;
    if (find_plate(track, now, &plate) >= NCC_FOLLOW)
        return move(track, &plate), LPD_SEEN;
    if (is_under_way(track) && !is_whole(&ahead, now->image, 0))
        return LPD_GONE;
    lpd_scenery scenery = lpd_motion_scenery(now->motion, lpd_track_way(track));
    if (scenery == LPD_BACKGROUND)
        return LPD_GONE;
    /* What stood cannot have left unseen while something hides it. */
    if (scenery == LPD_FOREGROUND && is_standing(track))
        return LPD_COVERED;
    for (int side = 0; side < 2; side++) {
        lpd_pose start = flank_of(&ahead, side), flank = start;
        if (lpd_template_find(&track->flanks[side], 1, now->image, &flank) >= NCC_FOLLOW) {
            /* A parked plate's flank may have been taken of the vehicle that now crosses it. */
            if (!track->parked)
                ahead.centre = plus(ahead.centre, 1, minus(flank.centre, start.centre));
            return move(track, &ahead), LPD_COVERED;
        }
    }
    return LPD_LOST;
}

/* Keeps the looks of the track's box. Returns whether it is the best view so far. */
static int take_looks(lpd_track *track, const lpd_image *image, const lpd_pose *pose) {
    lpd_pose flanks[] = {flank_of(pose, 0), flank_of(pose, 1)};
    if (image->data) {
        lpd_template_take(&track->looks[LAST], image, pose);
        for (int side = 0; side < 2; side++)
            lpd_template_take(&track->flanks[side], image, &flanks[side]);
    }
    float detail = image->data ? lpd_sharpness(image, pose) : lpd_pose_size(pose);
    float quality =
        (detail + 1) * powf(track->box->score, 8) * (is_whole(pose, image, 0.1f) ? 1 : 1e-4f);
    if (quality < BETTER_VIEW * track->quality)
        return 0;
    track->best = *track->box, track->quality = quality, track->looks[BEST] = track->looks[LAST];
    return 1;
}

int lpd_track_update(lpd_track *track, const lpd_moment *now) {
    lpd_pose pose = track->box ? lpd_pose_of(track->box->corners) : track->pose;
    track->still += lpd_track_is_there(track) ? now->tick : 0;
    if (track->box)
        move(track, &pose), track->sight = LPD_SEEN, track->event.plate = *track->box;
    else if (track->fresh && track->sight != LPD_GONE)
        track->sight = track->state == LPD_CONFIRMED ? follow(track, now) : LPD_LOST;
    track->unseen += now->tick;
    track->lost = lpd_track_is_there(track) ? 0 : track->lost + now->tick;
    if (track->sight == LPD_SEEN)
        track->unseen = 0, track->event.last_seen = now->time;
    float share =
        is_standing(track) ? lpd_pose_size(&track->pose) / lpd_pose_size(&track->stand) : 1;
    if (track->still >= STANDING_TIME && share >= 1 && lpd_track_is_there(track))
        track->stand = track->pose;
    track->parked = track->state == LPD_CONFIRMED && is_standing(track) &&
                    (track->parked || track->still >= STOP_TIME);
    track->has_speed |= track->still >= STOP_TIME;
    /* While nothing changes the video may be frozen, and the plate still under way. */
    if (track->still >= STOP_TIME && track->fresh && track->sight == LPD_SEEN)
        track->velocity = (lpd_point){0, 0}, track->gap = 0;
    return track->box && share > WHOLE_SHARE && take_looks(track, now->image, &pose);
}

lpd_direction lpd_track_direction(const lpd_track *track) {
    lpd_point way = minus(track->pose.centre, track->origin.centre);
    float growth = length(track->pose.across) - length(track->origin.across);
    if (fabsf(growth) > max_float(length(way), 0.4f * lpd_pose_size(&track->pose)))
        return growth > 0 ? LPD_NEARER : LPD_FARTHER;
    if (length(way) < 0.15f * lpd_pose_size(&track->pose))
        return LPD_STILL;
    if (fabsf(way.x) > fabsf(way.y))
        return way.x > 0 ? LPD_RIGHT : LPD_LEFT;
    return way.y > 0 ? LPD_DOWN : LPD_UP;
}

lpd_place lpd_track_place(const lpd_track *track) {
    const lpd_pose *pose = &track->pose;
    return (lpd_place){pose->centre, max_float(length(pose->across), 1),
                       max_float(length(pose->down), 1)};
}

void lpd_track_rescale(lpd_track *track, float across, float down) {
    lpd_pose *poses[] = {&track->pose, &track->origin, &track->rest, &track->stand, &track->stop};
    for (int i = 0; i < 5; i++) {
        poses[i]->centre.x *= across, poses[i]->across.x *= across, poses[i]->down.x *= across;
        poses[i]->centre.y *= down, poses[i]->across.y *= down, poses[i]->down.y *= down;
    }
}
