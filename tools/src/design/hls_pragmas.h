/* The meaning of Vitis's `#pragma HLS`: a directive with its pragma in; its kind, operands and
 * targets out, or a change to the space's fixed design. */
#ifndef PROGSG__HLS_PRAGMAS_H
#define PROGSG__HLS_PRAGMAS_H

#include "../graph/kernel.h"
#include "draft.h"

/* pipeline [II=n] [off | auto{}] [rewind] [style=s] */
static void progsg__hls_pipeline(progsg__draft *draft, progsg__directive *directive) {
    const progsg__pragma *pragma = directive->pragma;
    progsg__clause_check_all(draft->job, pragma, "ii off rewind style enable_flush",
                             "II off rewind style");
    directive->kind = PROGSG__PARAMETER_PIPELINE;
    if (progsg__clause_is_set(pragma, "off"))
        directive->operands[PROGSG__OPERAND_MODE].value = PROGSG__VALUE_OFF;
    else
        progsg__operand_take(draft->job, directive, PROGSG__OPERAND_MODE,
                             progsg__clause_lone(pragma), PROGSG__ROLE_PIPELINE);
    progsg__operand_take(draft->job, directive, PROGSG__OPERAND_NUMBER,
                         progsg__clause_find(pragma, "ii"), PROGSG__ROLE_FACTOR);
    progsg__draft_target_regions(draft, directive, directive->loop);
}

/* unroll [factor=n] [off | auto{}] [skip_exit_check] */
static void progsg__hls_unroll(progsg__draft *draft, progsg__directive *directive) {
    const progsg__pragma *pragma = directive->pragma;
    const progsg__clause *lone = progsg__clause_lone(pragma);
    progsg__clause_check_all(draft->job, pragma, "factor off skip_exit_check complete",
                             "factor off skip_exit_check");
    directive->kind = PROGSG__PARAMETER_UNROLL;
    if (progsg__clause_is_set(pragma, "off"))
        directive->operands[PROGSG__OPERAND_MODE].value = PROGSG__VALUE_OFF;
    else
        progsg__operand_take(draft->job, directive, PROGSG__OPERAND_MODE, lone,
                             PROGSG__ROLE_UNROLL);
    progsg__operand_take(draft->job, directive, PROGSG__OPERAND_NUMBER,
                         progsg__clause_find(pragma, "factor"), PROGSG__ROLE_UNROLL_FACTOR);
    if (lone)
        progsg__draft_note(draft, lone->place,
                           "Vitis unrolls completely whatever number stands here; for a factor, "
                           "write factor=auto{...}");
    if (directive->loop)
        progsg__draft_target_regions(draft, directive, directive->loop);
    else
        progsg__draft_ignore(draft, directive, "it is not inside a loop's body");
}

/* array_partition variable=v [[type=] cyclic | block | complete] [factor=n] [dim=d] [off] */
static void progsg__hls_partition(progsg__draft *draft, progsg__directive *directive) {
    const progsg__pragma *pragma = directive->pragma;
    const progsg__clause *type = progsg__clause_find(pragma, "type");
    const progsg__clause *word = progsg__clause_find(pragma, "cyclic block complete");
    progsg__operand *operands = directive->operands;
    progsg__clause_check_all(draft->job, pragma,
                             "variable type cyclic block complete factor dim off",
                             "variable type factor dim off");
    directive->kind = PROGSG__PARAMETER_PARTITION;
    operands[PROGSG__OPERAND_MODE].value =
        word ? progsg__value_read(word->key, strlen(word->key)) : (int32_t)PROGSG__VALUE_COMPLETE;
    operands[PROGSG__OPERAND_DIM].value = 1;
    if (progsg__clause_is_set(pragma, "off"))
        operands[PROGSG__OPERAND_MODE].value = PROGSG__VALUE_OFF;
    else
        progsg__operand_take(draft->job, directive, PROGSG__OPERAND_MODE,
                             type ? type : progsg__clause_lone(pragma), PROGSG__ROLE_PARTITION);
    progsg__operand_take(draft->job, directive, PROGSG__OPERAND_NUMBER,
                         progsg__clause_find(pragma, "factor"), PROGSG__ROLE_FACTOR);
    progsg__operand_take(draft->job, directive, PROGSG__OPERAND_DIM,
                         progsg__clause_find(pragma, "dim"), PROGSG__ROLE_DIMENSION);
    progsg__draft_target_aliases(draft, directive, "variable");
    if (progsg__value_among(pragma->name, "array_reshape"))
        progsg__draft_note(draft, pragma->place, "'array_reshape' is modelled as a partition");
}

/* Takes the user's word for the distances that the analysis could not prove. */
static void progsg__hls_distance(progsg__draft *draft, const progsg__directive *directive,
                                 int kinds, int32_t distance) {
    progsg__job *job = draft->job;
    int32_t count = draft->facts->dependence_count;
    if (draft->facts == draft->space->kernel->facts) {
        progsg__facts *own = PROGSG__KEEP(job, progsg__facts, 1);
        *own = *draft->facts;
        own->dependences = PROGSG__KEEP(job, progsg__dependence, count);
        for (int32_t d = 0; d < count; d++) own->dependences[d] = draft->facts->dependences[d];
        draft->facts = draft->space->facts = own;
    }
    uint8_t *named = PROGSG__TEMP(job, uint8_t, count);
    progsg__draft_mark(draft, directive, progsg__clause_find(directive->pragma, "variable"), kinds,
                       named);
    for (int32_t d = 0; d < count; d++) {
        progsg__dependence *dependence = &draft->facts->dependences[d];
        if (named[d] && !dependence->is_exact)
            dependence->distance = PROGSG__MAX(dependence->distance, distance);
    }
}

/* dependence [variable=v | class=c] [[type=] inter | intra] [[direction=] RAW | WAR | WAW]
 *            [[dependent=] true | false] [distance=n] */
static void progsg__hls_dependence(progsg__draft *draft, progsg__directive *directive) {
    const progsg__pragma *pragma = directive->pragma;
    const char *direction = progsg__clause_word(pragma, "direction", "raw war waw");
    progsg__clause_check_all(draft->job, pragma,
                             "variable class type direction dependent distance array pointer inter "
                             "intra raw war waw true false",
                             "variable class type direction dependent distance");
    progsg__clause_check_word(draft->job, pragma, "type", "inter intra");
    progsg__clause_check_word(draft->job, pragma, "direction", "RAW WAR WAW");
    progsg__clause_check_word(draft->job, pragma, "dependent", "true false 1 0");
    int kinds = progsg__value_among(direction, "raw")   ? 1 << PROGSG__DEPENDENCE_FLOW
                : progsg__value_among(direction, "war") ? 1 << PROGSG__DEPENDENCE_ANTI
                : progsg__value_among(direction, "waw") ? 1 << PROGSG__DEPENDENCE_OUTPUT
                                                        : ~0;
    const progsg__clause *distance = progsg__clause_find(pragma, "distance");
    int is_false = *progsg__clause_word(pragma, "dependent", "false 0") != 0;
    progsg__draft_target_regions(draft, directive, directive->loop);
    if (*progsg__clause_word(pragma, "type", "intra"))
        progsg__draft_ignore(draft, directive, "only one between iterations is modelled");
    else if (distance && !is_false)
        progsg__hls_distance(draft, directive, kinds,
                             progsg__clause_value(draft->job, distance, PROGSG__ROLE_DIMENSION));
    else if (!*progsg__clause_word(pragma, "dependent", "true 1"))
        progsg__draft_mark(draft, directive, progsg__clause_find(pragma, "variable"), kinds,
                           draft->waived);
}

/* interface [mode=] m port=p [bundle=b] [max_widen_bitwidth=n] ... */
static void progsg__hls_interface(progsg__draft *draft, progsg__directive *directive) {
    const progsg__pragma *pragma = directive->pragma;
    const char *mode = progsg__clause_word(
        pragma, "mode",
        "m_axi axis ap_fifo s_axilite ap_memory bram ap_none ap_stable ap_vld ap_ack ap_hs ap_ovld "
        "ap_auto ap_ctrl_none ap_ctrl_hs ap_ctrl_chain");
    const progsg__clause *bundle = progsg__clause_find(pragma, "bundle");
    const progsg__clause *width = progsg__clause_find(pragma, "max_widen_bitwidth");
    if (!*mode)
        progsg__fail(draft->job, PROGSG_BAD_SOURCE, &pragma->place,
                     "'interface' needs a known mode, such as m_axi, s_axilite, axis or ap_memory");
    int overrides = directive->origin == PROGSG__ORIGIN_TCL;
    int is_memory = progsg__value_among(mode, "ap_memory bram"); /* the default */
    if (!(is_memory ? overrides : progsg__value_among(mode, "m_axi axis ap_fifo")) ||
        *progsg__clause_word(pragma, "port", "return"))
        return;
    progsg__draft_target_aliases(draft, directive, "port");
    for (int32_t t = 0; t < directive->target_count; t++) {
        int32_t array = draft->facts->aliases[directive->targets[t]].array;
        progsg__array_choice *choice = &draft->space->fixed.arrays[array];
        choice->is_fifo = progsg__value_among(mode, "axis ap_fifo");
        if (overrides) choice->bus_bits = 0;
        draft->bundles[array] = NULL;
        if (is_memory || choice->is_fifo || draft->facts->arrays[array].kind != PROGSG__ARRAY_PORT)
            continue;
        draft->bundles[array] = bundle ? bundle->text : "gmem";
        if (!width) continue;
        int32_t bits =
            progsg__clause_value(draft->job, width, PROGSG__ROLE_DIMENSION); /* 0: none */
        choice->bus_bits = PROGSG__MAX(bits, draft->facts->arrays[array].bits);
    }
}

static void progsg__hls_stream(progsg__draft *draft, progsg__directive *directive) {
    const progsg__pragma *pragma = directive->pragma;
    progsg__clause_check_word(draft->job, pragma, "type", "fifo pipo shared unsync");
    progsg__draft_target_aliases(draft, directive, "variable");
    for (int32_t t = 0; t < directive->target_count; t++) {
        int32_t array = draft->facts->aliases[directive->targets[t]].array;
        if (draft->facts->arrays[array].kind != PROGSG__ARRAY_STREAM)
            draft->space->fixed.arrays[array].is_fifo =
                !progsg__clause_is_set(pragma, "off") &&
                !*progsg__clause_word(pragma, "type", "pipo shared unsync");
    }
}

/* loop_flatten, inline and dataflow, each with an optional `off`. */
static void progsg__hls_switch(progsg__draft *draft, progsg__directive *directive) {
    const progsg__pragma *pragma = directive->pragma;
    int is_inline = progsg__value_among(pragma->name, "inline");
    int is_dataflow = progsg__value_among(pragma->name, "dataflow");
    int32_t state = progsg__clause_is_set(pragma, "off") ? PROGSG__OFF : PROGSG__ON;
    if (!is_dataflow)
        progsg__clause_check_all(draft->job, pragma, "off recursive region self all", "off");
    progsg__draft_target_regions(draft, directive, is_inline ? NULL : directive->loop);
    for (int32_t t = 0; t < directive->target_count; t++) {
        int32_t r = directive->targets[t];
        progsg__region_choice *choices = draft->space->fixed.regions;
        if (is_dataflow)
            choices[r].dataflow = state == PROGSG__ON ? state : 0;
        else if (!is_inline)
            choices[r].flatten = directive->loop ? state : 0;
        else if (!progsg__clause_is_set(pragma, "recursive region"))
            choices[r].inlined = r ? state : 0;
        else
            for (int32_t inner = r + 1; inner < draft->facts->regions[r].end; inner++)
                if (draft->facts->regions[inner].kind == PROGSG__REGION_CALL &&
                    !choices[inner].inlined)
                    choices[inner].inlined = state;
    }
}

/* The analysis has read the source's own, and those of a script that the parser was given too. */
static void progsg__hls_tripcount(progsg__draft *draft, progsg__directive *directive) {
    const progsg__clause *most = progsg__clause_find(directive->pragma, "max");
    if (directive->origin != PROGSG__ORIGIN_TCL || !most || !directive->loop ||
        directive->loop->tripcount)
        return;
    int32_t trips = progsg__clause_value(draft->job, most, PROGSG__ROLE_DIMENSION);
    progsg__draft_target_regions(draft, directive, directive->loop);
    for (int32_t t = 0; t < directive->target_count; t++) {
        const progsg__region *loop = &draft->facts->regions[directive->targets[t]];
        if (!loop->is_constant && loop->trips != trips)
            progsg__fail(draft->job, PROGSG_UNSUPPORTED, &directive->pragma->place,
                         "loop '%s' was counted without this script; give it as tcl when the "
                         "kernel is parsed too",
                         loop->name);
    }
}

PROGSG__FN void progsg__hls_read(progsg__draft *draft, progsg__directive *directive) {
    const char *name = directive->pragma->name;
    if (progsg__value_among(name, "pipeline"))
        progsg__hls_pipeline(draft, directive);
    else if (progsg__value_among(name, "unroll"))
        progsg__hls_unroll(draft, directive);
    else if (progsg__value_among(name, "array_partition array_reshape"))
        progsg__hls_partition(draft, directive);
    else if (progsg__value_among(name, "dependence"))
        progsg__hls_dependence(draft, directive);
    else if (progsg__value_among(name, "interface"))
        progsg__hls_interface(draft, directive);
    else if (progsg__value_among(name, "stream"))
        progsg__hls_stream(draft, directive);
    else if (progsg__value_among(name, "loop_flatten inline dataflow"))
        progsg__hls_switch(draft, directive);
    else if (progsg__value_among(name, "loop_tripcount"))
        progsg__hls_tripcount(draft, directive);
    else if (progsg__value_among(name, "bind_storage bind_op resource latency allocation aggregate "
                                       "disaggregate data_pack expression_balance array_map alias "
                                       "loop_merge function_instantiate occurrence protocol cache "
                                       "performance array_stencil"))
        progsg__draft_ignore(draft, directive, "its effect is not modelled");
    else if (!progsg__value_among(name, "top stable reset shared"))
        progsg__fail(
            draft->job, PROGSG_UNSUPPORTED, &directive->pragma->place,
            "the HLS directive '%s' is unknown or cannot be modelled; correct or remove it", name);
}

/* Numbers the m_axi bundles in the order of their arrays. */
PROGSG__FN void progsg__hls_number_bundles(progsg__draft *draft) {
    progsg__array_choice *choices = draft->space->fixed.arrays;
    for (int32_t a = 0, count = 0; a < draft->facts->array_count; a++) {
        int32_t first = 0;
        if (!draft->bundles[a]) continue;
        while (!draft->bundles[first] || strcmp(draft->bundles[first], draft->bundles[a]) != 0)
            first++;
        choices[a].bundle = first == a ? ++count : choices[first].bundle;
    }
}

#endif
