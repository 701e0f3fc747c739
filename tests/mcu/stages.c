/* Searches each 640x480 grey frame of the file `frames`, and takes a look of the reader at its best
 * plate, with each instruction set. It prints the results, and after a # what they cost. */
#include "check.h"
#include "meter.h"

#include "lpd_models.h"
#include "text/text_reader.h"

enum { WIDTH = 640, HEIGHT = 480 };

static uint8_t pixels[WIDTH * HEIGHT], block[1 << 21];

static void search_and_look(const lpd_parts *parts, const char *isa) {
    lpd_image image = {pixels, WIDTH, HEIGHT, WIDTH, .format = LPD_GRAY};
    const lpd_plate *plates;
    int32_t count;
    meter_ticks();
    CHECK(lpd_detect(parts->detector, &image, &plates, &count) == LPD_OK);
    printf("# %s search %lu\n", isa, meter_ticks());
    for (const lpd_plate *p = plates; p < plates + count; p++)
        printf("%s %.2f %.2f %.2f %.2f %.3f\n", isa, p->box.x, p->box.y, p->box.width,
               p->box.height, p->score);

    lpd_lookout lookout = {{0}, {0}};
    lpd_text_look look;
    meter_ticks();
    if (!count || !lpd_text_look_at(parts->reader, &image, plates->corners, &lookout, &look))
        return;
    printf("# %s look %lu\n", isa, meter_ticks());
    printf("%s '%s' %.3f\n", isa, look.ctc.best, look.doubt);
}

static void size_a_whole_gate(lpd_plan plan, int smallest) {
    static const lpd_entry entries[1000] = {{.text = ""}};
    size_t size;
    plan.options.min_size = (float)smallest, plan.tracks = 8;
    plan.entries = entries, plan.entry_count = sizeof entries / sizeof *entries;
    CHECK(lpd_plan_size(&plan, &size) == LPD_OK);
    printf("# block from %d %lu\n", smallest, (unsigned long)size);
}

int main(void) {
    lpd_plan plan = {lpd_cascade_model,     lpd_cascade_model_size, lpd_reader_model,
                     lpd_reader_model_size, .width = WIDTH,         .height = HEIGHT};
    for (int32_t i = 0; (plan.options.isa = lpd_isa_name(i)); i++) {
        lpd_parts parts;
        FILE *frames = fopen("frames", "rb");
        CHECK(frames && lpd_plan_place(&plan, block, sizeof block, &parts) == LPD_OK);
        while (fread(pixels, sizeof pixels, 1, frames))
            search_and_look(&parts, plan.options.isa);
        fclose(frames);
    }
    size_a_whole_gate(plan, 16), size_a_whole_gate(plan, 32);
    return fflush(stdout);
}
