#include "tracking/track.h"

#include "core/numbers.h"
#include "core/zones.h"

/* Likenesses. Two plates of one style seldom reach SAME_PLATE. */
#define AKIN 0.4f
#define SAME_PLATE 0.7f
#define FIRM 0.8f
#define CERTAIN 0.88f

/* Speeds. What is slower than the first is a box's jitter; the last is about 50 km/h. */
#define LEAST_SPEED 0.6f
#define SWERVE 4.0f
#define TOP_SPEED 60.0f

/* Seconds. */
#define SMOOTHING 0.1f
#define BLINK 0.3f
#define LONGEST_GUESS 1.0f
#define RIVAL_WAIT 0.7f
#define WAIT_IF_GONE 1.0f
#define WAIT_IF_LOST 5.0f
#define WAIT_IF_COVERED 120.0f

enum { BLACKOUT = 24, WHITEOUT = 232 };

static float length(float x, float y) { return sqrtf(x * x + y * y); }
static float distance(lpd_point a, lpd_point b) { return length(a.x - b.x, a.y - b.y); }
static float size_of(const lpd_track *track) { return lpd_box_size(track->plate.box); }
static float speed_of(const lpd_track *track) {
    return length(track->velocity.x, track->velocity.y) / size_of(track);
}
static float gap_of(const lpd_track *track, const lpd_moment *now) {
    return (float)fmin(now->time - track->placed, 1e3);
}

static lpd_box box_at(const lpd_track *track, lpd_point centre) {
    lpd_box box = track->plate.box;
    return (lpd_box){centre.x - box.width / 2, centre.y - box.height / 2, box.width, box.height};
}

lpd_box lpd_track_box(const lpd_track *track) { return box_at(track, track->pose.centre); }

/* The lamp and bumper on one side, 0 or 1: a person before the plate leaves one of them in view. */
static lpd_pose flank_pose(const lpd_track *track, lpd_point plate, int side) {
    float size = size_of(track), x = plate.x + (side ? 2.4f : -2.4f) * size;
    return (lpd_pose){{x, plate.y - size / 2}, {2.4f * size, 0}, {0, 3 * size}};
}

/* A square plate has fewer characters in a row to differ, and a standing one less cause to change.
 */
static float least_likeness(const lpd_track *track) {
    int square = track->plate.box.width < 1.7f * track->plate.box.height;
    int standing = track->sightings > 1 && speed_of(track) < LEAST_SPEED;
    float least = square && standing ? CERTAIN : square || standing ? FIRM : SAME_PLATE;
    return clamp_float(CERTAIN * track->usual, AKIN, least);
}

/* Whether following found the plate, or half of it. */
static int is_recognised(const lpd_track *track) {
    return track->match.whole >= least_likeness(track) ||
           track->match.half >= max_float(0.93f * track->usual, FIRM);
}

static lpd_point expected(const lpd_track *track, const lpd_moment *now) {
    float gap = speed_of(track) < LEAST_SPEED ? 0 : min_float(gap_of(track, now), LONGEST_GUESS);
    return (lpd_point){track->pose.centre.x + gap * track->velocity.x,
                       track->pose.centre.y + gap * track->velocity.y};
}

static int is_watched(const lpd_moment *now, lpd_point point) {
    point = (lpd_point){point.x / (float)now->image->width, point.y / (float)now->image->height};
    return point.x > 0 && point.x < 1 && point.y > 0 && point.y < 1 &&
           lpd_zones_want(now->options->zones, now->options->zone_count, point);
}

/* Whether a box is clear of the frame's edges. */
static int is_whole(const lpd_moment *now, lpd_box box) {
    lpd_box room = lpd_box_grown(box, box.width / 20, box.height / 8);
    return room.x > 0 && room.y > 0 && room.x + room.width < (float)now->image->width &&
           room.y + room.height < (float)now->image->height;
}

void lpd_track_start(lpd_track *track, const lpd_moment *now, const lpd_plate *plate) {
    *track = (lpd_track){
        .zone = -1, .best_quality = -1, .usual = 1, .pose = lpd_pose_of(plate->corners)};
    track->first = track->plate = *plate;
    track->first_seen = track->placed = now->time;
}

static void stretch(lpd_point *point, float across, float down) {
    *point = (lpd_point){point->x * across, point->y * down};
}

void lpd_track_rescale(lpd_track *track, float across, float down) {
    lpd_plate *plates[] = {&track->plate, &track->first};
    lpd_point *points[] = {&track->pose.centre, &track->pose.across, &track->pose.down,
                           &track->velocity};
    for (int i = 0; i < 4; i++) {
        stretch(points[i], across, down);
        stretch(&track->plate.corners[i], across, down);
        stretch(&track->first.corners[i], across, down);
    }
    for (int i = 0; i < 2; i++)
        *plates[i] = lpd_plate_from_corners(plates[i]->corners, plates[i]->score);
}

lpd_direction lpd_track_direction(const lpd_track *track) {
    lpd_pose from = lpd_pose_of(track->first.corners), to = track->pose;
    float x = to.centre.x - from.centre.x, y = to.centre.y - from.centre.y;
    float growth = length(to.across.x, to.across.y) - length(from.across.x, from.across.y);
    if (fabsf(growth) > max_float(length(x, y), 0.4f * size_of(track)))
        return growth > 0 ? LPD_NEARER : LPD_FARTHER;
    if (length(x, y) < 0.15f * size_of(track))
        return LPD_STILL;
    return fabsf(x) > fabsf(y) ? (x > 0 ? LPD_RIGHT : LPD_LEFT) : y > 0 ? LPD_DOWN : LPD_UP;
}

/* The last look may have been taken as something began to cover the plate, so the best view's
 * gets a chance too. */
static lpd_match recognise(const lpd_track *track, const lpd_moment *now, const lpd_pose *pose) {
    lpd_match last = lpd_thumbnail_find(&track->look, now->image, pose);
    if (last.whole >= least_likeness(track))
        return last;
    lpd_match best = lpd_thumbnail_find(&track->best_look, now->image, pose);
    return best.whole > last.whole ? best : last;
}

lpd_box lpd_track_follow(lpd_track *track, const lpd_moment *now) {
    lpd_pose pose = track->pose;
    pose.centre = expected(track, now);
    track->match = recognise(track, now, &pose);
    if (track->match.whole < AKIN)
        track->match.centre = pose.centre;
    return box_at(track, track->match.centre);
}

int lpd_track_is_firm(const lpd_track *track, const lpd_moment *now) {
    return track->passage && track->match.whole >= max_float(FIRM, least_likeness(track)) &&
           now->time - track->sighted < BLINK / 2;
}

/* Moves the plate's supposed place to where the vehicle's flanks put it, if either is found. */
static int find_vehicle(const lpd_track *track, const lpd_moment *now, lpd_point *place) {
    lpd_point start = *place;
    float best = SAME_PLATE;
    for (int side = 0; side < 2; side++) {
        lpd_pose flank = flank_pose(track, start, side);
        lpd_match match = lpd_thumbnail_find(&track->flanks[side], now->image, &flank);
        if (match.whole > best)
            *place = (lpd_point){start.x + match.centre.x - flank.centre.x,
                                 start.y + match.centre.y - flank.centre.y};
        best = max_float(best, match.whole);
    }
    return best > SAME_PLATE;
}

/* How far a point is from the way ahead: the vehicle may have stopped, or doubled its pace. */
static float off_course(const lpd_track *track, const lpd_moment *now, lpd_point point) {
    lpd_point from = track->pose.centre, to = expected(track, now);
    float x = to.x - from.x, y = to.y - from.y;
    float along = ((point.x - from.x) * x + (point.y - from.y) * y) / (x * x + y * y + 1e-3f);
    along = clamp_float(along, 0, 2);
    return distance(point, (lpd_point){from.x + along * x, from.y + along * y});
}

/* Tries the track's own shape at the box's centre, then the box's. Corners are a few per cent off,
 * which at the plate's ends is a whole stroke. */
static float likeness_at(const lpd_track *track, const lpd_moment *now, lpd_pose pose,
                         float enough) {
    static const float stretches[] = {1, 0.95f, 1.05f, 0.9f, 1.1f};
    lpd_pose tried = {pose.centre, track->pose.across, track->pose.down};
    tried.centre = recognise(track, now, &tried).centre; /* to a fraction of a sample */
    float best = recognise(track, now, &tried).whole;
    for (int i = 0; i < 5 && best < enough; i++) {
        tried = pose;
        stretch(&tried.across, stretches[i], stretches[i]);
        best = max_float(best, recognise(track, now, &tried).whole);
    }
    return best;
}

static int is_in_place(const lpd_track *track, lpd_box box) {
    return lpd_box_iomin(box, box_at(track, track->match.centre)) > 0.5f;
}

/* Whether to keep the plate's shape and looks rather than take them from this box, and if so its
 * true place. As it is covered, its boxes shrink and their centre seems to move; and looks taken
 * then would follow the cover. */
static int keeps_shape(const lpd_track *track, const lpd_moment *now, lpd_box box,
                       lpd_point *place) {
    float width = box.width / track->plate.box.width, height = box.height / track->plate.box.height;
    if (!track->passage || !is_in_place(track, box))
        return 0;
    *place = expected(track, now);
    if (track->match.whole < FIRM && speed_of(track) < 3 * LEAST_SPEED &&
        find_vehicle(track, now, place))
        return 1;
    *place = track->match.centre;
    int narrowed = width < 0.75f && height > 1.2f * width;
    if (track->match.whole >= FIRM && speed_of(track) < LEAST_SPEED)
        return width < 1.15f;
    return width * height < 1 && (narrowed || track->match.half >= FIRM);
}

/* Whether a box is where a hidden, moving plate cannot be: then it is the next vehicle's. */
static int is_left_behind(const lpd_track *track, const lpd_moment *now, lpd_point point) {
    lpd_point from = track->pose.centre, v = track->velocity;
    float ahead = ((point.x - from.x) * v.x + (point.y - from.y) * v.y) / length(v.x, v.y);
    return ahead < -size_of(track) ||
           (!is_watched(now, expected(track, now)) && ahead < -size_of(track) / 3);
}

float lpd_track_fit(const lpd_track *track, const lpd_moment *now, const lpd_plate *plate) {
    lpd_pose pose = lpd_pose_of(plate->corners);
    float size = max_float(size_of(track), lpd_box_size(plate->box)), gap = gap_of(track, now);
    float ratio = size / min_float(size_of(track), lpd_box_size(plate->box));
    float nearness = size / (size + distance(pose.centre, track->match.centre));
    int in_place = is_in_place(track, plate->box);
    /* One plate cannot take another's course within a blink, so there a doubtful look will do. */
    int unbroken = now->time - track->last_seen < clamp_float(1.5f * now->interval, BLINK, 1);
    int moving = speed_of(track) > 2 * LEAST_SPEED;
    int changing = moving || !track->passage || !is_whole(now, plate->box);
    if (in_place && ratio < 2 && (is_recognised(track) || (unbroken && changing)))
        return max_float(track->match.whole, AKIN) + nearness;

    if (moving && track->passage && is_left_behind(track, now, pose.centre))
        return 0;
    float astray = off_course(track, now, pose.centre) / size;
    float adrift = (float)fmin(now->time - track->last_seen, LONGEST_GUESS);
    int unknown = track->sightings < 2;
    int likely = astray < 1 + (unknown ? TOP_SPEED : SWERVE + speed_of(track) / 2) * adrift;
    int possible = unbroken && astray < 1 + TOP_SPEED * adrift;
    if (!(likely || possible) || ratio > 1.6f + 4 * min_float(adrift, 0.5f))
        return 0;
    int on_course = unbroken && (unknown || (moving && astray < 1 + speed_of(track) * gap / 4));
    float least = max_float(on_course ? AKIN : least_likeness(track), likely ? 0 : FIRM);
    float likeness = likeness_at(track, now, pose, max_float(least, SAME_PLATE));
    return likeness >= least ? likeness + nearness : 0;
}

int lpd_track_may_own(const lpd_track *track, const lpd_moment *now, const lpd_track *rival) {
    float size = size_of(track), age = (float)(now->time - rival->first_seen);
    lpd_box box = lpd_track_box(track), around = lpd_box_grown(box, size, 1.5f * size);
    if (lpd_box_iomin(around, rival->first.box) < 0.5f ||
        lpd_box_iomin(around, rival->plate.box) < 0.5f)
        return 0;
    if (track->state == LPD_TRACK_SEEN) /* a badge or a grille, if it does not last */
        return rival->evidence < 4;
    if (track->state == LPD_TRACK_COVERED && size_of(rival) < 0.8f * size)
        return age < WAIT_IF_LOST;
    return age < RIVAL_WAIT &&
           (track->state == LPD_TRACK_COVERED || lpd_box_iomin(box, rival->plate.box) > 0.5f);
}

int lpd_track_take_over(lpd_track *track, const lpd_track *rival) {
    float gap = (float)(rival->first_seen - track->last_seen), size = size_of(track);
    int next = track->state != LPD_TRACK_SEEN && gap > 0 && gap < BLINK;
    lpd_box reach = lpd_box_grown(track->sighting.box, size, size);
    if (!next || speed_of(rival) < 2 * LEAST_SPEED || size_of(rival) < 0.7f * size ||
        lpd_box_iomin(reach, rival->first.box) < 0.5f)
        return 0;
    lpd_track old = *track;
    *track = *rival;
    track->passage = old.passage, track->zone = old.zone;
    track->first = old.first, track->first_seen = old.first_seen;
    track->best = old.best, track->best_quality = old.best_quality,
    track->best_look = old.best_look;
    return 1;
}

static void move(lpd_track *track, const lpd_moment *now, lpd_point to) {
    float gap = gap_of(track, now);
    /* The first step has no earlier one to be smoothed with. */
    float span = track->sightings < 2 ? max_float(gap, SMOOTHING / 3) : max_float(gap, SMOOTHING);
    lpd_point from = track->pose.centre, *velocity = &track->velocity;
    velocity->x += (to.x - from.x - velocity->x * gap) / span;
    velocity->y += (to.y - from.y - velocity->y * gap) / span;
    track->pose.centre = to;
    track->placed = now->time;
    track->lost = 0;
}

static void mark_seen(lpd_track *track, const lpd_moment *now) {
    track->state = LPD_TRACK_SEEN;
    track->last_seen = now->time;
    track->unseen = 0;
}

/* A box well over the threshold counts 1. A narrow one counts less when frames come quickly, since
 * they then repeat each other's mistakes. One under it counts against a thing that stands still:
 * given months, any sign would otherwise pass. */
static float evidence_of(const lpd_track *track, const lpd_moment *now, float score) {
    float threshold = now->options->threshold;
    if (score < threshold)
        return speed_of(track) > 2 * LEAST_SPEED ? 0 : -0.25f;
    return score >= (1 + threshold) / 2 ? 1 : clamp_float(now->interval / 0.15f, 0.67f, 1);
}

static float quality_of(const lpd_moment *now, const lpd_plate *plate, const lpd_pose *pose) {
    int whole = is_whole(now, plate->box);
    return lpd_sharpness(now->image, pose) * powf(plate->score, 8) * (whole ? 1 : 1e-4f);
}

static void learn_looks(lpd_track *track, const lpd_moment *now) {
    if (track->sightings) {
        float likeness = track->match.whole;
        if (likeness < FIRM) /* perhaps only because it has grown */
            likeness = max_float(likeness,
                                 lpd_thumbnail_find(&track->look, now->image, &track->pose).whole);
        track->usual += (likeness - track->usual) / 4;
    }
    lpd_thumbnail_take(&track->look, now->image, &track->pose);
    for (int side = 0; side < 2; side++) {
        lpd_pose flank = flank_pose(track, track->pose.centre, side);
        lpd_thumbnail_take(&track->flanks[side], now->image, &flank);
    }
}

int lpd_track_sighted(lpd_track *track, const lpd_moment *now, const lpd_plate *plate) {
    lpd_pose pose = lpd_pose_of(plate->corners);
    lpd_point place = track->match.centre;
    int kept = keeps_shape(track, now, plate->box, &place), firm = track->match.whole >= FIRM;
    /* A look is placed more steadily than a box, so it gives the better speed. */
    move(track, now, kept || (firm && is_in_place(track, plate->box)) ? place : pose.centre);
    track->sighted = now->time;
    mark_seen(track, now);
    track->sighting = *plate;
    track->evidence = clamp_float(track->evidence + evidence_of(track, now, plate->score), 0, 8);
    if (kept && !firm)
        return 0;
    if (!kept) {
        track->pose = pose;
        track->plate = *plate;
        learn_looks(track, now);
        track->sightings = min_int(track->sightings + 1, 2);
    }

    float quality = quality_of(now, plate, &pose);
    if (quality <= 1.02f * track->best_quality)
        return 0;
    track->best = *plate;
    track->best_quality = quality;
    lpd_thumbnail_take(&track->best_look, now->image, &pose);
    return 1;
}

void lpd_track_unchanged(lpd_track *track, const lpd_moment *now) {
    move(track, now, track->pose.centre);
    mark_seen(track, now);
}

/* Follows the vehicle instead, or takes it to be there if darkness or glare hides everything. */
static int is_covered(lpd_track *track, const lpd_moment *now) {
    lpd_point place = expected(track, now);
    int traceable = speed_of(track) < LEAST_SPEED || gap_of(track, now) < 2 * BLINK;
    if (traceable && find_vehicle(track, now, &place) && is_watched(now, place)) {
        move(track, now, place);
        return 1;
    }
    lpd_thumbnail look;
    lpd_thumbnail_take(&look, now->image, &track->pose);
    return speed_of(track) < LEAST_SPEED &&
           (look.brightness < BLACKOUT || look.brightness > WHITEOUT);
}

static int shows_lane(const lpd_track *track, const lpd_moment *now) {
    float margin = size_of(track) / 2;
    return lpd_changes_show_lane(now->changes, lpd_box_grown(lpd_track_box(track), margin, margin));
}

void lpd_track_missed(lpd_track *track, const lpd_moment *now, int taken) {
    lpd_point place = track->match.centre;
    int near = distance(place, lpd_pose_of(track->plate.corners).centre) < size_of(track) / 2;
    track->evidence = max_float(track->evidence - 0.5f, 0);
    if (track->passage && !taken &&
        track->match.whole >= max_float(SAME_PLATE, least_likeness(track)) &&
        (near || is_watched(now, place))) {
        move(track, now, place);
        mark_seen(track, now);
        return;
    }
    /* A break in the video says nothing about the vehicle. */
    float interval = min_float(now->interval, WAIT_IF_GONE / 2);
    int covered = track->passage && !taken && !shows_lane(track, now) && is_covered(track, now);
    track->state = covered ? LPD_TRACK_COVERED : LPD_TRACK_LOST;
    track->unseen += interval;
    track->lost += covered ? 0 : interval;
}

int lpd_track_is_over(const lpd_track *track, const lpd_moment *now) {
    if (!track->passage)
        return track->unseen > BLINK;
    if (track->lost < WAIT_IF_GONE || track->state != LPD_TRACK_LOST)
        return track->unseen > WAIT_IF_COVERED;
    return track->lost > WAIT_IF_LOST || !is_watched(now, expected(track, now)) ||
           shows_lane(track, now);
}
