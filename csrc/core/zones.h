/* The polygons that say where plates are wanted. */
#ifndef LPD_ZONES_H
#define LPD_ZONES_H

#include "lpd.h"

lpd_status lpd_zones_check(const lpd_zone *zones, int32_t count);
/* The point by which a box in pixels belongs to a zone: its centre, in fractions of the frame. */
lpd_point lpd_zone_point(lpd_box box, const lpd_image *frame);
/* The first searched zone that a box in pixels belongs to, or -1. */
int32_t lpd_zone_of(const lpd_options *options, const lpd_image *frame, lpd_box box);
/* Points and boxes below are in fractions of the frame. */
int lpd_zones_want(const lpd_zone *zones, int32_t count, lpd_point point);
/* A box around all that is wanted; empty if nothing is. */
lpd_box lpd_zones_bounds(const lpd_zone *zones, int32_t count);

#endif
