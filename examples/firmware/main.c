/* A whole gate with no operating system and no heap: frames in, a relay pulse and Wiegand out.
 * docs/firmware.md says how to port it. */
#include "board.h"
#include "residents.h"
#include "wiegand.h"

#include <lpd.h>
#include <lpd_models.h>

#ifndef SMALLEST_PLATE
#define SMALLEST_PLATE 32
#endif
#ifndef BLOCK_KILOBYTES
#define BLOCK_KILOBYTES 490
#endif

static uint8_t block[BLOCK_KILOBYTES * 1024];

static lpd_status start(lpd_parts *parts) {
    lpd_plan plan = {.locator = lpd_cascade_model,
                     .locator_size = lpd_cascade_model_size,
                     .reader = lpd_reader_model,
                     .reader_size = lpd_reader_model_size,
                     .options = {.min_size = SMALLEST_PLATE},
                     .width = FRAME_WIDTH,
                     .height = FRAME_HEIGHT,
                     .format = LPD_GRAY,
                     .tracks = 8,
                     .entries = residents,
                     .entry_count = resident_count,
                     .side = LPD_FRONT};
    size_t size;
    lpd_status status = lpd_plan_size(&plan, &size);
    if (status)
        return status;
    board_log("block", "bytes", (uint32_t)size);
    return lpd_plan_place(&plan, block, sizeof block, parts);
}

/* The panel hears of a stranger too, since it may have a list of its own. It never hears of a plate
 * that this list refuses, nor of one out of its turn. */
static void act(const lpd_event *event) {
    const lpd_text *text = &event->text;
    int open = event->kind == LPD_OPEN;
    if (open)
        board_pulse_relay();
    if (open ||
        (event->turn == LPD_IN_TURN && text->standing == LPD_UNLISTED && text->characters[0]))
        board_send_wiegand(wiegand26(text->characters), wiegand64(text->characters));
    board_log(open ? "open" : lpd_deny_reason(event), text->guess, (uint32_t)event->passage);
}

static lpd_status take_frame(const lpd_parts *parts, const board_frame *frame) {
    lpd_image image = {frame->pixels, FRAME_WIDTH, FRAME_HEIGHT, FRAME_WIDTH, .format = LPD_GRAY};
    const lpd_event *events;
    int32_t count;
    lpd_list_set_clock(parts->list, frame->date, frame->minute);
    lpd_status status = lpd_tracker_update(parts->tracker, &image, frame->seconds, &events, &count);
    if (status)
        return status;
    status = lpd_gate_update(parts->gate, lpd_tracker_traffic(parts->tracker), &events, &count);
    for (int32_t i = 0; i < count; i++)
        act(&events[i]);
    return status;
}

int main(void) {
    lpd_parts parts;
    board_frame frame;
    lpd_status status = start(&parts);
    while (!status && board_next_frame(&frame))
        status = take_frame(&parts, &frame);
    if (status)
        board_log("error", lpd_status_message(status), status);
    return status != LPD_OK;
}
