/* Prints a line as each vehicle enters, has its plate read, gets an open or a deny, and leaves. It
 * opens no file: the models are linked in, and grey frames come on standard input.
 *   ffmpeg -i lane.mp4 -s 1280x720 -r 25 -pix_fmt gray -f rawvideo - |
 *       example_gate 1280 720 25 front AB123CD XK447TZ */
#include <lpd.h>
#include <lpd_models.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SIDE = 4096, MOST_ENTRIES = 1000, FIRST_PLATE = 5 };
static uint8_t pixels[MOST_SIDE * MOST_SIDE];
static lpd_entry entries[MOST_ENTRIES];

static int fail(const char *cause) { return fprintf(stderr, "example_gate: %s\n", cause), 1; }

static void print(const lpd_event *events, int32_t count) {
    static const char *const kinds[LPD_DENY + 1] = {[LPD_ENTER] = "enter",
                                                    [LPD_READ] = "read",
                                                    [LPD_OPEN] = "open",
                                                    [LPD_DENY] = "deny",
                                                    [LPD_LEAVE] = "leave"};
    for (const lpd_event *event = events; count--; event++) {
        lpd_box box = event->plate.box;
        if (!kinds[event->kind])
            continue;
        printf("%s %lld %.2f %.1f %.1f %.1f %.1f %s", kinds[event->kind], (long long)event->passage,
               event->time, box.x, box.y, box.width, box.height, event->text.characters);
        if (event->kind == LPD_DENY)
            printf(" (%s)", lpd_deny_reason(event));
        putchar('\n');
    }
    fflush(stdout);
}

int main(int argc, char **argv) {
    int decides = argc > 4, rear = decides && !strcmp(argv[4], "rear"), listed = argc - FIRST_PLATE;
    if (argc < 4 || (decides && !rear && strcmp(argv[4], "front")) || listed > MOST_ENTRIES)
        return fail(
            "give WIDTH HEIGHT FRAMES_A_SECOND [front|rear PLATE...], with up to 1000 plates");
    for (int i = 0; i < listed; i++) {
        const char *plate = argv[FIRST_PLATE + i];
        if (strlen(plate) > LPD_MAX_TEXT)
            return fail("a plate is too long");
        strcpy(entries[i].text, plate);
    }
    long width = strtol(argv[1], NULL, 10), height = strtol(argv[2], NULL, 10);
    double rate = strtod(argv[3], NULL);
    if (width < 1 || width > MOST_SIDE || height < 1 || height > MOST_SIDE || !(rate > 0))
        return fail("a side is 1 to 4096 pixels, and the rate is over 0");

    lpd_model *model = NULL, *reader_model = NULL;
    lpd_detector *detector = NULL;
    lpd_text_reader *reader = NULL;
    lpd_tracker *tracker = NULL;
    lpd_list *list = NULL;
    lpd_gate *gate = NULL;
    lpd_status status = lpd_model_load(lpd_cascade_model, lpd_cascade_model_size, &model);
    if (status == LPD_OK)
        status = lpd_detector_new(model, NULL, &detector);
    if (status == LPD_OK)
        status = lpd_model_load(lpd_reader_model, lpd_reader_model_size, &reader_model);
    if (status == LPD_OK)
        status = lpd_text_reader_new(reader_model, NULL, &reader);
    if (status == LPD_OK)
        status = lpd_tracker_new(detector, &tracker);
    if (status == LPD_OK && decides)
        status = lpd_list_new(entries, listed, &list);
    if (status == LPD_OK && decides)
        status = lpd_gate_new(rear ? LPD_REAR : LPD_FRONT, NULL, LPD_MAX_TRACKS, &gate);
    if (status == LPD_OK) {
        lpd_text_reader_match_with(reader, list);
        lpd_tracker_read_with(tracker, reader);
    }

    lpd_image image = {
        .data = pixels, .width = width, .height = height, .stride = width, .format = LPD_GRAY};
    const lpd_event *events;
    int32_t count;
    for (int64_t frame = 0; status == LPD_OK && fread(pixels, width * height, 1, stdin); frame++) {
        status = lpd_tracker_update(tracker, &image, frame / rate, &events, &count);
        if (status == LPD_OK)
            print(events, count);
        if (status == LPD_OK && gate) {
            status = lpd_gate_update(gate, lpd_tracker_traffic(tracker), &events, &count);
            print(events, count);
        }
    }
    if (tracker) {
        lpd_tracker_finish(tracker, &events, &count);
        print(events, count);
    }

    lpd_gate_free(gate);
    lpd_tracker_free(tracker);
    lpd_text_reader_free(reader);
    lpd_list_free(list);
    lpd_detector_free(detector);
    lpd_model_free(reader_model);
    lpd_model_free(model);
    return status == LPD_OK ? 0 : fail(lpd_status_message(status));
}
