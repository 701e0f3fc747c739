/* The tracker on random frames, sizes and clocks: its events pair up, and it allocates only when
 * the size changes. Its reader does so only for a plate larger than any before. */
#include "check.h"

#include <math.h>

static long allocations;

/* AddressSanitizer calls this, if it can see it. */
__attribute__((visibility("default"))) void __sanitizer_malloc_hook(const volatile void *block,
                                                                    size_t size) {
    (void)block, (void)size;
    allocations++;
}

static int64_t open_passages[LPD_MAX_TRACKS], passages;
static int updates, reads;
static lpd_gate *gate;

static void tally(const lpd_event *events, int32_t count) {
    for (const lpd_event *event = events; event < events + count; event++) {
        CHECK(event->slot >= 0 && event->slot < LPD_MAX_TRACKS + updates);
        CHECK(event->first_seen <= event->last_seen && event->last_seen <= event->time);
        CHECK(updates || event->kind <= LPD_LEAVE || (reads && event->kind == LPD_READ));
        if (event->slot == LPD_MAX_TRACKS) {
            CHECK(event->kind == LPD_VIEW || event->kind == LPD_MISS);
            continue;
        }
        int64_t *open = &open_passages[event->slot];
        if (event->kind == LPD_ENTER) {
            CHECK(!*open && event->passage == ++passages);
            *open = event->passage;
        }
        CHECK(*open == event->passage && (*open || event->kind == LPD_VIEW));
        if (event->kind == LPD_LEAVE)
            *open = 0;
    }
}

static void read_largest_plate(lpd_text_reader *reader, const lpd_image *image) {
    float w = (float)image->width, h = (float)image->height, out = 0.15f, far = 1 + out;
    lpd_point corners[] = {
        {-out * w, -out * h}, {far * w, -out * h}, {far * w, far * h}, {-out * w, far * h}};
    lpd_text text;
    CHECK(lpd_read_text(reader, image, corners, &text) == LPD_OK);
}

static void watch(lpd_tracker *tracker, lpd_text_reader *reader, double *time) {
    static const int32_t sizes[] = {1, 3, 3, 4, 4, 1, 1, 2};
    static const double steps[] = {0, 1e-9, 0.04, 0.04, 0.04, 0.25, 3, 1e9, -7};
    lpd_format format = (lpd_format)random_below(8);
    int32_t most = random_below(4) ? 330 : 30, size = sizes[format];
    int32_t width = 8 + (int32_t)random_below(most), height = 8 + (int32_t)random_below(most / 2);
    int32_t stride = width * size, wide = stride + 60 * size;
    uint8_t *scene = malloc((size_t)(wide * height)), *pixels = malloc((size_t)(stride * height));
    uint8_t *chroma = calloc((size_t)(width + 1), (size_t)height);
    CHECK(scene && pixels && chroma);
    paint(scene, wide, wide, height, size);
    lpd_image image = {pixels, width, height, stride, format, {chroma, chroma}, width + 1};
    for (int32_t frame = 0, pace = (int32_t)random_below(5); frame < 12; frame++) {
        for (int32_t y = 0; y < height; y++)
            memcpy(pixels + y * stride, scene + y * wide + frame * pace * size, (size_t)stride);
        if (!random_below(4))
            memset(pixels, (int)random_below(256), random_below((uint32_t)(stride * height)));
        if (reader && frame == 0)
            read_largest_plate(reader, &image);
        const lpd_event *events;
        int32_t count;
        long before = allocations;
        *time += steps[random_below(9)];
        lpd_status status = lpd_tracker_update(tracker, &image, *time, &events, &count);
        if (status == LPD_ERROR_NEEDS_COLOUR)
            break;
        CHECK(status == LPD_OK && (frame == 0 || allocations == before));
        tally(events, count);
        CHECK(!lpd_gate_update(gate, lpd_tracker_traffic(tracker), &events, &count));
        CHECK(frame == 0 || allocations == before);
        while (count--)
            CHECK(events[count].kind == LPD_DENY && open_passages[events[count].slot]);

        CHECK(lpd_tracker_update(tracker, &image, NAN, &events, &count) == LPD_ERROR_TIME);
    }
    free(scene), free(pixels), free(chroma);
}

static void check_tracker(const lpd_model *model, const lpd_model *reading, int zoned) {
    const lpd_point corners[] = {{0.1f, 0.2f}, {0.9f, 0.1f}, {0.5f, 1}};
    lpd_zone zone = {corners, 3, 0};
    lpd_options options = lpd_default_options(model);
    options.threshold = 0.05f;
    options.zones = &zone, options.zone_count = zoned;
    lpd_detector *detector;
    lpd_tracker *tracker;
    CHECK(!lpd_detector_new(model, &options, &detector) && !lpd_tracker_new(detector, &tracker));
    CHECK(!lpd_gate_new(zoned ? LPD_REAR : LPD_FRONT, zoned ? &zone : NULL, LPD_MAX_TRACKS, &gate));
    lpd_tracker_give_updates(tracker, updates = !zoned);
    lpd_text_reader *reader = NULL;
    CHECK(!reading || !lpd_text_reader_new(reading, NULL, &reader));
    lpd_tracker_read_with(tracker, reader);
    reads = reader != NULL;
    double time = -5;
    passages = 0;
    for (int i = 0; i < 15; i++)
        watch(tracker, reader, &time);
    const lpd_event *events;
    int32_t count;
    lpd_tracker_finish(tracker, &events, &count);
    tally(events, count);
    for (int i = 0; i < LPD_MAX_TRACKS; i++)
        CHECK(!open_passages[i]);
    CHECK(passages || strcmp(lpd_model_method(model), "cascade"));
    lpd_gate_free(gate);
    lpd_tracker_free(tracker);
    lpd_text_reader_free(reader);
    lpd_detector_free(detector);
}

int main(int count, char **paths) {
    CHECK(count > 1);
    lpd_model *first = read_model(paths[1]);
    for (int i = 1; i < count; i++) {
        lpd_model *model = i == 1 ? first : read_model(paths[i]);
        /* A reader is tried with the first model's plates. */
        for (int zoned = 0; zoned < 2; zoned++)
            check_tracker(is_reader(model) ? first : model, is_reader(model) ? model : NULL, zoned);
        if (model != first)
            lpd_model_free(model);
    }
    lpd_model_free(first);
#ifdef __SANITIZE_ADDRESS__
    CHECK(allocations);
#endif
    return 0;
}
