/* Parts in a block give what those on the heap do, and touch no byte outside it. They never
 * allocate, and a block that is one byte short is refused. Linked with --wrap=calloc. */
#include "check.h"

#include "core/detector.h"

enum { TRACKS = 3, FRAMES = 8 };

static int32_t allocations;

void *__real_calloc(size_t count, size_t size);

void *__wrap_calloc(size_t count, size_t size) { return allocations++, __real_calloc(count, size); }

static const lpd_entry entries[] = {{.text = "AB123CE"}, {.text = "888888"}};
static const lpd_point left_half[] = {{0, 0}, {0.6f, 0}, {0.6f, 1}, {0, 1}};
static const lpd_zone zone = {left_half, 4, 0};

static lpd_model *locator, *text_model;

static lpd_parts on_the_heap(const lpd_plan *plan) {
    lpd_parts parts = {.detector = NULL};
    CHECK(!lpd_detector_new(locator, &plan->options, &parts.detector));
    CHECK(!lpd_text_reader_new(text_model, NULL, &parts.reader));
    CHECK(!lpd_list_new(plan->entries, plan->entry_count, &parts.list));
    CHECK(!lpd_tracker_new_with(parts.detector, NULL, plan->tracks, &parts.tracker));
    lpd_text_reader_match_with(parts.reader, parts.list);
    lpd_tracker_read_with(parts.tracker, parts.reader);
    return parts;
}

static void add(uint32_t *sum, const void *bytes, size_t size) {
    *sum = *sum * 31 + lpd_crc32(bytes, size);
}

/* A checksum of the plates, texts and events, as the view slides over the pixels. */
static uint32_t run(const lpd_parts *parts, lpd_image image, int32_t *seen) {
    uint32_t sum = 0;
    const lpd_plate *plates;
    const lpd_event *events;
    int32_t count;
    CHECK(!lpd_detect(parts->detector, &image, &plates, &count));
    add(&sum, plates, (size_t)count * sizeof *plates);
    *seen += count;
    /* A thin cross and a square, so that each level is read with all the frame around it. */
    for (float side = 6; side < (float)image.height; side *= 3) {
        float x = (float)image.width / 2, y = (float)image.height / 2;
        lpd_point corners[] = {{x - side, y - side / 2},
                               {x + side / 2, y - side / 2},
                               {x + side, y + side / 2},
                               {x - side / 2, y + side / 2}};
        lpd_text text;
        CHECK(!lpd_read_text(parts->reader, &image, corners, &text));
        add(&sum, &text.score, sizeof text.score);
    }
    for (int i = 0; i < FRAMES; i++, image.data += image.stride) {
        CHECK(!lpd_tracker_update(parts->tracker, &image, i * 0.1, &events, &count));
        for (const lpd_event *event = events; event < events + count; event++)
            add(&sum, &event->plate, sizeof event->plate),
                add(&sum, &event->text.score, sizeof(float));
        *seen += count;
    }
    return sum;
}

/* A tracker may ask for any part of the frame, and for plates a little under the usual. */
static void search_parts(lpd_detector *detector, const lpd_image *image) {
    lpd_scope usual = lpd_scope_of(&detector->options, detector->wanted, image);
    for (int i = 0; i < 6; i++) {
        lpd_box area = {(float)random_below(30), (float)random_below(30),
                        (float)random_below((uint32_t)image->width),
                        (float)random_below((uint32_t)image->height)};
        lpd_scope scope = {lpd_box_shared(usual.area, i ? area : usual.area),
                           usual.min_size * (i % 3 == 2 ? 1.4f : 0.7f), usual.max_size, 0.99f};
        lpd_plates found;
        CHECK(!lpd_detector_search(detector, image, &scope, &found));
    }
}

static int32_t compare(lpd_plan plan, size_t misalignment) {
    int32_t pixel = lpd_pixel_bytes(plan.format), row = plan.width * pixel, seen = 0;
    uint8_t *pixels = malloc((size_t)(row * (plan.height + FRAMES)));
    paint(pixels, row, row, plan.height + FRAMES, pixel);
    lpd_image image = {pixels, plan.width, plan.height, row, .format = plan.format};
    lpd_parts heap = on_the_heap(&plan), placed;
    uint32_t expected = run(&heap, image, &seen);

    size_t size;
    allocations = 0;
    CHECK(!lpd_plan_size(&plan, &size));
    uint8_t *memory = malloc(misalignment + size),
            *block = memset(memory + misalignment, 0xa5, size);
    CHECK(lpd_plan_place(&plan, block, size - 1, &placed) == LPD_ERROR_BLOCK && !placed.detector);
    CHECK(block[0] == 0xa5 && !memcmp(block, block + 1, size - 1));
    CHECK(!lpd_plan_place(&plan, block, size, &placed) && placed.gate);
    CHECK(run(&placed, image, &seen) == expected);
    search_parts(placed.detector, &image);
    CHECK(allocations == 0);

    lpd_tracker_free(heap.tracker), lpd_text_reader_free(heap.reader);
    lpd_list_free(heap.list), lpd_detector_free(heap.detector);
    free(memory), free(pixels);
    return seen;
}

static lpd_status fault_of(lpd_plan plan) {
    size_t size;
    lpd_parts parts;
    lpd_status status = lpd_plan_size(&plan, &size);
    CHECK(!size && lpd_plan_place(&plan, NULL, 0, &parts) == status);
    return status;
}

#define REFUSED(change, status)                                                                    \
    do {                                                                                           \
        lpd_plan plan = sound;                                                                     \
        change;                                                                                    \
        CHECK(fault_of(plan) == status);                                                           \
    } while (0)

static void refuse_bad_plans(lpd_plan sound) {
    REFUSED((plan.locator = sound.reader, plan.locator_size = sound.reader_size), LPD_ERROR_PLAN);
    REFUSED(plan.reader = NULL, LPD_ERROR_PLAN);
    REFUSED(plan.locator = NULL, LPD_ERROR_NOT_A_MODEL);
    REFUSED(plan.reader_size--, LPD_ERROR_MODEL_LENGTH);
    REFUSED(plan.width = 0, LPD_ERROR_FRAME_SMALL);
    REFUSED(plan.width = INT32_MAX, LPD_ERROR_FRAME_LARGE);
    REFUSED(plan.format = (lpd_format)99, LPD_ERROR_FORMAT);
    REFUSED(plan.tracks = -1, LPD_ERROR_TRACKS);
    REFUSED(plan.entry_count = -1, LPD_ERROR_ENTRY);
    REFUSED(plan.options.min_size = 1, LPD_ERROR_PLATE_SIZE);
}

/* A detector alone takes less, and a frame that it has no room for leaves it usable. */
static void outgrow(lpd_plan whole) {
    static uint8_t pixels[400 * 400];
    lpd_plan plan = {whole.locator, whole.locator_size, .width = 100, .height = 100};
    lpd_image planned = {pixels, 100, 100, 100, .format = LPD_GRAY};
    lpd_image larger = {pixels, 400, 400, 400, .format = LPD_GRAY};
    lpd_parts parts;
    const lpd_plate *plates;
    int32_t count;
    size_t size;
    CHECK(!lpd_plan_size(&plan, &size));
    void *block = malloc(size);
    CHECK(!lpd_plan_place(&plan, block, size, &parts));
    CHECK(!parts.reader && !parts.list && !parts.tracker && !parts.gate);
    CHECK(parts.detector->options.threshold == lpd_model_threshold(locator));
    CHECK(lpd_detect(parts.detector, &larger, &plates, &count) == LPD_ERROR_MEMORY);
    CHECK(lpd_detect(parts.detector, &planned, &plates, &count) == LPD_OK);
    free(block);
}

int main(int argc, char **argv) {
    static const int32_t frames[][4] = {{8, 8, LPD_GRAY, 8},      {131, 71, LPD_RGB, 0},
                                        {322, 100, LPD_GRAY, 16}, {700, 130, LPD_NV12, 32},
                                        {150, 333, LPD_YUYV, 24}, {640, 200, LPD_GRAY, 40}};
    lpd_plan plan = {.tracks = TRACKS, .entries = entries, .entry_count = 2};
    for (int m = 1; m < argc; m++)
        if (strstr(argv[m], "cascade.lpd"))
            plan.locator = read_file(argv[m], &plan.locator_size), locator = read_model(argv[m]);
        else if (strstr(argv[m], "reader.lpd"))
            plan.reader = read_file(argv[m], &plan.reader_size), text_model = read_model(argv[m]);
    int32_t seen = 0;
    for (size_t i = 0; i < sizeof frames / sizeof *frames; i++) {
        plan.width = frames[i][0], plan.height = frames[i][1],
        plan.format = (lpd_format)frames[i][2];
        plan.options =
            (lpd_options){0.05f, (float)frames[i][3], .zones = &zone, .zone_count = i == 3};
        seen += compare(plan, 13 * i);
    }
    CHECK(seen > 20);
    refuse_bad_plans(plan);
    outgrow(plan);
    lpd_model_free(locator), lpd_model_free(text_model);
    free((void *)plan.locator), free((void *)plan.reader);
    return 0;
}
