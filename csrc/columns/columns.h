/* Woods's pipeline: concurrent columns propose, geometry and Haar-AdaBoost reject, and what is left
 * is merged. */
#ifndef LPD_COLUMNS_H
#define LPD_COLUMNS_H

#include "columns/classifier.h"
#include "core/method.h"
#include "imgproc/pyramid.h"

typedef struct {
    int32_t bridge_gaps, follow_neighbours, second_pass;
    lpd_pairing pairing;
    lpd_voting voting;
    lpd_look looks[LPD_LOOKS];
} lpd_columns;

/* What has just been done to a level. From LPD_COUNTED on, the steps are repeated in each pass. */
typedef enum { LPD_LEVELLED, LPD_COUNTED, LPD_PAIRED, LPD_SIFTED, LPD_LOOKED } lpd_columns_step;

typedef struct lpd_columns_work lpd_columns_work;

struct lpd_columns_work {
    lpd_pyramid pyramid;
    const lpd_level *level;
    lpd_edges edges;
    lpd_columns_classifier classifier;
    lpd_pairs pairs;
    int32_t pass, looks_done;
    uint8_t threshold;
    /* For the trainer: if set, called after geometric rejection and after each look. */
    void (*inspect)(lpd_columns_work *work);
    lpd_buffer suppressed;
};

extern const lpd_method lpd_columns_method;

void lpd_columns_show(const lpd_observer *observer, const lpd_columns_work *work,
                      lpd_columns_step step);

#endif
