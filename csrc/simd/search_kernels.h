/* Gradients, acc maps, channels and the boosted ferns that read them. */

KERNEL void gradient(const uint8_t *row, uint8_t *out, int32_t count) {
    EACH_VECTOR_EXACTLY (x, count)
        store(out + x, distance(load(row + x), load(row + x + 2)));
}

OP bytes extend_runs(bytes runs, bytes values, bytes threshold) {
    return unless(at_most(values, threshold), add_capped(runs, splat(1)));
}

KERNEL void acc(const uint8_t *values, uint8_t threshold, const uint8_t *previous, uint8_t *out,
                int32_t count) {
    for (ptrdiff_t x = 0; x < count; x += LANES)
        store(out + x, extend_runs(load(previous + x), load(values + x), splat(threshold)));
}

KERNEL void deinterleave(const uint8_t *row, uint8_t *out, ptrdiff_t pitch, int32_t count) {
    EACH_VECTOR_EXACTLY (x, count) {
        bytes v[4];
        load4(row + 4 * x, v);
        for (int i = 0; i < 4; i++)
            store(out + i * pitch + x, v[i]);
    }
}

/* Roughly a logarithm, onto 0..127, so that a difference of two cells ignores contrast. */
OP bytes compress(bytes v) {
    bytes twice = add_capped(v, v), slow = average(average(v, splat(0)), splat(126));
    return minimum(minimum(add_capped(twice, twice), add_capped(v, splat(36))), slow);
}

OP bytes twice_the_mean(const bytes v[4]) {
    return add_capped(average(v[0], v[1]), average(v[2], v[3]));
}

OP bytes pixel(const uint8_t *deinterleaved, ptrdiff_t pitch, int i) {
    return load(deinterleaved + i % 4 * pitch + i / 4);
}

KERNEL void cells(const uint8_t *const rows[4], uint8_t threshold, uint8_t *runs, uint8_t *out,
                  ptrdiff_t pitch, int32_t count) {
    const uint8_t *above = rows[0], *upper = rows[1], *lower = rows[2], *below = rows[3];
    for (ptrdiff_t x = 0; x < count; x += LANES) {
        bytes column[6], across[4], down[4], rising[2], falling[2], run_sum = splat(0);
        for (int i = 0; i < 6; i++)
            column[i] = average(pixel(upper + x, pitch, i), pixel(lower + x, pitch, i));
        store(out + x,
              compress(average(average(column[1], column[2]), average(column[3], column[4]))));
        for (int i = 0; i < 4; i++) {
            across[i] = distance(column[i], column[i + 2]);
            bytes run = extend_runs(load(runs + i * pitch + x), across[i], splat(threshold));
            store(runs + i * pitch + x, run);
            run_sum = add(run_sum, minimum(run, splat(15)));
        }
        store(out + pitch + x, compress(twice_the_mean(across)));
        store(out + 2 * pitch + x, add(run_sum, run_sum));
        for (int i = 0; i < 2; i++) {
#define PAIR(row) average(pixel(row + x, pitch, 2 * i), pixel(row + x, pitch, 2 * i + 1))
            down[i] = distance(PAIR(above), PAIR(lower));
            down[i + 2] = distance(PAIR(upper), PAIR(below));
            rising[i] =
                distance(pixel(upper + x, pitch, 2 * i), pixel(lower + x, pitch, 2 * i + 1));
            falling[i] =
                distance(pixel(upper + x, pitch, 2 * i + 1), pixel(lower + x, pitch, 2 * i));
        }
        store(out + 3 * pitch + x, compress(twice_the_mean(down)));
        store(out + 4 * pitch + x, compress(add_capped(rising[0], rising[1])));
        store(out + 5 * pitch + x, compress(add_capped(falling[0], falling[1])));
    }
}

KERNEL void pool(const uint8_t *above, const uint8_t *older, uint8_t *row, ptrdiff_t pitch,
                 int32_t count) {
    uint8_t *pairs = row + LPD_CHANNELS * pitch, *quads = pairs + LPD_CHANNELS * pitch;
    UNROLLED for (ptrdiff_t channel = 0; channel < LPD_CHANNELS; channel++) {
        history past[2] = {0};
        ptrdiff_t at = channel * pitch, end = at + count;
        do {
            bytes tall = average(load(above + at), load(row + at));
            bytes pair = average(delayed(tall, 1, &past[0]), tall);
            store(pairs + at, pair); /* first: the top row is its own `older` */
            bytes taller = average(load(older + at), pair);
            store(quads + at, average(delayed(taller, 2, &past[1]), taller));
        } while ((at += LANES) < end);
    }
}

OP bytes leaf_of(const lpd_fern *fern, const int32_t *offsets, const uint8_t *windows) {
    bytes leaf = splat(0);
    for (int i = 0; i < LPD_FERN_DEPTH; i++) {
        bytes haar = subtract(load(windows + offsets[2 * i]), load(windows + offsets[2 * i + 1]));
        leaf = subtract(add(leaf, leaf), greater_signed(haar, load_repeated(fern->thresholds[i])));
    }
    return leaf;
}

OP int32_t score_windows(const lpd_ferns *cascade, int views, const int32_t *offsets,
                         const uint8_t *windows, uint16_t *scores, int32_t count) {
    int32_t stages = cascade->stage_count, any = 0;
    for (ptrdiff_t x = 0; x < count; x += LANES) {
        const lpd_fern *fern = cascade->ferns;
        const int32_t *at = offsets;
        tally sums[LPD_FERN_VIEWS], best = tally_zero();
        for (int view = 0; view < views; view++)
            sums[view] = best;
        bytes out = splat(0);
        for (int32_t stage = 0; stage < stages && !all(out); stage++, fern += LPD_FERNS_PER_STAGE) {
            bytes leaves[LPD_FERNS_PER_STAGE];
            for (int i = 0; i < LPD_FERNS_PER_STAGE; i++, at += 2 * LPD_FERN_DEPTH)
                leaves[i] = leaf_of(fern + i, at, windows + x);
            for (int view = 0; view < views; view++) {
                bytes votes = splat(0);
                for (int i = 0; i < LPD_FERNS_PER_STAGE; i++)
                    votes = add(votes, lookup(fern[i].votes[view], leaves[i]));
                sums[view] = tally_add(sums[view], votes);
                best = view ? tally_max(best, sums[view]) : sums[view];
            }
            out = either(out, tally_below(best, cascade->floors[stage]));
        }
        tally_store(scores + x, best, (int16_t)(cascade->floors[stages - 1] - 1), out);
        any |= !all(out);
    }
    return any;
}

/* A copy of the loop for each number of views, so that their sums stay in registers. */
KERNEL int32_t ferns(const lpd_ferns *cascade, const int32_t *offsets, const uint8_t *windows,
                     uint16_t *scores, int32_t count) {
    return cascade->view_count == 1
               ? score_windows(cascade, 1, offsets, windows, scores, count)
               : score_windows(cascade, LPD_FERN_VIEWS, offsets, windows, scores, count);
}
