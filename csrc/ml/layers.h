/* Convolutions of int8 filters, within a network's scratch memory. Its first bytes are the crop,
 * and the rest may hold anything. A layer may overwrite all but its own input. */
#ifndef LPD_ML_LAYERS_H
#define LPD_ML_LAYERS_H

#include "imgproc/warp.h"
#include "ml/filters.h"

#define LPD_MAX_LAYERS 12

typedef struct {
    int32_t x, y;
} lpd_extent;

/* A layer's activations: rows of pixels of channels, within a border of zeros. */
typedef struct {
    int32_t at, width, height, channels;
    lpd_extent border;
    int32_t reach; /* the scratch memory that this and all before it need */
} lpd_tensor;

typedef struct {
    lpd_filters filters;
    lpd_taps taps; /* into the scratch memory */
    lpd_tensor out;
} lpd_layer;

typedef struct {
    lpd_extent window, stride;
    lpd_extent border; /* of the output */
    int doubled;       /* whether each output pixel leaves room for as many channels again */
    int magnitudes;    /* see lpd_taps */
} lpd_layer_shape;

int32_t lpd_tensor_place(const lpd_tensor *tensor, int32_t x, int32_t y);

/* Reads a network's lens, and gives the tensor that lpd_gather_patches fills. */
lpd_tensor lpd_lens_read(lpd_lens *lens, lpd_reader *reader);
/* Reads the filters of a layer over `in`, and gives its output. */
lpd_tensor lpd_layer_read(lpd_layer *layer, lpd_reader *reader, lpd_tensor in,
                          lpd_layer_shape shape);
void lpd_layer_run(const lpd_layer *layer, const lpd_kernels *kernels, uint8_t *scratch);

/* Lays each 4x4 patch of the crop out as one pixel, so that the first layer is like the others.
 * Those that its stride steps over are left out. */
void lpd_gather_patches(const lpd_lens *lens, int32_t stride, uint8_t *scratch);

#endif
