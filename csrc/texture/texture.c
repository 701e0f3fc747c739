#include "texture/texture.h"

#include "core/explain.h"
#include "core/numbers.h"

/* The map is halved as long as the smallest wanted plate keeps this size on it. */
#define AMPLE_SIZE 24.0f
/* Smaller blobs, as a share of the smallest wanted plate, are dropped unscored. */
#define LEAST_SHARE 0.7f
/* Around a plate with this score, a later reading may not spread into the clutter. */
#define SURE_SCORE 0.95f
#define SNAP_DEGREES 3.0f
#define SAME_PLATE_IOMIN 0.5f

typedef struct {
    lpd_texture_classifier classifier;
    lpd_texture_verdict verdicts[LPD_READINGS];
} texture_model;

typedef struct {
    lpd_texture_map map;
    lpd_texture_windows windows;
} workspace;

static void read_weights(float *weights, lpd_reader *reader) {
    for (int i = 0; i < LPD_BLOB_FEATURES; i++)
        weights[i] = lpd_read_float(reader, -1e4f, 1e4f);
}

static void read_texture(void *model, lpd_reader *reader) {
    texture_model *texture = model;
    lpd_texture_classifier_read(&texture->classifier, reader);
    for (int reading = 0; reading < LPD_READINGS; reading++) {
        read_weights(texture->verdicts[reading].margin, reader);
        read_weights(texture->verdicts[reading].lengthen, reader);
        read_weights(texture->verdicts[reading].broaden, reader);
    }
}

void lpd_texture_blob_features(const lpd_blob *blob, float *features) {
    float size = logf(blob->length * blob->breadth) / 2;
    float aspect = logf(blob->length / blob->breadth);
    float tilt = sinf(blob->angle / LPD_DEGREES_PER_RADIAN);
    features[0] = lpd_texture_density(blob);
    features[1] = size, features[2] = size * size;
    features[3] = aspect, features[4] = aspect * aspect;
    features[5] = tilt * tilt;
    features[6] = 1;
}

static float weighed(const float *weights, const float *features) {
    float sum = 0;
    for (int i = 0; i < LPD_BLOB_FEATURES; i++)
        sum += weights[i] * features[i];
    return sum;
}

lpd_plate lpd_texture_plate(const lpd_texture_verdict *verdict, const lpd_blob *blob, float step) {
    float features[LPD_BLOB_FEATURES];
    lpd_texture_blob_features(blob, features);
    float length = blob->length * clamp_float(weighed(verdict->lengthen, features), 0.7f, 1.4f);
    float breadth = blob->breadth * clamp_float(weighed(verdict->broaden, features), 0.7f, 1.4f);

    float cosine = cosf(blob->angle / LPD_DEGREES_PER_RADIAN);
    float sine = sinf(blob->angle / LPD_DEGREES_PER_RADIAN);
    if (fabsf(blob->angle) < SNAP_DEGREES)
        cosine = 1, sine = 0;
    else if (fabsf(blob->angle) > 90 - SNAP_DEGREES)
        cosine = 0, sine = 1;
    lpd_point corners[4];
    for (int i = 0; i < 4; i++) {
        float along = (i == 1 || i == 2 ? 0.5f : -0.5f) * length;
        float down = (i >= 2 ? 0.5f : -0.5f) * breadth;
        corners[i] = (lpd_point){step * (blob->centre.x + along * cosine - down * sine),
                                 step * (blob->centre.y + along * sine + down * cosine)};
    }
    return lpd_plate_from_corners(corners, sigmoid(weighed(verdict->margin, features)));
}

static void search_reading(const lpd_texture_verdict *verdict, int32_t reading, workspace *work,
                           const lpd_request *request, lpd_plates *found) {
    lpd_texture_windows *windows = &work->windows;
    float step = work->map.step;
    lpd_texture_windows_start(windows, &work->map, reading, request->min_size / step,
                              request->max_size / step, request->observer);
    while (lpd_texture_windows_climb(windows, found, SURE_SCORE))
        for (int32_t i = 0; i < windows->count; i++) {
            const lpd_blob *blob = &windows->items[i].blob;
            float scale = step * (float)(1 << windows->items[i].octave);
            if (scale * sqrtf(blob->length * blob->breadth) < LEAST_SHARE * request->min_size)
                continue;
            /* An installer wants to see the near misses too. The detector drops them. */
            lpd_plate plate = lpd_texture_plate(verdict, blob, scale);
            if (plate.score >= min_float(request->threshold, SURE_SCORE) || request->observer)
                lpd_plates_add(found, plate);
        }
}

static lpd_status search(const void *model, void *memory, const lpd_request *request,
                         lpd_plates *found) {
    const texture_model *texture = model;
    const lpd_observer *observer = request->observer;
    workspace *work = memory;
    int32_t halvings = 0;
    while (request->min_size >= AMPLE_SIZE * (float)(2 << halvings))
        halvings++;
    if (lpd_texture_map_start(&work->map, &texture->classifier, request->kernels, &request->image,
                              halvings))
        return LPD_ERROR_MEMORY;

    for (int32_t reading = 0; reading < LPD_READINGS; reading++)
        search_reading(&texture->verdicts[reading], reading, work, request, found);
    if (observer) {
        lpd_show_plane(observer, "scores", lpd_texture_map_picture(&work->map), 1, work->map.step);
        observer->outlines(observer->context, "candidates", found->items, found->count);
    }
    lpd_plates_merge(found, SAME_PLATE_IOMIN, LPD_KEEP_BEST);
    return LPD_OK;
}

static void release(void *memory) { lpd_texture_map_release(&((workspace *)memory)->map); }

const lpd_method lpd_texture_method = {
    .name = "texture",
    .needs_colour = 1,
    .model_size = sizeof(texture_model),
    .workspace_size = sizeof(workspace),
    .read = read_texture,
    .search = search,
    .release = release,
};
