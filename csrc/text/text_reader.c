#include "text/text_reader.h"

#include "core/detector.h"
#include "core/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { FEWEST_CHARACTERS = 3, WHITE = 127 };
#define MOST_WEIGHT 100.0f
/* A score over CERTAIN needs no more looks, and neither does one under HOPELESS once the usual,
 * the wide and the tight look have been taken. */
#define CERTAIN 0.98f
#define HOPELESS 0.05f
enum { LOOKS_BEFORE_HOPELESS = 3 };
/* Shares of the plate's side: the gap to the frame's edge that shows it is not cut, and how far a
 * plate that fills most of the frame, as in a picture cropped to it, may reach outside. */
#define LEAST_GAP 0.02f
#define MOST_OUTSIDE 0.12f
#define MOST_OF_THE_FRAME 0.7f

/* Each look scales the plate's width and height, since its outline may be loose or tight. Most are
 * lower than the plate, which gives its characters more of the crop's rows. */
static const lpd_point LOOKS[LPD_TEXT_LOOKS] = {{1, 0.88f},     {1.2f, 0.94f}, {0.82f, 0.8f},
                                                {1.08f, 0.72f}, {1.2f, 1.2f},  {0.9f, 0.94f},
                                                {1.2f, 0.72f},  {1.08f, 1.07f}};
#define WIDEST_LOOK 1.2f

static void read_model(void *body, lpd_reader *reader) {
    lpd_text_model *model = body;
    model->bias = lpd_read_float(reader, -MOST_WEIGHT, MOST_WEIGHT);
    model->spelling_weight = lpd_read_float(reader, -MOST_WEIGHT, MOST_WEIGHT);
    model->doubt_weight = lpd_read_float(reader, -MOST_WEIGHT, MOST_WEIGHT);
    lpd_text_network_read(&model->network, reader);
}

const lpd_method lpd_reader_method = {
    .name = "reader", .model_size = sizeof(lpd_text_model), .read = read_model};

lpd_status lpd_text_reader_new(const lpd_model *model, const char *isa, lpd_text_reader **out) {
    *out = NULL;
    if (model->method != &lpd_reader_method)
        return LPD_ERROR_NOT_A_READER;
    const lpd_kernels *kernels = lpd_kernels_chosen(isa);
    if (!kernels)
        return LPD_ERROR_ISA;
    const lpd_text_model *body = model->body;
    lpd_text_reader *reader = calloc(1, sizeof *reader);
    if (!reader || !lpd_reserve(&reader->scratch, (size_t)body->network.features.reach)) {
        free(reader);
        return LPD_ERROR_MEMORY;
    }
    reader->model = model;
    reader->kernels = kernels;
    *out = reader;
    return LPD_OK;
}

void lpd_text_reader_free(lpd_text_reader *reader) {
    if (!reader)
        return;
    lpd_release(&reader->scratch);
    lpd_release(&reader->pyramid.memory);
    free(reader);
}

/* Along one axis of the frame. What is left of a cut plate can look like a whole, shorter one.
 * NaN gives 0. */
static int is_whole(float centre, float side, int32_t frame) {
    float gap = min_float(centre, (float)frame - centre) - side / 2;
    return side >= 4 &&
           gap >= side * (side < MOST_OF_THE_FRAME * (float)frame ? LEAST_GAP : -MOST_OUTSIDE);
}

/* Builds the pyramid of the plate's surroundings, and moves the pose into it. */
static lpd_status surround(lpd_text_reader *reader, const lpd_lens *lens, const lpd_image *image,
                           lpd_pose *pose) {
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
    return lpd_pyramid_build(&reader->pyramid, reader->kernels, &view, 1, 1.5f * spacing);
}

/* Takes whichever of the looks' best texts is likeliest over all of them. A look counts by the
 * square of its own chance of being right, so that one which cuts the text off does not outvote the
 * others. */
static void weigh(const lpd_text_reader *reader, int looks, lpd_text_guess *guess) {
    const lpd_text_model *model = reader->model->body;
    float weights[LPD_TEXT_LOOKS], total = 0, doubt = 0, best = 0;
    for (int i = 0; i < looks; i++) {
        float chance = 1 / (1 + expf(reader->doubts[i]));
        total += weights[i] = chance * chance;
        doubt += weights[i] * reader->doubts[i];
    }
    *guess = (lpd_text_guess){.doubt = doubt / total};
    for (int i = 0; i < looks; i++) {
        lpd_text text = {{0}, 0};
        float sum = 0;
        lpd_ctc_best(&reader->looks[i], text.characters);
        if (strlen(text.characters) < FEWEST_CHARACTERS ||
            lpd_text_same(text.characters, guess->text.characters))
            continue;
        for (int j = 0; j < looks; j++)
            sum += weights[j] * lpd_ctc_probability(&reader->looks[j], text.characters);
        if (sum > best)
            best = sum, guess->text = text;
    }
    float probability = clamp_float(best / total, 1e-4f, 1 - 1e-4f);
    guess->spelling = logf(probability / (1 - probability));
    if (best > 0)
        guess->text.score = sigmoid(model->bias + model->spelling_weight * guess->spelling +
                                    model->doubt_weight * guess->doubt);
}

/* The network reads dark characters on light, so a plate with light ones is inverted. Returns the
 * doubt. */
static float take_look(lpd_text_reader *reader, const lpd_text_network *network, lpd_pose pose,
                       lpd_point scale, int inverted, lpd_ctc *out) {
    uint8_t *crop = reader->scratch.data;
    pose = lpd_pose_scaled(pose, scale);
    lpd_crop_pose(reader->kernels, &reader->pyramid, &network->lens, &pose, crop);
    if (inverted)
        for (int32_t i = network->lens.width * network->lens.height; i--;)
            crop[i] = (uint8_t)(WHITE - crop[i]);
    return lpd_text_network_run(network, reader->kernels, crop, out);
}

lpd_status lpd_guess_text(lpd_text_reader *reader, const lpd_image *image,
                          const lpd_point corners[4], lpd_text_guess *guess) {
    const lpd_text_network *network = &((const lpd_text_model *)reader->model->body)->network;
    lpd_pose pose = lpd_pose_of(corners);
    *guess = (lpd_text_guess){.doubt = 0};
    if (!is_whole(pose.centre.x, fabsf(pose.across.x) + fabsf(pose.down.x), image->width) ||
        !is_whole(pose.centre.y, fabsf(pose.across.y) + fabsf(pose.down.y), image->height))
        return LPD_OK;
    lpd_status status = surround(reader, &network->lens, image, &pose);
    for (int i = 0, inverted = 0; !status && i < LPD_TEXT_LOOKS; i++) {
        reader->doubts[i] = take_look(reader, network, pose, LOOKS[i], inverted, &reader->looks[i]);
        if (!i && reader->doubts[0] > 0) {
            float doubt = take_look(reader, network, pose, LOOKS[0], 1, &reader->looks[1]);
            if ((inverted = doubt < reader->doubts[0]))
                reader->doubts[0] = doubt, reader->looks[0] = reader->looks[1];
        }
        weigh(reader, i + 1, guess);
        if (guess->text.score > CERTAIN ||
            (guess->text.score < HOPELESS && i + 1 >= LOOKS_BEFORE_HOPELESS))
            break;
    }
    return status;
}

lpd_status lpd_read_text(lpd_text_reader *reader, const lpd_image *image,
                         const lpd_point corners[4], lpd_text *text) {
    lpd_text_guess guess = {.doubt = 0};
    lpd_status status = lpd_image_check(image);
    if (!status)
        status = lpd_guess_text(reader, image, corners, &guess);
    *text = guess.text;
    if (text->score < reader->model->threshold)
        memset(text->characters, 0, sizeof text->characters);
    return status;
}
