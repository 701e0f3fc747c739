#include "cascade/channels.h"

#include "core/numbers.h"

#include <string.h>

enum {
    PHASES = 4, /* a deinterleaved row is this many rows of memory, one for each pixel of a cell */
    LUMA_ROWS = 4, /* a row of cells reads its own two rows of luma, and one on either side */

    /* The memory, in rows of `pitch` bytes: the ring of cell rows, the luma rows, the acc map's
     * runs, and one row of padding. */
    RING_ROWS = LPD_WINDOW_ROWS * LPD_PLANES,
    LUMA_AT = RING_ROWS,
    RUNS_AT = LUMA_AT + LUMA_ROWS * PHASES,
    MEMORY_ROWS = RUNS_AT + PHASES + 1,

    MARGIN = 16,    /* cells made up on either side of the level */
    ROWS_ABOVE = 6, /* cell rows made up above it */
    /* How far past the level's sides a window's quads take in cells. */
    LEFT_REACH = LPD_WINDOW_COLUMNS / 2 + 1,
    RIGHT_REACH = LPD_WINDOW_COLUMNS / 2 + 2,
    LEFT = LPD_BLOCK + LEFT_REACH /* a row's first cell; pooling then starts on a block */
};

/* Means over 1x1, 2x2 and 4x4 cells. In memory, each lies this many places after its column. */
enum { CELLS, PAIRS, QUADS };

int32_t lpd_windows_across(const lpd_plane *luma) { return (luma->width + 2) / LPD_WINDOW_STEP; }

int32_t lpd_windows_down(const lpd_plane *luma) {
    return max_int(1, (luma->height - 2) / LPD_WINDOW_STEP);
}

lpd_point lpd_window_centre(float column, float row) {
    return (lpd_point){LPD_WINDOW_STEP * column + 1, LPD_WINDOW_STEP * row + 4};
}

/* An odd number of blocks spreads a column of cells over all the cache's sets. A row's last vector
 * may run on into the next row's first block, which no window that counts reads. */
static int32_t pitch_for(int32_t width) {
    return round_up(LEFT + width / PHASES + 1 + MARGIN, LPD_BLOCK) | LPD_BLOCK;
}

size_t lpd_channels_size(int32_t width) { return (size_t)pitch_for(width) * MEMORY_ROWS; }

void lpd_channels_place(lpd_channels *channels, int32_t width, uint8_t *memory) {
    channels->pitch = pitch_for(width);
    channels->memory = memset(memory, 0, lpd_channels_size(width));
}

static uint8_t *memory_row(const lpd_channels *channels, int32_t index) {
    return channels->memory + index * channels->pitch;
}

static uint8_t *cell_row(const lpd_channels *channels, int32_t row, int32_t pooling) {
    int32_t place = max_int(row, 0) % LPD_WINDOW_ROWS;
    return memory_row(channels, place * LPD_PLANES + pooling * LPD_CHANNELS) + LEFT;
}

/* Cell row r lies between the luma rows numbered 2r + 1 and 2r + 2 here. */
static uint8_t *luma_row(const lpd_channels *channels, int32_t number) {
    return memory_row(channels, LUMA_AT + number % LUMA_ROWS * PHASES);
}

static inline void deinterleave(const lpd_channels *channels, int32_t number) {
    const lpd_plane *luma = &channels->luma;
    int32_t y = clamp_int(number - 2 * ROWS_ABOVE - 1, 0, luma->height - 1);
    const uint8_t *row = luma->data + y * luma->stride;
    uint8_t *out = luma_row(channels, number);
    int32_t whole = luma->width / PHASES;
    channels->kernels->deinterleave(row, out, channels->pitch, whole);
    /* The last cell reads two pixels past its own. */
    if (whole < lpd_windows_across(luma))
        out[whole] = row[PHASES * whole], out[channels->pitch + whole] = row[PHASES * whole + 1];
}

void lpd_channels_start(lpd_channels *channels, const lpd_kernels *kernels, const lpd_plane *luma,
                        uint8_t edge_threshold) {
    channels->kernels = kernels;
    channels->luma = *luma;
    channels->threshold = edge_threshold;
    channels->rows_done = 0;
    memset(memory_row(channels, RUNS_AT), 0, PHASES * (size_t)channels->pitch);
    for (int32_t number = 0; number < LUMA_ROWS; number++)
        deinterleave(channels, number);
}

static void add_cell_row(lpd_channels *channels) {
    const lpd_kernels *kernels = channels->kernels;
    int32_t row = channels->rows_done++, count = lpd_windows_across(&channels->luma) - 1;
    ptrdiff_t pitch = channels->pitch;
    const uint8_t *luma[LUMA_ROWS];
    for (int i = 0; i < LUMA_ROWS; i++)
        luma[i] = luma_row(channels, 2 * row + i);
    uint8_t *cells = cell_row(channels, row, CELLS);
    kernels->cells(luma, channels->threshold, memory_row(channels, RUNS_AT), cells, pitch, count);

    /* Beyond the level its luma goes on, without edges. */
    memset(cells - MARGIN, cells[0], MARGIN);
    memset(cells + count, cells[count - 1], MARGIN);
    for (int channel = 1; channel < LPD_CHANNELS; channel++)
        memset(cells + channel * pitch + count, 0, MARGIN);

    /* Pooling would stall on these fresh, unaligned stores, so other work goes first. */
    deinterleave(channels, 2 * row + LUMA_ROWS);
    deinterleave(channels, 2 * row + LUMA_ROWS + 1);
    kernels->pool(cell_row(channels, row - 1, CELLS) - LEFT_REACH,
                  cell_row(channels, row - 2, PAIRS) - LEFT_REACH, cells - LEFT_REACH, pitch,
                  LEFT_REACH + count + RIGHT_REACH);
}

const uint8_t *lpd_channels_seek(lpd_channels *channels, int32_t row) {
    while (channels->rows_done < 2 * row + LPD_WINDOW_ROWS)
        add_cell_row(channels);
    return memory_row(channels, 0) + LEFT - LPD_WINDOW_COLUMNS / 2;
}

int32_t lpd_feature_offset(const lpd_channels *channels, int32_t row, uint32_t feature) {
    uint32_t line = (feature / LPD_WINDOW_COLUMNS + 2 * (uint32_t)row * LPD_PLANES) % RING_ROWS;
    uint32_t pooling = line % LPD_PLANES / LPD_CHANNELS;
    return (int32_t)line * channels->pitch + (int32_t)(feature % LPD_WINDOW_COLUMNS + pooling);
}

void lpd_feature_offsets(const lpd_channels *channels, const uint32_t *features, int32_t count,
                         int32_t *offsets) {
    lpd_channels ring = *channels; /* which stores to `offsets` cannot change */
    int32_t step = 2 * LPD_PLANES * ring.pitch, size = RING_ROWS * ring.pitch;
    for (int32_t i = 0; i < count; i++)
        offsets[i] = lpd_feature_offset(&ring, 0, features[i]);
    for (int32_t row = 1; row < LPD_RING_PHASES; row++, offsets += count)
        for (int32_t i = 0; i < count; i++)
            offsets[count + i] = offsets[i] + step - (offsets[i] >= size - step ? size : 0);
}

void lpd_channels_window(lpd_channels *channels, int32_t column, int32_t row, uint8_t *features) {
    const uint8_t *window = lpd_channels_seek(channels, row) + column;
    for (uint32_t first = 0; first < LPD_WINDOW_FEATURES; first += LPD_WINDOW_COLUMNS)
        memcpy(features + first, window + lpd_feature_offset(channels, row, first),
               LPD_WINDOW_COLUMNS);
}
