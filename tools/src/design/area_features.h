/* The features that describe a row's area and its chance to fail; features.h lists them with the
 * others, and gives them planner, index, and part or memory. */
#ifndef PROGSG__AREA_FEATURES_H
#define PROGSG__AREA_FEATURES_H

/* clang-format off */
#define PROGSG__LOGIC planner->floor->regions[index]
#define PROGSG__AREA_REGION_FEATURES(F) \
    F(operations, progsg__scaled(PROGSG__LOGIC.operations)) \
    F(all_operations, progsg__scaled(PROGSG__LOGIC.operations * part->copies * part->unroll / PROGSG__LOGIC.width / 64)) \
    F(multiplexers, progsg__scaled(PROGSG__LOGIC.mux_inputs / 4)) \
    F(selectors, progsg__scaled(PROGSG__LOGIC.selectors / 1000)) \
    F(instances, progsg__scaled(PROGSG__LOGIC.core_copies - 1)) \
    F(design_banks, index ? 0 : progsg__scaled(planner->floor->banks / 64))

#define PROGSG__STORE planner->floor->stores[index - facts->region_count]
#define PROGSG__AREA_ARRAY_FEATURES(F) \
    F(buffers, progsg__scaled(memory->copies)) \
    F(replicas, 2 * progsg__scaled(memory->replicas)) \
    F(all_banks, progsg__scaled(PROGSG__STORE.banks)) \
    F(bank_words, progsg__scaled(PROGSG__MIN(PROGSG__STORE.smallest_bank, 8192) / 16)) \
    F(ultra, PROGSG__STORE.is_ultra) \
    F(deep, PROGSG__STORE.is_deep)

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
