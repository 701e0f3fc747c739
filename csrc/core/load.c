/* Models on the heap. Only this file names every method, so only its callers link them all. */
#include "core/model.h"

#include "cascade/cascade.h"
#include "columns/columns.h"
#include "text/text_reader.h"
#include "texture/texture.h"

#include <stdlib.h>

static const lpd_method *const methods[] = {&lpd_cascade_method, &lpd_columns_method,
                                            &lpd_texture_method, &lpd_reader_method, NULL};

lpd_status lpd_model_load(const void *bytes, size_t size, lpd_model **out) {
    lpd_model *model = calloc(1, sizeof *model);
    *out = NULL;
    if (!model)
        return LPD_ERROR_MEMORY;
    lpd_status status = lpd_model_open(model, bytes, size, methods, LPD_ERROR_MODEL_NEWER);
    if (!status)
        status =
            lpd_model_read(model, lpd_reader_allocate(&model->reader, model->method->model_size));
    if (status)
        lpd_model_free(model);
    else
        *out = model;
    return status;
}

void lpd_model_free(lpd_model *model) {
    if (model)
        lpd_reader_release(&model->reader);
    free(model);
}
