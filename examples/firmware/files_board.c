/* A board for a host or an emulator. Frames come from the file `frames`, ten to a second, and each
 * output is a line of text. */
#include "board.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { FRAMES_A_SECOND = 10, DATE = 20270104, NOON = 720 };

static void put(const char *text) {
    if (write(STDOUT_FILENO, text, strlen(text)) < 0)
        _exit(1);
}

static void put_number(uint64_t number, unsigned base) {
    char text[24] = {0}, *first = text + sizeof text - 1;
    do
        *--first = "0123456789ABCDEF"[number % base];
    while (number /= base);
    put(" "), put(first);
}

int board_next_frame(board_frame *frame) {
    static uint8_t pixels[FRAME_WIDTH * FRAME_HEIGHT];
    static int file, count;
    if (!count)
        file = open("frames", O_RDONLY);
    *frame = (board_frame){pixels, (double)count++ / FRAMES_A_SECOND, DATE, NOON};
    return read(file, pixels, sizeof pixels) == sizeof pixels;
}

void board_pulse_relay(void) { put("relay\n"); }

void board_send_wiegand(uint32_t bits26, uint64_t bits64) {
    put("wiegand"), put_number(bits26, 16), put_number(bits64, 16), put("\n");
}

void board_log(const char *what, const char *text, uint32_t number) {
    put(what), put(" "), put(text), put_number(number, 10), put("\n");
}
