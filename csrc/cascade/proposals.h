/* Where plates may be: the ferns score every window of a pyramid, and CAMShift centres the peaks.
 */
#ifndef LPD_PROPOSALS_H
#define LPD_PROPOSALS_H

#include "ml/camshift.h"
#include "cascade/channels.h"
#include "core/reader.h"
#include "imgproc/warp.h"

/* The size of the smallest plate that a level's windows are for; the largest is 1.5 times it. */
#define LPD_WINDOW_PLATE 16
#define LPD_PEAK_WEIGHT 16

typedef struct {
    /* A peak ranks by its own score plus this many sixteenths of its eight neighbours'. */
    int32_t neighbour_weight;
    lpd_ferns ferns; /* with a tier of floors for each level, finest first */
} lpd_proposer;

typedef struct {
    int32_t level;
    lpd_point centre; /* in the frame's pixels */
    int32_t score;
} lpd_proposal;

typedef struct {
    lpd_map maps[LPD_MAX_LEVELS]; /* each level's scores; 0 where a window is out */
    uint8_t edge_threshold;
    int32_t window_count, peak_count;
    lpd_channels channels;
    void *peaks;
    lpd_buffer memory;
} lpd_proposals;

/* Of a scan's bytes, only the first are kept for giving proposals. Both are whole cache lines. */
typedef struct {
    uint64_t kept, scanning;
} lpd_scan_size;

void lpd_proposer_read(lpd_proposer *proposer, lpd_reader *reader);
/* For a pyramid that is planned or filled. */
lpd_scan_size lpd_proposals_size(const lpd_proposer *proposer, const lpd_pyramid *pyramid);
lpd_status lpd_proposals_scan(lpd_proposals *proposals, const lpd_kernels *kernels,
                              const lpd_proposer *proposer, const lpd_pyramid *pyramid);
/* Gives the best proposal not yet given, passing over weaker peaks at the same place on the
 * neighbouring levels. Returns 0 when there are no more. */
int lpd_proposals_next(lpd_proposals *proposals, const lpd_pyramid *pyramid, lpd_proposal *next);
void lpd_proposals_release(lpd_proposals *proposals);

/* Copies the level's own pixels around a proposal, and returns the pose that they show through a
 * lens without a cubic term. */
lpd_pose lpd_crop_proposal(const lpd_kernels *kernels, const lpd_pyramid *pyramid,
                           const lpd_lens *lens, const lpd_proposal *proposal, uint8_t *out);

#endif
