#include "core/explain.h"

#include "core/numbers.h"

void lpd_show_plane(const lpd_observer *observer, const char *name, const lpd_plane *plane,
                    int32_t gain, float step) {
    lpd_buffer memory = {0};
    lpd_plane shown = {lpd_reserve(&memory, (size_t)plane->width * (size_t)plane->height),
                       plane->width, plane->height, plane->width};
    if (!shown.data)
        return;
    for (int32_t y = 0; y < plane->height; y++)
        for (int32_t x = 0; x < plane->width; x++)
            shown.data[y * shown.stride + x] =
                (uint8_t)min_int(gain * plane->data[y * plane->stride + x], UINT8_MAX);
    lpd_image map = lpd_plane_image(&shown);
    observer->picture(observer->context, name, &map, step);
    lpd_release(&memory);
}
