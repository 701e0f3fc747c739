#include "lpd.h"

#define QUOTED(number) #number
#define DOTTED(major, minor, patch) QUOTED(major) "." QUOTED(minor) "." QUOTED(patch)

const char *lpd_version(void) {
    return DOTTED(LPD_VERSION_MAJOR, LPD_VERSION_MINOR, LPD_VERSION_PATCH);
}
