#include "text/match.h"

#include "core/numbers.h"
#include "text/characters.h"

#include <string.h>

/* An entry must be this much likelier than the next best one and a stranger together. */
#define LEAST_ODDS 10.0f
/* The odds of a stranger, before any look: one whose plate is nearly this entry's; what a crowded
 * list adds; and how many times more if the looks see more characters than the entry has, since
 * the reader misses one more often than it knows. */
#define NEAR_STRANGER 2e-4f
#define CROWDED_STRANGER 2.0f
#define LONGER_STRANGER 30.0f
/* An entry that no look gives this probability can neither match nor stand in another's way. */
#define LEAST_PROBABILITY 5e-4f

typedef struct {
    int32_t place; /* among the sorted entries; -1 for none */
    float evidence;
} candidate;

typedef struct {
    const lpd_list *list;
    const lpd_text_look *looks;
    int32_t count;
    const lpd_ctc *guide; /* the look that leads the walk */
    candidate best, next;
} search;

static void consider(search *s, int32_t place) {
    if (place == s->best.place || place == s->next.place)
        return;
    candidate new = {place, lpd_evidence_for(s->looks, s->count, s->list->sorted[place]->text)};
    if (new.evidence > s->best.evidence)
        s->next = s->best, s->best = new;
    else if (new.evidence > s->next.evidence)
        s->next = new;
}

/* Of entries that agree before `depth`, the first whose character there is not under this one. */
static int32_t first_from(const lpd_list *list, int32_t first, int32_t end, int depth,
                          int character) {
    while (first < end) {
        int32_t middle = first + (end - first) / 2;
        if (lpd_merged(list->sorted[middle]->text[depth]) < character)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* The sorted entries are a trie. Those from `first` to `end` begin with what is spelt so far, and
 * only the few branches that the look leaves open are followed. */
static void walk(search *s, const lpd_spelling *spelling, int32_t first, int32_t end, int depth) {
    if (!s->list->sorted[first]->text[depth] &&
        lpd_spelling_probability(spelling, s->guide) >= LEAST_PROBABILITY)
        consider(s, first);
    uint64_t sequels = lpd_spelling_sequels(spelling, s->guide, LEAST_PROBABILITY);
    for (char character = '0'; sequels && first < end; character++, sequels >>= 1) {
        if (!(sequels & 1))
            continue;
        int32_t from = first_from(s->list, first, end, depth, character);
        first = first_from(s->list, from, end, depth, character + 1);
        if (from < first) {
            lpd_spelling longer;
            lpd_spelling_extend(&longer, spelling, s->guide, character);
            walk(s, &longer, from, first, depth + 1);
        }
    }
}

static float stranger_odds(const search *s, size_t length) {
    float longer = 0;
    for (int32_t i = 0; i < s->count; i++)
        longer += strlen(s->looks[i].ctc.best) > length ? s->looks[i].weight : 0;
    longer /= lpd_evidence_weight(s->looks, s->count);
    return NEAR_STRANGER * (1 + LONGER_STRANGER * longer) +
           CROWDED_STRANGER * s->list->crowding[length];
}

void lpd_match(const lpd_list *list, const lpd_text_look *looks, int32_t count,
               const lpd_text_guess *guess, float caution, lpd_text *text) {
    search s = {list, looks, count, NULL, {-1, -INFINITY}, {-1, -INFINITY}};
    for (int32_t i = 0; i < count && list->count; i++) {
        lpd_spelling start;
        lpd_spelling_start(&start, s.guide = &looks[i].ctc);
        walk(&s, &start, 0, list->count, 0);
    }
    if (s.best.place < 0)
        return;
    size_t length = strlen(list->sorted[s.best.place]->text);
    if (guess->obstructed && length <= strlen(guess->characters))
        return; /* the entry does not account for what is hidden */
    float chance = expf(s.best.evidence), stranger = stranger_odds(&s, length);
    float rivals = expf(s.next.evidence) + stranger * (1 - chance);
    float wary = chance * expf(-caution / lpd_evidence_weight(looks, count));
    if (chance < LEAST_ODDS * rivals || wary < LEAST_ODDS * stranger * (1 - wary))
        return;
    text->standing = lpd_list_standing(list, s.best.place, &text->entry);
    text->score = chance / (chance + rivals);
    memcpy(text->characters, list->entries[text->entry].text, sizeof text->characters);
    memcpy(text->guess, text->characters, sizeof text->guess);
}
