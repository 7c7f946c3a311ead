/* What analysis knows about a kernel, whatever its pragmas: operations in SSA form, a tree of
 * regions, arrays with their accesses, and dependences.
 *
 * Callees are expanded at each call site. Constants are folded, equal operations are shared and
 * dead ones dropped. Indices refer to the arrays of progsg__facts, and -1 is none. A *level* counts
 * enclosing loops from 0, the outermost, across calls; a *mask* has one bit a level. */
#ifndef PROGSG__FACTS_H
#define PROGSG__FACTS_H

#include "../front/syntax.h"

enum { PROGSG__MAX_LEVELS = 16, PROGSG__MAX_DIMS = 6 };

typedef enum progsg__opcode {
    PROGSG__OP_CONSTANT,
    PROGSG__OP_INPUT,   /* a scalar argument, or a value from an earlier run */
    PROGSG__OP_COUNTER, /* its loop's iteration number */
    PROGSG__OP_PHI,     /* a scalar that its loop carries: in[0] at first, then in[1], a later op */
    PROGSG__OP_LOAD,    /* in[0]: the part of the address that is not affine, or -1 */
    PROGSG__OP_STORE,   /* in[0]: as for LOAD; in[1]: the value; in[2]: the condition, or -1 */
    PROGSG__OP_ADD,     /* subtraction too */
    PROGSG__OP_MUL,
    PROGSG__OP_DIV, /* remainder too */
    PROGSG__OP_SHIFT,
    PROGSG__OP_LOGIC,
    PROGSG__OP_COMPARE,
    PROGSG__OP_SELECT,  /* in[0] ? in[1] : in[2] */
    PROGSG__OP_CONVERT, /* to or from floating point */
    PROGSG__OP_WIRE,    /* needs no logic: constant shifts, bit ranges, a float's sign */
    PROGSG__OP_SQRT,
    PROGSG__OP_EXP,
    PROGSG__OP_LOG,
    PROGSG__OP_POW,
    PROGSG__OP_TRIG,
    PROGSG__OP_ROUND,
    PROGSG__OP_CODES
} progsg__opcode;

/* Operations stand in program order, so each region's are contiguous, its descendants' among
 * them, and operands come before their users but for a PHI's in[1]. */
typedef struct progsg__op {
    progsg__opcode code;
    int32_t is_float, bits; /* of a comparison: its operands' */
    int32_t region;
    int32_t in[3];
    int32_t after;   /* LOAD: the last earlier store that may write its element in this iteration */
    int32_t access;  /* LOAD and STORE */
    uint32_t varies; /* the enclosing loops whose iterations give it different values */
    int32_t is_index; /* a function of counters and constants alone: unrolling makes it constant */
    double constant;  /* CONSTANT */
    const progsg__expr *expr; /* where it came from; may be NULL */
} progsg__op;

typedef enum progsg__region_kind {
    PROGSG__REGION_KERNEL, /* region 0 */
    PROGSG__REGION_LOOP,
    PROGSG__REGION_CALL, /* only of a function that has loops or pragmas, or calls one */
    PROGSG__REGION_ARM   /* of an if or switch, only when it holds another region */
} progsg__region_kind;

/* Regions stand in preorder: the descendants of r are r + 1 up to, not including, end. */
typedef struct progsg__region {
    progsg__region_kind kind;
    int32_t parent, end;
    int32_t levels; /* loops around its body, itself included: a loop's level is levels - 1 */
    int32_t first_op, end_op;
    int32_t first_access, end_access;
    int32_t first_dependence, end_dependence; /* those that this loop carries */
    int32_t first_arm;                /* ARM: the first region among its alternatives, or itself */
    const progsg__stmt *loop;         /* NULL for memcpy, memset and array initialisers */
    const progsg__function *function; /* whose code it is; CALL: the callee */
    const char *name;                 /* a label, else the counter's, callee's or array's name */
    progsg__place place;
    int32_t statements; /* directly in it */

    /* Loops; other regions have one trip. HLS tools report latency at the largest count. */
    double trips, trips_min, trips_mean;
    int32_t is_constant;  /* the count is the same in every run, and the compiler can tell */
    int32_t is_assumed;   /* it rests on something listed in the assumptions */
    int32_t is_canonical; /* a for loop with a counter, a constant step and an invariant bound */
    int32_t starts_constant;
    int64_t step;
    int32_t has_jump; /* break, continue, goto or return leaves its body early */
    int32_t is_copy;  /* memcpy, memset or an initialiser */
} progsg__region;

typedef enum progsg__array_kind {
    PROGSG__ARRAY_PORT, /* an argument of the top function */
    PROGSG__ARRAY_LOCAL,
    PROGSG__ARRAY_STATIC, /* a global or static that the kernel writes, or that is not constant */
    PROGSG__ARRAY_TABLE,  /* constant */
    PROGSG__ARRAY_STREAM
} progsg__array_kind;

/* Each scalar or array field of a struct is an array of its own. Only accessed arrays are kept. */
typedef struct progsg__array {
    progsg__array_kind kind;
    const progsg__variable *variable;
    const char *name;
    int32_t region; /* where it is declared */
    int32_t is_float, bits;
    int32_t in_struct;
    int32_t dims;
    int64_t extent[PROGSG__MAX_DIMS]; /* leftmost first; at least 1 */
    double elements;
    int32_t is_read, is_written;
    const int32_t *accesses; /* in program order */
    int32_t access_count;
} progsg__array;

/* offset + the sum of stride[level] * (that loop's iteration number, from 0) + an unknown part. */
typedef struct progsg__subscript {
    int64_t offset;
    int64_t stride[PROGSG__MAX_LEVELS];
    int32_t unknown;    /* 0: none; equal numbers mean equal values; negative: a stream's word */
    uint32_t irregular; /* the loops that change the unknown part */
} progsg__subscript;

typedef struct progsg__access {
    int32_t array, op, region, is_store;
    int32_t repeats;                     /* further loads in the source that it stands for */
    int32_t is_guarded;                  /* under a condition inside its region */
    uint32_t varies;                     /* the loops that change its address */
    progsg__subscript flat;              /* in elements */
    const progsg__subscript *subscripts; /* one a dimension */
} progsg__access;

typedef enum progsg__dependence_kind {
    PROGSG__DEPENDENCE_FLOW, /* a later iteration reads what an earlier one wrote */
    PROGSG__DEPENDENCE_ANTI,
    PROGSG__DEPENDENCE_OUTPUT
} progsg__dependence_kind;

/* Carried by one loop, with all loops outside it at the same iteration. A scalar's is a FLOW from
 * a PHI's in[1] to the PHI. Streams, and arrays declared inside the loop, have none. Where an array
 * has many in one loop, those with the shortest distances and the longest paths stand for the rest.
 */
typedef struct progsg__dependence {
    progsg__dependence_kind kind;
    int32_t region;
    int32_t array;                    /* -1 for a scalar */
    const progsg__variable *variable; /* the scalar, or the array's; NULL for a call's result */
    int32_t from, to;                 /* ops: in the earlier and in the later iteration */
    int32_t distance;                 /* the smallest possible, in iterations; at least 1 */
    int32_t is_exact;                 /* proven, at that one distance */
    int32_t is_fixed;   /* a scalar, or one subscript that only inner loops change, if any */
    int32_t is_covered; /* FLOW: the reading iteration always writes the element first itself */
    /* FLOW, fixed: the ADD, MUL, LOGIC or SELECT op that accumulates, or -1. A minimum or maximum
     * that a guarded store keeps has its COMPARE. */
    int32_t reduction;
} progsg__dependence;

/* A name that an array has in some function: its own variable, or a parameter bound to it. */
typedef struct progsg__alias {
    const progsg__variable *variable;
    int32_t array;
    int32_t region;    /* the one in which the name holds */
    int32_t first_dim; /* the array's dimension that is the name's first */
} progsg__alias;

typedef struct progsg__facts {
    const progsg__unit *unit;
    progsg__op *ops;
    progsg__region *regions;
    progsg__array *arrays;
    progsg__access *accesses;
    progsg__dependence *dependences;
    progsg__alias *aliases;
    progsg__assumption *assumptions;
    int32_t op_count, region_count, array_count, access_count;
    int32_t dependence_count, alias_count, assumption_count;
} progsg__facts;

/* The model has one row for each region, then one for each array. */
PROGSG__FN int32_t progsg__row_count(const progsg__facts *facts) {
    return facts->region_count + facts->array_count;
}

#endif
