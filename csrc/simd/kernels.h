/* The inner loops, as one table for each instruction set. Every table gives the same bits.
 *
 * Row kernels work in blocks of up to LPD_BLOCK items. Those marked "exact" touch only their
 * `count` items if that is at least one block; the others round `count` up to whole blocks, so
 * their rows need padding. */
#ifndef LPD_KERNELS_H
#define LPD_KERNELS_H

#include "lpd.h"

#define LPD_BLOCK 32
#define LPD_CHANNELS 6
#define LPD_BANDS 3
#define LPD_FERN_DEPTH 4
#define LPD_FERNS_PER_STAGE 4
#define LPD_FERN_VIEWS 4
#define LPD_FILTER_BLOCK 8
#define LPD_FILTER_GROUP 16
#define LPD_MAX_CROP_SIDE 128

/* Rows of bytes that the core owns. */
typedef struct {
    uint8_t *data;
    int32_t width, height;
    ptrdiff_t stride;
} lpd_plane;

/* Points in 256ths of a pixel, from the centre of the first. */
typedef struct {
    int32_t count;
    int32_t x[LPD_MAX_CROP_SIDE], y[LPD_MAX_CROP_SIDE];
} lpd_line;

/* An oblivious tree: four tests, `first - second > threshold`, index one of sixteen votes. */
typedef struct {
    int8_t thresholds[LPD_FERN_DEPTH][16]; /* repeated, so that one load fills a vector */
    uint8_t votes[LPD_FERN_VIEWS][16];
} lpd_fern;

/* A soft cascade: after each stage of ferns, a sum of votes under that stage's floor is out. Views,
 * such as wide plates and square ones, share the tests but each sums its own votes; the best
 * counts.
 */
typedef struct {
    int32_t stage_count;
    int32_t view_count; /* 1 or LPD_FERN_VIEWS */
    int32_t tier_count; /* sets of floors, one after another; the kernel uses the first */
    const lpd_fern *ferns;
    const int16_t *floors;
    const uint32_t *features; /* two for each test */
} lpd_ferns;

/* Int8 filters over inputs of 0 to 127. Output i is scales[i] * (dot product + biases[i]).
 * The weights are a row for each output, as in a model file. With LPD_INTERLEAVED_WEIGHTS they are
 * [block][group][4 quads][8 outputs][4 inputs], aligned to 8 bytes. */
typedef struct {
    int32_t outputs; /* a multiple of LPD_FILTER_BLOCK */
    int32_t groups;  /* of LPD_FILTER_GROUP inputs */
    const int8_t *weights;
    const int32_t *biases;
    const float *scales;
} lpd_filters;

/* From `first` up to, but without, `end`. */
typedef struct {
    int32_t first, end;
} lpd_span;

/* Output pixels, and the groups of inputs that they need: the others are known to be zeros. */
typedef struct {
    lpd_span pixels, groups;
} lpd_band;

/* Where a convolution reads and writes, in bytes. */
typedef struct {
    lpd_band bands[LPD_BANDS];
    const int32_t *sources, *targets; /* for each output pixel */
    const int32_t *groups;            /* from a pixel's source to each group of its inputs */
    int32_t magnitudes;               /* whether outputs lose their sign, and are rounded */
} lpd_taps;

typedef struct {
    const char *name;

    /* Exact. Luma of pixels of 1 (grey), 2 (YUYV), 3 or 4 bytes. */
    void (*luma)(const uint8_t *row, int32_t pixel_bytes, uint8_t *out, int32_t count);
    /* Exact. Luma at half the size: `count` means of 2x2 pixels. */
    void (*halve)(const uint8_t *upper, const uint8_t *lower, int32_t pixel_bytes, uint8_t *out,
                  int32_t count);
    /* Exact. Turns `count` squares of 3x3 pixels into squares of 2x2. */
    void (*two_thirds)(const uint8_t *rows, ptrdiff_t stride, uint8_t *out, ptrdiff_t out_stride,
                       int32_t count);

    /* Exact. |row[x + 2] - row[x]|. */
    void (*gradient)(const uint8_t *row, uint8_t *out, int32_t count);
    /* One row of an acc map: previous + 1 (up to 255) where value > threshold, else 0. */
    void (*acc)(const uint8_t *values, uint8_t threshold, const uint8_t *previous, uint8_t *out,
                int32_t count);

    /* Exact. Pixel 4 * x + i goes to out[i * pitch + x], for x under `count`. */
    void (*deinterleave)(const uint8_t *row, uint8_t *out, ptrdiff_t pitch, int32_t count);
    /* The channels of the 4x2 cells between the middle two of four deinterleaved rows. `runs` is
     * the acc map's last row, deinterleaved too. */
    void (*cells)(const uint8_t *const rows[4], uint8_t threshold, uint8_t *runs, uint8_t *out,
                  ptrdiff_t pitch, int32_t count);
    /* Follows a row's channels with their pairs and their quads. Pair x is the mean of cells x - 1
     * and x, here and `above`; quad x is that of pairs x - 2 and x, here and in `older`. */
    void (*pool)(const uint8_t *above, const uint8_t *older, uint8_t *row, ptrdiff_t pitch,
                 int32_t count);
    /* Scores neighbouring windows, whose features (0 to 127) lie at `offsets` from them: 0 if
     * out, else 1 + the sum over the last floor. Returns 0 only if all are out. */
    int32_t (*ferns)(const lpd_ferns *ferns, const int32_t *offsets, const uint8_t *windows,
                     uint16_t *scores, int32_t count);

    /* Bilinear samples of a plane at every sum of a point of `columns` and one of `rows`. */
    void (*warp)(const lpd_plane *plane, const lpd_line *columns, const lpd_line *rows,
                 uint8_t *out);
    /* (pixel - black) * gain / 16, held to a byte. The gain is at most 128. */
    void (*stretch)(uint8_t *pixels, uint8_t black, uint8_t gain, int32_t count);
    /* Lifts each value to the lesser of those above and below it, but at most to twice itself. */
    void (*bridge)(const uint8_t *values, ptrdiff_t stride, uint8_t *out, int32_t count);
    /* The largest of row[x - 1], row[x] and row[x + 1]. */
    void (*widen)(const uint8_t *row, uint8_t *out, int32_t count);
    /* From rows of both acc maps, the heights (1 <= least <= most) of the columns that start here,
     * else 0. Of tops side by side, the first tallest counts. Returns 0 only if there is none. */
    int32_t (*tops)(const uint8_t *down, const uint8_t *up, uint8_t least, uint8_t most,
                    uint8_t *out, int32_t count);
    /* Four bytes of 0 to 63 for each pixel of the middle row: luma, the gradient along the row, the
     * gradient down the column, and the lesser of those two. */
    void (*tones)(const uint8_t *const rows[3], const uint8_t *gradient, uint8_t *out,
                  int32_t count);
    /* The mean of two rows. */
    void (*blend)(const uint8_t *first, const uint8_t *second, uint8_t *out, int32_t count);

    /* Maps pixels to 0..127, with the middle half's mean at 64 and a fixed contrast there.
     * `count` is a multiple of four blocks. */
    void (*normalise)(uint8_t *pixels, int32_t count);
    /* Outputs, a multiple of LPD_FILTER_GROUP, are cut to whole numbers of 0 to 127. */
    void (*convolve)(const lpd_filters *filters, const lpd_taps *taps, const uint8_t *in,
                     uint8_t *out);
    /* The outputs for one input vector. */
    void (*project)(const lpd_filters *filters, const uint8_t *in, float *out);
    /* The sum of the outputs, each to the power 1 or 3, for each of `count` adjacent vectors. */
    void (*power_sums)(const lpd_filters *filters, int32_t degree, const uint8_t *in, float *out,
                       int32_t count);
} lpd_kernels;

/* The table that runs anywhere, and on rows of any length. */
extern const lpd_kernels lpd_scalar_kernels;

/* The named table, or the fastest for NULL; NULL if this processor cannot run it. Keep the result:
 * in a virtual machine, asking the processor takes microseconds. */
const lpd_kernels *lpd_kernels_named(const char *name);
/* The same, but without a name the variable LPD_ISA gives one. */
const lpd_kernels *lpd_kernels_chosen(const char *name);

#endif
