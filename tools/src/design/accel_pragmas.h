/* The meaning of Merlin's `#pragma ACCEL`: a directive with its pragma in; its kind, operands and
 * targets out, or a change to the space's fixed design. */
#ifndef PROGSG__ACCEL_PRAGMAS_H
#define PROGSG__ACCEL_PRAGMAS_H

#include "draft.h"

/* In Merlin one list serves every directive. */
static const char progsg__accel_clauses[] =
    "name off flatten ii reduction line_buffer factor complete reduction_scheme parallel_factor "
    "variable depth max_depth bus_bitwidth bundle bank memory_burst burst_off max_burst_size "
    "write_only stream_prefetch scheme force continue migrate_mode priority exclusive copy copy_in "
    "copy_out die type stream io data_type scope_type skip";

/* Returns 0 when Merlin drops the directive. */
static int progsg__accel_bind_loop(progsg__draft *draft, progsg__directive *directive) {
    if (!directive->loop)
        progsg__draft_ignore(draft, directive, "no loop follows it in its block");
    else if (directive->loop->kind != PROGSG__STMT_FOR &&
             directive->kind != PROGSG__PARAMETER_PIPELINE)
        progsg__draft_ignore(draft, directive,
                             "Merlin keeps only 'pipeline' on a while or do loop");
    else
        progsg__draft_target_regions(draft, directive, directive->loop);
    return directive->target_count;
}

/* Every clause with this key names a variable to reduce, or none. */
static void progsg__accel_reduce(progsg__draft *draft, const progsg__directive *directive,
                                 const char *key) {
    const progsg__pragma *pragma = directive->pragma;
    for (int32_t c = 0; c < pragma->clause_count; c++) {
        const progsg__clause *clause = &pragma->clauses[c];
        if (strcmp(clause->key, key) != 0) continue;
        for (int32_t t = 0; t < directive->target_count; t++)
            draft->space->fixed.regions[directive->targets[t]].reduction = PROGSG__ON;
        if (*clause->text) progsg__draft_mark(draft, directive, clause, ~0, draft->reduced);
    }
}

/* pipeline [off | flatten | auto{}] [II=n]     parallel [factor=n | complete | off] [flatten]
 * tile factor=n [parallel_factor=m] */
static void progsg__accel_loop(progsg__draft *draft, progsg__directive *directive,
                               progsg__parameter_kind kind) {
    const progsg__pragma *pragma = directive->pragma;
    const progsg__clause *number =
        progsg__clause_find(pragma, kind == PROGSG__PARAMETER_PIPELINE ? "ii" : "factor");
    int32_t *mode = &directive->operands[PROGSG__OPERAND_MODE].value;
    directive->kind = kind;
    if (kind == PROGSG__PARAMETER_TILE && !number)
        progsg__fail(draft->job, PROGSG_BAD_SOURCE, &pragma->place, "'%s' needs factor=N",
                     pragma->name);
    if (progsg__clause_find(pragma, "line_buffer"))
        progsg__fail(draft->job, PROGSG_UNSUPPORTED, &pragma->place,
                     "line buffers cannot be modelled; remove the clause");
    if (kind == PROGSG__PARAMETER_TILE) {
        progsg__operand_take(draft->job, directive, PROGSG__OPERAND_MODE,
                             progsg__clause_find(pragma, "parallel_factor"),
                             PROGSG__ROLE_MERLIN_FACTOR);
    } else if (progsg__clause_is_set(pragma, "off")) {
        *mode = PROGSG__VALUE_OFF;
    } else if (progsg__clause_is_set(pragma, "flatten")) {
        *mode = PROGSG__VALUE_FLATTEN;
    } else if (kind == PROGSG__PARAMETER_PIPELINE) {
        progsg__operand_take(draft->job, directive, PROGSG__OPERAND_MODE,
                             progsg__clause_lone(pragma), PROGSG__ROLE_MERLIN_PIPELINE);
    }
    progsg__operand_take(draft->job, directive, PROGSG__OPERAND_NUMBER, number,
                         PROGSG__ROLE_MERLIN_FACTOR);
    if (progsg__accel_bind_loop(draft, directive))
        progsg__accel_reduce(draft, directive, "reduction");
}

/* The transfers go into the loop or function that holds the pragma. */
static void progsg__accel_cache(progsg__draft *draft, progsg__directive *directive) {
    const progsg__facts *facts = draft->facts;
    progsg__directive site = *directive;
    progsg__draft_target_regions(draft, &site, site.loop);
    progsg__draft_target_aliases(draft, directive, "variable");
    for (int32_t t = 0; t < directive->target_count; t++) {
        const progsg__alias *alias = &facts->aliases[directive->targets[t]];
        for (int32_t s = 0; s < site.target_count; s++) {
            int32_t r = site.targets[s];
            if (r >= alias->region && r < facts->regions[alias->region].end)
                draft->space->fixed.arrays[alias->array].cached_in = 1 + r;
        }
    }
}

static void progsg__accel_interface(progsg__draft *draft, progsg__directive *directive) {
    const progsg__pragma *pragma = directive->pragma;
    const progsg__clause *width = progsg__clause_find(pragma, "bus_bitwidth");
    int is_narrow = width && progsg__value_among(width->text, "off");
    int32_t bits = width && !is_narrow
                       ? progsg__clause_value(draft->job, width, PROGSG__ROLE_MERLIN_FACTOR)
                       : 0;
    if (bits > 512 || (bits & (bits - 1)))
        progsg__fail(draft->job, PROGSG_BAD_SOURCE, &width->place,
                     "bus_bitwidth must be a power of two up to 512, or off");
    progsg__draft_target_aliases(draft, directive, "variable");
    for (int32_t t = 0; t < directive->target_count; t++) {
        int32_t array = draft->facts->aliases[directive->targets[t]].array;
        progsg__array_choice *choice = &draft->space->fixed.arrays[array];
        if (width) choice->bus_bits = PROGSG__MAX(bits, draft->facts->arrays[array].bits);
        if (progsg__clause_is_set(pragma, "burst_off") ||
            *progsg__clause_word(pragma, "memory_burst", "off"))
            choice->no_burst = PROGSG__ON;
    }
}

PROGSG__FN void progsg__accel_read(progsg__draft *draft, progsg__directive *directive) {
    const progsg__pragma *pragma = directive->pragma;
    const char *name = pragma->name;
    if (progsg__value_among(name, "loop_tripcount"))
        progsg__fail(draft->job, PROGSG_BAD_SOURCE, &pragma->place,
                     "Merlin has no such directive; write '#pragma HLS loop_tripcount' in the "
                     "loop's body");
    progsg__clause_check_all(draft->job, pragma, progsg__accel_clauses,
                             "off flatten factor complete reduction II variable");
    if (progsg__value_among(name, "pipeline")) {
        progsg__accel_loop(draft, directive, PROGSG__PARAMETER_PIPELINE);
    } else if (progsg__value_among(name, "parallel")) {
        progsg__accel_loop(draft, directive, PROGSG__PARAMETER_UNROLL);
    } else if (progsg__value_among(name, "tile tiling")) {
        progsg__accel_loop(draft, directive, PROGSG__PARAMETER_TILE);
    } else if (progsg__value_among(name, "reduction")) {
        if (progsg__accel_bind_loop(draft, directive))
            progsg__accel_reduce(draft, directive,
                                 progsg__clause_find(pragma, "variable") ? "variable" : "");
    } else if (progsg__value_among(name, "false_dependence")) {
        progsg__draft_target_regions(draft, directive, directive->loop);
        progsg__draft_mark(draft, directive, progsg__clause_find(pragma, "variable"), ~0,
                           draft->waived);
    } else if (progsg__value_among(name, "loop_flatten")) {
        for (int32_t t = progsg__accel_bind_loop(draft, directive) - 1; t >= 0; t--)
            draft->space->fixed.regions[directive->targets[t]].flatten =
                progsg__clause_is_set(pragma, "off") ? PROGSG__OFF : PROGSG__ON;
    } else if (progsg__value_among(name, "cache")) {
        progsg__accel_cache(draft, directive);
    } else if (progsg__value_among(name, "interface")) {
        progsg__accel_interface(draft, directive);
    } else if (progsg__value_among(name, "array_partition attribute burst coalescing inline "
                                         "register bundle skip_sync tiled_tag wrapper")) {
        progsg__draft_ignore(draft, directive, "its effect is not modelled");
    } else if (!progsg__value_among(name, "kernel task taskwait")) {
        progsg__fail(draft->job, PROGSG_UNSUPPORTED, &pragma->place,
                     "'#pragma ACCEL %s' is unknown or cannot be modelled; correct or remove it",
                     name);
    }
}

#endif
