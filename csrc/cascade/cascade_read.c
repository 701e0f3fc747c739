/* The cascade's part of a model file, in every format: see docs/model-format.md. */
#include "cascade/cascade.h"

#include "core/numbers.h"
#include "ml/haar.h"

enum { MOST_SETTINGS = 256 };
/* Formats 2 to 5 value a peak's votes with sixteenths of its neighbours', which come to about this
 * many times its own. */
#define NEIGHBOURS_PER_PEAK 3.0f
/* These stand in for format 5's rules on a second plate. */
#define SECOND_SHARE 0.35f
#define COARSER_SHARE 0.1f

static float next_setting(lpd_reader *reader, int32_t *left, float least, float most, float usual) {
    return (*left)-- > 0 ? lpd_read_float(reader, least, most) : usual;
}

/* A new setting goes last, with a default that changes nothing, and needs no new format. */
static void read_settings(lpd_cascade_settings *settings, lpd_reader *reader) {
    int32_t left = lpd_read_int(reader, 0, MOST_SETTINGS);
    settings->patience = next_setting(reader, &left, 1, 256, 24);
    settings->vote_worth = next_setting(reader, &left, 0, 4, 0);
    settings->scout_floor = next_setting(reader, &left, -100, 100, 0);
    settings->scout_share = next_setting(reader, &left, 0, 1, 0);
    settings->size_doubt = next_setting(reader, &left, 0, 256, 0);
    settings->second_share = next_setting(reader, &left, 0, 1, 0);
    settings->coarser_share = next_setting(reader, &left, 0, 1, 0);
    lpd_read_bytes(reader, 4 * (size_t)max_int(left, 0));
}

static void read_framings(lpd_cascade *cascade, lpd_reader *reader) {
    cascade->framing_count = lpd_read_int(reader, 0, LPD_MAX_FRAMINGS);
    for (int32_t i = 0; i < cascade->framing_count; i++) {
        cascade->framings[i].x = lpd_read_float(reader, 0.5f, 2);
        cascade->framings[i].y = lpd_read_float(reader, 0.5f, 2);
    }
}

/* Formats 1 to 5 have a field for each setting, and some for rules that the search has not. */
static void read_fixed_settings(lpd_cascade *cascade, lpd_reader *reader) {
    lpd_cascade_settings *settings = &cascade->settings;
    settings->patience = (float)lpd_read_int(reader, 1, 256);
    settings->vote_worth = lpd_read_float(reader, 0, 1);
    settings->scout_floor = lpd_read_float(reader, -100, 100);
    settings->scout_share = lpd_read_float(reader, 0, 1);
    if (reader->version < 2)
        return;
    settings->patience = max_float(settings->patience, (float)lpd_read_int(reader, 1, 256));
    settings->size_doubt = lpd_read_float(reader, 0, 256);
    if (reader->version > 3)
        read_framings(cascade, reader);
    if (reader->version > 4) {
        lpd_read_float(reader, 0, 100);
        if (lpd_read_int(reader, 0, UINT16_MAX))
            settings->second_share = SECOND_SHARE, settings->coarser_share = COARSER_SHARE;
    }
    settings->vote_worth *= 1 + NEIGHBOURS_PER_PEAK * (float)lpd_read_int(reader, 0, 16) / 16;
}

void lpd_cascade_read(void *model, lpd_reader *reader) {
    lpd_cascade *cascade = model;
    if (reader->version < 6) {
        read_fixed_settings(cascade, reader);
    } else {
        read_settings(&cascade->settings, reader);
        read_framings(cascade, reader);
    }
    lpd_ferns_read(&cascade->ferns, reader, LPD_WINDOW_FEATURES);
    lpd_refiner_read(&cascade->scout, reader);
    lpd_require(reader, cascade->scout.lens.cubic.x == 0 && cascade->scout.lens.cubic.y == 0);
    lpd_refiner_read(&cascade->judge, reader);
    /* Formats 3 to 5 may end with a floor and a third network, which the search does without. */
    if (reader->version > 2 && reader->version < 6 && lpd_read_int(reader, 0, 1)) {
        lpd_refiner unused;
        lpd_read_bytes(reader, 4);
        lpd_refiner_read(&unused, reader);
    }
}
