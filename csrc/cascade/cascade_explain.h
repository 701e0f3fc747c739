/* Shows the cascade's stages to an observer. */
#ifndef LPD_CASCADE_EXPLAIN_H
#define LPD_CASCADE_EXPLAIN_H

#include "cascade/cascade.h"

/* Each level's edges and scores. Call it before the first proposal, which suppresses scores. */
void lpd_cascade_show_scan(const lpd_request *request, const lpd_pyramid *pyramid,
                           const lpd_proposals *proposals, int has_sieve);
/* A proposal, and the verdict of the last refiner that saw it. */
void lpd_cascade_show_scout(const lpd_observer *observer, const lpd_pyramid *pyramid,
                            const lpd_proposal *proposal, const lpd_verdict *verdict,
                            lpd_fate fate);
void lpd_cascade_show_judge(const lpd_observer *observer, lpd_plate plate, int kept);

#endif
