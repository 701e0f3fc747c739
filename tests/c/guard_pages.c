/* No format or instruction set reads a byte outside a frame, and all give the same plates. */
#define _DEFAULT_SOURCE
#include "check.h"

#include "imgproc/image.h"

#include <sys/mman.h>
#include <unistd.h>

enum { ROOM = 1 << 18, MOST_PLATES = 256 };

/* ROOM bytes between two pages that cannot be touched. */
static uint8_t *guarded(void) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *all = mmap(NULL, ROOM + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(all != MAP_FAILED && !mprotect(all + page, ROOM, PROT_READ | PROT_WRITE));
    return all + page;
}

/* Paints a plane against one of the guards, and returns its top row. */
static uint8_t *place(uint8_t *room, int at_end, ptrdiff_t stride, int32_t rows,
                      int32_t pixel_bytes) {
    ptrdiff_t row_bytes = stride < 0 ? -stride : stride;
    uint8_t *first = at_end ? room + ROOM - row_bytes * rows : room;
    uint8_t *top = stride < 0 ? first + row_bytes * (rows - 1) : first;
    paint(top, stride, (int32_t)row_bytes, rows, pixel_bytes);
    return top;
}

static lpd_image frame(uint8_t *rooms[3], lpd_format format, int32_t width, int32_t height,
                       int at_end) {
    int32_t size = lpd_pixel_bytes(format), way = random_below(2) ? 1 : -1;
    /* A YUYV row holds whole pairs of pixels. */
    width += format == LPD_YUYV && width % 2;
    lpd_image image = {NULL, width, height, way * width * size, format, {NULL, NULL}, 0};
    image.data = place(rooms[0], at_end, image.stride, height, size);
    int planes = format == LPD_I420 ? 2 : format == LPD_NV12;
    for (int i = 0; i < planes; i++) {
        image.chroma_stride = way * ((width + 1) / 2) * (3 - planes);
        image.chroma[i] = place(rooms[1 + i], at_end, image.chroma_stride, (height + 1) / 2, 1);
    }
    return image;
}

static int32_t compare_instruction_sets(const lpd_model *model, const lpd_image *image,
                                        float min_size) {
    lpd_plate first[MOST_PLATES];
    int32_t first_count = 0, count = 0;
    for (int32_t i = 0; lpd_isa_name(i); i++) {
        lpd_options options = {.threshold = 0.01f, .min_size = min_size, .isa = lpd_isa_name(i)};
        lpd_detector *detector;
        const lpd_plate *plates;
        CHECK(lpd_detector_new(model, &options, &detector) == LPD_OK);
        lpd_status status = lpd_detect(detector, image, &plates, &count);
        CHECK(!status || (status == LPD_ERROR_NEEDS_COLOUR && image->format == LPD_GRAY));
        CHECK(count <= MOST_PLATES && (!i || count == first_count));
        for (int32_t j = 0; j < count; j++) {
            CHECK(!i || !memcmp(&first[j], &plates[j], sizeof *plates));
            first[j] = plates[j];
            /* For comparing one processor with another. */
            lpd_box box = plates[j].box;
            if (!i)
                printf("%.2f %.2f %.2f %.2f %.3f\n", box.x, box.y, box.width, box.height,
                       plates[j].score);
        }
        first_count = count;
        lpd_detector_free(detector);
    }
    return count;
}

/* Of all but a rim, so that the crop reaches over every edge. Returns whether it had a guess. */
static int compare_readings(const lpd_model *model, const lpd_image *image) {
    float right = (float)image->width - 1, bottom = (float)image->height - 1;
    lpd_point corners[] = {{1, 1}, {right, 1}, {right, bottom}, {1, bottom}};
    lpd_text first = {.score = 0}, text;
    for (int32_t i = 0; lpd_isa_name(i); i++) {
        lpd_text_reader *reader;
        CHECK(lpd_text_reader_new(model, lpd_isa_name(i), &reader) == LPD_OK);
        CHECK(lpd_read_text(reader, image, corners, &text) == LPD_OK);
        CHECK(!i || !memcmp(&first, &text, sizeof text));
        first = text;
        lpd_text_reader_free(reader);
    }
    printf("'%s' %.3f\n", first.characters, first.score);
    return first.score > 0;
}

/* Of the whole frame and a little more, so that every edge is read. */
static void crop_everything(const lpd_image *image) {
    float right = (float)image->width + 1, bottom = (float)image->height + 1;
    lpd_point corners[] = {{-1, -1}, {right, -1}, {right, bottom}, {-1, bottom}};
    int32_t width, height;
    lpd_crop_size(corners, &width, &height);
    uint8_t *out = malloc((size_t)(width * height * (image->format == LPD_GRAY ? 1 : 3)));
    CHECK(out && width == image->width + 2 && !lpd_crop(image, corners, out, width, height));
    free(out);
}

int main(int argc, char **argv) {
    static const int32_t sizes[][3] = {{8, 8, 8},    {31, 9, 0},    {33, 47, 8},
                                       {63, 17, 32}, {65, 70, 32},  {257, 8, 0},
                                       {9, 300, 0},  {129, 67, 24}, {131, 71, 0}};
    uint8_t *rooms[3] = {guarded(), guarded(), guarded()};
    int32_t plates = 0;
    for (int m = 1; m < argc; m++) {
        lpd_model *model = read_model(argv[m]);
        for (int format = LPD_GRAY; format <= LPD_YUYV; format++)
            for (size_t i = 0; i < 2 * sizeof sizes / sizeof *sizes; i++) {
                const int32_t *size = sizes[i / 2];
                lpd_image image = frame(rooms, (lpd_format)format, size[0], size[1], i % 2);
                if (!is_reader(model))
                    plates += compare_instruction_sets(model, &image, (float)size[2]);
                else if (i % 8 == (size_t)format) /* an emulated reading is slow */
                    plates += compare_readings(model, &image);
                crop_everything(&image);
            }
        lpd_model_free(model);
    }
    CHECK(plates > 0);
    return 0;
}
