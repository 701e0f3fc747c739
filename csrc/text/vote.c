#include "text/vote.h"

#include "core/numbers.h"

#include <string.h>

/* What a certain view takes from the weight of all before it, so that the vote can turn. */
#define FORGETTING 0.15f
enum { MOST_MISREAD = 2, MOST_VIEWS = 1000 };

void lpd_vote_add(lpd_vote *vote, const lpd_text *guess) {
    if (!guess->characters[0])
        return;
    /* A distant view's poor guesses must not add up to a near view's good one. */
    float squared = guess->score * guess->score, weight = squared * squared;
    int same = -1, weakest = 0;
    for (int i = 0; i < LPD_VOTE_CANDIDATES; i++) {
        vote->candidates[i].weight *= 1 - FORGETTING * weight;
        vote->candidates[i].weighted_scores *= 1 - FORGETTING * weight;
        if (lpd_text_same(vote->candidates[i].best.characters, guess->characters))
            same = i;
        if (vote->candidates[i].weight < vote->candidates[weakest].weight)
            weakest = i;
    }
    if (same < 0)
        memset(&vote->candidates[same = weakest], 0, sizeof *vote->candidates);
    vote->candidates[same].weight += weight;
    vote->candidates[same].weighted_scores += weight * guess->score;
    vote->candidates[same].views = min_int(vote->candidates[same].views + 1, MOST_VIEWS);
    if (guess->score >= vote->candidates[same].best.score)
        vote->candidates[same].best = *guess;
}

lpd_text lpd_vote_result(const lpd_vote *vote, float threshold, int32_t fewest_views) {
    int leader = 0;
    float total = 0;
    for (int i = 0; i < LPD_VOTE_CANDIDATES; i++) {
        total += vote->candidates[i].weight;
        if (vote->candidates[i].weight > vote->candidates[leader].weight)
            leader = i;
    }
    lpd_text text = vote->candidates[leader].best;
    /* Views of one plate share their mistakes, so the luckiest of them must not set the score. */
    text.score = total > 0 ? vote->candidates[leader].weighted_scores / total : 0;
    if (text.score < threshold || vote->candidates[leader].views < fewest_views)
        memset(text.characters, 0, sizeof text.characters);
    return text;
}

/* By how much of the shorter is not in their longest common subsequence. */
int lpd_texts_differ(const char *first, const char *second) {
    int32_t common[LPD_MAX_TEXT + 1][LPD_MAX_TEXT + 1] = {{0}};
    int32_t rows = (int32_t)strlen(first), columns = (int32_t)strlen(second);
    for (int32_t i = 0; i < rows; i++)
        for (int32_t j = 0; j < columns; j++)
            common[i + 1][j + 1] = lpd_text_same((char[]){first[i], 0}, (char[]){second[j], 0})
                                       ? common[i][j] + 1
                                       : max_int(common[i][j + 1], common[i + 1][j]);
    return min_int(rows, columns) - common[rows][columns] > MOST_MISREAD;
}
