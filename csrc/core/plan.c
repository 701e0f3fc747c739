/* A detector and all that builds on it, in one block of the caller's. The same steps count the
 * bytes and deal them out, so the two cannot disagree. */
#include "cascade/cascade.h"
#include "core/detector.h"
#include "core/numbers.h"
#include "gate/gate.h"
#include "text/list.h"
#include "text/text_reader.h"
#include "tracking/tracker.h"

/* What the sizes of the rest follow from. While counting, it is on the stack. */
typedef struct {
    lpd_model locator, reader;
    lpd_cascade cascade;
    lpd_text_model text;
    lpd_detector detector;
} basis;

/* A part that finds no memory has counted what it needs. */
static lpd_status fault(lpd_status status) { return status == LPD_ERROR_MEMORY ? LPD_OK : status; }

static lpd_status read_model(lpd_block *block, const void *bytes, size_t size,
                             const lpd_method *method, lpd_model *model, void *body) {
    const lpd_method *methods[] = {method, NULL};
    lpd_status status = lpd_model_open(model, bytes, size, methods, LPD_ERROR_PLAN);
    model->reader.block = block;
    return status ? status : lpd_model_read(model, body);
}

static lpd_status read_basis(const lpd_plan *plan, lpd_block *block, basis *base) {
    lpd_status status = read_model(block, plan->locator, plan->locator_size,
                                   &lpd_silent_cascade_method, &base->locator, &base->cascade);
    if (!status && plan->reader)
        status = read_model(block, plan->reader, plan->reader_size, &lpd_reader_method,
                            &base->reader, &base->text);
    lpd_options options = plan->options;
    options.threshold = options.threshold ? options.threshold : base->locator.threshold;
    return status ? status : lpd_detector_start(&base->detector, &base->locator, options);
}

static lpd_status lay_out(const lpd_plan *plan, lpd_block *block, basis *base, lpd_parts *parts) {
    /* Only its size and format are read. */
    lpd_image frame = {(const uint8_t *)"", plan->width, plan->height, .format = plan->format};
    frame.stride = clamp_int(plan->width, 0, LPD_MAX_SIDE) * lpd_pixel_bytes(plan->format);
    lpd_detector *detector = parts->detector = &base->detector;
    lpd_status status = plan->entries && !plan->reader ? LPD_ERROR_PLAN : lpd_image_check(&frame);
    if (status || (status = read_basis(plan, block, base)))
        return status;

    uint64_t searching = lpd_detector_scratch(detector, &frame, plan->tracks > 0);
    uint64_t reading = plan->reader ? lpd_text_reader_scratch(&base->reader, &frame) : 0;
    detector->scratch = lpd_take_buffer(block, searching > reading ? searching : reading);
    detector->plates = lpd_take_buffer(block, LPD_MAX_TRACKS * sizeof(lpd_plate));
    if (plan->reader)
        status = fault(
            lpd_text_reader_make(block, &base->reader, detector->options.isa, &parts->reader));
    if (!status && plan->tracks)
        status = fault(lpd_tracker_place(block, detector, plan->tracks, &frame, &parts->tracker));
    if (!status && plan->entries)
        status = fault(lpd_list_make(block, plan->entries, plan->entry_count, &parts->list));
    if (!status && plan->entries && plan->tracks)
        status = fault(lpd_gate_make(block, plan->side, plan->barrier, plan->tracks, &parts->gate));
    return status;
}

lpd_status lpd_plan_size(const lpd_plan *plan, size_t *size) {
    basis base = {.detector.model = NULL};
    lpd_parts parts;
    lpd_block block = {NULL, LPD_CACHE_LINE - 1}; /* a block may start anywhere */
    lpd_take(&block, sizeof base);
    lpd_status status = lay_out(plan, &block, &base, &parts);
    if (!status && block.used > PTRDIFF_MAX)
        status = LPD_ERROR_FRAME_LARGE;
    *size = status ? 0 : (size_t)block.used;
    return status;
}

lpd_status lpd_plan_place(const lpd_plan *plan, void *memory, size_t size, lpd_parts *parts) {
    size_t needed;
    lpd_status status = lpd_plan_size(plan, &needed);
    *parts = (lpd_parts){.detector = NULL};
    if (status || !memory || size < needed)
        return status ? status : LPD_ERROR_BLOCK;
    lpd_block block = {(uint8_t *)memory + -(uintptr_t)memory % LPD_CACHE_LINE, 0};
    status = lay_out(plan, &block, lpd_take(&block, sizeof(basis)), parts);
    if (parts->reader) {
        parts->reader->scratch = parts->detector->scratch;
        lpd_text_reader_match_with(parts->reader, parts->list);
    }
    if (parts->tracker)
        lpd_tracker_read_with(parts->tracker, parts->reader);
    return status;
}
