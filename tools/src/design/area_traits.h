/* The traits of each tool version that decide area; traits.h explains them and reads them. */
#ifndef PROGSG__AREA_TRAITS_H
#define PROGSG__AREA_TRAITS_H

/* Columns: Merlin 2018.3, 2020.2 and 2021.1, then Vitis 2021.1 and 2025.1. */
/* clang-format off */
#define PROGSG__AREA_TRAITS(T) \
    T(turn_share,         0, 0, 0, 0.15, 0) /* copies that take turns have cores of their own */ \
    T(parallel_share,     1, 0.7, 0, 0, 0) /* so do Merlin's parallel copies */ \
    T(reduced_share,      0.1, 0.1, 0.1, 0, 0) /* so do those that hold a reduction */ \
    T(control_share,      0.4, 0.5, 0.4, 0.7, 1) /* each has its own logic, too */ \
    T(index_share,        0, 0, 0, 0, 1) /* unrolled copies compute their own indices */ \
    T(interval_share,     0.7, 0.9, 1, 0.8, 1) /* a pipeline reuses cores over its II */ \
    T(eager_share,        0.8, 1, 0.9, 0.5, 0.5) /* other code has cores for all that is ready */ \
    T(reuse_depth,        8, 4, 8, 16, 4) /* cycles between a core's uses, unpipelined */ \
    T(multiplier_uses,    4, 4, 4, 4, 4) /* the most operations on an integer multiplier */ \
    T(unshared_cores,     0.02, 0.02, 0.02, 0.02, 0.02) /* the part that loops of a module do not share */ \
    T(does_factor,        1, 1, 1, 0, 0) /* a reordered sum takes out a common factor */ \
    T(core_luts,          1.3, 1.4, 1.1, 1.3, 1) \
    T(core_ffs,           2, 1.3, 1.4, 2, 1) \
    T(logic_luts,         0.7, 0.25, 1, 0.25, 1) \
    T(stage_ffs,          0.5, 0.17, 0.35, 0.03, 0.8) \
    T(delay_ffs,          0.1, 0.3, 0.15, 0.15, 0.1) \
    T(scope_luts,         200, 200, 200, 140, 100) \
    T(state_luts,         10, 10, 14, 5, 5) \
    T(access_luts,        24, 24, 24, 3, 37) \
    T(access_ffs,         16, 8, 8, 2.8, 8) \
    T(mux_luts,           3, 2.1, 3, 1.5, 13) \
    T(mux_ffs,            1, 1, 0.5, 0.5, 2) \
    T(store_muxes,        0.5, 0.7, 0.5, 0.5, 0.7) \
    T(widest_mux,         256, 256, 256, 256, 256) \
    T(share_luts,         40, 40, 20, 13, 20) \
    T(share_ffs,          40, 20, 40, 5, 20) \
    T(register_muxes,     0.5, 1.4, 0.5, 0.01, 0.01) \
    T(gather_muxes,       0.075, 0.15, 0.3, 0.01, 0.01) \
    T(does_halve,         0, 1, 1, 1, 0) /* an automatic partition counts on two ports */ \
    T(does_widen,         1, 1, 0, 0, 0) \
    T(read_share,         0.7, 0, 1, 0, 0) /* a tile's buffer holds all of an array that is read */ \
    T(written_share,      0.6, 0.4, 0, 0, 0) /* or of one that is written */ \
    T(read_buffers,       0.5, 2.3, 1, 1, 1) \
    T(written_buffers,    1.4, 1.4, 2, 1, 1) \
    T(bank_luts,          39, 39, 28, 14, 14) \
    T(drain_luts,         10, 10, 10, 10, 10) \
    T(register_ffs,       1, 1, 0.5, 1, 1) \
    T(small_bank_bits,    400, 4100, 4100, 1300, 4100) /* up to this, a bank is LUTs */ \
    T(small_bank_luts,    0.5, 2.8, 1, 1, 1) \
    T(small_bank_ffs,     1, 1.3, 1, 0.5, 1) \
    T(small_bank_blocks,  0.04, 0.02, 0.02, 0.04, 0.01) \
    T(bank_blocks,        1, 0.75, 1, 1.3, 1) \
    T(replica_share,      0, 0, 0, 0.3, 0.7) \
    T(ultra_depth,        2000, 1024, 1024, 2800, 1024) /* deeper banks go to UltraRAM */ \
    T(deep_depth,         5400, 4096, 3600, 4096, 4096) /* unless they are deeper than this */ \
    T(ultra_bits,         8e6, 8e6, 1e9, 1e9, 1e9) /* so do larger arrays */ \
    T(ultra_share,        0.2, 0, 0.2, 0, 0) \
    T(deep_share,         0, 0, 0, 0.2, 0) \
    T(bus_luts,           1, 2.3, 2, 1.4, 1) \
    T(bus_ffs,            1.3, 1.8, 1.3, 1.3, 1) \
    T(bus_blocks,         1.3, 0.87, 1, 1.3, 1)
/* clang-format on */

#endif
