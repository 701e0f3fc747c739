/* Any bytes are refused, or are a model that runs where it lies, in a block of just its size. */
#include "mended.h"
#include "search.h"

enum { WIDTH = 130, HEIGHT = 48, METHOD_AT = 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static uint8_t pixels[HEIGHT][WIDTH];
    static lpd_plan sound = {.width = WIDTH, .height = HEIGHT, .format = LPD_GRAY};
    if (!sound.locator) {
        sound.locator = read_file("tests/models/cascade.lpd", &sound.locator_size);
        paint(pixels[0], WIDTH, WIDTH, HEIGHT, 1);
    }
    uint8_t *bytes = mended(data, size);
    lpd_plan plan = sound;
    if (size > METHOD_AT && bytes[METHOD_AT] == 'r')
        plan.reader = bytes, plan.reader_size = size;
    else
        plan.locator = bytes, plan.locator_size = size;
    size_t needed;
    if (lpd_plan_size(&plan, &needed) == LPD_OK) {
        lpd_image image = {pixels[0], WIDTH, HEIGHT, WIDTH, .format = LPD_GRAY};
        lpd_point corners[] = {{20, 20}, {104, 20}, {104, 42}, {20, 42}};
        lpd_parts parts;
        lpd_text text;
        void *block = malloc(needed);
        CHECK(lpd_plan_place(&plan, block, needed, &parts) == LPD_OK);
        if (parts.reader)
            CHECK(!lpd_read_text(parts.reader, &image, corners, &text) && text.score >= 0);
        else
            CHECK(search(parts.detector, &image) == LPD_OK);
        free(block);
    }
    free(bytes);
    return 0;
}
