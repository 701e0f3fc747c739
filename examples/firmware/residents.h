#ifndef RESIDENTS_H
#define RESIDENTS_H

#include <lpd.h>

extern const lpd_entry residents[];
extern const int32_t resident_count;

#endif
