/* A plan: what the flow rules expect the tool to build from a design, one row for each region and
 * then each array. The design's first estimate is the sum of its rows' costs: overlap and sharing
 * are already in them. The model corrects each cost by a factor. */
#ifndef PROGSG__PLAN_H
#define PROGSG__PLAN_H

#include "design.h"

/* Raise it whenever a rule or a feature changes: a blob corrects one version only. */
enum { PROGSG__RULES_VERSION = 2 };

enum { PROGSG__CYCLES, PROGSG__LUT, PROGSG__FF, PROGSG__DSP, PROGSG__BRAM, PROGSG__COSTS };

typedef enum progsg__style {
    PROGSG__STYLE_SEQUENTIAL,
    PROGSG__STYLE_PIPELINED,
    PROGSG__STYLE_UNROLLED,  /* completely, into its parent's body */
    PROGSG__STYLE_FLATTENED, /* merged with the pipelined loop inside it */
    PROGSG__STYLE_STAGED     /* its parts overlap: a coarse pipeline, or dataflow */
} progsg__style;

typedef enum progsg__limit {
    PROGSG__LIMIT_NONE,
    PROGSG__LIMIT_RECURRENCE, /* culprit is a dependence */
    PROGSG__LIMIT_PORTS,      /* culprit is an array */
    PROGSG__LIMIT_REQUEST     /* the II that was asked for */
} progsg__limit;

typedef struct progsg__row {
    double cost[PROGSG__COSTS]; /* its own, without its descendants'; never negative */

    /* Regions */
    progsg__style style;
    double unroll, iterations; /* the effective factor, and the trips left after it */
    double tile;               /* the effective factor; 1 when it is not tiled */
    double interval, depth;    /* the II when pipelined; cycles of one iteration */
    progsg__limit limit;
    int32_t culprit;
    const char *refusal; /* why the tool will refuse or drop a pragma here; NULL if it will not */

    /* Arrays */
    double banks, bus_bits, buffer_elements;
    int32_t home; /* the region that holds its transfers, or -1 */
} progsg__row;

typedef struct progsg__plan {
    progsg__row *rows;
    double least[PROGSG__COSTS]; /* physical lower bounds on the totals */
    int32_t extrapolated;        /* it uses something that no label covers */
    int32_t refusals;            /* regions whose refusal fails the run */
} progsg__plan;

#endif
