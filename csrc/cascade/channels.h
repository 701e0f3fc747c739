/* What the ferns see of a level: six channels in cells of 4x2 pixels, each also pooled over 8x4 and
 * 16x8. Only one row of windows is held at a time, so the work stays in the cache.
 *
 * A window is 12x16 cells. Its feature number (row * LPD_PLANES + plane) * 12 + column is one cell;
 * plane = 6 * pooling + channel, and the last plane is all zeros. */
#ifndef LPD_CHANNELS_H
#define LPD_CHANNELS_H

#include "imgproc/image.h"

#define LPD_PLANES 19
#define LPD_WINDOW_COLUMNS 12
#define LPD_WINDOW_ROWS 16
#define LPD_WINDOW_FEATURES 3648
#define LPD_WINDOW_STEP 4
/* The ring of rows comes back to the same place after this many rows of windows. */
#define LPD_RING_PHASES 8

typedef struct {
    uint8_t *memory;
    int32_t pitch; /* bytes for one plane's row of cells */
    const lpd_kernels *kernels;
    lpd_plane luma;
    uint8_t threshold;
    int32_t rows_done;
} lpd_channels;

/* How many windows a level has across and down, and where one's centre is, in the level's pixels.
 */
int32_t lpd_windows_across(const lpd_plane *luma);
int32_t lpd_windows_down(const lpd_plane *luma);
lpd_point lpd_window_centre(float column, float row);

/* The bytes for levels up to `width`, and taking them. */
size_t lpd_channels_size(int32_t width);
void lpd_channels_place(lpd_channels *channels, int32_t width, uint8_t *memory);
void lpd_channels_start(lpd_channels *channels, const lpd_kernels *kernels, const lpd_plane *luma,
                        uint8_t edge_threshold);
/* Moves down to a row of windows. Window i's features are at i + lpd_feature_offset from there. */
const uint8_t *lpd_channels_seek(lpd_channels *channels, int32_t row);
int32_t lpd_feature_offset(const lpd_channels *channels, int32_t row, uint32_t feature);
/* Those of `count` features, for each of the first LPD_RING_PHASES rows in turn. */
void lpd_feature_offsets(const lpd_channels *channels, const uint32_t *features, int32_t count,
                         int32_t *offsets);
/* Seeks, and copies out all the features of one window. */
void lpd_channels_window(lpd_channels *channels, int32_t column, int32_t row, uint8_t *features);

#endif
