#include "cascade/refiner.h"

#include "core/numbers.h"

#include <string.h>

enum { PATCH = 4, MOST_CHANNELS = 256, CORNER_OUTPUTS = 8 };

/* A layer's activations in the scratch memory: rows of pixels of channels. */
typedef struct {
    int32_t at, width, height, channels, border;
} tensor;

static int32_t place(const tensor *t, int32_t x, int32_t y) {
    return t->at + ((y + t->border) * (t->width + 2 * t->border) + x + t->border) * t->channels;
}

static int32_t end_of(const tensor *t) {
    return round_up(place(t, -t->border, t->height + t->border), LPD_BLOCK);
}

static void read_lens(lpd_lens *lens, lpd_reader *reader) {
    lens->width = lpd_read_int(reader, 8, LPD_MAX_CROP_SIDE);
    lens->height = lpd_read_int(reader, 8, LPD_MAX_CROP_SIDE);
    lpd_require(reader, lens->width % 2 == 0 && lens->height % 2 == 0 &&
                            lens->width * lens->height % (4 * LPD_BLOCK) == 0);
    lens->linear.x = lpd_read_float(reader, 0.25f, 4);
    lens->linear.y = lpd_read_float(reader, 0.25f, 4);
    lens->cubic.x = lpd_read_float(reader, 0, 4);
    lens->cubic.y = lpd_read_float(reader, 0, 4);
}

/* A layer reads 3x3 pixels of a tensor with a border, and one pixel of a tensor without. */
static tensor read_layer(lpd_layer *layer, lpd_reader *reader, tensor in, int32_t out_border) {
    int32_t side = 1 + 2 * in.border, stride = lpd_read_int(reader, 1, 1 + in.border);
    lpd_filters_read(&layer->filters, reader, side * side * in.channels);
    tensor out = {end_of(&in), (in.width - 1) / stride + 1, (in.height - 1) / stride + 1,
                  layer->filters.outputs, out_border};
    lpd_require(reader, out.channels % LPD_FILTER_GROUP == 0 && out.channels <= MOST_CHANNELS);
    int32_t pixels = out.width * out.height, groups = layer->filters.groups;
    int32_t *table = lpd_reader_allocate(reader, (size_t)(2 * pixels + groups) * sizeof *table);
    if (!table)
        return in;
    layer->taps = (lpd_taps){pixels, table, table + pixels, table + 2 * pixels};
    for (int32_t i = 0; i < pixels; i++) {
        int32_t x = i % out.width, y = i / out.width;
        table[i] = place(&in, x * stride - in.border, y * stride - in.border);
        table[pixels + i] = place(&out, x, y);
    }
    for (int32_t i = 0, in_row = groups / side; i < groups; i++)
        table[2 * pixels + i] =
            place(&in, 0, i / in_row) - place(&in, 0, 0) + i % in_row * LPD_FILTER_GROUP;
    return out;
}

static tensor patches_of(const lpd_lens *lens) {
    return (tensor){lens->width * lens->height, lens->width / 2 - 1, lens->height / 2 - 1,
                    PATCH * PATCH, 0};
}

void lpd_refiner_read(lpd_refiner *refiner, lpd_reader *reader) {
    read_lens(&refiner->lens, reader);
    int32_t count = refiner->layer_count = lpd_read_int(reader, 2, LPD_MAX_LAYERS);
    tensor t = patches_of(&refiner->lens);
    for (int32_t i = 0; i < count; i++) {
        if (i == count - 1)
            t = (tensor){t.at, 1, 1, t.width * t.height * t.channels, 0};
        t = read_layer(&refiner->layers[i], reader, t, i < count - 2);
        if (reader->status)
            return;
    }
    lpd_filters_read(&refiner->corners, reader, t.channels);
    lpd_require(reader, refiner->corners.outputs == CORNER_OUTPUTS);
    lpd_svm_read(&refiner->verdict, reader, t.channels);
    refiner->features_at = t.at;
    refiner->scratch_size = end_of(&t);
}

/* Lays each 4x4 patch of the crop out as one group, so that the first layer is like the others. */
static void gather_patches(const lpd_lens *lens, uint8_t *scratch) {
    tensor patches = patches_of(lens);
    uint8_t *out = scratch + patches.at;
    ptrdiff_t width = lens->width;
    for (int32_t y = 0; y < patches.height; y++)
        for (int32_t x = 0; x < patches.width; x++)
            for (int row = 0; row < PATCH; row++, out += PATCH)
                memcpy(out, scratch + (2 * y + row) * width + 2 * x, PATCH);
}

lpd_verdict lpd_refine(const lpd_refiner *refiner, const lpd_kernels *kernels, const lpd_pose *pose,
                       uint8_t *scratch) {
    gather_patches(&refiner->lens, scratch);
    for (int32_t i = 0; i < refiner->layer_count; i++)
        kernels->convolve(&refiner->layers[i].filters, &refiner->layers[i].taps, scratch, scratch);

    lpd_verdict verdict;
    float uv[CORNER_OUTPUTS];
    kernels->project(&refiner->corners, scratch + refiner->features_at, uv);
    for (int i = 0; i < 4; i++)
        verdict.corners[i] =
            lpd_pose_point(pose, clamp_float(uv[2 * i], -2, 2), clamp_float(uv[2 * i + 1], -2, 2));
    lpd_svm_score(&refiner->verdict, kernels, scratch + refiner->features_at, &verdict.margin, 1);
    return verdict;
}
