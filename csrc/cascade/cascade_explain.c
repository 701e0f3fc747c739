/* Shows the cascade's stages to an observer. */
#include "cascade/cascade.h"

#include "imgproc/acc.h"
#include "core/explain.h"
#include "imgproc/gradient.h"
#include "core/numbers.h"

enum { FAINTEST_SCORE = 48 };

static const char *const fates[LPD_FATES] = {"proposals", "scout rejected", "scout kept",
                                             "judge rejected", "judge kept"};

/* The channels never hold a whole map, so the maps are made again here, as they would be: from the
 * mean of each two rows. */
static void show_edges(const lpd_request *request, const lpd_level *level, uint8_t threshold,
                       const lpd_plane scratch[2]) {
    const lpd_plane *luma = &level->plane;
    for (int32_t y = 0; y < luma->height; y++)
        request->kernels->blend(luma->data + (y & ~1) * luma->stride,
                                luma->data + min_int(y | 1, luma->height - 1) * luma->stride,
                                scratch[0].data + y * luma->stride, luma->width);
    lpd_gradient(request->kernels, &scratch[0], &scratch[1]);
    lpd_acc_map(request->kernels, &scratch[1], threshold, 0, &scratch[0]);
    lpd_show_plane(request->observer, "luma", luma, 1, level->step);
    lpd_show_plane(request->observer, "gradient", &scratch[1], LPD_GRADIENT_GAIN, level->step);
    lpd_show_plane(request->observer, "binary", &scratch[0], LPD_BINARY_GAIN, level->step);
    lpd_show_plane(request->observer, "acc", &scratch[0], LPD_ACC_GAIN, level->step);
}

/* Each pixel takes the score of the window whose centre is nearest. */
static void paint_scores(const lpd_score_map *map, int32_t best, const lpd_plane *out) {
    lpd_point origin = lpd_window_centre(-0.5f, -0.5f);
    for (int32_t y = 0; y < out->height; y++) {
        int32_t row = clamp_int((y - (int32_t)origin.y) / LPD_WINDOW_STEP, 0, map->height - 1);
        for (int32_t x = 0; x < out->width; x++) {
            int32_t column = min_int((x - (int32_t)origin.x) / LPD_WINDOW_STEP, map->width - 1);
            int32_t score = map->scores[row * map->stride + column];
            out->data[y * out->stride + x] =
                (uint8_t)(score ? FAINTEST_SCORE + (UINT8_MAX - FAINTEST_SCORE) * score / best : 0);
        }
    }
}

static int32_t best_score(const lpd_score_map *maps, int32_t count) {
    int32_t best = 1;
    for (const lpd_score_map *map = maps; map < maps + count; map++)
        for (ptrdiff_t i = 0; i < map->height * map->stride; i++)
            best = max_int(best, map->scores[i]);
    return best;
}

static void show_scan(const lpd_request *request, const lpd_pyramid *pyramid,
                      const lpd_proposals *proposals) {
    const lpd_observer *observer = request->observer;
    const lpd_plane *finest = &pyramid->levels[0].plane;
    size_t size = (size_t)finest->stride * (size_t)(finest->height + 1);
    int32_t best = best_score(proposals->maps, pyramid->count);
    lpd_buffer buffers[2] = {{0}, {0}};
    int ready = lpd_reserve(&buffers[0], size) && lpd_reserve(&buffers[1], size);
    for (int32_t i = 0; ready && i < pyramid->count; i++) {
        const lpd_level *level = &pyramid->levels[i];
        lpd_plane scratch[2] = {level->plane, level->plane};
        scratch[0].data = buffers[0].data, scratch[1].data = buffers[1].data;
        show_edges(request, level, proposals->edge_threshold, scratch);
        paint_scores(&proposals->maps[i], best, &scratch[0]);
        lpd_show_plane(observer, "scores", &scratch[0], 1, level->step);
    }
    lpd_release(&buffers[0]);
    lpd_release(&buffers[1]);
    /* The same stages in the same order, whatever the scene. */
    for (int fate = 0; fate < LPD_FATES; fate++)
        observer->outlines(observer->context, fates[fate], NULL, 0);
}

static void show(const lpd_observer *observer, lpd_fate fate, lpd_plate plate) {
    observer->outlines(observer->context, fates[fate], &plate, 1);
}

static void show_scout(const lpd_observer *observer, const lpd_pyramid *pyramid,
                       const lpd_proposal *proposal, const lpd_verdict *verdict, lpd_fate fate) {
    /* A proposal has no shape: this is a usual plate of its level's size. */
    float width = 2 * LPD_WINDOW_PLATE * pyramid->levels[proposal->level].step, height = width / 3;
    lpd_box box = {proposal->centre.x - width / 2, proposal->centre.y - height / 2, width, height};
    show(observer, LPD_PROPOSED, lpd_plate_from_box(box, 0));
    show(observer, fate, lpd_plate_from_corners(verdict->corners, sigmoid(verdict->margin)));
}

static void show_judge(const lpd_observer *observer, lpd_plate plate, int kept) {
    show(observer, kept ? LPD_JUDGE_KEPT : LPD_JUDGE_REJECTED, plate);
}

static lpd_status search(const void *model, void *memory, const lpd_request *request,
                         lpd_plates *found) {
    static const lpd_cascade_shows shows = {show_scan, show_scout, show_judge};
    (void)memory;
    return lpd_cascade_search(model, request, request->observer ? &shows : NULL, found);
}

const lpd_method lpd_cascade_method = {.name = "cascade",
                                       .model_size = sizeof(lpd_cascade),
                                       .read = lpd_cascade_read,
                                       .scratch_size = lpd_cascade_scratch_size,
                                       .search = search};
