/* Every instruction set gives the scalar kernels' bits, on random and on extreme input. */
#include "check.h"

#include "ml/filters.h"
#include "ml/haar.h"

enum { PITCH = 1024, SIZE = 16 * PITCH, STAGES = 5, OUTPUTS = 48, GROUPS = 5, PIXELS = 19 };

/* The input, and the parameters that go with it. */
static uint8_t in[SIZE], small[SIZE], threshold;
static int32_t count, pixel_bytes;
static lpd_ferns ferns;
static int32_t offsets[STAGES * LPD_FERNS_PER_STAGE * LPD_FERN_DEPTH * 2];
static lpd_filters filters;
static lpd_taps taps;
static lpd_line columns, lines;

typedef struct {
    uint8_t luma[PITCH], half[PITCH], thirds[2][PITCH], gradient[PITCH], acc[PITCH];
    uint8_t deinterleaved[4][PITCH], runs[4][PITCH], cells[LPD_CHANNELS][PITCH],
        pooled[3 * LPD_CHANNELS][PITCH];
    uint8_t warped[PITCH], normalised[PITCH], convolved[PIXELS * OUTPUTS];
    uint8_t stretched[PITCH], bridged[PITCH], widened[PITCH], tops[PITCH], tones[PITCH],
        blended[PITCH];
    uint16_t scores[PITCH];
    float projected[OUTPUTS], linear[PIXELS], cubic[PIXELS];
} results;

static void draw_ferns(void) {
    static lpd_fern each[STAGES * LPD_FERNS_PER_STAGE];
    static int16_t floors[STAGES];
    for (size_t i = 0; i < sizeof each / sizeof *each; i++)
        for (int j = 0; j < 16; j++) {
            memset(each[i].thresholds[j % LPD_FERN_DEPTH], (int)random_below(256), 16);
            for (int view = 0; view < LPD_FERN_VIEWS; view++)
                each[i].votes[view][j] = (uint8_t)random_below(LPD_MAX_VOTE + 1);
        }
    for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++)
        offsets[i] = (int32_t)random_below(SIZE - PITCH);
    for (int i = 0; i < STAGES; i++)
        floors[i] = (int16_t)(110 * i + (int)random_below(130));
    ferns = (lpd_ferns){.stage_count = STAGES,
                        .view_count = random_below(2) ? LPD_FERN_VIEWS : 1,
                        .ferns = each,
                        .floors = floors};
}

static void draw_filters(int extreme) {
    static int64_t aligned[OUTPUTS * GROUPS * LPD_FILTER_GROUP / 8];
    int8_t *weights = (int8_t *)aligned;
    static int32_t biases[OUTPUTS], table[2 * PIXELS + GROUPS];
    static float scales[OUTPUTS];
    /* Extreme weights reach LPD_MAX_WEIGHT_SUM, with a sign for each filter. */
    static const int8_t fullest[4] = {127, 127, 2, 0};
    for (size_t i = 0; i < sizeof aligned; i++) {
        int quad = (int)(i / 32 % 4), most = quad == 0   ? fullest[i % 2]
                                             : quad == 1 ? fullest[2]
                                                         : 0;
        weights[i] = (int8_t)(extreme ? (i / 4 % 2 ? most : -most) : (int)random_below(65) - 32);
    }
    for (int i = 0; i < OUTPUTS; i++) {
        biases[i] = (int32_t)random_below(20000) - 10000;
        scales[i] = (float)random_below(1000) / (i % 5 ? 99999 : -130);
    }
    for (int i = 0; i < 2 * PIXELS + GROUPS; i++)
        table[i] = i / PIXELS == 1 ? i % PIXELS * OUTPUTS : (int32_t)random_below(PITCH);
    filters = (lpd_filters){OUTPUTS, GROUPS, weights, biases, scales};
    int32_t top = (int32_t)random_below(8), bottom = PIXELS - (int32_t)random_below(8);
    lpd_band bands[] = {
        {{0, top}, {2, GROUPS}}, {{top, bottom}, {0, GROUPS}}, {{bottom, PIXELS}, {0, GROUPS - 1}}};
    taps = (lpd_taps){{bands[0], bands[1], bands[2]},
                      table,
                      table + PIXELS,
                      table + 2 * PIXELS,
                      (int32_t)random_below(2)};
}

static void draw_input(int style) {
    for (int i = 0; i < SIZE; i++) {
        uint32_t any = random_below(256);
        in[i] = (uint8_t)(style == 0   ? any
                          : style == 1 ? any % 2 * 255
                          : style == 2 ? 255
                                       : any % 9);
        small[i] = in[i] / 2;
    }
    count = LPD_BLOCK + (int32_t)random_below(90);
    pixel_bytes = 1 + (int32_t)random_below(4);
    threshold = (uint8_t)random_below(style == 3 ? 8 : 256);
    columns.count = count, lines.count = 8;
    for (int i = 0; i < LPD_MAX_CROP_SIDE; i++) {
        columns.x[i] = (int32_t)random_below(30000), columns.y[i] = (int32_t)random_below(5000);
        lines.x[i] = -(int32_t)random_below(3000), lines.y[i] = -(int32_t)random_below(500);
    }
    draw_ferns();
    draw_filters((int)random_below(2));
}

static void clear_after(uint8_t (*rows)[PITCH], int row_count, int32_t used) {
    for (int i = 0; i < row_count; i++)
        memset(rows[i] + used, 0, (size_t)(PITCH - used));
}

static void run_columns(const lpd_kernels *k, const uint8_t *const rows[4], results *r) {
    memcpy(r->stretched, in, (size_t)count);
    k->stretch(r->stretched, threshold / 2, (uint8_t)(count + 7), count);
    k->bridge(rows[1], PITCH, r->bridged, count);
    k->widen(rows[1], r->widened, count);
    int any = k->tops(rows[1], rows[2], 1 + threshold / 8, 1 + threshold / 2, r->tops, count);
    for (int32_t i = 0; i < count; i++)
        CHECK(any || !r->tops[i]);
    k->tones(rows, rows[3], r->tones, count);
    k->blend(rows[0], rows[1], r->blended, count);
    clear_after(&r->stretched, 1, count);
    clear_after(&r->bridged, 1, count);
    clear_after(&r->widened, 1, count);
    clear_after(&r->tops, 1, count);
    clear_after(&r->tones, 1, 4 * count);
    clear_after(&r->blended, 1, count);
}

static void run(const lpd_kernels *k, results *r) {
    const uint8_t *rows[4] = {in, in + 3 * PITCH, in + 7 * PITCH, in + 11 * PITCH};
    memset(r, 0, sizeof *r);
    k->luma(in, pixel_bytes, r->luma, count);
    k->halve(in, in + PITCH, pixel_bytes, r->half, count);
    k->two_thirds(in, PITCH, r->thirds[0], PITCH, count);
    k->gradient(in, r->gradient, count);
    k->acc(in, threshold, in + PITCH, r->acc, count);
    run_columns(k, rows, r);
    k->deinterleave(in, r->deinterleaved[0], PITCH, count);
    memcpy(r->runs, in, sizeof r->runs);
    k->cells(rows, threshold, r->runs[0], r->cells[0], PITCH, count);
    memcpy(r->pooled, in + 3 * PITCH, LPD_CHANNELS * PITCH);
    k->pool(in, in + 8 * PITCH, r->pooled[0], PITCH, count);
    int any = k->ferns(&ferns, offsets, small, r->scores, count);
    for (int32_t i = 0; i < count; i++)
        CHECK(any || !r->scores[i]);
    k->warp(&(lpd_plane){in, 100, 16, PITCH}, &columns, &lines, r->warped);
    memcpy(r->normalised, in, PITCH);
    k->normalise(r->normalised, PITCH - count % 4 * 4 * LPD_BLOCK);
    k->convolve(&filters, &taps, small, r->convolved);
    k->project(&filters, small, r->projected);
    k->power_sums(&filters, 1, small, r->linear, PIXELS);
    k->power_sums(&filters, 3, small, r->cubic, PIXELS);

    /* What lies past the count is free to differ, except for the exact kernels. */
    clear_after(r->thirds, 2, 2 * count);
    clear_after(&r->acc, 1, count);
    clear_after(r->deinterleaved, 4, count);
    clear_after(r->runs, 4, count);
    clear_after(r->cells, LPD_CHANNELS, count);
    clear_after(r->pooled, 3 * LPD_CHANNELS, count);
    memset(r->scores + count, 0, (size_t)(PITCH - count) * sizeof *r->scores);
}

int main(void) {
    static results expected, got;
    for (int trial = 0; trial < 200; trial++) {
        draw_input(trial % 4);
        run(lpd_kernels_named("scalar"), &expected);
        for (int32_t i = 0; lpd_isa_name(i); i++) {
            run(lpd_kernels_named(lpd_isa_name(i)), &got);
            CHECK(!memcmp(&expected, &got, sizeof got));
        }
    }
    for (int32_t i = 0; lpd_isa_name(i); i++)
        printf("%s ", lpd_isa_name(i));
    puts("agree");
    return fflush(stdout);
}
