/* The detector's inside, for the tracker and for explaining a search. */
#ifndef LPD_DETECTOR_H
#define LPD_DETECTOR_H

#include "core/model.h"

struct lpd_detector {
    const lpd_model *model;
    const lpd_method *method; /* the model's, kept for freeing after it */
    lpd_options options;
    const lpd_kernels *kernels;
    const lpd_observer *observer;
    lpd_box wanted; /* around the zones, in fractions of the frame */
    lpd_buffer workspace, zones, plates;
    lpd_buffer scratch; /* holds nothing between searches, so others may share it */
    lpd_plate near_miss;
};

/* Where and what to search for in a frame. */
typedef struct {
    lpd_box area;
    float min_size, max_size, threshold;
} lpd_scope;

/* Gives it no memory, and uses the options' zones where they lie. */
lpd_status lpd_detector_start(lpd_detector *detector, const lpd_model *model, lpd_options options);
/* Whether the detector can search this frame. */
lpd_status lpd_detector_check(const lpd_detector *detector, const lpd_image *image);
lpd_status lpd_options_check(const lpd_options *options);
/* What lpd_detect searches. `wanted` is lpd_zones_bounds. */
lpd_scope lpd_scope_of(const lpd_options *options, lpd_box wanted, const lpd_image *image);
/* The pixels that a search of `area` reads; empty if they are too few. */
lpd_rect lpd_search_area(const lpd_image *image, lpd_box area);
/* The scratch memory that lpd_detect needs for a frame of this size and format, or the most that
 * any search within its area does. It reads no pixel. */
uint64_t lpd_detector_scratch(const lpd_detector *detector, const lpd_image *image, int any_scope);
/* Allocates all that searches within a scope will need. */
lpd_status lpd_detector_prepare(lpd_detector *detector, const lpd_image *image,
                                const lpd_scope *widest);
/* Searches a checked frame. The plates are in the frame's pixels, and last until the next search.
 * They may be a little outside the scope, and outside the zones. Plates under lpd_detect's smallest
 * size are sought only where lpd_detector_scratch is enough for that. */
lpd_status lpd_detector_search(lpd_detector *detector, const lpd_image *image,
                               const lpd_scope *scope, lpd_plates *found);
/* Whether a plate is within the scope and the zones: one to report. */
int lpd_scope_wants(const lpd_scope *scope, const lpd_options *options, const lpd_image *image,
                    const lpd_plate *plate);

#endif
