/* What a plate's text is made of. */
#ifndef LPD_TEXT_CHARACTERS_H
#define LPD_TEXT_CHARACTERS_H

#define LPD_CHARACTERS "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Many plates print O as 0 and I as 1, so each pair counts as one character. */
static inline char lpd_merged(char character) {
    return character == 'O' ? '0' : character == 'I' ? '1' : character;
}

#endif
