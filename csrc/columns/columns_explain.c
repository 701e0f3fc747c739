#include "columns/columns.h"
#include "core/explain.h"

enum { BATCH = 64 };

/* The observer hears of a name even if no candidate is left. */
static void show_candidates(const lpd_observer *observer, const lpd_columns_work *work,
                            const char *name) {
    lpd_plate batch[BATCH];
    int32_t count = 0;
    float step = work->level->step;
    for (int32_t i = 0; i < work->pairs.count; i++) {
        lpd_small_rect r = work->pairs.candidates[i].box;
        if (work->pairs.candidates[i].looks_passed == work->looks_done)
            batch[count++] = lpd_plate_from_box(
                (lpd_box){r.x * step, r.y * step, r.width * step, r.height * step}, 0);
        if (count == BATCH)
            observer->outlines(observer->context, name, batch, count), count = 0;
    }
    observer->outlines(observer->context, name, batch, count);
}

void lpd_columns_show(const lpd_observer *observer, const lpd_columns_work *work,
                      lpd_columns_step step) {
    static const char *const maps[2][3] = {{"binary", "acc", "reverse acc"},
                                           {"second binary", "second acc", "second reverse acc"}};
    static const char *const left[LPD_LOOKS + 1] = {"after geometry", "after look 1",
                                                    "after look 2", "after look 3"};
    const lpd_edges *edges = &work->edges;
    float scale = work->level->step;
    if (step == LPD_LEVELLED) {
        lpd_show_plane(observer, "luma", &work->level->plane, 1, scale);
        lpd_show_plane(observer, "gradient", &edges->gradient, LPD_GRADIENT_GAIN, scale);
    } else if (step == LPD_COUNTED) {
        lpd_show_plane(observer, maps[work->pass][0], &edges->down, LPD_BINARY_GAIN, scale);
        lpd_show_plane(observer, maps[work->pass][1], &edges->down, LPD_ACC_GAIN, scale);
        lpd_show_plane(observer, maps[work->pass][2], &edges->up, LPD_ACC_GAIN, scale);
    } else {
        show_candidates(observer, work, step == LPD_PAIRED ? "pairs" : left[work->looks_done]);
    }
}
