/* From a level's luma to its columns: the vertical runs of edge pixels. */
#ifndef LPD_COLUMNS_EDGES_H
#define LPD_COLUMNS_EDGES_H

#include "core/buffer.h"
#include "imgproc/image.h"

/* Planes of one size and stride, each with spare rows before and after it. */
typedef struct {
    lpd_plane gradient;
    lpd_plane strength; /* what is thresholded: the gradient, with any gaps bridged */
    lpd_plane down, up; /* the acc map and the reverse acc map */
    uint8_t *row;       /* scratch, of four strides */
    lpd_buffer memory;
} lpd_edges;

/* Histogram normalisation: stretches the plane's range of values to 0..255, by at most 8. */
void lpd_stretch(const lpd_kernels *kernels, const lpd_plane *luma);

/* Makes the gradient and the strength of a pyramid's level. */
lpd_status lpd_edges_start(lpd_edges *edges, const lpd_kernels *kernels, const lpd_plane *luma,
                           int bridge_gaps);
/* Makes both acc maps. With `neighbours`, a run may go on one pixel to the left or right. */
void lpd_edges_count(const lpd_edges *edges, const lpd_kernels *kernels, uint8_t threshold,
                     int neighbours);

#endif
