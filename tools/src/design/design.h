/* A design: the tool and device it is for, and what its pragmas ask of each region and array.
 * Both flows use the same slots, and zero always means that no pragma was given. */
#ifndef PROGSG__DESIGN_H
#define PROGSG__DESIGN_H

#include "../graph/facts.h"

typedef enum progsg__tool {
    PROGSG__MERLIN_2018_3,
    PROGSG__MERLIN_2020_2,
    PROGSG__MERLIN_2021_1,
    PROGSG__VITIS_2021_1,
    PROGSG__VITIS_2025_1,
    PROGSG__TOOLS
} progsg__tool;

typedef struct progsg__target {
    progsg__flow flow;
    progsg__tool tool;
    const char *name, *device;
    const char *labelled_device; /* the part with measurements that stands in; NULL: device has */
    int32_t is_zynq;             /* of the two labelled parts, the ZU7EV and not the U200 */
    progsg_area capacity;
    double clock_ns;
    int32_t no_auto, unsafe_math;
} progsg__target;

enum {
    PROGSG__UNSET,
    PROGSG__OFF,
    PROGSG__ON,
    PROGSG__FLATTEN,       /* Merlin's `pipeline flatten` */
    PROGSG__COMPLETE = -1, /* as an unroll factor */
    PROGSG__CYCLIC = 1,    /* kinds of partition */
    PROGSG__BLOCK,
    PROGSG__SPLIT /* `complete` */
};

/* Every field is an int32_t, so that a parameter is a list of offsets into a design. */
typedef struct progsg__region_choice {
    int32_t pipeline;  /* UNSET, OFF, ON or FLATTEN */
    int32_t interval;  /* the II asked for */
    int32_t unroll;    /* a factor or COMPLETE; `off` is 1 */
    int32_t tile;      /* a factor */
    int32_t reduction; /* ON: Merlin may reorder what this loop accumulates */
    int32_t flatten;   /* loop_flatten: UNSET, OFF or ON */
    int32_t inlined;   /* calls: UNSET, OFF or ON */
    int32_t dataflow;  /* ON */
} progsg__region_choice;

typedef struct progsg__array_choice {
    int32_t partition[PROGSG__MAX_DIMS]; /* UNSET, CYCLIC, BLOCK or SPLIT */
    int32_t factor[PROGSG__MAX_DIMS];
    int32_t bundle;    /* Vitis: from 1 for an m_axi port, equal for ports that share one */
    int32_t is_fifo;   /* Vitis: an ap_fifo or axis port */
    int32_t bus_bits;  /* the widest bus allowed */
    int32_t no_burst;  /* ON */
    int32_t cached_in; /* Merlin's `cache`: 1 + the region that holds its transfers */
} progsg__array_choice;

typedef struct progsg__design {
    progsg__region_choice *regions;
    progsg__array_choice *arrays;
    const uint8_t *waived;  /* a dependence: the user declared it false; the same in all designs */
    const uint8_t *reduced; /* a dependence: a `reduction` clause on its loop names its variable */
} progsg__design;

#endif
