/* Where memory comes from: the heap, or a block of the caller's. */
#ifndef LPD_BUFFER_H
#define LPD_BUFFER_H

#include "lpd.h"

#define LPD_CACHE_LINE 64

/* Memory that only ever grows. All zeros is an empty buffer. */
typedef struct {
    void *data; /* aligned to a cache line */
    size_t size;
    void *allocation; /* without one, the data is lent, and cannot grow */
} lpd_buffer;

/* At least `size` bytes, or NULL. Growing loses the contents and gives zeros. */
void *lpd_reserve(lpd_buffer *buffer, uint64_t size);
void lpd_release(lpd_buffer *buffer);
lpd_buffer lpd_lend(void *data, size_t size);

/* Is dealt out in turn, and never given back. Without a start, it only counts what is asked for. */
typedef struct {
    uint8_t *start; /* aligned to a cache line, with room for all that was counted */
    uint64_t used;
} lpd_block;

/* Zeros from a block or, for NULL, from the heap, to be freed. NULL if there are none. */
void *lpd_take(lpd_block *block, uint64_t size);
/* The same from a block, as a lent buffer. */
lpd_buffer lpd_take_buffer(lpd_block *block, uint64_t size);
uint64_t lpd_whole_lines(uint64_t size);

#endif
