/* The features that describe a row's area and its chance to fail; features.h lists them with the
 * others, and gives them planner, index, and part or memory. */
#ifndef PROGSG__AREA_FEATURES_H
#define PROGSG__AREA_FEATURES_H

/* clang-format off */
#define PROGSG__AREA_REGION_FEATURES(F) \
    F(operations, progsg__scaled(planner->floor->blocks[index].operations)) \
    F(all_operations, progsg__scaled(planner->floor->blocks[index].operations * part->copies / 64)) \
    F(multiplexers, progsg__scaled(planner->floor->blocks[index].mux_bits / 256))

#define PROGSG__AREA_ARRAY_FEATURES(F) \
    F(buffers, progsg__scaled(memory->copies)) \
    F(replicas, 2 * progsg__scaled(memory->replicas))

#define PROGSG__REVIEW_REGION_FEATURES(F) \
    F(refused, planner->review->verdicts[index].is_refused) \
    F(dropped, part->is_dropped)
/* clang-format on */

#endif
