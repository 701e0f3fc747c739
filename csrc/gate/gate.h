/* Making a gate elsewhere than on the heap. */
#ifndef LPD_GATE_GATE_H
#define LPD_GATE_GATE_H

#include "core/buffer.h"

/* lpd_gate_new, in a block or on the heap. */
lpd_status lpd_gate_make(lpd_block *block, lpd_side side, const lpd_zone *barrier, int32_t tracks,
                         lpd_gate **gate);

#endif
