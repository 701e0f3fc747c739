/* What the C checks share. */
#ifndef CHECK_H
#define CHECK_H

#include "lpd.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

static inline uint32_t random_below(uint32_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 33) % limit;
}

/* To be freed by the caller. */
static inline uint8_t *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    CHECK(file && !fseek(file, 0, SEEK_END));
    *size = (size_t)ftell(file);
    rewind(file);
    uint8_t *bytes = malloc(*size);
    CHECK(bytes && fread(bytes, 1, *size, file) == *size && !fclose(file));
    return bytes;
}

static inline lpd_model *read_model(const char *path) {
    size_t size;
    uint8_t *bytes = read_file(path, &size);
    lpd_model *model;
    CHECK(lpd_model_load(bytes, size, &model) == LPD_OK);
    free(bytes);
    return model;
}

static inline int is_reader(const lpd_model *model) {
    return !strcmp(lpd_model_method(model), "reader");
}

/* Noise with light blocks of dark strokes, which gets well into every pipeline. */
static inline void paint(uint8_t *top, ptrdiff_t stride, int32_t row_bytes, int32_t rows,
                         int32_t pixel_bytes) {
    for (int32_t y = 0; y < rows; y++)
        for (int32_t i = 0; i < row_bytes; i++) {
            int32_t u = i / pixel_bytes % 150 - 20, v = y % 70 - 20;
            int plate = u >= 0 && u < 84 && v >= 0 && v < 22;
            int stroke = u > 5 && u < 80 && v > 3 && v < 18 &&
                         (u % 11 < 2 || (u % 11 < 7 && (v + u / 11 * 3) % 7 < 2));
            top[y * stride + i] = (uint8_t)((plate && !stroke ? 215 : 40) + random_below(16));
        }
}

#endif
