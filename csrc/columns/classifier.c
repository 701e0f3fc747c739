#include "columns/classifier.h"

#include "ml/haar.h"
#include "core/numbers.h"

enum {
    MOST_REGIONS = 1024,
    /* A pass may show a fine look this many candidates, and one more for so many pixels. */
    FREE_LOOKS = 1024,
    PIXELS_PER_LOOK = 128
};
/* How far a look may move a side, as a share of the box's width or height. */
#define MOST_MOVE_IN 0.4f
#define MOST_MOVE_OUT 2.0f
#define AGREEING_IOU 0.5f
#define SAME_PLATE_IOMIN 0.5f

static void read_ferns(lpd_look_ferns *out, lpd_reader *reader, int32_t number) {
    lpd_ferns_read(&out->ferns, reader, lpd_look_features(number));
    int32_t count = lpd_ferns_operands(&out->ferns);
    int32_t *offsets = lpd_reader_allocate(reader, (size_t)count * sizeof *offsets);
    for (int32_t i = 0; offsets && i < count; i++)
        offsets[i] = (int32_t)out->ferns.features[i] * LPD_BLOCK;
    out->offsets = offsets;
}

void lpd_look_read(lpd_look *look, lpd_reader *reader, int32_t number) {
    read_ferns(&look->verdict, reader, number);
    for (int side = 0; side < 4; side++)
        read_ferns(&look->sides[side], reader, number);
}

void lpd_voting_read(lpd_voting *voting, lpd_reader *reader) {
    voting->merge = lpd_read_int(reader, 0, 1) ? LPD_ENCLOSE : LPD_KEEP_BEST;
    voting->least_iou = lpd_read_float(reader, 0, 1);
    voting->worth = lpd_read_float(reader, 0, 1);
    voting->gain = lpd_read_float(reader, 0, 100);
    voting->bias = lpd_read_float(reader, -1000, 1000);
}

lpd_status lpd_classifier_start(lpd_columns_classifier *classifier) {
    size_t features = (size_t)lpd_look_features(LPD_LOOKS - 1) * LPD_BLOCK;
    lpd_plate *regions = lpd_reserve(&classifier->region_memory, MOST_REGIONS * sizeof *regions);
    classifier->regions = (lpd_plates){regions, 0, MOST_REGIONS};
    return regions && lpd_reserve(&classifier->features, features) ? LPD_OK : LPD_ERROR_MEMORY;
}

/* A box joins the region that it agrees with best. In a full list, it may replace the weakest. */
static void add_region(lpd_plates *regions, lpd_box box, float score, lpd_merge merge) {
    lpd_plate *nearest = NULL, *weakest = regions->items;
    float best = AGREEING_IOU;
    for (lpd_plate *region = regions->items; region < regions->items + regions->count; region++) {
        int level =
            region->box.y < box.y + box.height && box.y < region->box.y + region->box.height;
        float iou = level ? lpd_box_iou(region->box, box) : 0;
        if (iou > best)
            best = iou, nearest = region;
        weakest = region->score < weakest->score ? region : weakest;
    }
    if (!nearest) {
        if (!lpd_plates_add(regions, lpd_plate_from_box(box, score)) && weakest->score < score)
            *weakest = lpd_plate_from_box(box, score);
        return;
    }
    lpd_box old = nearest->box;
    float share = sigmoid(score - nearest->score), rest = 1 - share;
    lpd_box mean = {rest * old.x + share * box.x, rest * old.y + share * box.y,
                    rest * old.width + share * box.width, rest * old.height + share * box.height};
    *nearest = lpd_plate_from_box(merge == LPD_ENCLOSE ? lpd_box_enclosing(old, box) : mean,
                                  max_float(score, nearest->score) - logf(max_float(share, rest)));
}

/* The least score with which a candidate gets this look: a page of text must not take for ever. */
static int32_t least_score(const lpd_pairs *pairs, int32_t number, int32_t most) {
    int32_t least = 0, step = 4;
    for (; number && pairs->count > most; least += step, step += step / 4) {
        int32_t count = 0;
        for (int32_t i = 0; i < pairs->count; i++)
            count +=
                pairs->candidates[i].looks_passed == number && pairs->candidates[i].score >= least;
        if (count <= most)
            break;
    }
    return least;
}

static lpd_box with_margins(lpd_small_rect pair) {
    float across = LPD_PAIR_MARGIN_ACROSS / 100.0f * pair.height;
    float down = LPD_PAIR_MARGIN_DOWN / 100.0f * pair.height;
    return lpd_box_grown((lpd_box){pair.x, pair.y, pair.width, pair.height}, across, down);
}

/* Whole pixels, within the level and no larger than a look can take. */
static lpd_small_rect rounded(lpd_box box, const lpd_integral *level) {
    int32_t left = clamp_int((int32_t)(box.x + 0.5f), 0, level->width - 1);
    int32_t top = clamp_int((int32_t)(box.y + 0.5f), 0, level->height - 1);
    int32_t right = min_int((int32_t)(box.x + box.width + 0.5f), level->width);
    int32_t bottom = min_int((int32_t)(box.y + box.height + 0.5f), level->height);
    return (lpd_small_rect){.x = (int16_t)left,
                            .y = (int16_t)top,
                            .width = (int16_t)clamp_int(right - left, 1, LPD_WIDEST_BOX),
                            .height = (int16_t)clamp_int(bottom - top, 1, LPD_TALLEST_BOX)};
}

/* The candidates that one call of the kernels looks at, and what the ferns say of them. */
typedef struct {
    int32_t count;
    lpd_candidate items[LPD_BLOCK], *places[LPD_BLOCK];
    uint16_t scores[LPD_BLOCK], side_votes[4][LPD_BLOCK];
} batch;

/* Fills a batch with the candidates that are due for a look, and returns the first that it has not
 * considered. */
static lpd_candidate *gather(batch *b, lpd_candidate *next, const lpd_candidate *end,
                             int32_t number, int32_t least) {
    int32_t count = 0;
    for (; next < end && count < LPD_BLOCK; next++) {
        b->items[count] = *(b->places[count] = next);
        count += (next->looks_passed == number) & (next->score >= least);
    }
    b->count = count;
    return next;
}

/* Returns whether any candidate passes. */
static int classify(batch *b, const lpd_kernels *kernels, const lpd_look *look,
                    const uint8_t *features) {
    kernels->ferns(&look->verdict.ferns, look->verdict.offsets, features, b->scores, b->count);
    int any = 0;
    for (int32_t i = 0; i < b->count; i++)
        any |= b->scores[i];
    return any;
}

static void regress(batch *b, const lpd_kernels *kernels, const lpd_look *look,
                    const uint8_t *features) {
    for (int side = 0; side < 4; side++)
        kernels->ferns(&look->sides[side].ferns, look->sides[side].offsets, features,
                       b->side_votes[side], b->count);
}

static lpd_box regressed_box(const batch *b, const lpd_look *look, int32_t i) {
    lpd_small_rect c = b->items[i].box;
    float out[4];
    for (int side = 0; side < 4; side++) {
        int32_t still =
            1 + look->sides[side].ferns.stage_count * LPD_FERNS_PER_STAGE * LPD_STILL_VOTE;
        float share = clamp_float((float)(b->side_votes[side][i] - still) / LPD_VOTES_PER_SIDE,
                                  -MOST_MOVE_IN, MOST_MOVE_OUT);
        out[side] = share * (side % 2 ? c.height : c.width);
    }
    return (lpd_box){c.x - out[0], c.y - out[1], c.width + out[0] + out[2],
                     c.height + out[1] + out[3]};
}

/* Moves on the candidates that passed: to the next look, or after the last into the regions. */
static void promote(lpd_columns_classifier *classifier, const batch *b, const lpd_look *look,
                    int last, const lpd_voting *voting, float step) {
    for (int32_t i = 0; i < b->count; i++) {
        if (!b->scores[i])
            continue;
        lpd_box box = regressed_box(b, look, i);
        if (last && lpd_box_iou(box, with_margins(b->items[i].pair)) < voting->least_iou)
            continue;
        b->places[i]->box = rounded(box, &classifier->integral);
        b->places[i]->score = b->scores[i];
        b->places[i]->looks_passed++;
        if (last)
            add_region(&classifier->regions, lpd_box_scaled(box, step),
                       voting->worth * b->scores[i], voting->merge);
    }
}

void lpd_classifier_look(lpd_columns_classifier *classifier, const lpd_kernels *kernels,
                         const lpd_look *looks, int32_t number, const lpd_voting *voting,
                         const lpd_pairs *pairs, float step) {
    const lpd_look *look = &looks[number];
    const lpd_integral *integral = &classifier->integral;
    int32_t most = FREE_LOOKS + integral->width * integral->height / PIXELS_PER_LOOK;
    int32_t least = least_score(pairs, number, most);
    uint8_t *features = classifier->features.data;

    for (lpd_candidate *next = pairs->candidates, *end = next + pairs->count; next < end;) {
        batch b;
        next = gather(&b, next, end, number, least);
        if (!b.count)
            break;
        lpd_look_at(integral, kernels, number, b.items, b.count, features);
        if (classify(&b, kernels, look, features)) {
            regress(&b, kernels, look, features);
            promote(classifier, &b, look, number == LPD_LOOKS - 1, voting, step);
        }
    }
}

void lpd_classifier_finish(lpd_columns_classifier *classifier, const lpd_voting *voting,
                           lpd_plates *found) {
    lpd_plates_merge(&classifier->regions, SAME_PLATE_IOMIN, voting->merge);
    for (int32_t i = 0; i < classifier->regions.count; i++) {
        lpd_plate plate = classifier->regions.items[i];
        plate.score = sigmoid(voting->gain * plate.score + voting->bias);
        lpd_plates_add(found, plate);
    }
}

void lpd_classifier_release(lpd_columns_classifier *classifier) {
    lpd_integral_release(&classifier->integral);
    lpd_release(&classifier->features);
    lpd_release(&classifier->region_memory);
}
