/* A design space: directives, the parameters that they leave open, and conditions among those.
 *
 * A point holds one value (see value.h) for each parameter, and parameters stand in the order of
 * their IDs, as in a key. Nothing here allocates, except progsg__design_create, or changes the
 * space. create.h makes spaces, point.h reads and writes keys, and match.h fits partitions. */
#ifndef PROGSG__SPACE_H
#define PROGSG__SPACE_H

#include "condition.h"

typedef enum progsg__parameter_kind {
    PROGSG__PARAMETER_PIPELINE,
    PROGSG__PARAMETER_UNROLL, /* Merlin's `parallel` too */
    PROGSG__PARAMETER_TILE,
    PROGSG__PARAMETER_PARTITION,
    PROGSG__PARAMETER_OTHER /* an II; as a directive, one that no point changes */
} progsg__parameter_kind;

/* An option is allowed when any of its guards holds. */
typedef struct progsg__guard {
    const progsg__code *code; /* NULL: always */
    double option;            /* the value of the comprehension's variable */
    const struct progsg__guard *next;
} progsg__guard;

typedef struct progsg__parameter {
    const char *id;
    progsg__parameter_kind kind;
    int32_t *regions; /* every call site's copy of its loop or function; none for a partition */
    int32_t region_count;
    int32_t array;    /* a partition's first array, else -1 */
    int32_t *options; /* values, in order */
    int32_t option_count;
    int32_t default_value;

    progsg__role role;
    int32_t directive;            /* the first that holds it */
    const progsg__guard **guards; /* one list for each option */
    const char *options_text;     /* the Python that they came from */

    /* Guards are checked with the last in order of the parameters that they concern: their own,
     * except in a cycle. This lists the parameters whose guards go with this one; -1 ends. */
    int32_t first_check, next_check;
} progsg__parameter;

/* A directive's operands. A tile's MODE is its parallel_factor, and a pipeline's NUMBER its II. */
enum { PROGSG__OPERAND_MODE, PROGSG__OPERAND_NUMBER, PROGSG__OPERAND_DIM, PROGSG__OPERANDS };

typedef struct progsg__operand {
    const progsg__clause *clause; /* NULL when it is not given */
    progsg__role role;
    int32_t parameter; /* -1: it is value */
    int32_t value;
} progsg__operand;

typedef enum progsg__origin {
    PROGSG__ORIGIN_SOURCE,
    PROGSG__ORIGIN_TCL,
    PROGSG__ORIGIN_GENERATED,
    PROGSG__ORIGIN_IMPLIED /* by another directive, so never written out */
} progsg__origin;

/* A pragma with what it governs. Those from Tcl and generated ones have pragmas made for them. */
typedef struct progsg__directive {
    progsg__parameter_kind kind;
    progsg__origin origin;
    const progsg__pragma *pragma;
    const progsg__function *function;
    const progsg__stmt *loop;         /* NULL: it is the function's */
    const progsg__variable *variable; /* the one that it names, if any */
    progsg__operand operands[PROGSG__OPERANDS];
    int32_t gate;          /* its first placeholder's parameter, or -1 when it has none */
    int32_t is_overridden; /* by one from Tcl */
    int32_t *targets;      /* regions; for a partition, aliases */
    int32_t target_count;
} progsg__directive;

struct progsg_space {
    progsg__arena arena;
    const progsg_kernel *kernel;
    const progsg__facts *facts; /* the kernel's, with the distances that directives promise */
    progsg__target target;
    const char *part; /* as Vitis's set_part takes it */
    progsg__parameter *parameters;
    int32_t parameter_count;
    int32_t *order; /* whether an option is allowed depends only on parameters earlier in this */
    progsg__directive *directives; /* a later one overrides an earlier one */
    int32_t directive_count;
    progsg__design fixed; /* what directives of kind OTHER set */
    progsg_note *notes;
    int32_t note_count;
};

/* ---- Points ---- */

/* The parameter with this ID, or -1. */
PROGSG__FN int32_t progsg__space_find(const progsg_space *space, const char *id, size_t size) {
    for (int32_t low = 0, high = space->parameter_count; low < high;) {
        int32_t middle = low + (high - low) / 2;
        int order = strncmp(space->parameters[middle].id, id, size);
        if (order == 0 && !space->parameters[middle].id[size]) return middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

/* The index of a value among the options, or -1. */
PROGSG__FN int32_t progsg__option_index(const progsg__parameter *parameter, int32_t value) {
    for (int32_t i = 0; i < parameter->option_count; i++)
        if (parameter->options[i] == value) return i;
    return -1;
}

static int progsg__space_guards_hold(const progsg__parameter *parameter, int32_t value,
                                     const progsg__trial *trial) {
    int32_t index = progsg__option_index(parameter, value);
    const progsg__guard *guard = index < 0 ? NULL : parameter->guards[index];
    while (guard && guard->code && progsg__condition_run(guard->code, guard->option, trial) == 0)
        guard = guard->next;
    return guard != NULL;
}

/* Whether value is an option that the point's parameters earlier in the order allow. */
PROGSG__FN int progsg__space_allows(const progsg_space *space, const int32_t *point,
                                    int32_t parameter, int32_t value) {
    const progsg__parameter *all = space->parameters;
    progsg__trial trial = {point, parameter, value};
    if (progsg__option_index(&all[parameter], value) < 0) return 0;
    for (int32_t p = all[parameter].first_check; p >= 0; p = all[p].next_check)
        if (!progsg__space_guards_hold(&all[p], progsg__trial_value(&trial, p), &trial)) return 0;
    return 1;
}

PROGSG__FN int progsg__space_satisfied(const progsg_space *space, const int32_t *point) {
    for (int32_t p = 0; p < space->parameter_count; p++)
        if (!progsg__space_allows(space, point, p, point[p])) return 0;
    return 1;
}

/* AutoDSE's rule, in order: a number that is not allowed moves to the nearest that is, the first
 * on ties, and a word to the default. Returns 0 if some parameter has no allowed option. */
PROGSG__FN int progsg__space_repair(const progsg_space *space, int32_t *point) {
    for (int32_t i = 0; i < space->parameter_count; i++) {
        int32_t p = space->order[i], best = point[p], best_distance = INT32_MAX;
        const progsg__parameter *parameter = &space->parameters[p];
        if (progsg__space_allows(space, point, p, point[p])) continue;
        for (int32_t o = 0; o < parameter->option_count; o++) {
            int32_t value = parameter->options[o];
            int32_t distance = value >= 0 && point[p] >= 0
                                   ? abs(value - point[p])
                                   : PROGSG__MAX_FACTOR + 1 + (value != parameter->default_value);
            if (distance < best_distance && progsg__space_allows(space, point, p, value))
                best = value, best_distance = distance;
        }
        if (best_distance == INT32_MAX) return 0;
        point[p] = best;
    }
    return 1;
}

/* The number of points before conditions rule any out; at most 1e300. */
PROGSG__FN double progsg__space_size(const progsg_space *space) {
    double size = 1;
    for (int32_t p = 0; p < space->parameter_count; p++)
        size = PROGSG__MIN(size * space->parameters[p].option_count, 1e300);
    return size;
}

/* Orders two points as strcmp orders their keys. */
PROGSG__FN int progsg__space_compare(const progsg_space *space, const int32_t *a,
                                     const int32_t *b) {
    for (int32_t p = 0; p < space->parameter_count; p++) {
        if (a[p] == b[p]) continue;
        char left[24], right[24];
        progsg__writer out = progsg__writer_make(left, sizeof left);
        progsg__write_value(&out, a[p]);
        out = progsg__writer_make(right, sizeof right);
        progsg__write_value(&out, b[p]);
        return strcmp(left, right);
    }
    return 0;
}

/* ---- Designs ---- */

PROGSG__FN int32_t progsg__operand_value(const progsg__directive *directive, int which,
                                         const int32_t *point) {
    const progsg__operand *operand = &directive->operands[which];
    return operand->parameter < 0 ? operand->value : point[operand->parameter];
}

/* Whether the point leaves the directive out altogether. */
PROGSG__FN int progsg__directive_absent(const progsg__directive *directive, const int32_t *point) {
    if (directive->gate < 0 || directive->pragma->flow != PROGSG__FLOW_VITIS) return 0;
    if (point[directive->gate] == PROGSG__VALUE_NA) return 1;
    if (directive->kind == PROGSG__PARAMETER_PARTITION)
        return progsg__operand_value(directive, PROGSG__OPERAND_MODE, point) == PROGSG__VALUE_OFF;
    return directive->origin == PROGSG__ORIGIN_GENERATED && point[directive->gate] == 1;
}

static void progsg__design_loop(progsg__region_choice *choice, progsg__parameter_kind kind,
                                int32_t mode, int32_t number) {
    if (kind == PROGSG__PARAMETER_PIPELINE) {
        choice->pipeline = mode == PROGSG__VALUE_OFF       ? PROGSG__OFF
                           : mode == PROGSG__VALUE_FLATTEN ? PROGSG__FLATTEN
                                                           : PROGSG__ON;
        choice->interval = mode == PROGSG__VALUE_OFF ? 0 : PROGSG__MAX(number, 0);
    } else if (kind == PROGSG__PARAMETER_UNROLL) {
        choice->unroll = mode == PROGSG__VALUE_OFF ? 1
                         : number > 0              ? number
                                                   : (int32_t)PROGSG__COMPLETE;
    } else {
        choice->tile = mode > 0 ? PROGSG__MAX(number / mode, 1) : number;
        if (mode > 0) choice->unroll = mode;
    }
}

/* The dimensions of alias's array that a partition's dim names: *first up to the result. */
PROGSG__FN int32_t progsg__partition_dims(const progsg__facts *facts, const progsg__alias *alias,
                                          int32_t dim, int32_t *first) {
    int32_t dims = facts->arrays[alias->array].dims;
    *first = alias->first_dim + PROGSG__MAX(dim - 1, 0);
    return dim == 0 ? dims : PROGSG__MIN(*first + 1, dims);
}

static void progsg__design_partition(progsg__design *design, const progsg__facts *facts,
                                     const progsg__alias *alias, const int32_t *values) {
    progsg__array_choice *choice = &design->arrays[alias->array];
    int32_t mode = values[PROGSG__OPERAND_MODE], word = progsg__value_word(mode), d;
    int32_t factor = word != mode ? progsg__value_banks(mode) : values[PROGSG__OPERAND_NUMBER];
    int32_t type = word == PROGSG__VALUE_OFF      ? PROGSG__UNSET
                   : word == PROGSG__VALUE_CYCLIC ? PROGSG__CYCLIC
                   : word == PROGSG__VALUE_BLOCK  ? PROGSG__BLOCK
                                                  : PROGSG__SPLIT;
    int has_factor = type == PROGSG__CYCLIC || type == PROGSG__BLOCK;
    for (int32_t end = progsg__partition_dims(facts, alias, values[PROGSG__OPERAND_DIM], &d);
         d < end; d++) {
        choice->partition[d] = type;
        choice->factor[d] = has_factor ? PROGSG__MAX(factor, 1) : 0;
    }
}

/* Storage for one design, in job->keep. */
PROGSG__FN progsg__design progsg__design_create(progsg__job *job, const progsg_space *space) {
    progsg__design design = space->fixed;
    design.regions = PROGSG__KEEP(job, progsg__region_choice, space->facts->region_count);
    design.arrays = PROGSG__KEEP(job, progsg__array_choice, space->facts->array_count);
    return design;
}

PROGSG__FN void progsg__design_set(progsg__design *design, const progsg_space *space,
                                   const int32_t *point) {
    const progsg__facts *facts = space->facts;
    memcpy(design->regions, space->fixed.regions,
           (size_t)facts->region_count * sizeof *design->regions);
    memcpy(design->arrays, space->fixed.arrays,
           (size_t)facts->array_count * sizeof *design->arrays);
    for (int32_t d = 0; d < space->directive_count; d++) {
        const progsg__directive *directive = &space->directives[d];
        int32_t values[PROGSG__OPERANDS];
        if (directive->kind == PROGSG__PARAMETER_OTHER || directive->is_overridden ||
            progsg__directive_absent(directive, point))
            continue;
        for (int i = 0; i < PROGSG__OPERANDS; i++)
            values[i] = progsg__operand_value(directive, i, point);
        for (int32_t t = 0; t < directive->target_count; t++) {
            int32_t target = directive->targets[t];
            if (directive->kind == PROGSG__PARAMETER_PARTITION)
                progsg__design_partition(design, facts, &facts->aliases[target], values);
            else
                progsg__design_loop(&design->regions[target], directive->kind,
                                    values[PROGSG__OPERAND_MODE], values[PROGSG__OPERAND_NUMBER]);
        }
    }
}

#endif
