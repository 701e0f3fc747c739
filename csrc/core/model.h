/* A loaded model: the file's header, and what its method read from the rest. */
#ifndef LPD_MODEL_H
#define LPD_MODEL_H

#include "core/method.h"

#define LPD_FORMAT_VERSION 6

struct lpd_model {
    const lpd_method *method;
    float threshold;
    void *body;
    lpd_reader reader; /* owns the body's memory */
};

/* Checks a file's header, and finds its method in a list that ends with NULL, or returns
 * `unlisted`. */
lpd_status lpd_model_open(lpd_model *model, const void *bytes, size_t size,
                          const lpd_method *const *methods, lpd_status unlisted);
/* Reads the rest into a body of zeros, which is NULL only after a fault. */
lpd_status lpd_model_read(lpd_model *model, void *body);

/* The CRC-32 of zlib and PNG. */
uint32_t lpd_crc32(const uint8_t *bytes, size_t size);

#endif
