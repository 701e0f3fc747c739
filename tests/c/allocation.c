/* Each allocation in turn fails: that is an error which leaves all usable, and leaks nothing.
 * Nor does a frame allocate once one of its size has been searched. Linked with --wrap=calloc. */
#include "check.h"

enum { WIDTH = 200, HEIGHT = 120 };

static int32_t allocations, failing;

void *__real_calloc(size_t count, size_t size);

void *__wrap_calloc(size_t count, size_t size) {
    return ++allocations == failing ? NULL : __real_calloc(count, size);
}

/* Only one allocation fails, so a second try must succeed. */
#define RETRIED(call)                                                                              \
    do {                                                                                           \
        lpd_status status = call;                                                                  \
        CHECK(status == LPD_OK || (status == LPD_ERROR_MEMORY && call == LPD_OK));                 \
    } while (0)

static float read_text(lpd_model *model, const lpd_image *image) {
    lpd_point corners[] = {{20, 20}, {104, 20}, {104, 42}, {20, 42}};
    lpd_text_reader *reader;
    lpd_text text;
    RETRIED(lpd_text_reader_new(model, NULL, &reader));
    RETRIED(lpd_read_text(reader, image, corners, &text));
    int32_t before = allocations;
    CHECK(lpd_read_text(reader, image, corners, &text) == LPD_OK && allocations == before);
    lpd_text_reader_free(reader);
    lpd_model_free(model);
    return text.score;
}

static float run(const uint8_t *bytes, size_t size, const lpd_image *image) {
    static uint8_t black[HEIGHT][3 * WIDTH];
    lpd_image dark = *image;
    lpd_model *model;
    lpd_detector *detector;
    lpd_tracker *tracker;
    const lpd_plate *plates;
    const lpd_event *events;
    int32_t count;
    dark.data = black[0];
    RETRIED(lpd_model_load(bytes, size, &model));
    if (is_reader(model))
        return read_text(model, image);
    RETRIED(lpd_detector_new(model, &(lpd_options){.threshold = 0.01f}, &detector));
    RETRIED(lpd_tracker_new(detector, &tracker));
    RETRIED(lpd_tracker_update(tracker, &dark, 0, &events, &count));
    RETRIED(lpd_detect(detector, &dark, &plates, &count));

    int32_t before = allocations;
    CHECK(lpd_tracker_update(tracker, image, 0.1, &events, &count) == LPD_OK);
    CHECK(lpd_detect(detector, image, &plates, &count) == LPD_OK && allocations == before);
    float sum = (float)count;
    for (int32_t i = 0; i < count; i++)
        sum += plates[i].score + plates[i].box.x;
    lpd_tracker_free(tracker);
    lpd_detector_free(detector);
    lpd_model_free(model);
    return sum;
}

int main(int argc, char **argv) {
    static uint8_t pixels[HEIGHT][3 * WIDTH];
    paint(pixels[0], sizeof *pixels, sizeof *pixels, HEIGHT, 3);
    lpd_image image = {pixels[0], WIDTH, HEIGHT, sizeof *pixels, LPD_RGB, {NULL, NULL}, 0};
    for (int m = 1; m < argc; m++) {
        size_t size;
        uint8_t *bytes = read_file(argv[m], &size);
        allocations = failing = 0;
        float expected = run(bytes, size, &image);
        CHECK(allocations > 5);
        for (failing = allocations; failing > 0; failing--) {
            allocations = 0;
            CHECK(run(bytes, size, &image) == expected);
        }
        free(bytes);
    }
    return 0;
}
