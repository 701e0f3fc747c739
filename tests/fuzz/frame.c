/* Any geometry and options are refused, or are searched, tracked and read without a stray access.
 * Run from the project's root, where the models are. */
#include "search.h"

#include "imgproc/image.h"

typedef struct {
    uint8_t model, isa, format, zone_count, wild, extras;
    struct {
        uint8_t width, height, shape, shift;
        int8_t padding, step;
    } frames[3];
    uint8_t threshold, min_size, max_size, points[2][4][2];
    float wild_number;
} recipe;

static lpd_model *models[3], *reader_model;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    models[0] = read_model("models/cascade.lpd");
    models[1] = read_model("models/texture.lpd");
    models[2] = read_model("models/columns.lpd");
    reader_model = read_model("models/reader.lpd");
    return 0;
}

/* Exactly the bytes that the geometry describes, so that the sanitiser sees any overrun. */
static const uint8_t *plane(uint8_t **block, int32_t row_bytes, int32_t rows, ptrdiff_t stride,
                            int32_t pixel_bytes) {
    size_t span = (size_t)(stride < 0 ? -stride : stride) * (size_t)(rows ? rows - 1 : 0);
    CHECK(*block = malloc(span + (size_t)row_bytes + !row_bytes));
    uint8_t *top = *block + (stride < 0 ? span : 0);
    paint(top, stride, row_bytes, rows, pixel_bytes ? pixel_bytes : 1);
    return top;
}

static void run_frames(const recipe *r, lpd_detector *detector, lpd_tracker *tracker) {
    const lpd_event *events;
    int32_t count;
    double time = 0;
    for (int i = 0; i < 3; i++) {
        int32_t width = r->frames[i].width, height = r->frames[i].height,
                shape = r->frames[i].shape;
        if (shape % 16 == 1)
            width = width * 9 + height / 32, height %= 32;
        if (shape % 16 == 2)
            height = height * 9 + width / 32, width %= 32;
        lpd_image image = {NULL, width, height, 0, (lpd_format)(r->format % 9), {NULL, NULL}, 0};
        int32_t size = lpd_pixel_bytes(image.format), way = shape & 16 ? -1 : 1;
        int planes = shape & 32 ? 0 : image.format == LPD_I420 ? 2 : image.format == LPD_NV12;
        int32_t chroma_bytes = (width + 1) / 2 * (3 - planes);
        uint8_t *blocks[3] = {NULL, NULL, NULL};
        image.stride = way * (width * size + r->frames[i].padding);
        image.chroma_stride = way * (chroma_bytes + r->frames[i].padding);
        image.data = plane(&blocks[0], width * size, height, image.stride, size);
        for (int j = 0; j < planes; j++)
            image.chroma[j] =
                plane(&blocks[1 + j], chroma_bytes, (height + 1) / 2, image.chroma_stride, 1);
        search(detector, &image);
        /* The plates stand until they are passages. Then they move, and then they are covered. */
        size_t span = (size_t)abs((int)image.stride) * (size_t)(height ? height - 1 : 0);
        size_t shift = span * r->frames[i].shift / 256;
        for (int step = 0; step < 9; step++) {
            if (step == 7)
                memmove(blocks[0], blocks[0] + shift, span - shift);
            if (step == 8)
                memset(blocks[0], shape, span);
            time += r->wild == 5 ? r->wild_number : r->frames[i].step / 50.0;
            lpd_tracker_update(tracker, &image, time, &events, &count);
        }
        for (int j = 0; j < 3; j++)
            free(blocks[j]);
    }
    lpd_tracker_finish(tracker, &events, &count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    recipe r = {0};
    memcpy(&r, data, size < sizeof r ? size : sizeof r);
    lpd_point points[2][4];
    for (int i = 0; i < 8; i++)
        points[i / 4][i % 4] =
            (lpd_point){r.points[i / 4][i % 4][0] / 255.0f, r.points[i / 4][i % 4][1] / 255.0f};
    lpd_zone zones[2] = {{points[0], 4, r.zone_count & 4}, {points[1], 3, r.zone_count & 8}};
    lpd_options options = {r.threshold / 255.0f,   r.min_size, r.max_size, zones, r.zone_count % 3,
                           lpd_isa_name(r.isa % 8)};
    float *numbers[] = {&options.threshold, &options.min_size, &options.max_size, &points[0][0].x};
    if (r.wild >= 1 && r.wild <= 4)
        *numbers[r.wild - 1] = r.wild_number;

    lpd_detector *detector;
    lpd_tracker *tracker;
    if (lpd_detector_new(models[r.model % 3], &options, &detector))
        return 0;
    CHECK(lpd_tracker_new(detector, &tracker) == LPD_OK);
    lpd_text_reader *reader = NULL;
    CHECK(r.extras & 1 || lpd_text_reader_new(reader_model, options.isa, &reader) == LPD_OK);
    lpd_tracker_read_with(tracker, reader);
    lpd_tracker_give_updates(tracker, r.extras & 2);
    run_frames(&r, detector, tracker);
    lpd_tracker_free(tracker);
    lpd_text_reader_free(reader);
    lpd_detector_free(detector);
    return 0;
}
