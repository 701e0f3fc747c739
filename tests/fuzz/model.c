/* Any bytes are refused, or are a model that runs. */
#include "mended.h"
#include "search.h"

enum { WIDTH = 120, HEIGHT = 56 };
static const lpd_entry entries[] = {
    {.text = "AB1"}, {.text = "W8OWPUJU3J7"}, {.text = "ZZZZZZZZZZZZ"}};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static uint8_t pixels[HEIGHT][3 * WIDTH];
    if (!pixels[0][0])
        paint(pixels[0], sizeof *pixels, sizeof *pixels, HEIGHT, 3);
    uint8_t *bytes = mended(data, size);
    lpd_model *model;
    lpd_status status = lpd_model_load(bytes, size, &model);
    free(bytes);
    lpd_image image = {pixels[0], WIDTH, HEIGHT, sizeof *pixels, LPD_RGB, {0}, 0};
    if (!status && is_reader(model)) {
        lpd_text_reader *reader;
        lpd_text text;
        lpd_point corners[] = {{20, 20}, {104, 20}, {104, 42}, {20, 42}};
        CHECK(lpd_text_reader_new(model, NULL, &reader) == LPD_OK);
        CHECK(lpd_read_text(reader, &image, corners, &text) == LPD_OK);
        CHECK(text.score >= 0 && text.score <= 1 && !text.characters[LPD_MAX_TEXT]);
        lpd_list *list;
        CHECK(lpd_list_new(entries, sizeof entries / sizeof *entries, &list) == LPD_OK);
        lpd_text_reader_match_with(reader, list);
        CHECK(lpd_read_text(reader, &image, corners, &text) == LPD_OK);
        CHECK(text.score >= 0 && text.score <= 1 && !text.characters[LPD_MAX_TEXT]);
        lpd_text_reader_free(reader);
        lpd_list_free(list);
    } else if (!status) {
        lpd_detector *detector;
        CHECK(lpd_detector_new(model, NULL, &detector) == LPD_OK);
        search(detector, &image);
        lpd_detector_free(detector);
    }
    lpd_model_free(model);
    return 0;
}
