/* What must hold after any search. */
#include "check.h"

#include <math.h>

static inline lpd_status search(lpd_detector *detector, const lpd_image *image) {
    const lpd_plate *plates;
    int32_t count;
    lpd_status status = lpd_detect(detector, image, &plates, &count);
    CHECK(!status || !count);
    for (int32_t i = 0; i < count; i++) {
        lpd_box box = plates[i].box;
        CHECK(box.x >= 0 && box.width > 0 && box.x + box.width <= (float)image->width);
        CHECK(box.y >= 0 && box.height > 0 && box.y + box.height <= (float)image->height);
        CHECK(plates[i].score >= 0 && plates[i].score <= (i ? plates[i - 1].score : 1));
        for (int corner = 0; corner < 4; corner++)
            CHECK(isfinite(plates[i].corners[corner].x + plates[i].corners[corner].y +
                           plates[i].angle));
    }
    return status;
}
