/* Shows the cascade's stages to an observer. */
#ifndef LPD_CASCADE_EXPLAIN_H
#define LPD_CASCADE_EXPLAIN_H

#include "core/method.h"
#include "cascade/refiner.h"

/* Each level's edges and scores. Call it before the first proposal, which suppresses scores. */
void lpd_cascade_show_scan(const lpd_request *request, const lpd_pyramid *pyramid,
                           const lpd_proposals *proposals);
/* A proposal, and what the scout made of it. */
void lpd_cascade_show_scout(const lpd_observer *observer, const lpd_pyramid *pyramid,
                            const lpd_proposal *proposal, const lpd_verdict *verdict, int kept);
void lpd_cascade_show_judge(const lpd_observer *observer, lpd_plate plate, int kept);

#endif
