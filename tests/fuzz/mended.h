#include "check.h"

#include "core/model.h"

static inline void put_u32(uint8_t *p, uint32_t value) {
    for (int i = 0; i < 4; i++)
        p[i] = (uint8_t)(value >> 8 * i);
}

/* A copy of a model's bytes, to be freed. Its length and checksum are repaired, so that mutations
 * reach the fields. */
static inline uint8_t *mended(const uint8_t *data, size_t size) {
    uint8_t *bytes = memcpy(malloc(size + !size), data, size);
    if (size >= 16) {
        put_u32(bytes + 8, (uint32_t)size);
        put_u32(bytes + 12, lpd_crc32(bytes + 16, size - 16));
    }
    return bytes;
}
