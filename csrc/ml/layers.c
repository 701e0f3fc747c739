#include "ml/layers.h"

#include "core/numbers.h"

#include <string.h>

enum { PATCH = 4, MOST_CHANNELS = 256 };

int32_t lpd_tensor_place(const lpd_tensor *t, int32_t x, int32_t y) {
    return t->at +
           ((y + t->border.y) * (t->width + 2 * t->border.x) + x + t->border.x) * t->channels;
}

static int32_t tensor_end(const lpd_tensor *t) {
    return round_up(lpd_tensor_place(t, -t->border.x, t->height + t->border.y), LPD_BLOCK);
}

static lpd_tensor patches_of(const lpd_lens *lens) {
    return (lpd_tensor){.at = lens->width * lens->height,
                        .width = lens->width / 2 - 1,
                        .height = lens->height / 2 - 1,
                        .channels = PATCH * PATCH};
}

lpd_tensor lpd_lens_read(lpd_lens *lens, lpd_reader *reader) {
    lens->width = lpd_read_int(reader, 8, LPD_MAX_CROP_SIDE);
    lens->height = lpd_read_int(reader, 8, LPD_MAX_CROP_SIDE);
    lpd_require(reader, lens->width % 2 == 0 && lens->height % 2 == 0 &&
                            lens->width * lens->height % (4 * LPD_BLOCK) == 0);
    lens->linear.x = lpd_read_float(reader, 0.25f, 4);
    lens->linear.y = lpd_read_float(reader, 0.25f, 4);
    lens->cubic.x = lpd_read_float(reader, 0, 4);
    lens->cubic.y = lpd_read_float(reader, 0, 4);
    lpd_tensor patches = patches_of(lens);
    patches.reach = tensor_end(&patches);
    return patches;
}

/* The first and last rows of outputs leave out the row of their window that lies on the border.
 * That is a ninth of the work, as the tensors are low. */
static void part_into_bands(lpd_band bands[LPD_BANDS], const lpd_tensor *in, const lpd_tensor *out,
                            lpd_layer_shape shape, int32_t groups) {
    int32_t pixels = out->width * out->height, in_row = groups / shape.window.y;
    int32_t lowest = (out->height - 1) * shape.stride.y - in->border.y + shape.window.y;
    int32_t top = in->border.y ? out->width : 0;
    int32_t bottom = max_int(lowest > in->height ? pixels - out->width : pixels, top);
    bands[0] = (lpd_band){{0, top}, {in_row, groups}};
    bands[1] = (lpd_band){{top, bottom}, {0, groups}};
    bands[2] = (lpd_band){{bottom, pixels}, {0, groups - in_row}};
}

lpd_tensor lpd_layer_read(lpd_layer *layer, lpd_reader *reader, lpd_tensor in,
                          lpd_layer_shape shape) {
    lpd_extent window = shape.window, stride = shape.stride;
    lpd_filters_read(&layer->filters, reader, window.x * window.y * in.channels);
    int32_t outputs = layer->filters.outputs, groups = layer->filters.groups;
    lpd_tensor out = {0,
                      (in.width + 2 * in.border.x - window.x) / stride.x + 1,
                      (in.height + 2 * in.border.y - window.y) / stride.y + 1,
                      shape.doubled ? 2 * outputs : outputs,
                      shape.border,
                      0};
    out.at = tensor_end(&out) <= in.at ? 0 : tensor_end(&in);
    out.reach = max_int(in.reach, tensor_end(&out));
    layer->out = out;
    lpd_require(reader, outputs % LPD_FILTER_GROUP == 0 && outputs <= MOST_CHANNELS);
    int32_t pixels = out.width * out.height;
    int32_t *table = lpd_reader_allocate(reader, (size_t)(2 * pixels + groups) * sizeof *table);
    if (!table)
        return reader->status ? in : out;
    layer->taps = (lpd_taps){.sources = table,
                             .targets = table + pixels,
                             .groups = table + 2 * pixels,
                             .magnitudes = shape.magnitudes};
    part_into_bands(layer->taps.bands, &in, &out, shape, groups);
    for (int32_t i = 0; i < pixels; i++) {
        int32_t x = i % out.width, y = i / out.width;
        table[i] = lpd_tensor_place(&in, x * stride.x - in.border.x, y * stride.y - in.border.y);
        table[pixels + i] = lpd_tensor_place(&out, x, y);
    }
    for (int32_t i = 0, in_row = groups / window.y; i < groups; i++)
        table[2 * pixels + i] = lpd_tensor_place(&in, 0, i / in_row) - lpd_tensor_place(&in, 0, 0) +
                                i % in_row * LPD_FILTER_GROUP;
    return out;
}

/* All that lies before the first row, between the rows, and after the last. */
static void clear_border(const lpd_tensor *t, uint8_t *scratch) {
    for (int32_t y = 0; t->border.x && y <= t->height; y++) {
        int32_t first = y ? lpd_tensor_place(t, t->width, y - 1) : t->at;
        int32_t end = y < t->height ? lpd_tensor_place(t, 0, y) : tensor_end(t);
        memset(scratch + first, 0, (size_t)(end - first));
    }
}

void lpd_layer_run(const lpd_layer *layer, const lpd_kernels *kernels, uint8_t *scratch) {
    clear_border(&layer->out, scratch);
    kernels->convolve(&layer->filters, &layer->taps, scratch, scratch);
}

void lpd_gather_patches(const lpd_lens *lens, int32_t stride, uint8_t *scratch) {
    lpd_tensor patches = patches_of(lens);
    ptrdiff_t width = lens->width;
    for (int32_t y = 0; y < patches.height; y += stride) {
        uint8_t *out = scratch + lpd_tensor_place(&patches, 0, y);
        for (ptrdiff_t x = 0; x < patches.width; x += stride)
            for (int row = 0; row < PATCH; row++)
                memcpy(out + (x * PATCH + row) * PATCH, scratch + (2 * y + row) * width + 2 * x,
                       PATCH);
    }
}
