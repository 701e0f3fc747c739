/* What a pipeline gives the model reader and the detector. */
#ifndef LPD_METHOD_H
#define LPD_METHOD_H

#include "core/boxes.h"
#include "imgproc/image.h"
#include "core/reader.h"

typedef struct {
    const lpd_kernels *kernels;
    lpd_image image;          /* checked; the part of the frame to search */
    float min_size, max_size; /* from LPD_MIN_PLATE to the image's own size */
    float threshold;
    int thorough; /* whether a plate that is found may not be wanted, and so is no cause to hurry */
    const lpd_observer *observer; /* NULL unless the search is being explained */
    uint8_t *scratch;             /* as much as the method asked for, holding anything */
    lpd_plate *near_miss;         /* for the best box under the threshold; starts with no score */
} lpd_request;

typedef struct {
    const char *name; /* up to 8 characters, as in the model file */
    int needs_colour;
    size_t model_size, workspace_size; /* both start as zeros */
    void (*read)(void *model, lpd_reader *reader);
    /* The bytes that a search needs, whatever the pixels. NULL for a method that keeps buffers of
     * its own in a workspace, and releases them. */
    uint64_t (*scratch_size)(const void *model, const lpd_request *request);
    /* Fills an empty list with merged plates, best first. The detector drops those under the
     * threshold or of other sizes, and cuts boxes to the frame. NULL for a reader. */
    lpd_status (*search)(const void *model, void *workspace, const lpd_request *request,
                         lpd_plates *found);
    void (*release)(void *workspace);
} lpd_method;

#endif
