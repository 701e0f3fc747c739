/* Drawing for an observer. Unlike a search it allocates; without memory it shows nothing. */
#ifndef LPD_EXPLAIN_H
#define LPD_EXPLAIN_H

#include "core/method.h"

/* Gains that make each kind of map easy to see. An acc map at full gain is the binary image. */
#define LPD_GRADIENT_GAIN 2
#define LPD_ACC_GAIN 10
#define LPD_BINARY_GAIN 255

/* Shows a plane's values times `gain`, held to a byte. */
void lpd_show_plane(const lpd_observer *observer, const char *name, const lpd_plane *plane,
                    int32_t gain, float step);

#endif
