/* The analysis's working form of a kernel: one list of SSA nodes in program order, with callees
 * expanded, branches turned into guards, and pointers into (object, subscripts).
 *
 * Lowering builds it without folding anything. Sweeps then fill in what is known of each node, and
 * never add or move one. All of it lives in the job's scratch arena. */
#ifndef PROGSG__IR_H
#define PROGSG__IR_H

#include "facts.h"

enum {
    PROGSG__IR_MAX_NODES = 1 << 18,
    PROGSG__IR_MAX_REGIONS = 4096,
    PROGSG__IR_MAX_DEPTH = 400, /* of statements, expressions and calls together */
    PROGSG__IR_MAX_MOVES = 64,
    PROGSG__IR_MAX_TERMS = 12,
    PROGSG__IR_MAX_TESTS = 8
};

#define PROGSG__IR_OPEN 1e30                /* the end of a range that has none */
#define PROGSG__IR_WHOLE 4503599627370496.0 /* below this, doubles add integers exactly */

/* Bits of `rests`. Each lower one is an argument, and the last of those stands for all the rest. */
#define PROGSG__IR_ASSERTED ((uint64_t)1 << 63)
#define PROGSG__IR_FITTED ((uint64_t)1 << 62) /* to the extent of an array */
#define PROGSG__IR_ARGUMENT(i) ((uint64_t)1 << PROGSG__MIN(i, 61))

typedef struct progsg__ir_node progsg__ir_node;
typedef struct progsg__ir_scope progsg__ir_scope;
typedef struct progsg__ir_object progsg__ir_object;

typedef struct progsg__ir_type {
    progsg__type_kind kind;
    int32_t bits, is_unsigned;
} progsg__ir_type;

/* Data is open-ended whatever its type, so that no trip count comes from a width alone. */
typedef struct progsg__ir_range {
    double low, high;
    int64_t value; /* an exact integer, extended from its type */
    int32_t is_exact;
} progsg__ir_range;

/* offset + the sum of factor * symbol. Symbols are counters or nodes without a form, by rising id.
 */
typedef struct progsg__ir_form {
    double offset;
    int32_t count;
    progsg__ir_node *symbol[PROGSG__IR_MAX_TERMS];
    double factor[PROGSG__IR_MAX_TERMS];
} progsg__ir_form;

/* When code runs, within one iteration of its loop: when the parent does and literal != negated. */
typedef struct progsg__ir_guard {
    const struct progsg__ir_guard *parent; /* NULL: always */
    progsg__ir_node *literal, *holds;      /* holds: the whole conjunction */
    int32_t negated, depth;
} progsg__ir_guard;

/* A scalar's current value during lowering. */
typedef struct progsg__ir_slot {
    progsg__ir_node *value;
    progsg__ir_scope *loop; /* the innermost loop that has touched it */
    const progsg__ir_guard *home;
    const progsg__variable *variable;
} progsg__ir_slot;

typedef struct progsg__ir_access {
    progsg__ir_object *object;
    progsg__ir_node *index[PROGSG__MAX_DIMS], *flat;
    progsg__ir_node *which; /* the tag of the pointer that it goes through */
    int32_t may_spill;      /* reached through a pointer that can run from one row into the next */
    int32_t is_initial;     /* part of a literal initialiser */
    progsg__ir_node *next;  /* the object's next LOAD or STORE */
    uint32_t rewritten;     /* the enclosing loops that store to the object */

    /* Found by each sweep */
    progsg__ir_node *earlier_store, *after;
    const progsg__ir_guard *guard;             /* wider than the node's once it absorbs others */
    progsg__ir_node *absorbed, *next_absorbed; /* stores to its element in the opposite arms */
    int32_t is_dropped;
    int32_t overshoots; /* its extent, whatever the arguments */

    /* Found at the end */
    progsg__ir_form *forms; /* one a dimension; NULL when only the flat subscript is known */
    progsg__ir_node *reduction;
} progsg__ir_access;

typedef enum progsg__ir_kind {
    PROGSG__IR_CONSTANT,
    PROGSG__IR_UNDEFINED,
    PROGSG__IR_INPUT,
    PROGSG__IR_COUNTER,
    PROGSG__IR_PHI,
    PROGSG__IR_EXIT, /* in[0] as `loop` leaves it; in[1] is its last update, if it is a variable */
    PROGSG__IR_LOAD,
    PROGSG__IR_STORE, /* of in[0] */
    PROGSG__IR_CAST,
    PROGSG__IR_OPERATOR,
    PROGSG__IR_SELECT,
    PROGSG__IR_MATH,
    PROGSG__IR_BITS, /* in[0] and in[2] rewired, at position in[1] */
    PROGSG__IR_ASSERT,
    PROGSG__IR_ENTER, /* these two bracket their scope */
    PROGSG__IR_LEAVE
} progsg__ir_kind;

struct progsg__ir_node {
    progsg__ir_kind kind;
    progsg__operator op;
    progsg__builtin builtin;
    progsg__ir_type type;
    int32_t id; /* its position in the list */
    progsg__ir_node *next, *in[3];
    progsg__ir_scope *scope, *loop;
    const progsg__ir_guard *guard; /* of a LOAD or STORE, and of a SELECT that assigns */
    const progsg__expr *expr;
    progsg__ir_access *access;
    progsg__ir_object *object; /* the CONSTANT that stands for it in pointers */

    /* PHI */
    progsg__ir_slot *slot;
    progsg__ir_node *next_phi, *outside, *tested; /* the slot before the loop, and after its test */
    int32_t is_followed;                          /* a pointer was followed through it */
    int32_t is_linear, wraps, carries_data;
    uint64_t carried_rests;
    double step;

    /* Found by each sweep */
    progsg__ir_node *same; /* the node that stands for it; itself if none */
    progsg__ir_range range;
    double promised_low, promised_high; /* by assertions */
    uint64_t given;                     /* not zero: its range is exact, and rests on this */
    const progsg__variable *argument;   /* INPUT */
    progsg__ir_form *form;
    int32_t has_form, may_wrap; /* may_wrap: the form holds only modulo the type */
    int32_t wraps_last; /* the same, but only in its loop's last test, as i does in while (i--) */
    int32_t is_constant, is_index, is_data;
    uint32_t varies;
    uint64_t rests;        /* what its range takes on trust, which the HLS tool cannot know */
    progsg__ir_node *base; /* it is this PHI plus delta */
    double delta;

    /* While loops are stepped through */
    progsg__ir_range now, held, coming;
    uint64_t stamp;

    /* Found at the end */
    int32_t is_live, number, width, first_use;
    const progsg__ir_node *chain;
};

/* A variable, or a field of one. Scalars have slots; arrays and streams have accesses. */
struct progsg__ir_object {
    const progsg__variable *variable;
    const char *name;
    const progsg__type *element;
    const progsg__expr *init; /* set only where it can be read at any time */
    progsg__ir_object *next, *parent, **fields;
    progsg__ir_scope *scope;
    const progsg__ir_guard *home;
    progsg__array_kind kind;
    int32_t dims, serial;
    progsg__ir_node *extent[PROGSG__MAX_DIMS]; /* NULL where it is not declared */
    progsg__ir_node *tag;
    progsg__ir_slot *slots; /* a pointer has one for its target's tag, then one a subscript */
    progsg__ir_node *first_access, *last_access;
    int32_t is_stored; /* other than by a literal initialiser */

    progsg__ir_node *last_store, *last_load; /* during a sweep */
    int32_t is_live, number, dropped_dims;
    double length[PROGSG__MAX_DIMS];
};

typedef struct progsg__ir_address {
    progsg__ir_object *object; /* the first that it may point to; NULL for a null pointer */
    progsg__ir_node *which;    /* the target's tag */
    progsg__ir_node *index[PROGSG__MAX_DIMS];
    int32_t may_spill;
} progsg__ir_address;

/* A number, or else a pointer or the place of a struct, array or stream. */
typedef struct progsg__ir_value {
    progsg__ir_node *number;
    const progsg__ir_address *address;
} progsg__ir_value;

/* One of the conditions that must all hold for a loop to go on. */
typedef struct progsg__ir_test {
    progsg__ir_node *node; /* it must equal `wanted` */
    int32_t wanted;
    int32_t extra;     /* 1 when the iteration that fails it has run all the same */
    int32_t is_linear; /* it is rest + slope * iteration > 0, where the loop does not change rest */
    int32_t is_unequal; /* with != in place of > */
    double slope;
    progsg__ir_form rest;
} progsg__ir_test;

/* What may become a region. */
struct progsg__ir_scope {
    progsg__region region;
    progsg__ir_scope *parent, *next, *previous, *first_arm;
    progsg__ir_scope *loop;        /* the innermost around its body; the kernel's scope if none */
    progsg__ir_scope *home;        /* the nearest that is or holds a region */
    const progsg__ir_guard *guard; /* on entry */
    progsg__ir_node *enter, *leave;
    const progsg__ir_object *initialises;
    int32_t is_region, is_open, is_dead, is_kept, number, first_alternative;

    /* Loops */
    progsg__ir_node *counter, *phis;
    progsg__ir_node *test, *again; /* before and after the body; NULL: true */
    int32_t has_break;
    progsg__ir_test *tests;
    int32_t test_count, has_more_tests;
    const progsg__ir_test *bound; /* ties its last iteration to values from outside */
    double least, most, limit;    /* trips; limit is what was settled on */
    double at;                    /* the iteration, while it is stepped through */
    uint64_t rests;
};

/* A jump whose target lowering has not reached yet. */
typedef struct progsg__ir_jump {
    const progsg__stmt *stmt;
    const progsg__ir_guard *guard;
    const progsg__ir_scope *loop;
    struct progsg__ir_jump *next;
} progsg__ir_jump;

typedef struct progsg__ir_binding {
    const progsg__variable *variable;
    const progsg__ir_object *object;
    const progsg__ir_scope *scope;
    int32_t first_dim;
} progsg__ir_binding;

/* A pointer that a loop moves to another array, as when two buffers are swapped. */
typedef struct progsg__ir_move {
    const progsg__stmt *loop;
    const progsg__variable *pointer, *array;
} progsg__ir_move;

typedef struct progsg__ir {
    progsg__job *job;
    const progsg__unit *unit;
    const progsg_parse_options *options;
    progsg__facts *facts;
    progsg__ir_node *last, *zero, *undefined, **arguments;
    progsg__ir_scope *kernel, *last_scope;
    progsg__ir_object *objects, *last_object;
    progsg__ir_binding *bindings;
    int32_t node_count, region_count, binding_count;

    /* Lowering */
    progsg__ir_scope *scope;
    const progsg__ir_guard *guard; /* NULL in code that cannot be reached */
    progsg__ir_object **variables, *result;
    progsg__ir_jump *jumps;
    const progsg__function *function;
    const progsg__expr *expr;
    progsg__place place;
    int32_t depth, is_initial;
    int64_t visits;
    progsg__ir_move *moves;
    int32_t move_count, known_moves; /* known: those that an earlier lowering found */

    /* Sweeps */
    progsg__ir_node **table;
    uint32_t table_mask;
    int32_t sweeps;
    uint64_t digest;
    uint32_t pinned; /* the levels whose loops stand at one iteration */
    uint64_t stamp;
    int64_t work;
} progsg__ir;

PROGSG__FN progsg__ir_type progsg__ir_integer_type(int32_t bits, int32_t is_unsigned) {
    progsg__ir_type type = {PROGSG__TYPE_INT, bits, is_unsigned};
    return type;
}

PROGSG__FN progsg__ir_type progsg__ir_type_of(const progsg__type *from) {
    progsg__ir_type type = {from->kind, from->bits, from->is_unsigned};
    return type;
}

PROGSG__FN int progsg__ir_is_truth(progsg__ir_type type) {
    return type.kind == PROGSG__TYPE_INT && type.bits == 1 && type.is_unsigned;
}

PROGSG__FN int progsg__ir_is_comparison(const progsg__ir_node *node) {
    return node->kind == PROGSG__IR_OPERATOR && node->op >= PROGSG__DO_LT &&
           node->op <= PROGSG__DO_NE;
}

/* Operand k after simplification, or NULL. */
PROGSG__FN progsg__ir_node *progsg__ir_in(const progsg__ir_node *node, int k) {
    return node->in[k] ? node->in[k]->same : NULL;
}

/* Whether the HLS tool can tell that a node has this value. */
PROGSG__FN int progsg__ir_equals(const progsg__ir_node *node, double value) {
    return node && node->same->is_constant && node->same->range.is_exact &&
           node->same->range.low == value;
}

/* The mask of every loop around a scope's body. */
PROGSG__FN uint32_t progsg__ir_levels(const progsg__ir_scope *scope) {
    return (1u << scope->region.levels) - 1;
}

PROGSG__FN uint32_t progsg__ir_level_bit(const progsg__ir_scope *loop) {
    return 1u << loop->region.levels >> 1;
}

PROGSG__FN int progsg__ir_inside(const progsg__ir_scope *scope, const progsg__ir_node *node) {
    return node && node->id > scope->enter->id && node->id < scope->leave->id;
}

PROGSG__FN uint64_t progsg__ir_mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15u;
    return (hash ^ hash >> 29) + 1;
}

PROGSG__FN uint64_t progsg__ir_mix_real(uint64_t hash, double value) {
    uint64_t bits = 0;
    if (value != 0) memcpy(&bits, &value, sizeof bits);
    return progsg__ir_mix(hash, bits ^ bits >> 32);
}

PROGSG__NORETURN PROGSG__FN void progsg__ir_refuse(progsg__ir *ir, const char *message) {
    progsg__fail(ir->job, PROGSG_UNSUPPORTED, &ir->place, "%s", message);
}

PROGSG__NORETURN PROGSG__FN void progsg__ir_too_large(progsg__ir *ir, int limit, const char *what) {
    progsg__fail(ir->job, PROGSG_OVER_LIMIT, &ir->place,
                 "with its calls expanded, the kernel has more than %d %s; estimate a smaller part "
                 "of it with --top",
                 limit, what);
}

/* Brackets each recursive step of lowering, with ir->depth-- after it. */
PROGSG__FN void progsg__ir_descend(progsg__ir *ir) {
    if (++ir->depth > PROGSG__IR_MAX_DEPTH)
        progsg__ir_too_large(ir, PROGSG__IR_MAX_DEPTH, "levels of calls, blocks and expressions");
    if (++ir->visits > 16 * (int64_t)PROGSG__IR_MAX_NODES)
        progsg__ir_too_large(ir, PROGSG__IR_MAX_NODES, "operations");
}

PROGSG__FN progsg__ir_node *progsg__ir_insert(progsg__ir *ir, progsg__ir_node *previous,
                                              progsg__ir_kind kind, progsg__ir_type type) {
    if (++ir->node_count > PROGSG__IR_MAX_NODES)
        progsg__ir_too_large(ir, PROGSG__IR_MAX_NODES, "operations");
    progsg__ir_node *node = PROGSG__TEMP(ir->job, progsg__ir_node, 1);
    node->kind = kind;
    node->type = type;
    node->same = node;
    node->expr = ir->expr;
    node->number = node->first_use = -1;
    node->range.low = node->promised_low = -PROGSG__IR_OPEN;
    node->range.high = node->promised_high = PROGSG__IR_OPEN;
    node->scope = previous == ir->last ? ir->scope : previous->scope;
    if (previous == ir->last) ir->last = node;
    if (!previous) return node;
    node->next = previous->next;
    previous->next = node;
    return node;
}

PROGSG__FN progsg__ir_node *progsg__ir_add(progsg__ir *ir, progsg__ir_kind kind,
                                           progsg__ir_type type, progsg__ir_node *a,
                                           progsg__ir_node *b, progsg__ir_node *c) {
    progsg__ir_node *node = progsg__ir_insert(ir, ir->last, kind, type);
    node->in[0] = a;
    node->in[1] = b;
    node->in[2] = c;
    return node;
}

PROGSG__FN progsg__ir_node *progsg__ir_operator(progsg__ir *ir, progsg__operator op,
                                                progsg__ir_type type, progsg__ir_node *a,
                                                progsg__ir_node *b) {
    progsg__ir_node *node = progsg__ir_add(ir, PROGSG__IR_OPERATOR, type, a, b, NULL);
    node->op = op;
    if (progsg__ir_is_comparison(node)) node->type = progsg__ir_integer_type(1, 1);
    return node;
}

/* Arithmetic on subscripts, and comparisons. */
PROGSG__FN progsg__ir_node *progsg__ir_long(progsg__ir *ir, progsg__operator op, progsg__ir_node *a,
                                            progsg__ir_node *b) {
    if (a == ir->zero && op == PROGSG__DO_ADD) return b;
    if (a == ir->zero && op == PROGSG__DO_MUL) return a;
    return progsg__ir_operator(ir, op, progsg__ir_integer_type(64, 0), a, b);
}

PROGSG__FN void progsg__ir_assume(progsg__ir *ir, progsg__place place, const char *text) {
    progsg__facts *facts = ir->facts;
    for (int32_t i = 0; i < facts->assumption_count; i++) {
        const progsg__assumption *known = &facts->assumptions[i];
        if (known->place.offset == place.offset && strcmp(known->text, text) == 0) return;
    }
    progsg__assumption *item = PROGSG__APPEND(ir->job, &ir->job->keep, progsg__assumption,
                                              facts->assumptions, facts->assumption_count);
    item->place = place;
    item->text = progsg__keep_text(ir->job, text, strlen(text));
}

/* The clause with this key, or NULL. */
PROGSG__FN const progsg__clause *progsg__ir_clause(const progsg__pragma *pragma, const char *key) {
    for (int32_t i = 0; i < pragma->clause_count; i++)
        if (strcmp(pragma->clauses[i].key, key) == 0) return &pragma->clauses[i];
    return NULL;
}

#endif
