#include "core/buffer.h"

#include <stdlib.h>
#include <string.h>

#ifdef LPD_NO_HEAP
#define calloc(count, size) NULL
#define free(memory) (void)(memory)
#endif

void *lpd_reserve(lpd_buffer *buffer, uint64_t size) {
    if (buffer->data && size <= buffer->size)
        return buffer->data;
    if (buffer->data && !buffer->allocation)
        return NULL;
    lpd_release(buffer);
    char *memory = lpd_take(NULL, size + LPD_CACHE_LINE);
    if (memory)
        *buffer = (lpd_buffer){memory + -(uintptr_t)memory % LPD_CACHE_LINE, (size_t)size, memory};
    return buffer->data;
}

void lpd_release(lpd_buffer *buffer) {
    free(buffer->allocation);
    *buffer = (lpd_buffer){0};
}

lpd_buffer lpd_lend(void *data, size_t size) { return (lpd_buffer){data, size, NULL}; }

uint64_t lpd_whole_lines(uint64_t size) { return size + -size % LPD_CACHE_LINE; }

void *lpd_take(lpd_block *block, uint64_t size) {
    if (!block)
        return size > PTRDIFF_MAX ? NULL : calloc(1, (size_t)size);
    uint64_t at = block->used;
    block->used += lpd_whole_lines(size);
    return block->start ? memset(block->start + at, 0, (size_t)size) : NULL;
}

lpd_buffer lpd_take_buffer(lpd_block *block, uint64_t size) {
    return lpd_lend(lpd_take(block, size), (size_t)size);
}
