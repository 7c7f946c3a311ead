/* The traits of each tool version that decide area; traits.h explains them and reads them. */
#ifndef PROGSG__AREA_TRAITS_H
#define PROGSG__AREA_TRAITS_H

/* Columns: Merlin 2018.3, 2020.2 and 2021.1, then Vitis 2021.1 and 2025.1. */
/* clang-format off */
#define PROGSG__AREA_TRAITS(T) \
    T(turn_share,         0.1, 0, 0, 0, 0) /* copies that take turns have cores of their own */ \
    T(parallel_share,     1, 0.7, 0, 0, 0) /* so do parallel copies that gain no time */ \
    T(sunk_share,         1, 0, 1, 0, 0) /* so do copies that sink into a pipeline */ \
    T(colliding_share,    0, 0.1, 0, 0, 0) /* so do sunk copies whose stores may collide */ \
    T(control_share,      0.2, 0.3, 0, 1, 1) /* all have logic of their own */ \
    T(callee_share,       0.2, 0.2, 0.2, 0, 0.2) /* and of the functions that they call */ \
    T(eager_share,        0.8, 1, 0.9, 0.7, 0) /* unpipelined code has cores for all that is ready */ \
    T(tight_share,        0.7, 0, 1, 0.8, 0.8) /* so has a pipeline that a recurrence spans */ \
    T(patient_share,      1, 1, 1, 0.2, 1) /* they wait for the slower of loads and stores */ \
    T(remainder_share,    1, 0.6, 0.5, 0, 0) /* so has an unrolled remainder */ \
    T(stalled_core_share, 0.1, 0.4, 0.1, 1, 1) /* a pipeline that a window stalls reuses cores */ \
    T(reuse_depth,        8, 4, 8, 32, 4) /* cycles between a core's uses, unpipelined */ \
    T(unshared_cores,     0.02, 0.02, 0.2, 0.02, 0.02) /* the part that a module's loops do not share */ \
    T(certain_cores,      0.5, 0.7, 0.7, 0.8, 0.8) /* the part that a lower bound counts on */ \
    T(does_factor,        1, 1, 1, 0, 0) /* a reordered sum takes out a common factor */ \
    T(does_copy_indices,  0, 0, 0, 1, 1) /* unrolled copies compute their own */ \
    T(core_luts,          1.3, 1.2, 0.95, 0.98, 1) /* this and the next three are scales */ \
    T(core_ffs,           1.7, 0.98, 1.4, 1, 0.87) \
    T(logic_luts,         0.7, 0.7, 0.7, 0.5, 1) \
    T(stage_ffs,          0.7, 0.46, 0.12, 0.1, 0.8) \
    T(delay_ffs,          0.0005, 0.004, 0.002, 0.002, 0.001) /* a loaded bit, for each stage */ \
    T(scope_luts,         400, 200, 200, 49, 50) /* control */ \
    T(pipeline_luts,      200, 200, 200, 1000, 100) \
    T(pipeline_ffs,       100, 100, 100, 740, 100) \
    T(state_luts,         5, 60, 39, 2.5, 2.5) \
    T(access_luts,        48, 12, 17, 6, 37) \
    T(access_ffs,         32, 43, 32, 1.4, 16) \
    T(divider_luts,       100, 1600, 370, 70, 100) /* an access that divides to find its bank */ \
    T(divider_ffs,        390, 400, 280, 140, 130) \
    T(mux_luts,           0.5, 0.5, 0.5, 3, 17) /* each further bank that an access may reach */ \
    T(mux_ffs,            0.25, 0.25, 0.25, 0.5, 3.7) \
    T(sharing_luts,       14, 20, 10, 13, 5) /* each further operation on a core */ \
    T(sharing_ffs,        40, 20, 70, 13, 5) \
    T(gather_luts,        600, 150, 75, 50, 25) /* each of several indirect accesses */ \
    T(gather_muxes,       0.01, 1, 2, 0.01, 0.005) /* LUTs a bit, where selectors serve them */ \
    T(register_muxes,     1, 0.95, 0.6, 0, 0) /* the same for a moving store into scalars */ \
    T(does_halve,         0, 1, 1, 0, 0) /* a buffer's partition counts on two ports */ \
    T(joint_banks,        2048, 2048, 2048, 2048, 2048) /* the most that several users of a buffer get */ \
    T(offset_share,       1, 0.2, 0.1, 0, 0) /* each offset of a window has its own banks */ \
    T(entire_share,       0.5, 0, 1, 0, 0) /* a tile's buffer holds all of an array that is read */ \
    T(read_buffers,       0.58, 1.7, 1, 1, 1) /* of one reference in a tile */ \
    T(written_buffers,    3.9, 1, 1, 1, 1) \
    T(bank_luts,          60, 78, 57, 28, 14) \
    T(drain_luts,         10, 10, 100, 10, 10) /* a bank that is written back to a bus */ \
    T(cell_ffs,           0.5, 1, 0.25, 1, 1) /* a bit of an array that is split completely */ \
    T(small_bank_bits,    800, 4100, 4100, 1300, 4100) /* up to this, a bank is LUTs */ \
    T(small_bank_luts,    0.5, 3.7, 0.7, 1, 1) /* a bit of its width */ \
    T(small_bank_ffs,     1, 1.3, 1, 0.5, 1) \
    T(small_bank_blocks,  0.37, 0.005, 0.01, 0.04, 0.007) \
    T(replica_share,      0, 0, 0, 0.2, 0.7) /* more read ports cost more blocks */ \
    T(ultra_buffer_bits,  8e6, 8e6, 1e9, 1e9, 1e9) /* so do larger buffers */ \
    T(ultra_blocks,       0.053, 0.02, 0.02, 0.02, 0.02) /* the part of their blocks that is left */ \
    T(deep_share,         0, 0, 0, 0.7, 0) /* the report counts all blocks of a deep bank */ \
    T(bus_luts,           0.75, 2.3, 1.5, 1, 1) /* scales on an AXI adapter */ \
    T(bus_ffs,            1.3, 1.8, 1.3, 1.3, 1)
/* clang-format on */

#endif
