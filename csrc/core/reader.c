#include "core/reader.h"

#include <stdlib.h>
#include <string.h>

struct lpd_allocation {
    lpd_buffer buffer;
    lpd_allocation *earlier;
};

int lpd_require(lpd_reader *reader, int condition) {
    if (!condition && !reader->status)
        reader->status = LPD_ERROR_MODEL_CONTENT;
    return !reader->status;
}

const uint8_t *lpd_read_bytes(lpd_reader *reader, size_t count) {
    if (!lpd_require(reader, count <= reader->left))
        return NULL;
    reader->next += count;
    reader->left -= count;
    return reader->next - count;
}

uint32_t lpd_read_u32(lpd_reader *reader) {
    const uint8_t *p = lpd_read_bytes(reader, 4);
    return p ? p[0] | (uint32_t)p[1] << 8 | (uint32_t)p[2] << 16 | (uint32_t)p[3] << 24 : 0;
}

int32_t lpd_read_int(lpd_reader *reader, int32_t least, int32_t most) {
    uint32_t bits = lpd_read_u32(reader);
    int32_t value;
    memcpy(&value, &bits, sizeof value);
    return lpd_require(reader, value >= least && value <= most) ? value : least;
}

float lpd_read_float(lpd_reader *reader, float least, float most) {
    uint32_t bits = lpd_read_u32(reader);
    float value;
    memcpy(&value, &bits, sizeof value);
    return lpd_require(reader, value >= least && value <= most) ? value : least;
}

void *lpd_reader_allocate(lpd_reader *reader, size_t size) {
    if (reader->status)
        return NULL;
    lpd_allocation *allocation = calloc(1, sizeof *allocation);
    if (!allocation || !lpd_reserve(&allocation->buffer, size)) {
        free(allocation);
        reader->status = LPD_ERROR_MEMORY;
        return NULL;
    }
    allocation->earlier = reader->allocations;
    reader->allocations = allocation;
    return allocation->buffer.data;
}

void lpd_reader_release(lpd_reader *reader) {
    while (reader->allocations) {
        lpd_allocation *last = reader->allocations;
        reader->allocations = last->earlier;
        lpd_release(&last->buffer);
        free(last);
    }
}
