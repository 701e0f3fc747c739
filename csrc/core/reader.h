/* Reads the little-endian fields of a model file. After the first fault every read gives the least
 * allowed value, so a caller checks `status` only before it uses a pointer. */
#ifndef LPD_READER_H
#define LPD_READER_H

#include "core/buffer.h"

typedef struct lpd_allocation lpd_allocation;

typedef struct {
    const uint8_t *next;
    size_t left;
    uint32_t version; /* of the file's format */
    lpd_status status;
    lpd_allocation *allocations;
    lpd_block *block; /* if there is one, memory is taken from it, and the file's bytes will stay */
} lpd_reader;

/* Records a fault in the content unless `condition` holds. Returns whether all is still well. */
int lpd_require(lpd_reader *reader, int condition);
/* The next `count` bytes, in place; NULL after a fault. */
const uint8_t *lpd_read_bytes(lpd_reader *reader, size_t count);
uint32_t lpd_read_u32(lpd_reader *reader);
int32_t lpd_read_int(lpd_reader *reader, int32_t least, int32_t most);
float lpd_read_float(lpd_reader *reader, float least, float most);

/* Zeroed memory for what is being read, kept until lpd_reader_release. NULL after a fault, and
 * from a block that only counts: the fields must then be read all the same. */
void *lpd_reader_allocate(lpd_reader *reader, size_t size);
void lpd_reader_release(lpd_reader *reader);

#endif
