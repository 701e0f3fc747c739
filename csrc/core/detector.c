#include "core/detector.h"

#include "core/numbers.h"
#include "core/zones.h"

#include <stdlib.h>
#include <string.h>

/* Corners and sizes on this grid keep the pyramid's pixels where a whole-frame search has them. */
enum { AREA_GRID = 24, MOST_PLATES = 65536 };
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

lpd_status lpd_detector_new(const lpd_model *model, const lpd_options *given, lpd_detector **out) {
    lpd_options options = given ? *given : lpd_default_options(model);
    lpd_status status =
        model->method->search ? lpd_options_check(&options) : LPD_ERROR_NOT_A_LOCATOR;
    *out = NULL;
    if (status)
        return status;
    const lpd_kernels *kernels = lpd_kernels_chosen(options.isa);
    if (!kernels)
        return LPD_ERROR_ISA;

    lpd_detector *detector = calloc(1, sizeof *detector);
    if (!detector)
        return LPD_ERROR_MEMORY;
    detector->model = model;
    detector->method = model->method;
    detector->options = options;
    detector->options.isa = kernels->name;
    detector->kernels = kernels;
    detector->wanted = lpd_zones_bounds(options.zones, options.zone_count);
    if (!copy_zones(detector) ||
        !lpd_reserve(&detector->workspace, model->method->workspace_size)) {
        lpd_detector_free(detector);
        return LPD_ERROR_MEMORY;
    }
    *out = detector;
    return LPD_OK;
}

void lpd_detector_free(lpd_detector *detector) {
    if (!detector)
        return;
    if (detector->workspace.data)
        detector->method->release(detector->workspace.data);
    lpd_release(&detector->workspace);
    lpd_release(&detector->zones);
    lpd_release(&detector->plates);
    free(detector);
}

const char *lpd_detector_isa(const lpd_detector *detector) { return detector->kernels->name; }

void lpd_detector_observe(lpd_detector *detector, const lpd_observer *observer) {
    detector->observer = observer;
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

lpd_status lpd_detector_search(lpd_detector *detector, const lpd_image *image,
                               const lpd_scope *scope, lpd_plates *found) {
    lpd_rect part = lpd_search_area(image, scope->area);
    float whole = max_float(sqrtf((float)part.width * (float)part.height), LPD_MIN_PLATE);
    float smallest = max_float(scope->min_size, LPD_MIN_PLATE);
    int32_t room = (int32_t)min_float(64 + whole * whole / (smallest * smallest), MOST_PLATES);
    *found =
        (lpd_plates){lpd_reserve(&detector->plates, (size_t)room * sizeof(lpd_plate)), 0, room};
    if (!found->items)
        return LPD_ERROR_MEMORY;
    if (!part.width || whole < DEFAULT_SIZE_SLACK * smallest)
        return LPD_OK;

    smallest = min_float(smallest, whole);
    lpd_request request = {.kernels = detector->kernels,
                           .image = lpd_image_part(image, part),
                           .min_size = smallest,
                           .max_size = clamp_float(scope->max_size, smallest, whole),
                           .threshold = scope->threshold,
                           .observer = detector->observer,
                           .zones = detector->options.zones,
                           .zone_count = detector->options.zone_count,
                           .frame = image,
                           .origin = {(float)part.x, (float)part.y}};
    const lpd_model *model = detector->model;
    lpd_status status =
        model->method->search(model->body, detector->workspace.data, &request, found);
    found->count = status ? 0 : found->count;
    for (int32_t i = 0; i < found->count; i++)
        place(image, part, &found->items[i]);
    return status;
}

lpd_status lpd_detect(lpd_detector *detector, const lpd_image *image, const lpd_plate **plates,
                      int32_t *count) {
    lpd_plates found = {NULL, 0, 0};
    lpd_status status = lpd_detector_check(detector, image);
    *count = 0;
    if (!status) {
        lpd_scope scope = lpd_scope_of(&detector->options, detector->wanted, image);
        status = lpd_detector_search(detector, image, &scope, &found);
        for (int32_t i = 0; i < found.count; i++)
            if (lpd_scope_wants(&scope, &detector->options, image, &found.items[i]))
                found.items[(*count)++] = found.items[i];
    }
    *plates = found.items;
    return status;
}
