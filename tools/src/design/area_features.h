/* The features that describe a row's area and its chance to fail; features.h lists them with the
 * others, and gives them planner, index, and part or memory. */
#ifndef PROGSG__AREA_FEATURES_H
#define PROGSG__AREA_FEATURES_H

/* clang-format off */
#define PROGSG__AREA_REGION_FEATURES(F) \
    F(operations, progsg__scaled(planner->floor->regions[index].operations)) \
    F(all_operations, progsg__scaled(planner->floor->regions[index].operations * part->copies / 64)) \
    F(multiplexers, progsg__scaled(planner->floor->regions[index].mux_inputs / 4))

#define PROGSG__AREA_ARRAY_FEATURES(F) \
    F(buffers, progsg__scaled(memory->copies)) \
    F(replicas, 2 * progsg__scaled(memory->replicas))

#define PROGSG__VERDICT planner->review->verdicts[index]
#define PROGSG__REVIEW_REGION_FEATURES(F) \
    F(refused, PROGSG__VERDICT.is_refused) \
    F(tries_stages, PROGSG__VERDICT.tries_body || PROGSG__VERDICT.tries_strips) \
    F(no_copies, PROGSG__VERDICT.no_copies) \
    F(one_stage, PROGSG__VERDICT.one_stage) \
    F(linked_stages, PROGSG__VERDICT.linked_stages) \
    F(linked_strips, PROGSG__VERDICT.linked_strips || PROGSG__VERDICT.split_words) \
    F(nested_strips, PROGSG__VERDICT.nested_strips || PROGSG__VERDICT.tiled_copies) \
    F(dropped, part->is_dropped)
/* clang-format on */

#endif
