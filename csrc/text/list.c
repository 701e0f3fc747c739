#include "text/list.h"

#include "text/characters.h"

#include <stdlib.h>
#include <string.h>

enum { MINUTES = 24 * 60, EVERY_DAY = 127 };

static int compare_texts(const char *a, const char *b) {
    while (*a && lpd_merged(*a) == lpd_merged(*b))
        a++, b++;
    return lpd_merged(*a) - lpd_merged(*b);
}

int lpd_text_same(const char *first, const char *second) {
    return *first && !compare_texts(first, second);
}

static int compare_entries(const void *first, const void *second) {
    const lpd_entry *a = *(const lpd_entry *const *)first, *b = *(const lpd_entry *const *)second;
    int order = compare_texts(a->text, b->text);
    return order ? order : (a > b) - (a < b);
}

static int is_date(int32_t date) {
    int32_t month = date / 100 % 100, day = date % 100;
    return date >= 10000 && date < 100000000 && month >= 1 && month <= 12 && day >= 1 && day <= 31;
}

static int is_sound(const lpd_entry *entry) {
    return memchr(entry->text, 0, sizeof entry->text) &&
           !entry->text[strspn(entry->text, LPD_CHARACTERS)] &&
           (!entry->first_date || is_date(entry->first_date)) &&
           (!entry->last_date || is_date(entry->last_date)) && entry->from_minute >= 0 &&
           entry->from_minute < MINUTES && entry->until_minute >= 0 &&
           entry->until_minute <= MINUTES && entry->days <= EVERY_DAY;
}

/* Among the plates of its pattern. Few countries use all of the letters everywhere. */
static float share_of(const char *text) {
    float plates = 1;
    for (; *text; text++)
        plates *= lpd_merged(*text) <= '9' ? 10 : 20;
    return 1 / plates;
}

lpd_status lpd_list_make(lpd_block *block, const lpd_entry *entries, int32_t count,
                         lpd_list **out) {
    *out = NULL;
    if (count < 0 || count > LPD_MAX_ENTRIES)
        return LPD_ERROR_ENTRY;
    for (int32_t i = 0; i < count; i++)
        if (!is_sound(&entries[i]))
            return LPD_ERROR_ENTRY;
    lpd_list *list = lpd_take(block, sizeof *list + (size_t)count * sizeof *list->sorted);
    if (!list)
        return LPD_ERROR_MEMORY;
    list->entries = entries;
    for (int32_t i = 0; i < count; i++)
        if (strlen(entries[i].text) >= LPD_MIN_TEXT)
            list->sorted[list->count++] = &entries[i];
    qsort(list->sorted, (size_t)list->count, sizeof *list->sorted, compare_entries);
    for (int32_t i = 0; i < list->count; i++) {
        const char *text = list->sorted[i]->text;
        if (!i || compare_texts(list->sorted[i - 1]->text, text))
            list->crowding[strlen(text)] += share_of(text);
    }
    *out = list;
    return LPD_OK;
}

lpd_status lpd_list_new(const lpd_entry *entries, int32_t count, lpd_list **out) {
    return lpd_list_make(NULL, entries, count, out);
}

void lpd_list_free(lpd_list *list) { free(list); }

void lpd_list_set_clock(lpd_list *list, int32_t date, int32_t minute) {
    list->date = is_date(date) && minute >= 0 && minute < MINUTES ? date : 0;
    list->minute = minute;
}

/* Counted from a Monday. Years start in March here, so that a leap day is a year's last. */
static int32_t day_of(int32_t date) {
    int32_t month = (date / 100 % 100 + 9) % 12, year = date / 10000 - month / 10;
    return 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + date % 100 + 1;
}

static lpd_standing standing_of(const lpd_entry *entry, int32_t date, int32_t minute) {
    int32_t from = entry->from_minute, until = entry->until_minute;
    if (entry->blocked)
        return LPD_BLOCKED;
    int last_night = until < from && minute < until;
    int32_t day = date ? day_of(date) - last_night : 0;
    if ((entry->first_date && day < day_of(entry->first_date)) ||
        (entry->last_date && (!date || day > day_of(entry->last_date))))
        return LPD_OUTSIDE_DATES;
    if (from == until && !entry->days)
        return LPD_IN_FORCE;
    int in_hours =
        from == until || last_night || (minute >= from && (until < from || minute < until));
    int in_days = !entry->days || entry->days >> day % 7 & 1;
    return date && in_hours && in_days ? LPD_IN_FORCE : LPD_OUTSIDE_HOURS;
}

lpd_standing lpd_list_standing(const lpd_list *list, int32_t place, int32_t *entry) {
    static const int precedence[] = {
        [LPD_OUTSIDE_DATES] = 1, [LPD_OUTSIDE_HOURS] = 2, [LPD_IN_FORCE] = 3, [LPD_BLOCKED] = 4};
    const char *text = list->sorted[place]->text;
    lpd_standing settled = LPD_UNLISTED;
    for (; place < list->count && !compare_texts(list->sorted[place]->text, text); place++) {
        lpd_standing standing = standing_of(list->sorted[place], list->date, list->minute);
        if (precedence[standing] > precedence[settled])
            settled = standing, *entry = (int32_t)(list->sorted[place] - list->entries);
    }
    return settled;
}
