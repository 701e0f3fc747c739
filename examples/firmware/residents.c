/* Who may enter. As constants, the entries stay in flash. */
#include "residents.h"

enum { WEEKDAYS = 0x1f };

const lpd_entry residents[] = {
    {.text = "HK55EVB"},
    {.text = "AB123CE", .days = WEEKDAYS, .from_minute = 7 * 60, .until_minute = 19 * 60},
    {.text = "ZX987YW", .last_date = 20270630},
    {.text = "KL456MN", .blocked = 1},
};
const int32_t resident_count = sizeof residents / sizeof *residents;
