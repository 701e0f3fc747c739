/* A plate as an access card's number, in the two codes that Nedap publishes for its cameras.
 * Hikvision's SHA-1 code is the first. A text is up to 15 of A to Z and 0 to 9. */
#ifndef WIEGAND_H
#define WIEGAND_H

#include <stdint.h>

/* The last 24 bits of the text's SHA-1, between two parity bits. Different plates can share one. */
uint32_t wiegand26(const char *text);
/* 0110, and six bits for each of ten characters. 0 for a longer text. */
uint64_t wiegand64(const char *text);

#endif
