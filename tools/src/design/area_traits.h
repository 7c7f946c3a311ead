/* The traits of each tool version that decide area; traits.h explains them and reads them. */
#ifndef PROGSG__AREA_TRAITS_H
#define PROGSG__AREA_TRAITS_H

/* Columns: Merlin 2018.3, 2020.2 and 2021.1, then Vitis 2021.1 and 2025.1. */
/* clang-format off */
#define PROGSG__AREA_TRAITS(T) \
    T(turn_share,         0.2, 0, 0, 0.2, 0) /* copies that take turns have cores of their own */ \
    T(parallel_share,     0.9, 0.7, 0, 0, 0) /* so do Merlin's parallel copies */ \
    T(wave_share,         0.7, 0.5, 0, 0.5, 0.5) \
    T(rest_core_share,    0.8, 0.6, 0.5, 0.8, 0.8) \
    T(tied_share,         0.6, 0.2, 0.2, 0, 0) \
    T(sunk_share,         1, 1, 1, 0, 0) \
    T(control_share,      0.1, 0.4, 0.3, 0.5, 1) /* each has its own logic, too */ \
    T(index_share,        0, 0, 0, 0, 1) /* unrolled copies compute their own indices */ \
    T(eager_share,        0.8, 1, 0.9, 0.5, 0) /* other code has cores for all that is ready */ \
    T(tight_share,        0.8, 1, 1, 0.8, 0.8) /* so has a pipeline whose II is nearly its depth */ \
    T(reuse_depth,        8, 4, 8, 32, 4) /* cycles between a core's uses, unpipelined */ \
    T(multiplier_uses,    4, 4, 4, 4, 4) /* the most operations on an integer multiplier */ \
    T(unshared_cores,     0.02, 0.02, 0.31, 0.02, 0.02) /* the part that loops of a module do not share */ \
    T(does_factor,        1, 1, 1, 0, 0) /* a reordered sum takes out a common factor */ \
    T(core_luts,          1.3, 1.2, 1.1, 1.3, 1) \
    T(core_ffs,           2, 1.3, 1.4, 2.7, 0.87) \
    T(logic_luts,         0.35, 0.25, 0.5, 0.12, 1) \
    T(stage_ffs,          0.7, 0.23, 0.23, 0.03, 0.8) \
    T(delay_ffs,          0.1, 0.3, 0.15, 0.15, 0.05) \
    T(scope_luts,         400, 200, 200, 140, 50) \
    T(pipeline_ffs,       100, 100, 100, 200, 100) \
    T(pipeline_luts,      200, 200, 200, 1500, 100) \
    T(state_luts,         10, 56, 36, 5, 2.5) \
    T(access_luts,        48, 24, 24, 1.5, 37) \
    T(access_ffs,         32, 32, 8, 0.35, 16) \
    T(divider_ffs,        390, 400, 100, 200, 130) \
    T(divider_luts,       100, 1600, 370, 280, 100) \
    T(axi_ffs,            100, 100, 100, 2.2, 100) \
    T(axi_luts,           100, 100, 100, 3.2, 100) \
    T(mux_luts,           0.5, 0.39, 0.5, 1.5, 17) \
    T(mux_ffs,            0.5, 0.5, 0.25, 0.5, 3.7) \
    T(store_muxes,        0.25, 0.35, 0.5, 0.5, 0.17) \
    T(widest_mux,         91, 65, 256, 256, 256) \
    T(share_luts,         14, 20, 10, 13, 5) \
    T(share_ffs,          40, 20, 70, 10, 5) \
    T(register_muxes,     1, 1.9, 0.77, 0.01, 0.01) \
    T(gather_muxes,       0.011, 1, 2, 0.01, 0.005) \
    T(gather_luts,        600, 150, 75, 100, 25) \
    T(does_halve,         0, 1, 1, 1, 0) /* an automatic partition counts on two ports */ \
    T(window_bank_share,  1, 0.2, 0.2, 0, 0) \
    T(local_share,        0.5, 0.5, 0.5, 0.5, 0.5) \
    T(does_halve_updates, 0, 0, 1, 1, 0) \
    T(read_share,         0.5, 0, 1, 0, 0) /* a tile's buffer holds all of an array that is read */ \
    T(written_share,      0.3, 0.4, 0, 0, 0) /* or of one that is written */ \
    T(read_buffers,       0.77, 2.3, 1, 1, 1) \
    T(written_buffers,    3.9, 0.93, 1, 1, 1) \
    T(bank_luts,          60, 78, 43, 14, 14) \
    T(drain_luts,         10, 10, 74, 10, 10) \
    T(register_ffs,       0.5, 1, 0.25, 1, 1) \
    T(small_bank_bits,    800, 4100, 4100, 1300, 4100) /* up to this, a bank is LUTs */ \
    T(small_bank_luts,    0.5, 3.7, 1, 1, 1) \
    T(small_bank_ffs,     1, 1.3, 1, 0.5, 1) \
    T(small_bank_blocks,  0.16, 0.02, 0.01, 0.04, 0.005) \
    T(bank_blocks,        1, 1, 1, 1, 1) \
    T(replica_share,      0, 0, 0, 0.2, 0.9) \
    T(ultra_depth,        1000, 510, 1024, 2800, 1024) /* deeper banks go to UltraRAM */ \
    T(deep_depth,         4096, 4096, 4096, 4096, 4096) /* unless they are deeper than this */ \
    T(ultra_bits,         8e6, 8e6, 1e9, 1e9, 1e9) /* so do larger arrays */ \
    T(ultra_share,        0.2, 0, 0, 0, 0) \
    T(deep_share,         0, 0, 0, 0.7, 0) \
    T(bus_luts,           0.75, 2.3, 1.5, 1, 1) \
    T(bus_ffs,            1.3, 1.8, 1.3, 1.3, 1) \
    T(bus_blocks,         1, 1, 1, 1, 1)
/* clang-format on */

#endif
