#include "cascade/cascade.h"

#include "core/numbers.h"

enum {
    VGA_WINDOWS = 37000,
    /* What a proposal costs in patience, by the refiner that turns it down. */
    SCOUT_COST = 1,
    JUDGE_COST = 2,
    PATIENCE_PER_PLATE = 4, /* won back: where there is one plate there may be more */
    MOST_LOOKS = 3,
    CROWD = 3 /* after this many plates, a clear one gets a single look */
};
#define SAME_PLATE_OVERLAP 0.6f
#define SAME_PLATE_GROWTH 1.3f
#define SETTLED_IOU 0.8f
/* Another look seldom moves a margin by more than this. */
#define DOUBT 2.0f
/* A plate whose margin is over this is sure, and needs no other framing. */
#define SURE 2.5f

/* Nothing of it outlasts a search. */
typedef struct {
    lpd_pyramid pyramid;
    lpd_proposals proposals;
    uint8_t *network; /* the scratch memory of each refiner in turn */
} workspace;

static float coarsest_step(float max_size) { return 1.2f * max_size / LPD_WINDOW_PLATE; }

lpd_status lpd_cascade_pyramid(lpd_pyramid *pyramid, const lpd_kernels *kernels,
                               const lpd_image *image, float min_size, float max_size) {
    return lpd_pyramid_build(pyramid, kernels, image, min_size / LPD_WINDOW_PLATE,
                             coarsest_step(max_size));
}

/* An observer's maps are made with kernels that need padded rows. */
static void plan_pyramid(lpd_pyramid *pyramid, const lpd_request *request) {
    lpd_pyramid_plan(pyramid, &request->image, request->min_size / LPD_WINDOW_PLATE,
                     coarsest_step(request->max_size), !request->observer);
}

/* In order: the pyramid, what the scan keeps, and either the rest of the scan or a refiner. */
uint64_t lpd_cascade_scratch_size(const void *model, const lpd_request *request) {
    const lpd_cascade *cascade = model;
    lpd_pyramid pyramid;
    plan_pyramid(&pyramid, request);
    lpd_scan_size scan = lpd_proposals_size(&cascade->ferns, &pyramid);
    int32_t last = max_int(cascade->scout.scratch_size, cascade->judge.scratch_size);
    return lpd_pyramid_size(&pyramid) + scan.kept + (uint64_t)max_int(last, (int32_t)scan.scanning);
}

static lpd_status scan(const lpd_cascade *cascade, workspace *work, const lpd_request *request) {
    plan_pyramid(&work->pyramid, request);
    uint8_t *after_pyramid = request->scratch + lpd_pyramid_size(&work->pyramid);
    lpd_scan_size size = lpd_proposals_size(&cascade->ferns, &work->pyramid);
    work->proposals.memory = lpd_lend(after_pyramid, (size_t)(size.kept + size.scanning));
    work->network = after_pyramid + size.kept;
    lpd_pyramid_fill(&work->pyramid, request->kernels, &request->image, request->scratch);
    return lpd_proposals_scan(&work->proposals, request->kernels, &cascade->ferns, &work->pyramid);
}

static int is_sure(const lpd_plate *plate) { return plate->score > sigmoid(SURE); }

/* Whether a box, for a plate of this size, is on one already found. One that is not sure may be a
 * part of a larger plate. */
static int is_known(const lpd_plates *found, lpd_box box, float size) {
    for (const lpd_plate *plate = found->items; plate < found->items + found->count; plate++)
        if (lpd_box_iomin(plate->box, box) >= SAME_PLATE_OVERLAP &&
            (is_sure(plate) || size < SAME_PLATE_GROWTH * lpd_box_size(plate->box)))
            return 1;
    return 0;
}

static int is_clockwise(const lpd_pose *pose) {
    return pose->across.x > 0 && pose->across.x * pose->down.y > pose->across.y * pose->down.x;
}

static void mirror(lpd_point c[4]) {
    lpd_point top = c[0], bottom = c[3];
    c[0] = c[1], c[1] = top, c[3] = c[2], c[2] = bottom;
}

static lpd_verdict look_at(const lpd_refiner *judge, workspace *work, const lpd_kernels *kernels,
                           const lpd_point corners[4], lpd_point framing, int mirrored) {
    framing.x = mirrored ? -framing.x : framing.x;
    lpd_pose pose = lpd_pose_scaled(lpd_pose_of(corners), framing);
    lpd_crop_pose(kernels, &work->pyramid, &judge->lens, &pose, work->network);
    lpd_verdict verdict = lpd_refine(judge, kernels, &pose, work->network);
    if (mirrored)
        mirror(verdict.corners);
    return verdict;
}

static float final_margin(const lpd_cascade *cascade, float scouted, float judged, lpd_box box) {
    const lpd_cascade_settings *settings = &cascade->settings;
    return settings->scout_share * scouted + (1 - settings->scout_share) * judged -
           settings->size_doubt / max_float(lpd_box_size(box), LPD_MIN_PLATE);
}

/* The judge's margin varies with the framing, so a doubtful plate gets the mean of several.
 * `judged` comes with the mean of two looks. Each further one can move it less. */
static float reconsider(const lpd_cascade *cascade, workspace *work, const lpd_request *request,
                        const lpd_verdict *judged, float scouted) {
    lpd_box box = lpd_box_around(judged->corners, 4);
    float mean = judged->margin;
    for (int32_t i = 0;; i++) {
        float margin = final_margin(cascade, scouted, mean, box), sway = 2 / (float)(i + 2);
        if (i == cascade->framing_count || margin > sway * SURE ||
            sigmoid(margin + sway * DOUBT) < request->threshold)
            return margin;
        lpd_verdict next = look_at(&cascade->judge, work, request->kernels, judged->corners,
                                   cascade->framings[i], i % 2);
        mean += (next.margin - mean) / (float)(i + 3);
    }
}

/* Looks again with each corrected pose until it settles. Every other look is mirrored, so the last
 * two err differently, and their mean is better than either. */
static lpd_plate judge(const lpd_cascade *cascade, workspace *work, const lpd_request *request,
                       const lpd_verdict *scouted, int hurried) {
    lpd_verdict last = *scouted;
    float judged = 0, margin = 0;
    for (int look = 0, done = 0; look < MOST_LOOKS && !done; look++) {
        lpd_verdict next = look_at(&cascade->judge, work, request->kernels, last.corners,
                                   (lpd_point){1, 1}, look % 2);
        lpd_box box = lpd_box_around(next.corners, 4);
        float iou = lpd_box_iou(lpd_box_around(last.corners, 4), box);
        judged = look ? (last.margin + next.margin) / 2 : next.margin;
        margin = final_margin(cascade, scouted->margin, judged, box);
        int settled = look && iou > SETTLED_IOU;
        for (int i = 0; settled && i < 4; i++)
            next.corners[i] = (lpd_point){(last.corners[i].x + next.corners[i].x) / 2,
                                          (last.corners[i].y + next.corners[i].y) / 2};
        done = settled || sigmoid(margin + DOUBT) < request->threshold ||
               (hurried && iou > SAME_PLATE_OVERLAP &&
                sigmoid(margin - DOUBT / 2) > request->threshold);
        last = next;
    }
    last.margin = judged;
    if (cascade->framing_count)
        margin = reconsider(cascade, work, request, &last, scouted->margin);
    lpd_pose pose = lpd_pose_of(last.corners);
    return lpd_plate_from_corners(last.corners, is_clockwise(&pose) ? sigmoid(margin) : -1);
}

/* Most frames with a sure plate have no other, and hardly any has a much larger one. */
static int is_outshone(const lpd_cascade_settings *settings, const lpd_proposal *proposal,
                       const lpd_proposal *first) {
    float coarser = (float)max_int(proposal->level - first->level, 0);
    float share = settings->second_share + settings->coarser_share * coarser;
    return (float)proposal->score < share * (float)first->score;
}

static lpd_fate scout(const lpd_cascade *cascade, workspace *work, const lpd_kernels *kernels,
                      const lpd_proposal *proposal, lpd_verdict *verdict) {
    const lpd_lens *lens = &cascade->scout.lens;
    lpd_pose pose = lpd_crop_proposal(kernels, &work->pyramid, lens, proposal, work->network);
    *verdict = lpd_refine(&cascade->scout, kernels, &pose, work->network);
    float sum = verdict->margin + cascade->settings.vote_worth * (float)proposal->score;
    return sum >= cascade->settings.scout_floor ? LPD_SCOUT_KEPT : LPD_SCOUT_REJECTED;
}

lpd_status lpd_cascade_search(const lpd_cascade *cascade, const lpd_request *request,
                              const lpd_cascade_shows *show, lpd_plates *found) {
    const lpd_kernels *kernels = request->kernels;
    workspace memory, *work = &memory;
    lpd_status status = scan(cascade, work, request);
    if (status)
        return status;
    if (show)
        show->scan(request, &work->pyramid, &work->proposals);

    float breadth = sqrtf(max_float((float)work->proposals.window_count / VGA_WINDOWS, 1));
    int32_t patience = (int32_t)(cascade->settings.patience * breadth), full = patience;
    lpd_proposal proposal, first = {0};
    while (patience > 0 && lpd_proposals_next(&work->proposals, &work->pyramid, &proposal)) {
        int lone = !request->thorough && found->count == 1 && is_sure(found->items);
        lpd_box spot = {proposal.centre.x - 0.5f, proposal.centre.y - 0.5f, 1, 1};
        if ((lone && is_outshone(&cascade->settings, &proposal, &first)) ||
            is_known(found, spot, LPD_WINDOW_PLATE * work->pyramid.levels[proposal.level].step))
            continue;
        lpd_verdict verdict;
        lpd_fate fate = scout(cascade, work, kernels, &proposal, &verdict);
        lpd_box box = lpd_box_around(verdict.corners, 4);
        if (fate == LPD_SCOUT_KEPT && is_known(found, box, lpd_box_size(box)))
            fate = LPD_SCOUT_REJECTED;
        if (show)
            show->scout(request->observer, &work->pyramid, &proposal, &verdict, fate);
        if (fate != LPD_SCOUT_KEPT) {
            patience -= SCOUT_COST;
            continue;
        }
        lpd_plate plate = judge(cascade, work, request, &verdict, found->count >= CROWD);
        int added = plate.score >= request->threshold && lpd_plates_add(found, plate);
        if (show)
            show->judge(request->observer, plate, added);
        if (added && found->count == 1)
            first = proposal;
        if (!added && plate.score > request->near_miss->score)
            *request->near_miss = plate;
        patience += added ? PATIENCE_PER_PLATE : -JUDGE_COST;
        /* In a crowd it adds up, since every vehicle brings its own clutter. */
        if (added && found->count <= CROWD)
            patience = min_int(patience, full);
    }
    lpd_plates_merge(found, SAME_PLATE_OVERLAP, LPD_KEEP_BEST);
    if (is_known(found, request->near_miss->box, 0))
        request->near_miss->score = 0;
    return LPD_OK;
}

static lpd_status search(const void *model, void *memory, const lpd_request *request,
                         lpd_plates *found) {
    (void)memory;
    return lpd_cascade_search(model, request, NULL, found);
}

const lpd_method lpd_silent_cascade_method = {.name = "cascade",
                                              .model_size = sizeof(lpd_cascade),
                                              .read = lpd_cascade_read,
                                              .scratch_size = lpd_cascade_scratch_size,
                                              .search = search};
