/* Takes the place of the firmware's list, with one of a thousand, and watches its calls. It prints
 * every event, and after a # what each frame cost. */
#include "board.h"
#include "meter.h"
#include "residents.h"

#include <stdio.h>

/* clang-format off */
#define ONE(digits) {.text = "AB" #digits "CE"},
#define TEN(n) ONE(n##0) ONE(n##1) ONE(n##2) ONE(n##3) ONE(n##4) \
               ONE(n##5) ONE(n##6) ONE(n##7) ONE(n##8) ONE(n##9)
#define TENS(n) TEN(n##0) TEN(n##1) TEN(n##2) TEN(n##3) TEN(n##4) \
                TEN(n##5) TEN(n##6) TEN(n##7) TEN(n##8) TEN(n##9)
const lpd_entry residents[] = {
    TENS(0) TENS(1) TENS(2) TENS(3) TENS(4) TENS(5) TENS(6) TENS(7) TENS(8) TENS(9)};
/* clang-format on */
const int32_t resident_count = sizeof residents / sizeof *residents;

int __real_board_next_frame(board_frame *frame);
lpd_status __real_lpd_tracker_update(lpd_tracker *tracker, const lpd_image *image, double time,
                                     const lpd_event **events, int32_t *count);
lpd_status __real_lpd_gate_update(lpd_gate *gate, const lpd_traffic *traffic,
                                  const lpd_event **events, int32_t *count);

static unsigned long ticks;

/* The meter stands still meanwhile. */
static lpd_status print(lpd_status status, const lpd_event *const *events, const int32_t *count) {
    ticks += meter_ticks();
    for (const lpd_event *event = *events; event < *events + *count; event++) {
        lpd_box box = event->plate.box;
        printf("event %d %d %.1f %.2f %.2f %.2f %.2f %.3f '%s' %.3f %d\n", (int)event->kind,
               (int)event->passage, event->time, box.x, box.y, box.width, box.height,
               event->plate.score, event->text.characters, event->text.score, (int)event->known);
    }
    fflush(stdout);
    meter_ticks();
    return status;
}

lpd_status __wrap_lpd_tracker_update(lpd_tracker *tracker, const lpd_image *image, double time,
                                     const lpd_event **events, int32_t *count) {
    return print(__real_lpd_tracker_update(tracker, image, time, events, count), events, count);
}

lpd_status __wrap_lpd_gate_update(lpd_gate *gate, const lpd_traffic *traffic,
                                  const lpd_event **events, int32_t *count) {
    return print(__real_lpd_gate_update(gate, traffic, events, count), events, count);
}

int __wrap_board_next_frame(board_frame *frame) {
    static int frames;
    if (frames++)
        printf("# frame %lu\n", ticks + meter_ticks());
    int more = __real_board_next_frame(frame);
    if (!more)
        printf("# stack %lu\n", meter_stack());
    fflush(stdout);
    meter_ticks(), ticks = 0;
    return more;
}
