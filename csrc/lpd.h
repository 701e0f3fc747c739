/* lpd: finds licence plates in a frame. This is the whole public C API.
 *
 * The library has no globals and no threads, never prints and never exits. A model is immutable
 * and may be shared; a detector holds a workspace and belongs to one thread at a time.
 * Coordinates are in pixels from the frame's top left corner: pixel (0, 0) spans 0 to 1. */
#ifndef LPD_H
#define LPD_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

#define LPD_VERSION_MAJOR 0
#define LPD_VERSION_MINOR 3
#define LPD_VERSION_PATCH 0

/* The version of the library that is running, such as "1.2.3". The macros give the header's. */
const char *lpd_version(void);

#define LPD_MAX_SIDE 32768
#define LPD_MAX_PIXELS 268435456
#define LPD_MAX_MODEL_BYTES 16777216
#define LPD_MIN_PLATE 8
#define LPD_MAX_ZONES 64
#define LPD_MAX_ZONE_POINTS 256
#define LPD_MAX_TRACKS 64
#define LPD_MIN_TEXT 3
#define LPD_MAX_TEXT 15
#define LPD_MAX_ENTRIES 1000000
/* Of the threshold. A box that scores this may be a plate, if its text says so. */
#define LPD_WEAK_PERCENT 25

typedef enum {
    LPD_OK,
    LPD_ERROR_MEMORY,
    LPD_ERROR_NOT_A_MODEL,
    LPD_ERROR_MODEL_NEWER,
    LPD_ERROR_MODEL_LENGTH,
    LPD_ERROR_MODEL_CHECKSUM,
    LPD_ERROR_MODEL_CONTENT,
    LPD_ERROR_FORMAT,
    LPD_ERROR_FRAME_SMALL,
    LPD_ERROR_FRAME_LARGE,
    LPD_ERROR_STRIDE,
    LPD_ERROR_NEEDS_COLOUR,
    LPD_ERROR_THRESHOLD,
    LPD_ERROR_PLATE_SIZE,
    LPD_ERROR_ZONE,
    LPD_ERROR_TIME,
    LPD_ERROR_ISA,
    LPD_ERROR_ALL_EXCLUDED,
    LPD_ERROR_NOT_A_LOCATOR,
    LPD_ERROR_NOT_A_READER,
    LPD_ERROR_TRACKS,
    LPD_ERROR_SIGHTING,
    LPD_ERROR_ENTRY,
    LPD_ERROR_PLAN,
    LPD_ERROR_BLOCK
} lpd_status;

/* A static sentence that names the cause. */
const char *lpd_status_message(lpd_status status);

/* Formats are named by their byte order in memory. */
typedef enum {
    LPD_GRAY,
    LPD_RGB,
    LPD_BGR,
    LPD_RGBA,
    LPD_BGRA,
    LPD_I420,
    LPD_NV12,
    LPD_YUYV
} lpd_format;

/* The bytes for a pixel in the first plane; 0 for no format. */
int32_t lpd_pixel_bytes(lpd_format format);

/* A view of the caller's pixels, which are never written or kept. A side is LPD_MIN_PLATE to
 * LPD_MAX_SIDE pixels. A stride is the bytes from one row to the next, negative if they run
 * upwards. */
typedef struct {
    const uint8_t *data; /* the top row; of the Y plane for I420 and NV12 */
    int32_t width, height;
    ptrdiff_t stride;
    lpd_format format;
    const uint8_t *chroma[2]; /* I420: U and V. NV12: UV. For colour models and crops. */
    ptrdiff_t chroma_stride;
} lpd_image;

typedef struct {
    float x, y;
} lpd_point;

typedef struct {
    float x, y, width, height;
} lpd_box;

typedef struct {
    lpd_box box;          /* upright, inside the frame */
    lpd_point corners[4]; /* clockwise from the plate's top left; outside if the frame cuts it */
    float angle;          /* degrees, clockwise on the screen */
    float score;          /* 0 to 1 */
} lpd_plate;

/* For a plate that was found elsewhere: the box and the angle that go with its corners. */
lpd_plate lpd_plate_from_corners(const lpd_point corners[4], float score);

typedef struct lpd_model lpd_model;

/* Checks a model file's bytes in full and copies what it needs. */
lpd_status lpd_model_load(const void *bytes, size_t size, lpd_model **model);
void lpd_model_free(lpd_model *model);
/* "cascade", "texture" or "columns", which locate plates, or "reader". */
const char *lpd_model_method(const lpd_model *model);
float lpd_model_threshold(const lpd_model *model);
/* Whether the model refuses frames without colour. */
int lpd_model_needs_colour(const lpd_model *model);

/* A polygon in fractions of the frame, whose edges do not cross. A plate is reported if its centre
 * is in no excluded zone, and in a searched one when there are any. */
typedef struct {
    const lpd_point *points;
    int32_t count;
    int32_t exclude;
} lpd_zone;

/* Whether a point, in fractions of the frame, is inside the polygon. */
int lpd_zone_holds(const lpd_zone *zone, lpd_point point);

/* A plate's size is sqrt(width * height) of its box. */
typedef struct {
    float threshold; /* the least score reported, 0 to 1 */
    float min_size;  /* 0: lpd_default_min_size of each frame */
    float max_size;  /* 0: no limit */
    const lpd_zone *zones;
    int32_t zone_count;
    const char *isa; /* an instruction set; NULL: the variable LPD_ISA, or else the fastest */
} lpd_options;

lpd_options lpd_default_options(const lpd_model *model);
/* 2.5% of the frame's longer side, held between 16 and 32 pixels. */
float lpd_default_min_size(int32_t width, int32_t height);

/* The names of the instruction sets that this processor runs, fastest first, then NULL. */
const char *lpd_isa_name(int32_t index);

typedef struct lpd_detector lpd_detector;

/* The model must stay loaded while the detector searches; they may be freed in either order.
 * The options are copied; NULL gives the defaults. */
lpd_status lpd_detector_new(const lpd_model *model, const lpd_options *options,
                            lpd_detector **detector);
void lpd_detector_free(lpd_detector *detector);
const char *lpd_detector_isa(const lpd_detector *detector);

/* Finds the plates, best first. They belong to the detector and last until its next call.
 * Earlier frames change nothing. Memory is allocated only when a frame needs more than any before
 * it, and the detector stays usable after any error. */
lpd_status lpd_detect(lpd_detector *detector, const lpd_image *image, const lpd_plate **plates,
                      int32_t *count);
/* After lpd_detect, the best box that is under the threshold but weak (LPD_WEAK_PERCENT), or NULL.
 * It costs nothing. Only `cascade` models give one. */
const lpd_plate *lpd_detector_near_miss(const lpd_detector *detector);

/* The size of a plate's crop at the frame's own resolution: 1 to LPD_MAX_SIDE pixels a side. */
void lpd_crop_size(const lpd_point corners[4], int32_t *width, int32_t *height);
/* Straightens what lies within a plate's corners into width x height pixels at `out`, without
 * padding: one byte each from LPD_GRAY, and red, green and blue from any other format. YUV is read
 * as BT.601 in limited range, and as grey without `chroma`. What is outside the frame is black. */
lpd_status lpd_crop(const lpd_image *image, const lpd_point corners[4], uint8_t *out, int32_t width,
                    int32_t height);

/* A known plate. One may have several entries: a block wins, and else any that is in force. */
typedef struct {
    char text[LPD_MAX_TEXT + 1];   /* A to Z and 0 to 9; under LPD_MIN_TEXT it matches nothing */
    int32_t first_date, last_date; /* as 20270102, and both included; 0: no limit */
    /* Of the day; if equal, all of it. Hours over midnight belong to the day that they start on. */
    int16_t from_minute, until_minute;
    uint8_t days; /* a bit for each, from Monday as the lowest; 0: every day */
    uint8_t blocked;
} lpd_entry;

typedef enum {
    LPD_UNLISTED,
    LPD_IN_FORCE,
    LPD_BLOCKED,
    LPD_OUTSIDE_DATES,
    LPD_OUTSIDE_HOURS /* or days */
} lpd_standing;

typedef struct lpd_list lpd_list;

/* The entries, in any order, are used where they lie: they must outlast the list, unchanged. */
lpd_status lpd_list_new(const lpd_entry *entries, int32_t count, lpd_list **list);
void lpd_list_free(lpd_list *list);
/* In local time. Without a valid one, no entry that has dates, days or hours is in force. */
void lpd_list_set_clock(lpd_list *list, int32_t date, int32_t minute);

typedef struct {
    char characters[LPD_MAX_TEXT + 1]; /* A to Z and 0 to 9, top row first; "" if it is not sure */
    float score;                       /* the chance, 0 to 1, that `guess` is right */
    char guess[LPD_MAX_TEXT + 1];      /* the likeliest text, sure or not; "" if there is none */
    lpd_standing standing;             /* unless LPD_UNLISTED, the characters are an entry's, */
    int32_t entry;                     /* and this is its index */
} lpd_text;

/* Reads the large Latin letters and digits of located plates. Like a detector, it holds a workspace
 * and belongs to one thread at a time. */
typedef struct lpd_text_reader lpd_text_reader;

/* The model is a "reader", and must stay loaded while this reads. `isa` is as in lpd_options. */
lpd_status lpd_text_reader_new(const lpd_model *model, const char *isa, lpd_text_reader **reader);
void lpd_text_reader_free(lpd_text_reader *reader);
/* Gives no characters under the model's threshold, or for a plate that touches the frame's edge.
 * Memory is allocated only when a plate needs more than any before it. */
lpd_status lpd_read_text(lpd_text_reader *reader, const lpd_image *image,
                         const lpd_point corners[4], lpd_text *text);
/* Has each later text matched against a list, or none for NULL. The list must outlast the reader's
 * calls. A change applies to the passages that are open too. */
void lpd_text_reader_match_with(lpd_text_reader *reader, const lpd_list *list);
/* Whether two texts are the same plate's: O matches 0 and I matches 1, which many print alike, and
 * "" matches nothing. */
int lpd_text_same(const char *first, const char *second);

/* Is shown each stage of a search, by name, to explain it. Nothing passed to it outlasts the call.
 * Coordinates count from the corner of lpd_detector_area. */
typedef struct {
    /* A map of grey levels. `step` is the frame's pixels for one of the map's. */
    void (*picture)(void *context, const char *name, const lpd_image *map, float step);
    void (*outlines)(void *context, const char *name, const lpd_plate *plates, int32_t count);
    void *context;
} lpd_observer;

/* Later searches find the same plates, but are slower and allocate. The observer has both of its
 * functions, and must outlast those searches. NULL ends the observing. */
void lpd_detector_observe(lpd_detector *detector, const lpd_observer *observer);
/* The part of this frame that lpd_detect reads, in whole pixels: less than all if there are zones.
 */
lpd_box lpd_detector_area(const lpd_detector *detector, const lpd_image *image);

/* A tracker turns one fixed camera's frames into passages: an LPD_ENTER and an LPD_LEAVE for each
 * plate that comes by, for up to LPD_MAX_TRACKS at a time. */
typedef struct lpd_tracker lpd_tracker;

typedef enum {
    LPD_ENTER,
    /* This frame has the best view so far for `slot`: copy its pixels now if you want them. It can
     * come before LPD_ENTER, and for a box that never becomes a passage. */
    LPD_VIEW,
    LPD_LEAVE,
    /* The next four come only after lpd_tracker_give_updates. */
    LPD_BETTER_VIEW, /* clearly better than the last one reported; at most 5 a passage */
    LPD_STOP,        /* it has stood still for a second */
    LPD_ZONE,        /* it has crossed into another zone */
    /* Something large came and went with no plate. `plate` is around it, with a score of 0, and
     * `passage` counts the misses. Its slot, and that of its LPD_VIEWs, is LPD_MAX_TRACKS. */
    LPD_MISS,
    /* After lpd_tracker_read_with: its text is sure. It comes again if later views overturn it,
     * or if it becomes known. */
    LPD_READ,
    /* Only from a gate. */
    LPD_OPEN,
    LPD_DENY
} lpd_event_kind;

/* On the screen. The last two are for a plate that changed size more than place. */
typedef enum {
    LPD_STILL,
    LPD_LEFT,
    LPD_RIGHT,
    LPD_UP,
    LPD_DOWN,
    LPD_NEARER,
    LPD_FARTHER
} lpd_direction;

/* Where a vehicle that is denied stands. Only in its turn is the list the cause. */
typedef enum { LPD_IN_TURN, LPD_NOT_FIRST, LPD_NOT_ARRIVING } lpd_turn;

typedef struct {
    lpd_event_kind kind;
    int32_t slot;            /* below LPD_MAX_TRACKS; used again after LPD_LEAVE */
    int64_t passage;         /* counts from 1; 0 before LPD_ENTER */
    int32_t zone;            /* an index, or -1: where it entered; for updates, where it is */
    lpd_direction direction; /* since the plate was first seen */
    lpd_plate plate; /* as last found; for LPD_LEAVE and LPD_MISS, as in the last LPD_VIEW */
    double time;     /* of this frame */
    double first_seen, last_seen;
    lpd_text text; /* with a reader: what its views add up to so far */
    int32_t known; /* on one LPD_READ of a passage at most: its text is an entry's, in force */
    lpd_turn turn; /* for an LPD_DENY */
} lpd_event;

/* The detector must outlast the tracker's updates, which count as calls of it. */
lpd_status lpd_tracker_new(lpd_detector *detector, lpd_tracker **tracker);
/* Follows 1 to LPD_MAX_TRACKS plates at a time: fewer take less memory. Without a detector it can
 * only be stepped, and only then do `options` count. Their zones must outlast it. NULL gives a
 * threshold of 0.5. */
lpd_status lpd_tracker_new_with(lpd_detector *detector, const lpd_options *options, int32_t tracks,
                                lpd_tracker **tracker);
void lpd_tracker_free(lpd_tracker *tracker);
/* Turns the kinds of event from LPD_BETTER_VIEW to LPD_MISS on or off. They start off. */
void lpd_tracker_give_updates(lpd_tracker *tracker, int updates);
/* Has each passage's plate read, or none for NULL. The reader must outlast the tracker's calls,
 * which count as calls of it. */
void lpd_tracker_read_with(lpd_tracker *tracker, lpd_text_reader *reader);

/* Takes the next frame, at `time` seconds. A clock that stands or jumps back is taken to have run
 * on, and a jump back moves first_seen and last_seen with it. The events
 * belong to the tracker and last until its next call. Memory is allocated only when the frame's
 * size changes, which passages survive, and by a reader. It stays usable after any error. */
lpd_status lpd_tracker_update(lpd_tracker *tracker, const lpd_image *image, double time,
                              const lpd_event **events, int32_t *count);

/* A plate that something else has found. */
typedef struct {
    lpd_plate plate;  /* its box and its corners both count */
    const char *text; /* as in lpd_text, and taken for certain; NULL leaves it to the reader */
} lpd_sighting;

/* As lpd_tracker_update, but each search finds the given plates that lie within it. If the image's
 * `data` is NULL only its size counts: every frame is new, and nothing is known by its look. */
lpd_status lpd_tracker_step(lpd_tracker *tracker, const lpd_image *image, double time,
                            const lpd_sighting *given, int32_t given_count,
                            const lpd_event **events, int32_t *count);
/* How many plates the last update found but had no room to follow. */
int32_t lpd_tracker_unfollowed(const lpd_tracker *tracker);
/* Ends the open passages. The next frame may be of another video. */
void lpd_tracker_finish(lpd_tracker *tracker, const lpd_event **events, int32_t *count);

/* Covered: something hides it. Gone: the background shows, or it was heading out of the view. */
typedef enum { LPD_SEEN, LPD_COVERED, LPD_LOST, LPD_GONE } lpd_sight;

typedef struct {
    lpd_point centre;
    float width, height; /* along the plate's own sides; over 0 */
} lpd_place;

/* A plate that is being followed. */
typedef struct {
    int64_t track;   /* differs from that of any before it; 0 for a free slot */
    lpd_event event; /* what it would report now, but for the kind */
    lpd_place place; /* where it is, or was last thought to be */
    lpd_sight sight;
    float still; /* seconds for which it has stood */
} lpd_passage;

/* All that is being followed in one frame. */
typedef struct {
    const lpd_passage *slots;
    int32_t count;
    int32_t width, height; /* of the frame */
    float tick;            /* seconds since the last frame */
} lpd_traffic;

/* As of the last update. It belongs to the tracker and lasts until its next call. */
const lpd_traffic *lpd_tracker_traffic(lpd_tracker *tracker);

/* A gate gives LPD_OPEN for a vehicle that matches an entry in force, is arriving, and is first in
 * the queue; and LPD_DENY for one that waits there in vain. Each comes once for an arrival, but an
 * LPD_DENY out of turn may come before. */
typedef struct lpd_gate lpd_gate;

/* The end of an arriving vehicle that the camera sees. */
typedef enum { LPD_FRONT, LPD_REAR } lpd_side;

/* `barrier` is where a waiting vehicle's plate is, and must outlast the gate; NULL is anywhere.
 * `tracks` is at least the tracker's. */
lpd_status lpd_gate_new(lpd_side side, const lpd_zone *barrier, int32_t tracks, lpd_gate **gate);
void lpd_gate_free(lpd_gate *gate);
/* Takes each frame's traffic, and never allocates. The events belong to the gate and last until its
 * next call. */
lpd_status lpd_gate_update(lpd_gate *gate, const lpd_traffic *traffic, const lpd_event **events,
                           int32_t *count);
/* For an LPD_DENY: "not arriving", "not first", "not read", "not listed", "blocked", "outside its
 * dates" or "outside its hours". */
const char *lpd_deny_reason(const lpd_event *event);

/* For a program without a heap: all of the above in one block of its own. The models' bytes, the
 * zones and the entries are used where they lie, and must outlast the block, unchanged. */
typedef struct {
    const void *locator; /* a "cascade" model's bytes */
    size_t locator_size;
    const void *reader; /* NULL: no reader */
    size_t reader_size;
    lpd_options options;   /* a threshold of 0 is the model's own */
    int32_t width, height; /* of the frames; others may get LPD_ERROR_MEMORY */
    lpd_format format;
    int32_t tracks;           /* 0: no tracker, and so no gate */
    const lpd_entry *entries; /* NULL: no list, and so no gate */
    int32_t entry_count;
    lpd_side side;
    const lpd_zone *barrier;
} lpd_plan;

/* NULL where the plan has none. They are joined up already, belong to one thread at a time, never
 * allocate, and are not to be freed. The detector finds up to LPD_MAX_TRACKS plates in a frame, and
 * ignores an observer. */
typedef struct {
    lpd_detector *detector;
    lpd_text_reader *reader;
    lpd_list *list;
    lpd_tracker *tracker;
    lpd_gate *gate;
} lpd_parts;

/* Checks the plan, and gives the size of its block on this processor. */
lpd_status lpd_plan_size(const lpd_plan *plan, size_t *size);
/* The block may start at any address, and hold anything. After an error it is unchanged. */
lpd_status lpd_plan_place(const lpd_plan *plan, void *block, size_t size, lpd_parts *parts);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
