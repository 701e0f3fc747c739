#include "columns/classifier.h"

#include "ml/haar.h"
#include "core/numbers.h"

enum {
    MOST_OPERANDS = LPD_MAX_STAGES * LPD_FERNS_PER_STAGE * LPD_FERN_DEPTH * 2,
    MOST_REGIONS = 1024,
    /* A pass may show a fine look this many candidates, and one more for so many pixels. */
    FREE_LOOKS = 1024,
    PIXELS_PER_LOOK = 128
};
#define AGREEING_IOU 0.5f
#define SAME_PLATE_OVERLAP 0.5f

void lpd_look_read(lpd_look *look, lpd_reader *reader, int32_t number) {
    lpd_ferns_read(&look->verdict, reader, lpd_look_features(number));
    for (int side = 0; side < 4; side++)
        lpd_ferns_read(&look->sides[side], reader, lpd_look_features(number));
}

void lpd_voting_read(lpd_voting *voting, lpd_reader *reader) {
    voting->merge = lpd_read_int(reader, 0, 1) ? LPD_ENCLOSE : LPD_KEEP_BEST;
    voting->least_iou = lpd_read_float(reader, 0, 1);
    voting->worth = lpd_read_float(reader, 0, 1);
    voting->gain = lpd_read_float(reader, 0, 100);
    voting->bias = lpd_read_float(reader, -1000, 1000);
}

lpd_status lpd_judge_start(lpd_judge *judge) {
    size_t features = (size_t)lpd_look_features(LPD_LOOKS - 1) * LPD_BLOCK;
    lpd_plate *regions = lpd_reserve(&judge->region_memory, MOST_REGIONS * sizeof *regions);
    judge->regions = (lpd_plates){regions, 0, MOST_REGIONS};
    return regions && lpd_reserve(&judge->features, features) &&
                   lpd_reserve(&judge->offsets, 5 * MOST_OPERANDS * sizeof(int32_t))
               ? LPD_OK
               : LPD_ERROR_MEMORY;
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

static lpd_box moved(lpd_small_rect c, const lpd_look *look, uint16_t votes[4][LPD_BLOCK],
                     int32_t i) {
    float out[4];
    for (int side = 0; side < 4; side++) {
        int32_t still = 1 + look->sides[side].stage_count * LPD_FERNS_PER_STAGE * LPD_STILL_VOTE;
        float share = clamp_float((float)(votes[side][i] - still) / LPD_VOTES_PER_SIDE, -0.4f, 2);
        out[side] = share * (side % 2 ? c.height : c.width);
    }
    return (lpd_box){c.x - out[0], c.y - out[1], c.width + out[0] + out[2],
                     c.height + out[1] + out[3]};
}

static lpd_box with_margins(lpd_small_rect pair) {
    float across = LPD_PAIR_MARGIN_ACROSS / 100.0f * pair.height;
    float down = LPD_PAIR_MARGIN_DOWN / 100.0f * pair.height;
    return lpd_box_grown((lpd_box){pair.x, pair.y, pair.width, pair.height}, across, down);
}

/* Whole pixels, within the level and no larger than a look can take. */
static void put(lpd_small_rect *c, lpd_box box, const lpd_integral *level) {
    int32_t left = clamp_int((int32_t)(box.x + 0.5f), 0, level->width - 1);
    int32_t top = clamp_int((int32_t)(box.y + 0.5f), 0, level->height - 1);
    int32_t right = min_int((int32_t)(box.x + box.width + 0.5f), level->width);
    int32_t bottom = min_int((int32_t)(box.y + box.height + 0.5f), level->height);
    c->x = (int16_t)left, c->y = (int16_t)top;
    c->width = (int16_t)clamp_int(right - left, 1, LPD_WIDEST_BOX);
    c->height = (int16_t)clamp_int(bottom - top, 1, LPD_TALLEST_BOX);
}

static const int32_t *bind(const lpd_judge *judge, const lpd_ferns *ferns, int32_t place) {
    int32_t *offsets = (int32_t *)judge->offsets.data + place * MOST_OPERANDS;
    for (int32_t i = 0, count = lpd_ferns_operands(ferns); i < count; i++)
        offsets[i] = (int32_t)ferns->features[i] * LPD_BLOCK;
    return offsets;
}

void lpd_judge_look(lpd_judge *judge, const lpd_kernels *kernels, const lpd_look *looks,
                    int32_t number, const lpd_voting *voting, const lpd_pairs *pairs, float step) {
    const lpd_look *look = &looks[number];
    const lpd_integral *integral = &judge->integral;
    const int32_t *verdict_offsets = bind(judge, &look->verdict, 4), *side_offsets[4];
    for (int side = 0; side < 4; side++)
        side_offsets[side] = bind(judge, &look->sides[side], side);
    int32_t most = FREE_LOOKS + integral->width * integral->height / PIXELS_PER_LOOK;
    int32_t least = least_score(pairs, number, most);
    uint8_t *features = judge->features.data;

    for (lpd_candidate *next = pairs->candidates, *end = next + pairs->count; next < end;) {
        lpd_candidate block[LPD_BLOCK], *places[LPD_BLOCK];
        uint16_t scores[LPD_BLOCK], votes[4][LPD_BLOCK];
        int32_t count = 0;
        for (; next < end && count < LPD_BLOCK; next++) {
            block[count] = *(places[count] = next);
            count += (next->looks_passed == number) & (next->score >= least);
        }
        if (!count)
            break;
        lpd_look_at(integral, kernels, number, block, count, features);
        kernels->ferns(&look->verdict, verdict_offsets, features, scores, count);
        int any = 0;
        for (int32_t i = 0; i < count; i++)
            any |= scores[i];
        for (int side = 0; any && side < 4; side++)
            kernels->ferns(&look->sides[side], side_offsets[side], features, votes[side], count);
        for (int32_t i = 0; any && i < count; i++) {
            if (!scores[i])
                continue;
            lpd_box box = moved(block[i].box, look, votes, i);
            int last = number == LPD_LOOKS - 1;
            if (last && lpd_box_iou(box, with_margins(block[i].pair)) < voting->least_iou)
                continue;
            put(&places[i]->box, box, integral);
            places[i]->score = scores[i];
            places[i]->looks_passed++;
            if (last)
                add_region(
                    &judge->regions,
                    (lpd_box){box.x * step, box.y * step, box.width * step, box.height * step},
                    voting->worth * scores[i], voting->merge);
        }
    }
}

void lpd_judge_finish(lpd_judge *judge, const lpd_voting *voting, lpd_plates *found) {
    lpd_plates_merge(&judge->regions, SAME_PLATE_OVERLAP, voting->merge);
    for (int32_t i = 0; i < judge->regions.count; i++) {
        lpd_plate plate = judge->regions.items[i];
        plate.score = sigmoid(voting->gain * plate.score + voting->bias);
        lpd_plates_add(found, plate);
    }
}

void lpd_judge_release(lpd_judge *judge) {
    lpd_integral_release(&judge->integral);
    lpd_release(&judge->features);
    lpd_release(&judge->offsets);
    lpd_release(&judge->region_memory);
}
