#include "columns/columns.h"

#include "imgproc/gradient.h"
#include "core/numbers.h"

#include <string.h>

enum {
    MOST_LEVEL_PIXELS = 1 << 22,
    OTSU_SAMPLES = 3000,
    FAINTEST_EDGE = 6, /* under this, Otsu's threshold only parts noise from noise */
    SQUARE = 16        /* the side of the squares in which non-plates are suppressed */
};
/* In the first level's pixels. By default the smallest plate is a fortieth of the frame, so this
 * shrinks a side of over 800. */
#define SMALLEST_PLATE 13.34f
/* The last level still shows the largest plate at this size. */
#define LEAST_LARGEST_PLATE 20
/* A pair of columns may hold only a plate's text, or its holder too. */
#define LEAST_PAIR_SIZE 0.6f
#define MOST_PAIR_SIZE 1.2f

static void read_columns(void *body, lpd_reader *reader) {
    lpd_columns *model = body;
    model->bridge_gaps = lpd_read_int(reader, 0, 1);
    model->follow_neighbours = lpd_read_int(reader, 0, 1);
    model->second_pass = lpd_read_int(reader, 0, 1);
    lpd_pairing_read(&model->pairing, reader);
    lpd_voting_read(&model->voting, reader);
    for (int32_t i = 0; i < LPD_LOOKS; i++)
        lpd_look_read(&model->looks[i], reader, i);
}

static size_t squares_in(const lpd_plane *plane) {
    return (size_t)((plane->width / SQUARE + 1) * (plane->height / SQUARE + 1));
}

/* Otsu's threshold without what the first pass has dealt with: its edges, and the regions that it
 * turned down. Foliage or a grille then no longer hides a plate in the shade. */
static uint8_t second_threshold(const lpd_columns_work *work) {
    const lpd_plane *gradient = &work->edges.gradient;
    int32_t across = gradient->width / SQUARE + 1;
    uint8_t *suppressed = memset(work->suppressed.data, 0, squares_in(gradient));
    for (int32_t i = 0; i < work->pairs.count; i++) {
        lpd_small_rect c = work->pairs.candidates[i].box;
        uint8_t *row = suppressed + (c.y + c.height / 2) / SQUARE * across;
        for (int32_t x = c.x / SQUARE; x <= (c.x + c.width) / SQUARE; x++)
            row[x] |= work->pairs.candidates[i].looks_passed < LPD_LOOKS;
    }
    uint32_t histogram[256] = {0};
    int32_t gap = (int32_t)sqrtf((float)(gradient->width * gradient->height) / OTSU_SAMPLES) | 1;
    for (int32_t y = gap / 2; y < gradient->height; y += gap)
        for (int32_t x = gap / 2; x < gradient->width; x += gap) {
            uint8_t value = gradient->data[y * gradient->stride + x];
            histogram[value] +=
                (value <= work->threshold) & !suppressed[y / SQUARE * across + x / SQUARE];
        }
    return lpd_otsu(histogram);
}

static void done(lpd_columns_work *work, const lpd_request *request, lpd_columns_step step) {
    if (request->observer)
        lpd_columns_show(request->observer, work, step);
    if (work->inspect && step >= LPD_SIFTED)
        work->inspect(work);
}

static lpd_status search_pass(const lpd_columns *model, lpd_columns_work *work,
                              const lpd_request *request) {
    const lpd_kernels *kernels = request->kernels;
    float step = work->level->step;
    work->looks_done = 0;
    lpd_edges_count(&work->edges, kernels, work->threshold, model->follow_neighbours);
    done(work, request, LPD_COUNTED);
    if (lpd_pairs_find(&work->pairs, kernels, &work->edges, &model->pairing))
        return LPD_ERROR_MEMORY;
    done(work, request, LPD_PAIRED);
    lpd_pairs_reject(&work->pairs, &model->pairing, LEAST_PAIR_SIZE * request->min_size / step,
                     MOST_PAIR_SIZE * request->max_size / step);
    done(work, request, LPD_SIFTED);
    while (work->looks_done < LPD_LOOKS) {
        lpd_classifier_look(&work->classifier, kernels, model->looks, work->looks_done++,
                            &model->voting, &work->pairs, step);
        done(work, request, LPD_LOOKED);
    }
    return LPD_OK;
}

static lpd_status search_level(const lpd_columns *model, lpd_columns_work *work,
                               const lpd_request *request) {
    const lpd_kernels *kernels = request->kernels;
    const lpd_plane *luma = &work->level->plane;
    lpd_stretch(kernels, luma);
    if (lpd_edges_start(&work->edges, kernels, luma, model->bridge_gaps) ||
        lpd_integral_build(&work->classifier.integral, kernels, luma, &work->edges) ||
        !lpd_reserve(&work->suppressed, squares_in(luma)))
        return LPD_ERROR_MEMORY;
    done(work, request, LPD_LEVELLED);

    work->pass = 0;
    work->threshold = (uint8_t)max_int(lpd_edge_threshold(luma, OTSU_SAMPLES), FAINTEST_EDGE);
    lpd_status status = search_pass(model, work, request);
    if (status || !model->second_pass || work->threshold == FAINTEST_EDGE)
        return status;
    work->pass = 1;
    work->threshold = (uint8_t)max_int(second_threshold(work), FAINTEST_EDGE);
    return search_pass(model, work, request);
}

static lpd_status search(const void *body, void *memory, const lpd_request *request,
                         lpd_plates *found) {
    const lpd_columns *model = body;
    lpd_columns_work *work = memory;
    float pixels = (float)request->image.width * (float)request->image.height;
    /* The pyramid's next step down from `finest` is at most 1.5 times finer. */
    float finest = max_float(max_float(request->min_size / SMALLEST_PLATE, 1),
                             1.5f * sqrtf(pixels / MOST_LEVEL_PIXELS));
    if (lpd_classifier_start(&work->classifier) ||
        lpd_pyramid_build(&work->pyramid, request->kernels, &request->image, finest,
                          request->max_size / LEAST_LARGEST_PLATE))
        return LPD_ERROR_MEMORY;
    /* Columns span two octaves of heights, so every other level will do. */
    for (int32_t i = 0; i < work->pyramid.count; i += 2) {
        work->level = &work->pyramid.levels[i];
        if (search_level(model, work, request))
            return LPD_ERROR_MEMORY;
    }
    lpd_classifier_finish(&work->classifier, &model->voting, found);
    if (request->observer)
        request->observer->outlines(request->observer->context, "merged", found->items,
                                    found->count);
    return LPD_OK;
}

static void release(void *memory) {
    lpd_columns_work *work = memory;
    lpd_release(&work->pyramid.memory);
    lpd_release(&work->edges.memory);
    lpd_classifier_release(&work->classifier);
    lpd_pairs_release(&work->pairs);
    lpd_release(&work->suppressed);
}

const lpd_method lpd_columns_method = {
    .name = "columns",
    .model_size = sizeof(lpd_columns),
    .workspace_size = sizeof(lpd_columns_work),
    .read = read_columns,
    .search = search,
    .release = release,
};
