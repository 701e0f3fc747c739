/* Where plates may be: the peaks of the ferns' scores, over every window of a pyramid. */
#ifndef LPD_PROPOSALS_H
#define LPD_PROPOSALS_H

#include "cascade/channels.h"
#include "imgproc/warp.h"

/* The size of the smallest plate that a level's windows are for; the largest is 1.5 times it. */
#define LPD_WINDOW_PLATE 16

/* A level's windows: 0 for one that is out, else 1 + its votes over the last floor. */
typedef struct {
    uint16_t *scores;
    int32_t width, height;
    ptrdiff_t stride; /* in scores */
} lpd_score_map;

typedef struct {
    int32_t level;
    lpd_point centre; /* in the frame's pixels */
    int32_t score;
} lpd_proposal;

typedef struct {
    lpd_score_map maps[LPD_MAX_LEVELS];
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

/* For a pyramid that is planned or filled. */
lpd_scan_size lpd_proposals_size(const lpd_ferns *ferns, const lpd_pyramid *pyramid);
/* The ferns have a tier of floors for each level, finest first. */
lpd_status lpd_proposals_scan(lpd_proposals *proposals, const lpd_kernels *kernels,
                              const lpd_ferns *ferns, const lpd_pyramid *pyramid);
/* Gives the best proposal not yet given, passing over weaker peaks at the same place on the
 * neighbouring levels. Returns 0 when there are no more. */
int lpd_proposals_next(lpd_proposals *proposals, const lpd_pyramid *pyramid, lpd_proposal *next);
void lpd_proposals_release(lpd_proposals *proposals);

/* Copies the level's own pixels around a proposal, and returns the pose that they show through a
 * lens without a cubic term. */
lpd_pose lpd_crop_proposal(const lpd_kernels *kernels, const lpd_pyramid *pyramid,
                           const lpd_lens *lens, const lpd_proposal *proposal, uint8_t *out);

#endif
