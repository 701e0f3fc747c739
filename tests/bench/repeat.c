/* Searches raw 8-bit luma frames and prints the plates: for counting instructions, and for
 * comparing processors.    repeat MODEL FRAMES WIDTH HEIGHT COUNT */
#include "check.h"

int main(int argc, char **argv) {
    CHECK(argc == 6);
    lpd_model *model = read_model(argv[1]);
    size_t size;
    uint8_t *frames = read_file(argv[2], &size);
    int32_t width = atoi(argv[3]), height = atoi(argv[4]), count;
    lpd_detector *detector;
    CHECK(lpd_detector_new(model, NULL, &detector) == LPD_OK);
    puts(lpd_detector_isa(detector));
    for (int i = 0; i < atoi(argv[5]); i++) {
        size_t at = (size_t)i * (size_t)(width * height) % size;
        lpd_image image = {frames + at, width, height, width, LPD_GRAY, {NULL, NULL}, 0};
        const lpd_plate *p;
        CHECK(lpd_detect(detector, &image, &p, &count) == LPD_OK);
        for (; count--; p++)
            printf("%d %.2f %.2f %.2f %.2f %.3f\n", i, p->box.x, p->box.y, p->box.width,
                   p->box.height, p->score);
    }
    lpd_detector_free(detector);
    lpd_model_free(model);
    free(frames);
    return 0;
}
