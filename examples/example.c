/* Prints the plates in an 8-bit PGM picture: example models/cascade.lpd gate.pgm */
#include <stdio.h>
#include "lpd.h"

static uint8_t bytes[LPD_MAX_MODEL_BYTES], pixels[8192 * 8192];
static int fail(const char *cause) { return fprintf(stderr, "example: %s\n", cause), 1; }

int main(int argc, char **argv) {
    FILE *weights = argc == 3 ? fopen(argv[1], "rb") : NULL;
    FILE *pgm = weights ? fopen(argv[2], "rb") : NULL;
    if (!pgm)
        return fail("give two readable files: MODEL PICTURE.pgm");
    int width, height, white;
    if (fscanf(pgm, "P5 %5d %5d %5d", &width, &height, &white) != 3 || white != 255)
        return fail("not an 8-bit binary PGM without comments");
    size_t held = getc(pgm) == EOF ? 0 : fread(pixels, 1, sizeof pixels, pgm);
    if (width < 1 || height < 1 || held / width < (size_t)height)
        return fail("the picture is cut off, or over 64 megapixels");

    lpd_image image = {pixels, width, height, width, LPD_GRAY, {NULL, NULL}, 0};
    lpd_model *model = NULL;
    lpd_detector *detector = NULL;
    const lpd_plate *plates = NULL;
    int32_t count = 0;
    lpd_status status = lpd_model_load(bytes, fread(bytes, 1, sizeof bytes, weights), &model);
    if (status == LPD_OK)
        status = lpd_detector_new(model, NULL, &detector);
    if (status == LPD_OK)
        status = lpd_detect(detector, &image, &plates, &count);
    for (int32_t i = 0; status == LPD_OK && i < count; i++) {
        lpd_box box = plates[i].box;
        printf("%.1f %.1f %.1f %.1f %.3f\n", box.x, box.y, box.width, box.height, plates[i].score);
    }

    lpd_detector_free(detector);
    lpd_model_free(model);
    fclose(weights);
    fclose(pgm);
    return status == LPD_OK ? 0 : fail(lpd_status_message(status));
}
