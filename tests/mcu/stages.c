/* Searches each 640x480 grey frame of the file `frames` and reads its plates, with each instruction
 * set. It prints the results, and after a # what they cost. */
#include "check.h"
#include "meter.h"

#include "lpd_models.h"
#include "text/text_reader.h"

enum { WIDTH = 640, HEIGHT = 480 };

static uint8_t pixels[WIDTH * HEIGHT];
static const lpd_image image = {pixels, WIDTH, HEIGHT, WIDTH, LPD_GRAY, {NULL, NULL}, 0};

static void search(lpd_detector *detector, lpd_text_reader *reader) {
    const lpd_plate *p;
    int32_t count;
    meter_ticks();
    CHECK(lpd_detect(detector, &image, &p, &count) == LPD_OK);
    printf("# %s search %lu\n", lpd_detector_isa(detector), meter_ticks());
    for (; count--; p++) {
        lpd_text text;
        CHECK(lpd_read_text(reader, &image, p->corners, &text) == LPD_OK);
        printf("%s %.2f %.2f %.2f %.2f %.3f %s %.3f\n", lpd_detector_isa(detector), p->box.x,
               p->box.y, p->box.width, p->box.height, p->score, text.characters, text.score);
    }
}

/* One look of the reader: a crop, and the network's run on it. */
static void look(const lpd_model *model, const char *isa) {
    static lpd_pyramid pyramid;
    static lpd_ctc ctc;
    static uint8_t scratch[1 << 18];
    const lpd_text_network *network = &((const lpd_text_model *)model->body)->network;
    const lpd_kernels *kernels = lpd_kernels_named(isa);
    lpd_pose pose = {{WIDTH / 2, HEIGHT / 2}, {120, 0}, {0, 30}};
    CHECK(lpd_pyramid_build(&pyramid, kernels, &image, 1, 1) == LPD_OK);
    meter_ticks();
    lpd_crop_pose(kernels, &pyramid, &network->lens, &pose, scratch);
    lpd_text_network_run(network, kernels, scratch, &ctc);
    printf("# %s look %lu\n", isa, meter_ticks());
}

int main(void) {
    lpd_model *locator, *text_model;
    CHECK(lpd_model_load(lpd_cascade_model, lpd_cascade_model_size, &locator) == LPD_OK);
    CHECK(lpd_model_load(lpd_reader_model, lpd_reader_model_size, &text_model) == LPD_OK);
    for (int32_t i = 0; lpd_isa_name(i); i++) {
        lpd_options options = lpd_default_options(locator);
        lpd_detector *detector;
        lpd_text_reader *reader;
        options.isa = lpd_isa_name(i);
        CHECK(lpd_detector_new(locator, &options, &detector) == LPD_OK);
        CHECK(lpd_text_reader_new(text_model, options.isa, &reader) == LPD_OK);
        FILE *frames = fopen("frames", "rb");
        CHECK(frames);
        while (fread(pixels, sizeof pixels, 1, frames))
            search(detector, reader);
        look(text_model, options.isa);
        fclose(frames);
        lpd_text_reader_free(reader);
        lpd_detector_free(detector);
    }
    return fflush(stdout);
}
