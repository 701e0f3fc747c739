/* The list of known plates: its entries in order, and which are in force. */
#ifndef LPD_TEXT_LIST_H
#define LPD_TEXT_LIST_H

#include "core/buffer.h"

struct lpd_list {
    const lpd_entry *entries;
    int32_t date, minute; /* the date is 0 until the clock is set */
    /* The chance that a stranger's plate of each length is listed, if plates were dealt at random.
     */
    float crowding[LPD_MAX_TEXT + 1];
    int32_t count;
    const lpd_entry *sorted[]; /* by text, with O as 0 and I as 1 */
};

/* lpd_list_new, in a block or on the heap. */
lpd_status lpd_list_make(lpd_block *block, const lpd_entry *entries, int32_t count,
                         lpd_list **list);
/* Whether one of the sorted entries lets its plate in now. `place` is the first for that plate,
 * and `entry` gets the index of the one that settles it. */
lpd_standing lpd_list_standing(const lpd_list *list, int32_t place, int32_t *entry);

#endif
