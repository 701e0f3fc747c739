/* A track's text: when its plate is read, what its views add up to, and which vehicle that is. */
#ifndef LPD_TRACKING_READING_H
#define LPD_TRACKING_READING_H

#include "text/text_reader.h"
#include "tracking/moment.h"

#define LPD_MOST_READS 4 /* in a frame */

/* Which list the reader has, and that list's clock. */
typedef struct {
    const lpd_list *list;
    uint32_t number;
    int32_t date, minute;
} lpd_list_state;

/* One track's. All zeros is a plate that has not been read. */
typedef struct {
    lpd_evidence evidence;
    lpd_lookout lookout;
    lpd_text text;                   /* what the evidence says, */
    lpd_list_state list;             /* beside this */
    char reported[LPD_MAX_TEXT + 1]; /* by the last LPD_READ */
    int32_t was_known;
    int32_t count, repeats; /* of reads: in all, and since its place last changed */
    float since;            /* the last one */
} lpd_reading;

/* A track's plate in the frame in hand. */
typedef struct {
    const lpd_plate *plate; /* its box, or the last that it had */
    int has_box, fresh;     /* as in lpd_track */
} lpd_view;

/* What one view says. */
typedef struct {
    int taken; /* whether there is a look */
    lpd_text_look look;
    lpd_lookout lookout;
} lpd_glance;

/* Whether texts are matched against a list. */
int lpd_reading_matches(const lpd_moment *now);
/* Once a frame, before any read. */
void lpd_reading_wait(lpd_reading *reading, const lpd_moment *now, lpd_view view);
/* Negative if the view is not to be read. The most urgent are read first. */
float lpd_reading_urgency(const lpd_reading *reading, const lpd_moment *now, lpd_view view);
void lpd_reading_glance(const lpd_reading *reading, const lpd_moment *now, lpd_view view,
                        lpd_glance *glance);
/* Whether a box that the track has taken shows another vehicle's plate. */
int lpd_reading_parts(const lpd_reading *reading, const lpd_moment *now, const lpd_glance *glance);
void lpd_reading_add(lpd_reading *reading, const lpd_moment *now, lpd_view view,
                     const lpd_glance *glance);
/* For a track that has leapt to a box by its look alone. A look is too little to admit a vehicle
 * on, so a listed plate has to be read again. */
void lpd_reading_start_again(lpd_reading *reading);
/* Whether two tracks are one plate's. */
int lpd_readings_join(const lpd_reading *a, const lpd_reading *b);

/* The text so far. At a passage's end, less evidence will do. */
lpd_text lpd_reading_text(const lpd_reading *reading, const lpd_moment *now, int ended);
/* Once a frame for a passage: whether an LPD_READ is due. It sets that event's `known`. */
int lpd_reading_news(lpd_reading *reading, lpd_event *event);

#endif
