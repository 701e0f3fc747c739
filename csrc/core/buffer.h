/* Workspace memory that only ever grows. */
#ifndef LPD_BUFFER_H
#define LPD_BUFFER_H

#include "lpd.h"

/* All zeros is an empty buffer. */
typedef struct {
    void *data; /* aligned to a cache line */
    size_t size;
    void *block;
} lpd_buffer;

/* At least `size` bytes, or NULL with the buffer left empty. Growing loses the contents and gives
 * zeros. */
void *lpd_reserve(lpd_buffer *buffer, size_t size);
void lpd_release(lpd_buffer *buffer);

#endif
