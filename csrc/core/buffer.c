#include "core/buffer.h"

#include <stdlib.h>

enum { CACHE_LINE = 64 };

void *lpd_reserve(lpd_buffer *buffer, size_t size) {
    if (buffer->data && size <= buffer->size)
        return buffer->data;
    lpd_release(buffer);
    if (size > PTRDIFF_MAX - CACHE_LINE || !(buffer->block = calloc(1, size + CACHE_LINE)))
        return NULL;
    buffer->size = size;
    return buffer->data = (char *)buffer->block + -(uintptr_t)buffer->block % CACHE_LINE;
}

void lpd_release(lpd_buffer *buffer) {
    free(buffer->block);
    *buffer = (lpd_buffer){0};
}
