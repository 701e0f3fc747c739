#include "core/detector.h"

#include "core/numbers.h"
#include "core/zones.h"

#include <stdlib.h>
#include <string.h>

/* Corners and sizes on this grid keep the pyramid's pixels where a whole-frame search has them. */
enum { AREA_GRID = 24, MOST_PLATES = 65536 };
/* Enough for a fine search around one small plate. */
enum { LEAST_SCRATCH_LIMIT = 1 << 18 };
/* A measured size is a little off, and the default smallest plate is a promise to find it. */
#define DEFAULT_SIZE_SLACK 0.8f
/* Room around the zones, of the frame's longer side, for plates whose centre is just inside. */
#define ZONE_MARGIN 0.125f

lpd_options lpd_default_options(const lpd_model *model) {
    return (lpd_options){.threshold = model->threshold};
}

float lpd_default_min_size(int32_t width, int32_t height) {
    return clamp_float((float)max_int(width, height) / 40, 16, 32);
}

static int is_size(float size) { return size == 0 || (size >= LPD_MIN_PLATE && isfinite(size)); }

lpd_status lpd_options_check(const lpd_options *options) {
    if (!(options->threshold >= 0 && options->threshold <= 1))
        return LPD_ERROR_THRESHOLD;
    if (!is_size(options->min_size) || !is_size(options->max_size) ||
        (options->max_size && options->min_size > options->max_size))
        return LPD_ERROR_PLATE_SIZE;
    return lpd_zones_check(options->zones, options->zone_count);
}

static int copy_zones(lpd_detector *detector) {
    lpd_options *options = &detector->options;
    size_t count = (size_t)options->zone_count;
    lpd_zone *zones = lpd_reserve(
        &detector->zones, count * (sizeof(lpd_zone) + LPD_MAX_ZONE_POINTS * sizeof(lpd_point)));
    for (size_t i = 0; zones && i < count; i++) {
        lpd_point *points = (lpd_point *)(zones + count) + i * LPD_MAX_ZONE_POINTS;
        zones[i] = options->zones[i];
        zones[i].points = memcpy(points, zones[i].points, (size_t)zones[i].count * sizeof *points);
    }
    options->zones = zones;
    return zones != NULL;
}

lpd_status lpd_detector_start(lpd_detector *detector, const lpd_model *model, lpd_options options) {
    lpd_status status =
        model->method->search ? lpd_options_check(&options) : LPD_ERROR_NOT_A_LOCATOR;
    if (status)
        return status;
    const lpd_kernels *kernels = lpd_kernels_chosen(options.isa);
    if (!kernels)
        return LPD_ERROR_ISA;
    options.isa = kernels->name;
    *detector = (lpd_detector){.model = model,
                               .method = model->method,
                               .options = options,
                               .kernels = kernels,
                               .wanted = lpd_zones_bounds(options.zones, options.zone_count)};
    return LPD_OK;
}

lpd_status lpd_detector_new(const lpd_model *model, const lpd_options *given, lpd_detector **out) {
    lpd_detector *detector = calloc(1, sizeof *detector);
    *out = NULL;
    if (!detector)
        return LPD_ERROR_MEMORY;
    lpd_status status =
        lpd_detector_start(detector, model, given ? *given : lpd_default_options(model));
    if (!status && (!copy_zones(detector) ||
                    !lpd_reserve(&detector->workspace, model->method->workspace_size)))
        status = LPD_ERROR_MEMORY;
    if (status)
        lpd_detector_free(detector);
    else
        *out = detector;
    return status;
}

void lpd_detector_free(lpd_detector *detector) {
    if (!detector)
        return;
    if (detector->workspace.data && detector->method->release)
        detector->method->release(detector->workspace.data);
    lpd_release(&detector->workspace);
    lpd_release(&detector->scratch);
    lpd_release(&detector->zones);
    lpd_release(&detector->plates);
    free(detector);
}

const char *lpd_detector_isa(const lpd_detector *detector) { return detector->kernels->name; }

void lpd_detector_observe(lpd_detector *detector, const lpd_observer *observer) {
    detector->observer = detector->workspace.data ? observer : NULL; /* a placed one has none */
}

lpd_status lpd_detector_check(const lpd_detector *detector, const lpd_image *image) {
    lpd_status status = lpd_image_check(image);
    int grey = image->format == LPD_GRAY || (image->format == LPD_NV12 && !image->chroma[0]) ||
               (image->format == LPD_I420 && !(image->chroma[0] && image->chroma[1]));
    return !status && grey && detector->method->needs_colour ? LPD_ERROR_NEEDS_COLOUR : status;
}

lpd_scope lpd_scope_of(const lpd_options *options, lpd_box wanted, const lpd_image *image) {
    float width = (float)image->width, height = (float)image->height;
    float longer = max_float(width, height),
          largest = options->max_size ? options->max_size : longer;
    float smallest = min_float(lpd_default_min_size(image->width, image->height), largest);
    lpd_box area = {0, 0, 0, 0};
    if (wanted.width > 0 && wanted.height > 0) {
        float across = min_float(ZONE_MARGIN * longer, 1.5f * largest), down = across / 2;
        area = (lpd_box){wanted.x * width, wanted.y * height, wanted.width * width,
                         wanted.height * height};
        area = lpd_box_grown(area, across, down);
    }
    return (lpd_scope){.area = area,
                       .min_size = options->min_size ? options->min_size : smallest,
                       .max_size = largest,
                       .threshold = options->threshold};
}

lpd_rect lpd_search_area(const lpd_image *image, lpd_box area) {
    area = lpd_box_shared(area, (lpd_box){0, 0, (float)image->width, (float)image->height});
    lpd_rect none = {0, 0, 0, 0};
    if (!(area.width > 0 && area.height > 0))
        return none;
    lpd_rect part = {(int32_t)area.x / AREA_GRID * AREA_GRID,
                     (int32_t)area.y / AREA_GRID * AREA_GRID, 0, 0};
    int32_t right = round_up((int32_t)ceilf(area.x + area.width), AREA_GRID);
    int32_t bottom = round_up((int32_t)ceilf(area.y + area.height), AREA_GRID);
    part.width = min_int(right, image->width) - part.x;
    part.height = min_int(bottom, image->height) - part.y;
    return part.width < LPD_MIN_PLATE || part.height < LPD_MIN_PLATE ? none : part;
}

lpd_box lpd_detector_area(const lpd_detector *detector, const lpd_image *image) {
    lpd_rect part =
        lpd_search_area(image, lpd_scope_of(&detector->options, detector->wanted, image).area);
    return (lpd_box){(float)part.x, (float)part.y, (float)part.width, (float)part.height};
}

/* Moves a plate from the searched part into the frame. */
static void place(const lpd_image *image, lpd_rect part, lpd_plate *plate) {
    lpd_box *box = &plate->box, frame = {0, 0, (float)image->width, (float)image->height};
    for (int i = 0; i < 4; i++)
        plate->corners[i].x += (float)part.x, plate->corners[i].y += (float)part.y;
    box->x += (float)part.x, box->y += (float)part.y;
    *box = lpd_box_shared(*box, frame);
    /* On a grid of 1/64 pixel, x + width is exact, so rounding cannot put it outside the frame. */
    float left = floorf(box->x * 64) / 64, top = floorf(box->y * 64) / 64;
    *box = (lpd_box){left, top, floorf(box->width * 64) / 64, floorf(box->height * 64) / 64};
}

int lpd_scope_wants(const lpd_scope *scope, const lpd_options *options, const lpd_image *image,
                    const lpd_plate *plate) {
    lpd_box box = plate->box;
    float size = lpd_box_size(box);
    float least = max_float(options->min_size, DEFAULT_SIZE_SLACK * scope->min_size);
    return plate->score >= scope->threshold && size >= least &&
           (!options->max_size || size <= options->max_size) &&
           lpd_zones_want(options->zones, options->zone_count, lpd_zone_point(box, image));
}

static float side_of(lpd_rect part) {
    return max_float(sqrtf((float)part.width * (float)part.height), LPD_MIN_PLATE);
}

/* Lent memory holds the plates that it can. */
static lpd_plates room_for_plates(lpd_detector *detector, lpd_rect part, const lpd_scope *scope) {
    float whole = side_of(part), smallest = max_float(scope->min_size, LPD_MIN_PLATE);
    int32_t room = (int32_t)min_float(64 + whole * whole / (smallest * smallest), MOST_PLATES);
    lpd_buffer *plates = &detector->plates;
    lpd_reserve(plates, (size_t)room * sizeof(lpd_plate));
    return (lpd_plates){plates->data, 0,
                        min_int(room, (int32_t)(plates->size / sizeof(lpd_plate)))};
}

/* All but the pixels and the scratch memory. Returns 0 if no plate of the scope fits the part. */
static int request_for(const lpd_detector *detector, const lpd_image *image, const lpd_scope *scope,
                       lpd_rect part, lpd_request *request) {
    float whole = side_of(part), least = max_float(scope->min_size, LPD_MIN_PLATE);
    float smallest = min_float(least, whole);
    *request = (lpd_request){
        .kernels = detector->kernels,
        .image = {NULL, part.width, part.height, image->stride, .format = image->format},
        .min_size = smallest,
        .max_size = clamp_float(scope->max_size, smallest, whole),
        .threshold = scope->threshold,
        .thorough = detector->options.zone_count > 0,
        .observer = detector->observer};
    return part.width && whole >= DEFAULT_SIZE_SLACK * least;
}

static uint64_t scratch_for(const lpd_detector *detector, const lpd_image *image,
                            const lpd_scope *scope) {
    lpd_request request;
    int searched =
        request_for(detector, image, scope, lpd_search_area(image, scope->area), &request);
    return searched && detector->method->scratch_size
               ? detector->method->scratch_size(detector->model->body, &request)
               : 0;
}

uint64_t lpd_detector_scratch(const lpd_detector *detector, const lpd_image *image, int any_scope) {
    lpd_scope usual = lpd_scope_of(&detector->options, detector->wanted, image);
    uint64_t size = scratch_for(detector, image, &usual);
    return any_scope && size < LEAST_SCRATCH_LIMIT ? LEAST_SCRATCH_LIMIT : size;
}

lpd_status lpd_detector_prepare(lpd_detector *detector, const lpd_image *image,
                                const lpd_scope *widest) {
    lpd_plates found = room_for_plates(detector, lpd_search_area(image, widest->area), widest);
    if (!detector->method->scratch_size)
        return lpd_detector_search(detector, image, widest, &found);
    return found.items && lpd_reserve(&detector->scratch, lpd_detector_scratch(detector, image, 1))
               ? LPD_OK
               : LPD_ERROR_MEMORY;
}

static int is_affordable(const lpd_detector *detector, const lpd_image *image,
                         const lpd_scope *scope) {
    uint64_t size = scratch_for(detector, image, scope);
    return size <= LEAST_SCRATCH_LIMIT || size <= lpd_detector_scratch(detector, image, 1);
}

/* Seeking smaller plates than usual over a wide area would take several times the memory. All that
 * can still take too much is a long strip that is too thin for the usual ones. */
static lpd_scope affordable(const lpd_detector *detector, const lpd_image *image, lpd_scope scope) {
    if (is_affordable(detector, image, &scope))
        return scope;
    float usual = lpd_scope_of(&detector->options, detector->wanted, image).min_size;
    scope.min_size = max_float(scope.min_size, usual);
    if (!is_affordable(detector, image, &scope))
        scope.area.width = 0;
    return scope;
}

lpd_status lpd_detector_search(lpd_detector *detector, const lpd_image *image,
                               const lpd_scope *asked, lpd_plates *found) {
    lpd_scope scope = affordable(detector, image, *asked);
    lpd_rect part = lpd_search_area(image, scope.area);
    lpd_request request;
    detector->near_miss = (lpd_plate){.score = 0};
    *found = room_for_plates(detector, part, &scope);
    if (!found->items || !lpd_reserve(&detector->scratch, scratch_for(detector, image, &scope)))
        return LPD_ERROR_MEMORY;
    if (!request_for(detector, image, &scope, part, &request))
        return LPD_OK;
    request.image = lpd_image_part(image, part), request.scratch = detector->scratch.data;
    request.near_miss = &detector->near_miss;
    const lpd_model *model = detector->model;
    lpd_status status =
        model->method->search(model->body, detector->workspace.data, &request, found);
    found->count = status ? 0 : found->count;
    for (int32_t i = 0; i < found->count; i++)
        place(image, part, &found->items[i]);
    place(image, part, &detector->near_miss);
    return status;
}

lpd_status lpd_detect(lpd_detector *detector, const lpd_image *image, const lpd_plate **plates,
                      int32_t *count) {
    lpd_plates found = {NULL, 0, 0};
    lpd_status status = lpd_detector_check(detector, image);
    *count = 0, detector->near_miss.score = 0;
    if (!status) {
        lpd_scope scope = lpd_scope_of(&detector->options, detector->wanted, image);
        status = lpd_detector_search(detector, image, &scope, &found);
        for (int32_t i = 0; i < found.count; i++)
            if (lpd_scope_wants(&scope, &detector->options, image, &found.items[i]))
                found.items[(*count)++] = found.items[i];
        scope.threshold *= LPD_WEAK_PERCENT / 100.0f;
        if (!lpd_scope_wants(&scope, &detector->options, image, &detector->near_miss))
            detector->near_miss.score = 0;
    }
    *plates = found.items;
    return status;
}

const lpd_plate *lpd_detector_near_miss(const lpd_detector *detector) {
    return detector->near_miss.score > 0 ? &detector->near_miss : NULL;
}
