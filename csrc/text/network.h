/* The reader's int8 network: a straightened plate in, the odds of each character in each column
 * out. After 3x3 convolutions, one layer sums up each column, and the last sees three columns
 * beside the mean of them all. */
#ifndef LPD_TEXT_NETWORK_H
#define LPD_TEXT_NETWORK_H

#include "ml/layers.h"
#include "text/ctc.h"

typedef struct {
    lpd_lens lens;
    int32_t layer_count;
    lpd_layer layers[LPD_MAX_LAYERS];
    lpd_filters head;
    int32_t sees_hidden;          /* whether the head has the class of a hidden character */
    lpd_tensor columns, features; /* the outputs of the last two layers */
} lpd_text_network;

void lpd_text_network_read(lpd_text_network *network, lpd_reader *reader);
/* Runs on the crop at the start of `scratch`, which reaches to the end of `features`. Returns the
 * network's own log-odds that this look misleads. */
float lpd_text_network_run(const lpd_text_network *network, const lpd_kernels *kernels,
                           uint8_t *scratch, lpd_ctc *out);

#endif
