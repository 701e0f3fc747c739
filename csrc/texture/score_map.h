/* The plate score of each pixel, worked out only when it is asked for, and only once: cubic SVMs
 * vote on each level of a colour pyramid, and a linear one arbitrates between the levels. */
#ifndef LPD_TEXTURE_SCORE_MAP_H
#define LPD_TEXTURE_SCORE_MAP_H

#include "ml/camshift.h"
#include "imgproc/colour.h"
#include "ml/svm.h"

#define LPD_TEXTURE_LEVELS 4
#define LPD_TEXTURE_OCTAVES 4
#define LPD_MAX_VOTERS 8
#define LPD_MAX_VOTER_VECTORS 256
/* Red, green and blue of the 41 pixels on the middle row, middle column and diagonals of 11x11. */
#define LPD_PATTERN_VALUES 123
#define LPD_PATTERN_BYTES 128
/* The votes of 3x3 cells on each level. */
#define LPD_ARBITRATOR_VALUES 36
#define LPD_ARBITRATOR_BYTES 48
/* A vote is a sigmoid of a margin: 1 to 127, this or more for yes, and 0 until it is taken. */
#define LPD_VOTE_YES 64
/* The arbitrator's margin is read strictly, which parts a blue plate from a blue car, and
 * leniently, which keeps a dim plate whole. */
#define LPD_READINGS 2
#define LPD_FULL_WEIGHT 255
#define LPD_TEXTURE_BATCH 64

typedef struct {
    int probes; /* whether a seed is given up if its middle pixel is dismissed */
    int32_t voter_count;
    lpd_svm voters[LPD_MAX_VOTERS];
    lpd_svm arbitrator;
} lpd_texture_classifier;

typedef struct lpd_texture_map lpd_texture_map;

/* The scores at one scale, from LPD_TEXTURE_LEVELS levels of which the first has their size. */
typedef struct {
    lpd_map scores[LPD_READINGS]; /* for CAMShift; the `demand` of either fills in both */
    lpd_plane shown;              /* 0 where never classified, else 64 (no plate) to 255 */
    const lpd_plane *levels, *votes;
    lpd_texture_map *map;
} lpd_texture_octave;

/* All zeros is a map that has not been started. */
struct lpd_texture_map {
    /* Each is half the size of the last, and shares three levels' votes with it. On a coarser
     * octave, a large plate costs no more than a small one. */
    lpd_texture_octave octaves[LPD_TEXTURE_OCTAVES];
    float step; /* image pixels for one of the first octave's */

    lpd_plane votes[LPD_MAX_COLOUR_LEVELS];
    const lpd_texture_classifier *classifier;
    const lpd_kernels *kernels;
    lpd_colour_pyramid pyramid;
    lpd_buffer memory;
    /* Patterns wait here, because the SVM is fastest on many at once. */
    uint8_t patterns[LPD_TEXTURE_BATCH][LPD_PATTERN_BYTES];
    uint8_t *destinations[LPD_TEXTURE_BATCH];
    int32_t waiting;
};

void lpd_texture_classifier_read(lpd_texture_classifier *classifier, lpd_reader *reader);

/* Starts a map with nothing classified, at the image's size halved `halvings` (0 to 9) times. */
lpd_status lpd_texture_map_start(lpd_texture_map *map, const lpd_texture_classifier *classifier,
                                 const lpd_kernels *kernels, const lpd_image *image,
                                 int32_t halvings);
/* Ends the map: paints what the coarser octaves hold into the first one's `shown`, and returns it.
 */
const lpd_plane *lpd_texture_map_picture(lpd_texture_map *map);
void lpd_texture_map_release(lpd_texture_map *map);

/* Queues the votes under an area of an octave on its first `levels` levels, and `reach` cells
 * around it. They can be read after lpd_texture_vote. */
void lpd_texture_ask(const lpd_texture_octave *octave, lpd_rect area, int32_t levels,
                     int32_t reach);
void lpd_texture_vote(lpd_texture_map *map);
/* Settles the pixels of an area for which every level says no, without their neighbours' votes.
 * Returns the bounds of the others that have no score yet. */
lpd_rect lpd_texture_dismiss(const lpd_texture_octave *octave, lpd_rect area);
/* Whether any level has voted yes at a pixel. */
int lpd_texture_has_a_yes(const lpd_texture_octave *octave, int32_t x, int32_t y);

/* What the voters see at a cell of a colour level, row by row. Padding is left as it was. */
void lpd_texture_pattern(const lpd_plane *level, int32_t x, int32_t y, uint8_t *out);
/* What the arbitrator sees at a pixel of an octave, finest level first. Cells off a level give 0.
 */
void lpd_texture_arbitrator_input(const lpd_texture_octave *octave, int32_t x, int32_t y,
                                  uint8_t *out);

#endif
