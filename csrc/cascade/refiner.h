/* A small int8 network that turns a crop into features, from which come a plate's four corners and
 * an SVM's verdict. Its layers are a 4x4 convolution, 3x3 convolutions, and one dense. */
#ifndef LPD_REFINER_H
#define LPD_REFINER_H

#include "cascade/proposals.h"
#include "ml/layers.h"
#include "ml/svm.h"

typedef struct {
    lpd_lens lens;
    int32_t layer_count, first_stride;
    lpd_layer layers[LPD_MAX_LAYERS];
    lpd_filters corners;
    lpd_svm verdict;
    int32_t features_at, scratch_size;
} lpd_refiner;

typedef struct {
    lpd_point corners[4];
    float margin; /* the log-odds of a plate */
} lpd_verdict;

void lpd_refiner_read(lpd_refiner *refiner, lpd_reader *reader);
/* Judges the crop, of `pose`, at the start of `scratch`, and overwrites it. */
lpd_verdict lpd_refine(const lpd_refiner *refiner, const lpd_kernels *kernels, const lpd_pose *pose,
                       uint8_t *scratch);

#endif
