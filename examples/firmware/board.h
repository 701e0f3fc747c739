/* All that a board must supply. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

#define FRAME_WIDTH 640
#define FRAME_HEIGHT 480

typedef struct {
    const uint8_t *pixels; /* grey rows without padding, unchanged until the next frame */
    double seconds;        /* on a clock that only runs on */
    int32_t date, minute; /* local, as lpd_list_set_clock takes them; 0 if there is no such clock */
} board_frame;

/* Waits for the camera's newest frame. Returns 0 if there will be no more. */
int board_next_frame(board_frame *frame);
/* Starts one pulse, and does not wait for its end. */
void board_pulse_relay(void);
/* Sends whichever code the access panel takes, highest bit first, unless that one is 0. */
void board_send_wiegand(uint32_t bits26, uint64_t bits64);
void board_log(const char *what, const char *text, uint32_t number);

#endif
