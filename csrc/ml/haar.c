#include "ml/haar.h"

#include "core/numbers.h"

#include <string.h>

static void read_fern(lpd_fern *fern, uint32_t *features, lpd_reader *reader, int32_t limit,
                      int32_t views) {
    for (int test = 0; test < LPD_FERN_DEPTH; test++) {
        features[2 * test] = (uint32_t)lpd_read_int(reader, 0, limit - 1);
        features[2 * test + 1] = (uint32_t)lpd_read_int(reader, 0, limit - 1);
        memset(fern->thresholds[test], lpd_read_int(reader, INT8_MIN, INT8_MAX), 16);
    }
    for (int32_t view = 0; view < views; view++) {
        const uint8_t *votes = lpd_read_bytes(reader, sizeof *fern->votes);
        for (size_t leaf = 0; votes && leaf < sizeof *fern->votes; leaf++)
            lpd_require(reader, (fern->votes[view][leaf] = votes[leaf]) <= LPD_MAX_VOTE);
    }
}

void lpd_ferns_read(lpd_ferns *ferns, lpd_reader *reader, int32_t feature_count) {
    ferns->stage_count = lpd_read_int(reader, 1, LPD_MAX_STAGES);
    ferns->view_count = reader->version < 2 ? 1 : lpd_read_int(reader, 1, LPD_FERN_VIEWS);
    ferns->tier_count = reader->version < 2 ? 1 : lpd_read_int(reader, 1, LPD_MAX_TIERS);
    lpd_require(reader, ferns->view_count == 1 || ferns->view_count == LPD_FERN_VIEWS);
    size_t tiers = (size_t)ferns->tier_count;
    size_t stages = (size_t)ferns->stage_count, operands = (size_t)lpd_ferns_operands(ferns);
    lpd_fern *fern = lpd_reader_allocate(reader, stages * LPD_FERNS_PER_STAGE * sizeof *fern);
    uint32_t *features = lpd_reader_allocate(reader, operands * sizeof *features);
    int16_t *floors = lpd_reader_allocate(reader, tiers * stages * sizeof *floors);
    ferns->ferns = fern;
    ferns->features = features;
    ferns->floors = floors;
    for (size_t stage = 0; stage < stages && !reader->status; stage++) {
        for (size_t i = stage * LPD_FERNS_PER_STAGE; i < (stage + 1) * LPD_FERNS_PER_STAGE; i++) {
            lpd_fern unkept;
            uint32_t unkept_features[2 * LPD_FERN_DEPTH];
            read_fern(fern ? fern + i : &unkept,
                      features ? features + i * 2 * LPD_FERN_DEPTH : unkept_features, reader,
                      feature_count, ferns->view_count);
        }
        for (size_t tier = 0; tier < tiers; tier++) {
            int32_t least = lpd_read_int(reader, 0, INT16_MAX);
            if (floors)
                floors[tier * stages + stage] = (int16_t)least;
        }
    }
}

lpd_ferns lpd_ferns_tier(const lpd_ferns *ferns, int32_t tier) {
    lpd_ferns one = *ferns;
    one.floors += min_int(tier, ferns->tier_count - 1) * ferns->stage_count;
    one.tier_count = 1;
    return one;
}

int32_t lpd_ferns_operands(const lpd_ferns *ferns) {
    return ferns->stage_count * LPD_FERNS_PER_STAGE * LPD_FERN_DEPTH * 2;
}
