#include "ml/svm.h"

void lpd_svm_read(lpd_svm *svm, lpd_reader *reader, int32_t inputs) {
    svm->degree = lpd_read_int(reader, 1, 3);
    lpd_require(reader, svm->degree != 2);
    svm->bias = lpd_read_float(reader, -1e6f, 1e6f);
    lpd_filters_read(&svm->vectors, reader, inputs);
}

void lpd_svm_score(const lpd_svm *svm, const lpd_kernels *kernels, const uint8_t *in,
                   float *margins, int32_t count) {
    kernels->power_sums(&svm->vectors, svm->degree, in, margins, count);
    for (int32_t i = 0; i < count; i++)
        margins[i] += svm->bias;
}
