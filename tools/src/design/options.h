/* The options and conditions of a parameter that no config defines, written as AutoDSE's Python.
 * Merlin's are those of AutoDSE's own generator. The first option is the default: it is always
 * allowed, and leaves the design unoptimised. */
#ifndef PROGSG__OPTIONS_H
#define PROGSG__OPTIONS_H

#include "config.h"
#include "generate.h"

/* A loop with more call sites takes its conditions from the first ones. */
enum { PROGSG__OPTIONS_SITES = 8 };

typedef struct progsg__options_writer {
    const progsg__draft *draft;
    const progsg__directive *directive;
    int32_t parameter;
    const char *x; /* the comprehension's variable */
    progsg__writer out;
    int32_t count, first; /* of the options so far */
    int32_t term_count;   /* of the condition so far */
} progsg__options_writer;

static void progsg__options_add(progsg__options_writer *writer, int32_t value) {
    if (writer->count++)
        progsg__write(&writer->out, ",");
    else
        writer->first = value;
    progsg__config_write_value(&writer->out, value, "'");
}

/* Adds the factors from 2 that are below size: powers of two up to most, and divisors up to
 * most_divisor. With a type, they are partitions of that type. */
static void progsg__options_add_factors(progsg__options_writer *writer, double size, int32_t most,
                                        int32_t most_divisor, int32_t type) {
    for (int32_t f = 2; f <= most && f < size; f++)
        if (!(f & (f - 1)) || (f <= most_divisor && fmod(size, f) == 0))
            progsg__options_add(writer, type ? progsg__value_banked(type, f) : f);
}

static void progsg__options_merlin(progsg__options_writer *writer, progsg__role role) {
    progsg__loop_shape shape = progsg__generate_shape(writer->draft->facts, writer->directive);
    const progsg__operand *mode = &writer->directive->operands[PROGSG__OPERAND_MODE];
    if (role == PROGSG__ROLE_MERLIN_PIPELINE) {
        progsg__options_add(writer, PROGSG__VALUE_OFF);
        progsg__options_add(writer, PROGSG__VALUE_NA);
        progsg__options_add(writer, PROGSG__VALUE_FLATTEN);
        return;
    }
    if (writer->directive->kind == PROGSG__PARAMETER_TILE && mode->value > 0) {
        for (int32_t f = 1; f <= 8 && (f == 1 || (double)f * mode->value <= shape.trips); f *= 2)
            progsg__options_add(writer, f * mode->value);
        return;
    }
    progsg__options_add(writer, 1);
    if (writer->directive->kind == PROGSG__PARAMETER_PIPELINE) {
        progsg__options_add_factors(writer, 5, 4, 0, 0);
        return;
    }
    int is_tile = writer->directive->kind == PROGSG__PARAMETER_TILE;
    progsg__options_add_factors(writer, shape.trips, is_tile ? 8 : 32,
                                is_tile || !shape.is_constant ? 0 : 32, 0);
    if (shape.is_constant && shape.trips > 1 && shape.trips <= (double)PROGSG__MAX_FACTOR)
        progsg__options_add(writer, (int32_t)shape.trips);
}

static void progsg__options_vitis_loop(progsg__options_writer *writer, progsg__role role) {
    const progsg__directive *directive = writer->directive;
    progsg__loop_shape shape = progsg__generate_shape(writer->draft->facts, directive);
    int is_generated = directive->origin == PROGSG__ORIGIN_GENERATED;
    int can_split = shape.is_constant && shape.trips <= (double)PROGSG__MOST_SPLIT;
    if (!is_generated) progsg__options_add(writer, PROGSG__VALUE_NA);
    if (role == PROGSG__ROLE_PIPELINE) {
        if (is_generated || !writer->draft->space->target.no_auto)
            progsg__options_add(writer, PROGSG__VALUE_OFF);
        if (!is_generated ||
            (shape.inner_constant && shape.inner_copies <= (double)PROGSG__MOST_PIPELINED_COPIES))
            progsg__options_add(writer, PROGSG__VALUE_ON);
    } else if (role == PROGSG__ROLE_UNROLL) {
        progsg__options_add(writer, PROGSG__VALUE_ON);
    } else if (role == PROGSG__ROLE_UNROLL_FACTOR) {
        if (is_generated) progsg__options_add(writer, 1);
        progsg__options_add_factors(writer, shape.trips + !can_split, 64,
                                    shape.is_constant ? 64 : 0, 0);
        if (can_split) progsg__options_add(writer, PROGSG__VALUE_COMPLETE);
    } else {
        progsg__options_add(writer, 1);
        progsg__options_add_factors(writer, 5, 4, 0, 0);
    }
}

/* Whether some loop steps through the dimension in strides, which is when blocks can help. */
static int progsg__options_is_strided(const progsg__facts *facts, const progsg__array *array,
                                      int32_t dim) {
    for (int32_t i = 0; i < array->access_count; i++) {
        const progsg__access *access = &facts->accesses[array->accesses[i]];
        for (int32_t level = 0; level < facts->regions[access->region].levels; level++)
            if (access->subscripts[dim].stride[level] > 1) return 1;
    }
    return 0;
}

static void progsg__options_partition(progsg__options_writer *writer, progsg__role role) {
    const progsg__facts *facts = writer->draft->facts;
    const progsg__directive *directive = writer->directive;
    const progsg__operand *dim = &directive->operands[PROGSG__OPERAND_DIM];
    int32_t dims = 1, is_strided = 0, d;
    double extent = 1;
    for (int32_t t = 0; t < directive->target_count; t++) {
        const progsg__alias *alias = &facts->aliases[directive->targets[t]];
        const progsg__array *array = &facts->arrays[alias->array];
        dims = PROGSG__MAX(dims, array->dims - alias->first_dim);
        for (int32_t end =
                 progsg__partition_dims(facts, alias, dim->parameter < 0 ? dim->value : 0, &d);
             d < end; d++) {
            extent = PROGSG__MAX(extent, (double)array->extent[d]);
            is_strided |= progsg__options_is_strided(facts, array, d);
        }
    }
    if (directive->gate == writer->parameter)
        progsg__options_add(writer, directive->origin == PROGSG__ORIGIN_GENERATED
                                        ? PROGSG__VALUE_OFF
                                        : PROGSG__VALUE_NA);
    if (role == PROGSG__ROLE_DIMENSION) {
        for (d = 1; d <= dims; d++) progsg__options_add(writer, d);
    } else if (role == PROGSG__ROLE_FACTOR) {
        progsg__options_add_factors(writer, PROGSG__MAX(extent, 3), 128, 64, 0);
    } else if (directive->operands[PROGSG__OPERAND_NUMBER].clause) {
        progsg__options_add(writer, PROGSG__VALUE_CYCLIC);
        progsg__options_add(writer, PROGSG__VALUE_BLOCK);
    } else {
        progsg__options_add_factors(writer, extent, 128, 64, PROGSG__VALUE_CYCLIC);
        if (is_strided) progsg__options_add_factors(writer, extent, 128, 64, PROGSG__VALUE_BLOCK);
    }
    if (role == PROGSG__ROLE_PARTITION && (extent <= (double)PROGSG__MOST_SPLIT || !writer->count))
        progsg__options_add(writer, PROGSG__VALUE_COMPLETE);
}

/* ---- Conditions: "if x==first or term and term ..." ---- */

static void progsg__options_term(progsg__options_writer *writer) {
    if (writer->term_count++) {
        progsg__write(&writer->out, " and ");
        return;
    }
    progsg__write(&writer->out, " if %s==", writer->x);
    progsg__config_write_value(&writer->out, writer->first, "'");
    progsg__write(&writer->out, " or ");
}

/* The ID of the parameter in an operand of a directive, unless it is the one being written. */
static const char *progsg__options_id(const progsg__options_writer *writer,
                                      const progsg__directive *directive, int which) {
    int32_t parameter = directive ? directive->operands[which].parameter : -1;
    return parameter < 0 || parameter == writer->parameter
               ? NULL
               : writer->draft->space->parameters[parameter].id;
}

/* Writes that nothing around a region unrolls it, nor tiles it when this is a tile. Returns the
 * number of comparisons. */
static int progsg__options_free(const progsg__options_writer *writer, int32_t region,
                                progsg__writer *out) {
    const progsg__draft *draft = writer->draft;
    int is_merlin = draft->space->target.flow == PROGSG__FLOW_MERLIN, count = 0;
    while ((region = draft->facts->regions[region].parent) >= 0) {
        const progsg__directive *pipeline =
            progsg__generate_owner(draft, region, PROGSG__PARAMETER_PIPELINE);
        const char *mode = progsg__options_id(writer, pipeline, PROGSG__OPERAND_MODE);
        const char *interval = progsg__options_id(writer, pipeline, PROGSG__OPERAND_NUMBER);
        const char *tile = progsg__options_id(
            writer, progsg__generate_owner(draft, region, PROGSG__PARAMETER_TILE),
            PROGSG__OPERAND_NUMBER);
        if (tile && writer->directive->kind == PROGSG__PARAMETER_TILE)
            progsg__write(out, "%s%s==1", count++ ? " and " : "", tile);
        if (progsg__generate_flattens(draft, region))
            progsg__write(out, "%sFalse", count++ ? " and " : "");
        else if (mode)
            progsg__write(out, "%s%s!='%s'", count++ ? " and " : "", mode,
                          is_merlin ? "flatten" : "on");
        else if (interval && !is_merlin)
            progsg__write(out, "%s%s==''", count++ ? " and " : "", interval);
    }
    return count;
}

/* There is a choice when the loop is free at any of its call sites. */
static void progsg__options_ancestors(progsg__options_writer *writer) {
    const progsg__directive *directive = writer->directive;
    int32_t sites = PROGSG__MIN(directive->target_count, (int32_t)PROGSG__OPTIONS_SITES);
    progsg__writer nowhere = progsg__writer_make(NULL, 0);
    for (int32_t t = 0; t < sites; t++)
        if (!progsg__options_free(writer, directive->targets[t], &nowhere)) return;
    for (int32_t t = 0; t < sites; t++) {
        if (!t) progsg__options_term(writer);
        progsg__write(&writer->out, "%s", t ? " or " : sites > 1 ? "(" : "");
        progsg__options_free(writer, directive->targets[t], &writer->out);
    }
    if (sites > 1) progsg__write(&writer->out, ")");
}

/* The conditions that tie a parameter to the others of its own loop. */
static void progsg__options_own_loop(progsg__options_writer *writer, progsg__role role) {
    const progsg__directive *directive = writer->directive;
    const progsg__draft *draft = writer->draft;
    int32_t region = directive->targets[0];
    const progsg__directive *tile = progsg__generate_owner(draft, region, PROGSG__PARAMETER_TILE);
    const char *tile_id = progsg__options_id(writer, tile, PROGSG__OPERAND_NUMBER);
    const char *unroll_id =
        progsg__options_id(writer, progsg__generate_owner(draft, region, PROGSG__PARAMETER_UNROLL),
                           PROGSG__OPERAND_NUMBER);
    if (role == PROGSG__ROLE_PIPELINE && unroll_id) {
        progsg__options_term(writer);
        progsg__write(&writer->out, "%s!='complete'", unroll_id);
    } else if (tile && directive->kind == PROGSG__PARAMETER_UNROLL) {
        progsg__options_term(writer);
        progsg__write(&writer->out, "%s*%s", writer->x, tile_id ? tile_id : "");
        if (!tile_id)
            progsg__write_value(&writer->out, tile->operands[PROGSG__OPERAND_NUMBER].value);
        progsg__write(&writer->out, "<=%.0f",
                      progsg__generate_shape(draft->facts, directive).trips);
    } else if (tile == directive &&
               tile->operands[PROGSG__OPERAND_MODE].parameter == writer->parameter) {
        progsg__options_term(writer);
        progsg__write(&writer->out, "%s", tile_id ? tile_id : "");
        if (!tile_id)
            progsg__write_value(&writer->out, tile->operands[PROGSG__OPERAND_NUMBER].value);
        progsg__write(&writer->out, "%%%s==0", writer->x);
    }
}

/* A later placeholder of a Vitis pragma has a choice only where the first gives it a meaning. */
static void progsg__options_own_pragma(progsg__options_writer *writer, progsg__role role) {
    const progsg__directive *directive = writer->directive;
    const progsg__parameter *gate = &writer->draft->space->parameters[directive->gate];
    if (directive->gate == writer->parameter || directive->pragma->flow != PROGSG__FLOW_VITIS)
        return;
    progsg__options_term(writer);
    progsg__write(
        &writer->out, "%s not in ['','off'%s]", gate->id,
        gate->role == PROGSG__ROLE_PARTITION && role == PROGSG__ROLE_FACTOR ? ",'complete'" : "");
}

static void progsg__options_write(progsg__options_writer *writer) {
    const progsg__directive *directive = writer->directive;
    progsg__role role = writer->draft->space->parameters[writer->parameter].role;
    writer->count = writer->term_count = 0;
    progsg__write(&writer->out, "[%s for %s in [", writer->x, writer->x);
    if (directive->kind == PROGSG__PARAMETER_PARTITION)
        progsg__options_partition(writer, role);
    else if (directive->pragma->flow == PROGSG__FLOW_VITIS)
        progsg__options_vitis_loop(writer, role);
    else
        progsg__options_merlin(writer, role);
    progsg__write(&writer->out, "]");
    if (writer->count > 1) progsg__options_own_pragma(writer, role);
    if (writer->count > 1 && directive->kind != PROGSG__PARAMETER_PARTITION &&
        directive->target_count) {
        progsg__options_own_loop(writer, role);
        progsg__options_ancestors(writer);
    }
    progsg__write(&writer->out, "]");
}

PROGSG__FN void progsg__options_generate(progsg__draft *draft, progsg__code *workspace) {
    progsg_space *space = draft->space;
    progsg__options_writer writer;
    progsg__place nowhere = {NULL, 0, 0};
    memset(&writer, 0, sizeof writer);
    writer.draft = draft;
    writer.x = "x";
    for (int n = 0; progsg__space_find(space, writer.x, strlen(writer.x)) >= 0; n++)
        writer.x = progsg__draft_text(draft->job, "x%d", n);
    for (int32_t p = 0; p < space->parameter_count; p++) {
        progsg__parameter *parameter = &space->parameters[p];
        writer.parameter = p;
        writer.directive = &space->directives[parameter->directive];
        writer.out = progsg__writer_make(NULL, 0);
        progsg__options_write(&writer);
        size_t capacity = writer.out.size + 1;
        writer.out = progsg__writer_make(PROGSG__KEEP(draft->job, char, capacity), capacity);
        progsg__options_write(&writer);
        parameter->options_text = writer.out.data;
        parameter->default_value = writer.first;
        progsg__python_options(draft->job, space, parameter, nowhere, workspace);
    }
}

#endif
