#include "text/text_reader.h"

#include "core/detector.h"
#include "core/numbers.h"
#include "text/match.h"

#include <stdlib.h>
#include <string.h>

enum { WHITE = 127 };
#define MOST_WEIGHT 100.0f
/* A score over CERTAIN needs no more looks, unless its text is short. Neither does
 * one under HOPELESS, once the usual, the wide and the tight look have been taken. */
#define CERTAIN 0.98f
#define HOPELESS 0.05f
enum { LOOKS_BEFORE_HOPELESS = 3 };
/* Shares of the plate's side: the gap to the frame's edge that shows it is not cut, and how far a
 * plate that fills most of the frame, as in a picture cropped to it, may reach outside. */
#define LEAST_GAP 0.02f
#define MOST_OUTSIDE 0.25f
#define MOST_OF_THE_FRAME 0.7f

/* Each look scales the plate's width and height, since its outline may be loose or tight. Most are
 * lower than the plate, which gives its characters more of the crop's rows. */
static const lpd_point FRAMINGS[] = {{1.1f, 0.88f}, {0.9f, 0.94f}, {1.08f, 0.72f},
                                     {1.2f, 1.2f},  {1, 0.88f},    {1.2f, 0.94f}};
enum { FRAMING_COUNT = sizeof FRAMINGS / sizeof *FRAMINGS };
#define WIDEST_LOOK 1.2f
#define MOST_TRUST 3.5f /* what the score may add to a text's log-odds */
#define FADING_DOUBT 0.8f
#define CAUTION 0.1f /* see lpd_match: a picture has no more looks to wait for */

static void read_model(void *body, lpd_reader *reader) {
    lpd_text_model *model = body;
    model->bias = lpd_read_float(reader, -MOST_WEIGHT, MOST_WEIGHT);
    model->spelling_weight = lpd_read_float(reader, -MOST_WEIGHT, MOST_WEIGHT);
    model->doubt_weight = lpd_read_float(reader, -MOST_WEIGHT, MOST_WEIGHT);
    lpd_text_network_read(&model->network, reader);
}

const lpd_method lpd_reader_method = {
    .name = "reader", .model_size = sizeof(lpd_text_model), .read = read_model};

lpd_status lpd_text_reader_make(lpd_block *block, const lpd_model *model, const char *isa,
                                lpd_text_reader **out) {
    *out = NULL;
    if (model->method != &lpd_reader_method)
        return LPD_ERROR_NOT_A_READER;
    const lpd_kernels *kernels = lpd_kernels_chosen(isa);
    if (!kernels)
        return LPD_ERROR_ISA;
    lpd_text_reader *reader = lpd_take(block, sizeof *reader);
    if (!reader)
        return LPD_ERROR_MEMORY;
    reader->model = model;
    reader->kernels = kernels;
    *out = reader;
    return LPD_OK;
}

lpd_status lpd_text_reader_new(const lpd_model *model, const char *isa, lpd_text_reader **out) {
    return lpd_text_reader_make(NULL, model, isa, out);
}

void lpd_text_reader_free(lpd_text_reader *reader) {
    if (!reader)
        return;
    lpd_release(&reader->scratch);
    free(reader);
}

void lpd_text_reader_match_with(lpd_text_reader *reader, const lpd_list *list) {
    reader->list = list, reader->lists_given++;
}

static const lpd_text_network *network_of(const lpd_text_reader *reader) {
    return &((const lpd_text_model *)reader->model->body)->network;
}

static int is_inside(float centre, float side, int32_t frame, float least_gap) {
    return side >= 4 && min_float(centre, (float)frame - centre) - side / 2 >= least_gap * side;
}

/* What is left of a cut plate can look like a whole, shorter one. NaN gives 0. */
static int is_whole(const lpd_pose *pose, const lpd_image *image) {
    float width = fabsf(pose->across.x) + fabsf(pose->down.x);
    float height = fabsf(pose->across.y) + fabsf(pose->down.y);
    float filled = max_float(width / (float)image->width, height / (float)image->height);
    float gap = filled < MOST_OF_THE_FRAME ? LEAST_GAP : -MOST_OUTSIDE;
    return is_inside(pose->centre.x, width, image->width, gap) &&
           is_inside(pose->centre.y, height, image->height, gap);
}

/* Narrows a plan to one level. The scratch memory holds that, and then the network's. */
static uint64_t scratch_for(const lpd_text_network *network, lpd_pyramid *pyramid, int32_t level) {
    pyramid->first = level, pyramid->count = level + 1;
    return lpd_pyramid_size(pyramid) + (uint64_t)network->features.reach;
}

uint64_t lpd_text_reader_scratch(const lpd_model *model, const lpd_image *frame) {
    lpd_pyramid pyramid;
    uint64_t most = 0;
    lpd_pyramid_plan(&pyramid, frame, 1, INFINITY, 1);
    for (int32_t level = pyramid.count; level--;) {
        uint64_t size =
            scratch_for(&((const lpd_text_model *)model->body)->network, &pyramid, level);
        most = size > most ? size : most;
    }
    return most;
}

/* Plans the pyramid of the plate's surroundings, which it returns, and moves the pose into it. */
static lpd_image surround(const lpd_lens *lens, const lpd_image *image, lpd_pose *pose,
                          lpd_pyramid *pyramid) {
    float u = WIDEST_LOOK * (lens->linear.x + lens->cubic.x);
    float v = WIDEST_LOOK * (lens->linear.y + lens->cubic.y);
    float across = u * fabsf(pose->across.x) + v * fabsf(pose->down.x) + LPD_MIN_PLATE;
    float down = u * fabsf(pose->across.y) + v * fabsf(pose->down.y) + LPD_MIN_PLATE;
    lpd_rect part = lpd_search_area(
        image, (lpd_box){pose->centre.x - across, pose->centre.y - down, 2 * across, 2 * down});
    if (!part.width)
        part = (lpd_rect){0, 0, image->width, image->height};
    pose->centre.x -= (float)part.x, pose->centre.y -= (float)part.y;
    lpd_image view = lpd_image_part(image, part);
    float spacing = 2 * max_float(across / (float)lens->width, down / (float)lens->height);
    lpd_pyramid_plan(pyramid, &view, 1, 1.5f * spacing, 1);
    return view;
}

/* Returns the start of the network's scratch memory, or NULL if there is none. */
static uint8_t *crop_of(lpd_text_reader *reader, const lpd_image *image, lpd_pose pose,
                        lpd_point framing) {
    const lpd_text_network *network = network_of(reader);
    lpd_pyramid pyramid;
    lpd_image view = surround(&network->lens, image, &pose, &pyramid);
    pose = lpd_pose_scaled(pose, framing);
    int32_t level = lpd_level_for(&pyramid, &network->lens, &pose);
    uint8_t *memory = lpd_reserve(&reader->scratch, scratch_for(network, &pyramid, level));
    if (!memory)
        return NULL;
    uint8_t *crop = memory + lpd_pyramid_size(&pyramid);
    lpd_pyramid_fill(&pyramid, reader->kernels, &view, memory);
    lpd_crop_pose(reader->kernels, &pyramid, &network->lens, &pose, crop);
    return crop;
}

/* Edges lie halfway between ink and paper, and most of a row is paper. */
int lpd_text_seems_light(const lpd_lens *lens, const uint8_t *crop) {
    int32_t count = lens->width / 2;
    int64_t lighter = 0;
    for (int32_t y = lens->height / 4; y < lens->height - lens->height / 4; y++) {
        const uint8_t *row = crop + y * lens->width + lens->width / 4;
        int32_t levels = 0, edges = 0, at_edges = 0;
        for (int32_t x = 0; x < count; x++) {
            int32_t edge = (row[x + 1] - row[x - 1]) * (row[x + 1] - row[x - 1]);
            levels += row[x], edges += edge, at_edges += edge * row[x];
        }
        lighter += (int64_t)at_edges * count - (int64_t)edges * levels;
    }
    return lighter > 0;
}

/* The network reads dark characters on light, so a plate with light ones is inverted. After the
 * first, each look is taken the way that was last doubted less. The other's doubt fades, so that it
 * is tried again. */
static lpd_status take_look(lpd_text_reader *reader, const lpd_image *image, lpd_pose pose,
                            lpd_lookout *lookout, lpd_text_look *look) {
    const lpd_text_network *network = network_of(reader);
    int inverted = lookout->doubts[1] < lookout->doubts[0];
    uint8_t *crop = crop_of(reader, image, pose, FRAMINGS[lookout->framings[inverted]]);
    if (!crop)
        return LPD_ERROR_MEMORY;
    if (!lookout->framings[0] && !lookout->framings[1] && lookout->doubts[0] == lookout->doubts[1])
        inverted = lpd_text_seems_light(&network->lens, crop);
    uint8_t *framing = &lookout->framings[inverted];
    *framing = (uint8_t)((*framing + 1) % FRAMING_COUNT);
    if (inverted)
        for (int32_t i = network->lens.width * network->lens.height; i--;)
            crop[i] = (uint8_t)(WHITE - crop[i]);
    lpd_text_look_doubt(look, lpd_text_network_run(network, reader->kernels, crop, &look->ctc));
    lookout->doubts[inverted] = look->doubt;
    lookout->doubts[!inverted] *= FADING_DOUBT;
    return LPD_OK;
}

int lpd_text_look_at(lpd_text_reader *reader, const lpd_image *image, const lpd_point corners[4],
                     lpd_lookout *lookout, lpd_text_look *look) {
    lpd_pose pose = lpd_pose_of(corners);
    return is_whole(&pose, image) && !take_look(reader, image, pose, lookout, look);
}

float lpd_text_score(const lpd_text_reader *reader, const lpd_text_guess *guess) {
    const lpd_text_model *model = reader->model->body;
    float margin =
        model->bias + model->spelling_weight * guess->spelling + model->doubt_weight * guess->doubt;
    /* However little each look is doubted, those that disagree leave no sure text. */
    float most = sigmoid(guess->spelling + MOST_TRUST);
    return guess->characters[0] && !guess->obstructed ? min_float(sigmoid(margin), most) : 0;
}

lpd_status lpd_text_study(lpd_text_reader *reader, const lpd_image *image,
                          const lpd_point corners[4], lpd_text_guess *guess) {
    lpd_pose pose = lpd_pose_of(corners);
    lpd_lookout lookout = {{0}, {0}};
    *guess = (lpd_text_guess){.doubt = 0};
    reader->look_count = 0;
    if (!is_whole(&pose, image))
        return LPD_OK;
    while (reader->look_count < LPD_PICTURE_LOOKS) {
        if (take_look(reader, image, pose, &lookout, &reader->looks[reader->look_count]))
            return *guess = (lpd_text_guess){.doubt = 0}, LPD_ERROR_MEMORY;
        *guess = lpd_evidence_guess(reader->looks, ++reader->look_count);
        float score = lpd_text_score(reader, guess);
        if ((score > CERTAIN && !guess->is_short) ||
            (score < HOPELESS && reader->look_count >= LOOKS_BEFORE_HOPELESS))
            break;
    }
    return LPD_OK;
}

lpd_text lpd_text_of(const lpd_text_guess *guess, float score, float threshold) {
    lpd_text text = {.score = score};
    memcpy(text.guess, guess->characters, sizeof text.guess);
    if (score >= threshold)
        memcpy(text.characters, guess->characters, sizeof text.characters);
    return text;
}

lpd_status lpd_read_text(lpd_text_reader *reader, const lpd_image *image,
                         const lpd_point corners[4], lpd_text *text) {
    lpd_text_guess guess = {.doubt = 0};
    lpd_status status = lpd_image_check(image);
    if (!status)
        status = lpd_text_study(reader, image, corners, &guess);
    *text = lpd_text_of(&guess, lpd_text_score(reader, &guess), reader->model->threshold);
    if (!status && reader->list)
        lpd_match(reader->list, reader->looks, reader->look_count, &guess, CAUTION, text);
    return status;
}
