/* What differs between tool versions, as numbers that the flow rules read. They are fitted to
 * training designs of the published results; none describes a kernel.
 *
 * A `does_` trait is 0 or 1. A `_share` blends two outcomes that the rules cannot tell apart:
 * at 0 the fast one holds, at 1 the slow one. */
#ifndef PROGSG__TRAITS_H
#define PROGSG__TRAITS_H

#include "area_traits.h"
#include "design.h"

/* Columns: Merlin 2018.3, 2020.2 and 2021.1, then Vitis 2021.1 and 2025.1. */
/* clang-format off */
#define PROGSG__TRAITS(T) \
    T(float_scale,         2.5, 1, 1, 1, 1) /* on the latency of floating-point cores */ \
    T(heavy_scale,         1.6, 1, 1.2, 1, 1) /* and again on division and functions */ \
    T(logic_scale,         1, 1.2, 0.5, 1, 1) /* on the delay of plain logic */ \
    T(load_cycles,         2, 4, 2, 1, 2) /* from a block RAM */ \
    T(store_cycles,        1, 2, 1, 0, 0) /* beyond the cycle that gives the value */ \
    T(bus_cycles,          70, 70, 70, 8, 8) /* of an AXI access outside a burst */ \
    T(divider_cycles,      3, 3, 0, 12, 12) /* to find one of a number of banks that is no power of two */ \
    T(memory_cycles,       4, 4, 4, 2, 2) /* added to a recurrence through memory */ \
    T(promoted_cycles,     2, 0, 0, 4.2, 1) /* added to one on a single element */ \
    T(tree_interval,       0.88, 0.12, 1, 1, 1) /* a reordered sum's II, in adder latencies */ \
    T(split_interval,      0.97, 0.25, 1, 1, 1) /* the same, when Merlin splits it among parallel copies */ \
    T(tree_cycles,         1, 0, 1.5, 0, 0) /* added to each level of its tree */ \
    T(entry_cycles,        2, 3, 6, 3, 3) /* to start and drain a pipeline */ \
    T(step_cycles,         1, 1, 1, 1, 1) /* of control in a sequential iteration */ \
    T(read_ports,          2, 2, 6, 3.1, 10) /* of a bank that a pipeline may replicate */ \
    T(auto_trips,          0, 64, 64, 64, 64) /* the longest loop unrolled unasked */ \
    T(burst_cycles,        50, 60, 95, 8, 8) /* before a burst's first word */ \
    T(tile_cycles,         25, 200, 50, 0, 0) /* more, for a write inside a loop */ \
    T(row_cycles,          26, 50, 8, 0, 0) /* between the rows of a transfer */ \
    T(rest_row_cycles,     18, 4.5, 35, 0, 0) /* of the columns that a remainder loop reads */ \
    T(write_row_cycles,    12, 10, 30, 0, 0) /* between the rows of a write */ \
    T(narrow_row_cycles,   140, 140, 140, 0, 0) /* the same when a tile narrows the bus */ \
    T(ragged_cycles,       1, 4, 7, 0, 0) /* an element, to write rows that end inside a bus word */ \
    T(split_word_cycles,   4, 7, 125, 0, 0) /* a lane, to write a tile that starts inside one */ \
    T(does_outline,        0, 0, 1, 1, 1) /* pipelines run beside each other */ \
    T(does_flatten_loose,  0, 0, 0, 1, 1) /* despite statements between the loops */ \
    T(does_flatten_guard,  1, 1, 0, 1, 1) /* despite a branch in it */ \
    T(does_flatten_sums,   0, 0, 0, 1, 1) /* despite an element that it accumulates */ \
    T(does_prefer_flat,    0, 0, 0, 1, 1) /* to unrolling a short inner loop */ \
    T(does_reorder,        0, 0, 1, 0, 0) /* floating-point sums, unasked */ \
    T(does_obey_off,       0, 0, 0, 1, 0) /* `pipeline off` stops automatic pipelining */ \
    T(does_pair_ports,     0, 0, 1, 0, 0) /* a window gets half the banks that it needs */ \
    T(does_copy,           1, 1, 0, 0, 0) /* the copies of part of a loop run side by side too */ \
    T(does_hoist_tiles,    0, 0, 1, 0, 0) /* a read that outer loops would repeat leaves its tile */ \
    T(does_repeat,         1, 0, 1, 0, 0) /* each reference to an element has a transfer */ \
    T(does_reshape,        0, 0, 1, 0, 0) /* a buffer's rows take the length of a parallel factor */ \
    T(rotation_share,      1, 0, 0.2, 0, 0.2) /* banks that rotate with a counter conflict */ \
    T(window_share,        1, 1, 0.5, 0.5, 0.2) /* the same, for a window of offsets */ \
    T(store_share,         1, 1, 1, 0, 0.2) /* the same, for stores */ \
    T(conflict_share,      1, 0.5, 0, 0, 0) /* reads conflict in the banks that Merlin chose */ \
    T(stencil_share,       0.3, 0.5, 0, 0, 0) /* all do, when a wide window moves over odd rows */ \
    T(dispute_share,       0.6, 1, 0.8, 0, 0) /* stores conflict where the loops that use a buffer disagree */ \
    T(rest_share,          0.1, 0.1, 0, 0, 0) /* a remainder loop is not pipelined */ \
    T(queue_share,         0, 0, 0.6, 0, 0) /* the transfers of a tile take turns */ \
    T(unhinted_share,      1, 0, 0, 0, 0) /* an updated array stalls an automatic pipeline */ \
    T(whole_share,         0.3, 0.2, 0, 1, 1) /* copies that hold loops take turns */ \
    T(jam_share,           0.4, 0, 0, 1, 1) /* so do copies that sink into a pipeline */ \
    T(uneven_share,        0, 0, 0, 0.4, 0.6) /* exit tests order unrolled copies */ \
    T(guard_share,         0, 0, 0, 0, 0.6) /* so do guarded accesses */ \
    T(guarded_store_share, 1, 1, 1, 0, 0.8) /* so do guarded stores */ \
    T(flat_guard_share,    0.8, 0, 0, 0, 1) /* even in a flattened pipeline */ \
    T(row_store_share,     0.3, 1, 0.8, 0, 0) /* and the stores of a remainder to a matrix */ \
    T(dynamic_share,       0, 0, 0, 0.8, 0.6) /* so do stores to a bank chosen at run time */ \
    T(divider_share,       0, 0, 1, 0.6, 0.6) /* so do banks found by division */ \
    PROGSG__AREA_TRAITS(T)
/* clang-format on */

#define PROGSG__TRAIT_FIELD(name, a, b, c, d, e) double name;
#define PROGSG__TRAIT_VALUES(name, a, b, c, d, e) {a, b, c, d, e},
#define PROGSG__TRAIT_READ(name, a, b, c, d, e) traits.name = (*values++)[tool];

typedef struct progsg__traits {
    PROGSG__TRAITS(PROGSG__TRAIT_FIELD)
} progsg__traits;

static const double progsg__trait_values[][PROGSG__TOOLS] = {PROGSG__TRAITS(PROGSG__TRAIT_VALUES)};

PROGSG__FN progsg__traits progsg__traits_of(progsg__tool tool) {
    progsg__traits traits;
    const double(*values)[PROGSG__TOOLS] = progsg__trait_values;
    PROGSG__TRAITS(PROGSG__TRAIT_READ)
    return traits;
}

/* Unlike fmax and fmin, which must look for NaN, these take one instruction. */
PROGSG__FN double progsg__max(double a, double b) {
    return a > b ? a : b;
}

PROGSG__FN double progsg__min(double a, double b) {
    return a < b ? a : b;
}

/* For whole numbers, where it is many times quicker than fmod. */
PROGSG__FN int progsg__is_multiple(double a, double b) {
    return floor(a / b + 0.5) * b == a;
}

/* The geometric mean of two outcomes, weighted by a share. */
PROGSG__FN double progsg__blend(double fast, double slow, double share) {
    if (slow <= fast || share <= 0) return fast;
    return share >= 1 || fast <= 0 ? fast + share * (slow - fast) : fast * pow(slow / fast, share);
}

#endif
