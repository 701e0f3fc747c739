/* The one-lane vector operations. They define what every other instruction set must compute. */
#include "tables.h"

/* It runs where there are no vectors, so the compiler's own vectorising only triples its size. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-tree-vectorize")
#endif

#define TABLE lpd_scalar_kernels
#define NAME "scalar"
#define TARGET
#define LANES 1
#define TILE 3
#define DOT_WIDTH 1
#define DOT_SHIFT 0
#define DOT_FILTERS 2
#include "inline.h"

/* LANES bytes. A mask is 255 for yes and 0 for no. */
typedef uint8_t bytes;

OP bytes load(const uint8_t *p) { return *p; }
OP void store(uint8_t *p, bytes v) { *p = v; }
OP bytes splat(uint8_t v) { return v; }
OP bytes load_repeated(const int8_t p[16]) { return (bytes)*p; }
OP bytes lookup(const uint8_t table[16], bytes index) { return table[index]; }

OP bytes add(bytes a, bytes b) { return (bytes)(a + b); }
OP bytes subtract(bytes a, bytes b) { return (bytes)(a - b); }
OP bytes add_capped(bytes a, bytes b) { return a + b > 255 ? 255 : (bytes)(a + b); }
OP bytes subtract_capped(bytes a, bytes b) { return a > b ? (bytes)(a - b) : 0; }
OP bytes average(bytes a, bytes b) { return (bytes)((a + b + 1) >> 1); }
OP bytes distance(bytes a, bytes b) { return (bytes)(a > b ? a - b : b - a); }
OP bytes minimum(bytes a, bytes b) { return a < b ? a : b; }
OP bytes either(bytes a, bytes b) { return a | b; }
OP bytes unless(bytes mask, bytes v) { return (bytes)(~mask & v); }
OP bytes at_most(bytes a, bytes b) { return a <= b ? 255 : 0; }
OP bytes greater_signed(bytes a, bytes b) { return (a ^ 128) > (b ^ 128) ? 255 : 0; }
OP int all(bytes mask) { return mask != 0; }
OP uint32_t total(bytes v) { return v; }
/* v * gain / 16, capped; the gain is at most 128. */
OP bytes amplify(bytes v, uint8_t gain) { return v * gain > 4095 ? 255 : (bytes)(v * gain >> 4); }

/* Interleaved loads and stores: out[i] takes every second, third or fourth byte from p[i]. */
OP void load2(const uint8_t *p, bytes out[2]) { out[0] = p[0], out[1] = p[1]; }
OP void load3(const uint8_t *p, bytes out[3]) { load2(p, out), out[2] = p[2]; }
OP void load4(const uint8_t *p, bytes out[4]) { load3(p, out), out[3] = p[3]; }
OP void store2(uint8_t *p, bytes even, bytes odd) { p[0] = even, p[1] = odd; }

/* A row, given a vector at a time, moved on by 1 or 2 bytes. Its history starts as zeros. */
typedef uint32_t history;

OP bytes delayed(bytes v, int by, history *past) {
    *past = *past << 8 | v;
    return (bytes)(*past >> 8 * by);
}

/* LANES counts of 0 to 32767. */
typedef int32_t tally;

OP tally tally_zero(void) { return 0; }
OP tally tally_add(tally t, bytes v) { return t + v; }
OP tally tally_max(tally a, tally b) { return a > b ? a : b; }
OP bytes tally_below(tally t, int16_t floor) { return t < floor ? 255 : 0; }
OP void tally_store(uint16_t *p, tally t, int16_t less, bytes unwanted) {
    *p = unwanted ? 0 : (uint16_t)(t - less);
}

typedef uint8_t inputs;
typedef int8_t factors;

OP inputs load_inputs(const uint8_t *p) { return *p; }
OP factors load_factors(const int8_t *p) { return *p; }
OP int32_t dot(int32_t sum, inputs in, factors w) { return sum + in * w; }

#include "word_sums.h"
#include "template.h"
