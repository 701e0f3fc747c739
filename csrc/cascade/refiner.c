#include "cascade/refiner.h"

#include "core/numbers.h"

/* The limit on multiply-adds bounds the time of a search. */
enum { CORNER_OUTPUTS = 8, MOST_PRODUCTS = 1 << 26 };

void lpd_refiner_read(lpd_refiner *refiner, lpd_reader *reader) {
    lpd_tensor t = lpd_lens_read(&refiner->lens, reader);
    int magnitudes = reader->version > 2 && lpd_read_int(reader, 0, 1);
    int32_t count = refiner->layer_count = lpd_read_int(reader, 2, LPD_MAX_LAYERS);
    int64_t products = 0;
    for (int32_t i = 0; i < count; i++) {
        if (i == count - 1)
            t = (lpd_tensor){t.at, 1, 1, t.width * t.height * t.channels, {0, 0}, t.reach};
        /* A layer reads 3x3 pixels of a tensor with a border, and one pixel of one without. */
        int32_t side = 1 + 2 * t.border.x, stride = lpd_read_int(reader, 1, 2);
        refiner->first_stride = i ? refiner->first_stride : stride;
        int32_t border = i < count - 2;
        lpd_layer_shape shape = {
            {side, side}, {stride, stride}, {border, border}, .magnitudes = magnitudes && i == 0};
        t = lpd_layer_read(&refiner->layers[i], reader, t, shape);
        const lpd_layer *layer = &refiner->layers[i];
        products += (int64_t)t.width * t.height * layer->filters.outputs * layer->filters.groups *
                    LPD_FILTER_GROUP;
        if (!lpd_require(reader, products <= MOST_PRODUCTS))
            return;
    }
    lpd_filters_read(&refiner->corners, reader, t.channels);
    lpd_require(reader, refiner->corners.outputs == CORNER_OUTPUTS);
    lpd_svm_read(&refiner->verdict, reader, t.channels);
    refiner->features_at = t.at;
    refiner->scratch_size = t.reach;
}

lpd_verdict lpd_refine(const lpd_refiner *refiner, const lpd_kernels *kernels, const lpd_pose *pose,
                       uint8_t *scratch) {
    lpd_gather_patches(&refiner->lens, refiner->first_stride, scratch);
    for (int32_t i = 0; i < refiner->layer_count; i++)
        lpd_layer_run(&refiner->layers[i], kernels, scratch);

    lpd_verdict verdict;
    float uv[CORNER_OUTPUTS];
    kernels->project(&refiner->corners, scratch + refiner->features_at, uv);
    for (int i = 0; i < 4; i++)
        verdict.corners[i] =
            lpd_pose_point(pose, clamp_float(uv[2 * i], -2, 2), clamp_float(uv[2 * i + 1], -2, 2));
    lpd_svm_score(&refiner->verdict, kernels, scratch + refiner->features_at, &verdict.margin, 1);
    return verdict;
}
