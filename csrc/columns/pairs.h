/* Concurrent columns: two of about the same top and height are the ends of a candidate. */
#ifndef LPD_COLUMNS_PAIRS_H
#define LPD_COLUMNS_PAIRS_H

#include "columns/edges.h"
#include "core/reader.h"

#define LPD_TALLEST_COLUMN 40
#define LPD_MOST_PARTNERS 48
/* Larger candidates are left to the next level. Both limits keep a cell's sum within 16 bits. */
#define LPD_LARGEST_CANDIDATE 7000
#define LPD_NARROWEST_CANDIDATE 10
/* A pair holds a plate's text or its whole face. With these margins, as percentages of its height,
 * either overlaps the plate well. */
#define LPD_PAIR_MARGIN_ACROSS 25
#define LPD_PAIR_MARGIN_DOWN 20

/* Shares are percentages of the left column's height. */
typedef struct {
    int32_t shortest, tallest;     /* columns, in a level's pixels */
    int32_t top_pixels, top_share; /* the tops differ by at most the sum of these */
    int32_t height_share;          /* the heights differ by at most this */
    int32_t reach_share;           /* the columns are at most this far apart */
    int32_t least_aspect;          /* a candidate's width, as a percentage of its height */
} lpd_pairing;

typedef struct {
    int16_t x, top, height;
} lpd_column;

typedef struct {
    int16_t x, y, width, height;
} lpd_small_rect;

typedef struct {
    lpd_small_rect pair;    /* around both columns, in the level's pixels */
    lpd_small_rect box;     /* the same, until a look moves it */
    uint8_t drop, mismatch; /* the differences of their tops and of their heights */
    uint8_t looks_passed;
    uint16_t score; /* from the last look passed */
} lpd_candidate;

typedef struct {
    lpd_column *columns; /* sorted by the tile that the top is in */
    lpd_candidate *candidates;
    int32_t column_count, count;
    lpd_buffer column_memory, tile_memory, candidate_memory;
} lpd_pairs;

void lpd_pairing_read(lpd_pairing *rules, lpd_reader *reader);
/* Finds the columns in both acc maps and pairs them. There is room for one candidate in four
 * pixels; where a band of rows overfills its part of that, each column keeps only a few. */
lpd_status lpd_pairs_find(lpd_pairs *pairs, const lpd_kernels *kernels, const lpd_edges *edges,
                          const lpd_pairing *rules);
/* Drops the candidates that no plate can be, with sizes (the root of the area) in level pixels. */
void lpd_pairs_reject(lpd_pairs *pairs, const lpd_pairing *rules, float min_size, float max_size);
void lpd_pairs_release(lpd_pairs *pairs);

#endif
