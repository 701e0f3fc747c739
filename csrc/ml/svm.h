/* Linear and cubic SVMs over vectors of 0 to 127. */
#ifndef LPD_SVM_H
#define LPD_SVM_H

#include "ml/filters.h"

/* The margin is bias + the sum of output^degree over the filters. An odd power keeps its sign, so
 * each support vector's coefficient is folded into its filter's scale. */
typedef struct {
    int32_t degree;
    float bias;
    lpd_filters vectors;
} lpd_svm;

void lpd_svm_read(lpd_svm *svm, lpd_reader *reader, int32_t inputs);
/* The margins of `count` input vectors that follow each other. */
void lpd_svm_score(const lpd_svm *svm, const lpd_kernels *kernels, const uint8_t *in,
                   float *margins, int32_t count);

#endif
