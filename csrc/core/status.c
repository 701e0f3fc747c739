#include "lpd.h"

#define QUOTED(text) #text
#define TEXT(macro) QUOTED(macro)

const char *lpd_status_message(lpd_status status) {
    switch (status) {
    case LPD_OK:
        return "no error";
    case LPD_ERROR_MEMORY:
        return "out of memory";
    case LPD_ERROR_NOT_A_MODEL:
        return "not an lpd model file";
    case LPD_ERROR_MODEL_NEWER:
        return "the model is from a newer lpd: upgrade lpd to use it";
    case LPD_ERROR_MODEL_LENGTH:
        return "the model file is damaged: it is cut off, or longer than it says";
    case LPD_ERROR_MODEL_CHECKSUM:
        return "the model file is damaged: its checksum does not match";
    case LPD_ERROR_MODEL_CONTENT:
        return "the model file is damaged: it holds an impossible value";
    case LPD_ERROR_FORMAT:
        return "unknown pixel format";
    case LPD_ERROR_FRAME_SMALL:
        return "the frame is too small: each side needs " TEXT(LPD_MIN_PLATE) " pixels";
    case LPD_ERROR_FRAME_LARGE:
        return "the frame is too large: the limits are " TEXT(
            LPD_MAX_SIDE) " pixels a side "
                          "and " TEXT(LPD_MAX_PIXELS) " in all";
    case LPD_ERROR_STRIDE:
        return "the stride is shorter than a row, or impossibly long";
    case LPD_ERROR_NEEDS_COLOUR:
        return "this model needs colour, and the frame is grey";
    case LPD_ERROR_THRESHOLD:
        return "the threshold must be from 0 to 1";
    case LPD_ERROR_PLATE_SIZE:
        return "plate sizes must be finite and at least " TEXT(
            LPD_MIN_PLATE) " pixels, "
                           "the smallest not over the largest";
    case LPD_ERROR_ZONE:
        return "a zone needs 3 to " TEXT(
            LPD_MAX_ZONE_POINTS) " points, in fractions of the frame "
                                 "(0 to 1), in order around some area; there may be " TEXT(
                                     LPD_MAX_ZONES) " zones";
    case LPD_ERROR_TIME:
        return "a frame's time must be a finite number of seconds";
    case LPD_ERROR_ISA:
        return "this processor does not run the instruction set asked for (see LPD_ISA)";
    case LPD_ERROR_ALL_EXCLUDED:
        return "the excluded zones leave nothing to search: they overrule the searched ones";
    case LPD_ERROR_NOT_A_LOCATOR:
        return "this model reads plates, and one that locates them is needed here";
    case LPD_ERROR_NOT_A_READER:
        return "this model locates plates, and one that reads them is needed here";
    case LPD_ERROR_TRACKS:
        return "a tracker follows 1 to " TEXT(LPD_MAX_TRACKS) " plates at a time";
    case LPD_ERROR_SIGHTING:
        return "a given plate needs a box, corners around it, a score from 0 to 1, and no text but "
               "up to " TEXT(LPD_MAX_TEXT) " of A to Z and 0 to 9";
    case LPD_ERROR_ENTRY:
        return "a list holds up to " TEXT(
            LPD_MAX_ENTRIES) " entries, each with a text of A to Z and 0 to 9, and real dates, "
                             "days and hours";
    case LPD_ERROR_PLAN:
        return "a plan takes a cascade model to locate plates, and a reader to read or match them";
    case LPD_ERROR_BLOCK:
        return "the block is smaller than lpd_plan_size gives";
    }
    return "unknown error";
}
