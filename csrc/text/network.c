#include "text/network.h"

#include "core/numbers.h"

/* The head gives both rows' classes, the column's doubt, and both rows' hidden character. */
enum { DOUBT = 2 * LPD_CTC_CLASSES, HIDDEN, HEAD_OUTPUTS = 80 };
#define MOST_DOUBT 30.0f

void lpd_text_network_read(lpd_text_network *network, lpd_reader *reader) {
    lpd_tensor t = lpd_lens_read(&network->lens, reader);
    int32_t count = network->layer_count = lpd_read_int(reader, 3, LPD_MAX_LAYERS);
    lpd_layer *layer = network->layers;
    for (int32_t i = 0; i < count - 2 && !reader->status; i++) {
        int32_t side = i ? 3 : 1, border = i < count - 3;
        lpd_layer_shape shape = {.window = {side, side}, .border = {border, border}};
        shape.stride.x = lpd_read_int(reader, 1, i ? 2 : 1);
        shape.stride.y = lpd_read_int(reader, 1, i ? 2 : 1);
        t = lpd_layer_read(layer++, reader, t, shape);
    }
    if (!lpd_require(reader, t.width <= LPD_CTC_COLUMNS))
        return;
    lpd_layer_shape column = {{1, t.height}, {1, 1}, .border = {1, 0}, .doubled = 1};
    network->columns = lpd_layer_read(layer++, reader, t, column);
    if (reader->status)
        return;
    lpd_layer_shape context = {.window = {3, 1}, .stride = {1, 1}};
    network->features = lpd_layer_read(layer, reader, network->columns, context);
    lpd_filters_read(&network->head, reader, network->features.channels);
    network->sees_hidden = reader->version >= 6;
    lpd_require(reader, network->head.outputs == HEAD_OUTPUTS);
}

/* Fills the second half of each column's channels with the mean of the first halves. */
static void append_mean(const lpd_tensor *columns, uint8_t *scratch) {
    uint8_t *first = scratch + lpd_tensor_place(columns, 0, 0);
    ptrdiff_t step = columns->channels, half = step / 2;
    for (ptrdiff_t channel = 0; channel < half; channel++) {
        int32_t sum = columns->width / 2;
        for (int32_t x = 0; x < columns->width; x++)
            sum += first[x * step + channel];
        uint8_t mean = (uint8_t)(sum / columns->width);
        for (int32_t x = 0; x < columns->width; x++)
            first[x * step + half + channel] = mean;
    }
}

float lpd_text_network_run(const lpd_text_network *network, const lpd_kernels *kernels,
                           uint8_t *scratch, lpd_ctc *out) {
    lpd_gather_patches(&network->lens, 1, scratch);
    for (int32_t i = 0; i < network->layer_count; i++) {
        if (i == network->layer_count - 1)
            append_mean(&network->columns, scratch);
        lpd_layer_run(&network->layers[i], kernels, scratch);
    }
    float odds = out->obstacles = 0;
    int32_t columns = network->features.width;
    for (int32_t x = 0; x < columns; x++) {
        float logits[HEAD_OUTPUTS];
        kernels->project(&network->head, scratch + lpd_tensor_place(&network->features, x, 0),
                         logits);
        for (int row = 0; row < 2; row++)
            lpd_ctc_set(out, row * (columns + 1) + x, logits + row * LPD_CTC_CLASSES,
                        network->sees_hidden ? logits[HIDDEN + row] : -INFINITY);
        odds += expf(clamp_float(logits[DOUBT], -MOST_DOUBT, MOST_DOUBT));
    }
    lpd_ctc_join_rows(out, columns);
    return logf(odds);
}
