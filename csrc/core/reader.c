#include "core/reader.h"

#include <string.h>

/* The first cache line of its own buffer. */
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
    if (reader->block)
        return lpd_take(reader->block, size);
    lpd_buffer buffer = {0};
    lpd_allocation *allocation = lpd_reserve(&buffer, LPD_CACHE_LINE + (uint64_t)size);
    if (!allocation) {
        reader->status = LPD_ERROR_MEMORY;
        return NULL;
    }
    *allocation = (lpd_allocation){buffer, reader->allocations};
    reader->allocations = allocation;
    return (char *)allocation + LPD_CACHE_LINE;
}

void lpd_reader_release(lpd_reader *reader) {
    while (reader->allocations) {
        lpd_allocation last = *reader->allocations;
        reader->allocations = last.earlier;
        lpd_release(&last.buffer);
    }
}
