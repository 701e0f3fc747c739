/* Which listed plate, if any, the looks show. Asking "is it this entry?" is far easier than
 * reading a plate blind. */
#ifndef LPD_TEXT_MATCH_H
#define LPD_TEXT_MATCH_H

#include "text/evidence.h"
#include "text/list.h"

/* If one plate of the list is far likelier than any other and than a stranger's, it takes the place
 * of `text`. `guess` is theirs. `caution` is the evidence, in nats, that looks must first make up
 * for: the more, the more looks it takes, and the more so for a doubtful entry. */
void lpd_match(const lpd_list *list, const lpd_text_look *looks, int32_t count,
               const lpd_text_guess *guess, float caution, lpd_text *text);

#endif
