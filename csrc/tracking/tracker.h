/* Making a tracker elsewhere than on the heap. */
#ifndef LPD_TRACKING_TRACKER_H
#define LPD_TRACKING_TRACKER_H

#include "core/buffer.h"

/* A tracker in a block, with all its memory for frames of this size. */
lpd_status lpd_tracker_place(lpd_block *block, lpd_detector *detector, int32_t tracks,
                             const lpd_image *frame, lpd_tracker **tracker);

#endif
