#include "core/model.h"

#include <string.h>

enum { MAGIC_SIZE = 4, PREAMBLE_SIZE = 16, NAME_SIZE = 8 };

uint32_t lpd_crc32(const uint8_t *bytes, size_t size) {
    uint32_t table[256], crc = UINT32_MAX;
    for (uint32_t i = 0; i < 256; i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
    }
    for (size_t i = 0; i < size; i++)
        crc = crc >> 8 ^ table[(crc ^ bytes[i]) & 255];
    return ~crc;
}

static lpd_status read_preamble(lpd_reader *reader) {
    size_t size = reader->left;
    const uint8_t *magic = lpd_read_bytes(reader, MAGIC_SIZE);
    if (!magic || memcmp(magic, "LPD\x1a", MAGIC_SIZE))
        return LPD_ERROR_NOT_A_MODEL;
    uint32_t version = reader->version = lpd_read_u32(reader);
    if (version > LPD_FORMAT_VERSION)
        return LPD_ERROR_MODEL_NEWER;
    if (size < PREAMBLE_SIZE || size > LPD_MAX_MODEL_BYTES || lpd_read_u32(reader) != size)
        return LPD_ERROR_MODEL_LENGTH;
    uint32_t checksum = lpd_read_u32(reader);
    if (checksum != lpd_crc32(reader->next, reader->left))
        return LPD_ERROR_MODEL_CHECKSUM;
    return version ? LPD_OK : LPD_ERROR_MODEL_CONTENT;
}

lpd_status lpd_model_open(lpd_model *model, const void *bytes, size_t size,
                          const lpd_method *const *methods, lpd_status unlisted) {
    lpd_reader *reader = &model->reader;
    *model = (lpd_model){.reader = {.next = bytes, .left = bytes ? size : 0}};
    lpd_status status = read_preamble(reader);
    if (status)
        return status;
    const char *name = (const char *)lpd_read_bytes(reader, NAME_SIZE);
    model->threshold = lpd_read_float(reader, 0, 1);
    if (reader->status)
        return reader->status;
    for (; *methods; methods++)
        if (!strncmp(name, (*methods)->name, NAME_SIZE))
            model->method = *methods;
    return model->method ? LPD_OK : unlisted;
}

lpd_status lpd_model_read(lpd_model *model, void *body) {
    lpd_reader *reader = &model->reader;
    if ((model->body = body))
        model->method->read(body, reader);
    lpd_require(reader, reader->left == 0);
    return reader->status;
}

const char *lpd_model_method(const lpd_model *model) { return model->method->name; }

float lpd_model_threshold(const lpd_model *model) { return model->threshold; }

int lpd_model_needs_colour(const lpd_model *model) { return model->method->needs_colour; }
