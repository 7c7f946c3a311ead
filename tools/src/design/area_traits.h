/* The traits of each tool version that decide area; traits.h explains them and reads them. */
#ifndef PROGSG__AREA_TRAITS_H
#define PROGSG__AREA_TRAITS_H

/* Columns: Merlin 2018.3, 2020.2 and 2021.1, then Vitis 2021.1 and 2025.1. */
/* clang-format off */
#define PROGSG__AREA_TRAITS(T) \
    T(ultra_depth,        1e9, 1e9, 1e9, 1e9, 1000) /* deeper banks go to UltraRAM */ \
    T(reuse_depth,        4, 4, 8, 8, 8) /* cycles between a core's uses, unpipelined */ \
    T(copy_cores,         0.12, 0.12, 0.17, 0.15, 0.075) /* exponent: cores of copies that take turns */ \
    T(core_luts,          1, 1, 1, 1, 1) /* this and the rest scale area */ \
    T(core_ffs,           2, 1, 1.4, 2, 1) \
    T(logic_luts,         1, 0.5, 1, 0.5, 1) \
    T(mux_luts,           0.15, 0.3, 0.3, 0.075, 0.3) \
    T(register_muxes,     1, 1, 1, 0, 0) \
    T(gather_muxes,       1, 1, 2, 0, 0) \
    T(access_luts,        12, 12, 12, 6, 24) \
    T(stage_ffs,          0.5, 0.25, 0.35, 0.06, 0.8) \
    T(small_bank_bits,    920, 5000, 5000, 1300, 4300) /* up to this, a bank is LUTs */
/* clang-format on */

#endif
