/* A design in; out, its pragma values as words that the encoders can read.
 *
 * Every row has three slots, whatever its pragmas: a region's say how it is pipelined, how it is
 * replicated and how it is restructured; an array's how its last dimension is split, how the others
 * are, and how it is connected. A slot holds a word and a magnitude. */
#ifndef PROGSG__SLOTS_H
#define PROGSG__SLOTS_H

#include "../design/design.h"
#include "../graph/cdfg.h"

enum { PROGSG__ROW_SLOTS = 3 };

/* The words of slots and captions, which the source's own tokens never are. */
/* clang-format off */
static const char *const progsg__extra_words[] = {
    /* Regions' slots */
    "no_pipeline", "pipeline.off", "pipeline", "pipeline.flatten", "dataflow",
    "no_parallel", "parallel", "parallel.reduction", "inline.off", "inline",
    "no_tile", "loop_flatten.off", "loop_flatten", "tile",
    /* Arrays' slots */
    "no_partition", "cyclic", "block", "complete",
    "no_outer_partition", "outer.cyclic", "outer.block", "outer.complete",
    "no_interface", "m_axi", "fifo",
    /* Captions: by progsg__region_kind, then by progsg__array_kind */
    "kernel", "loop", "call", "branch", "port", "local", "static", "table", "stream",
    "varying", "recurrence", "reduction", "operations", "accesses", "bits", "end"};

enum {
    PROGSG__EXTRA_PIPELINE, PROGSG__EXTRA_DATAFLOW = PROGSG__EXTRA_PIPELINE + 4,
    PROGSG__EXTRA_NO_PARALLEL, PROGSG__EXTRA_PARALLEL, PROGSG__EXTRA_PARALLEL_REDUCTION,
    PROGSG__EXTRA_INLINE_OFF, PROGSG__EXTRA_INLINE,
    PROGSG__EXTRA_NO_TILE, PROGSG__EXTRA_TILE = PROGSG__EXTRA_NO_TILE + 3,
    PROGSG__EXTRA_PARTITION, PROGSG__EXTRA_OUTER = PROGSG__EXTRA_PARTITION + 4,
    PROGSG__EXTRA_NO_INTERFACE = PROGSG__EXTRA_OUTER + 4, PROGSG__EXTRA_AXI, PROGSG__EXTRA_FIFO,
    PROGSG__EXTRA_REGION, PROGSG__EXTRA_ARRAY = PROGSG__EXTRA_REGION + 4,
    PROGSG__EXTRA_VARYING = PROGSG__EXTRA_ARRAY + 5, PROGSG__EXTRA_RECURRENCE,
    PROGSG__EXTRA_REDUCTION, PROGSG__EXTRA_OPERATIONS, PROGSG__EXTRA_ACCESSES, PROGSG__EXTRA_BITS,
    PROGSG__EXTRA_END
};
/* clang-format on */

/* A term's word is one of progsg__token_words, or the blank after them, or an extra one. */
enum { PROGSG__BLANK = PROGSG__COUNT(progsg__token_words), PROGSG__FIRST_EXTRA };

typedef struct progsg__term {
    int32_t word;
    float magnitude; /* of an extra word: log2(its number) / 4, or 0 if it has none */
} progsg__term;

PROGSG__FN progsg__term progsg__term_extra(int32_t extra, double number) {
    progsg__term term = {PROGSG__FIRST_EXTRA + extra, 0};
    if (number > 1) term.magnitude = (float)(log2(PROGSG__MIN(number, 4294967296.0)) / 4);
    return term;
}

static void progsg__slots_of_region(const progsg__region *region,
                                    const progsg__region_choice *choice, progsg__term *slots) {
    int is_dataflow = choice->dataflow && choice->pipeline < PROGSG__ON;
    int32_t copies = PROGSG__EXTRA_NO_PARALLEL;
    if (choice->inlined)
        copies = choice->inlined == PROGSG__ON ? PROGSG__EXTRA_INLINE : PROGSG__EXTRA_INLINE_OFF;
    if (choice->unroll)
        copies = choice->reduction ? PROGSG__EXTRA_PARALLEL_REDUCTION : PROGSG__EXTRA_PARALLEL;
    slots[0] = progsg__term_extra(is_dataflow ? (int32_t)PROGSG__EXTRA_DATAFLOW
                                              : PROGSG__EXTRA_PIPELINE + choice->pipeline,
                                  choice->interval);
    slots[1] = progsg__term_extra(copies, choice->unroll == PROGSG__COMPLETE ? region->trips
                                                                             : choice->unroll);
    slots[2] = progsg__term_extra(choice->tile ? (int32_t)PROGSG__EXTRA_TILE
                                               : PROGSG__EXTRA_NO_TILE + choice->flatten,
                                  choice->tile);
}

/* The dimensions from first up to end share a slot: the last one's kind, and all their banks. */
static progsg__term progsg__slot_partition(const progsg__array *array,
                                           const progsg__array_choice *choice, int32_t word,
                                           int32_t first, int32_t end) {
    int32_t kind = PROGSG__UNSET;
    double banks = 1;
    for (int32_t d = first; d < end; d++) {
        if (!choice->partition[d]) continue;
        kind = choice->partition[d];
        banks *= kind == PROGSG__SPLIT ? (double)array->extent[d] : choice->factor[d];
    }
    return progsg__term_extra(word + kind, banks);
}

static void progsg__slots_of_array(const progsg__array *array, const progsg__array_choice *choice,
                                   progsg__term *slots) {
    int32_t last = array->dims - 1;
    int32_t port = choice->bundle ? PROGSG__EXTRA_AXI : PROGSG__EXTRA_NO_INTERFACE;
    slots[0] = progsg__slot_partition(array, choice, PROGSG__EXTRA_PARTITION, last, last + 1);
    slots[1] = progsg__slot_partition(array, choice, PROGSG__EXTRA_OUTER, 0, last);
    slots[2] =
        progsg__term_extra(choice->is_fifo ? (int32_t)PROGSG__EXTRA_FIFO : port, choice->bus_bits);
}

/* Fills slots[row][PROGSG__ROW_SLOTS]. Without a design, they are those of no pragma. */
PROGSG__FN void progsg__slots_fill(const progsg__facts *facts, const progsg__design *design,
                                   progsg__term *slots) {
    progsg__region_choice plain_region;
    progsg__array_choice plain_array;
    memset(&plain_region, 0, sizeof plain_region);
    memset(&plain_array, 0, sizeof plain_array);
    for (int32_t i = 0; i < facts->region_count; i++, slots += PROGSG__ROW_SLOTS)
        progsg__slots_of_region(&facts->regions[i], design ? &design->regions[i] : &plain_region,
                                slots);
    for (int32_t i = 0; i < facts->array_count; i++, slots += PROGSG__ROW_SLOTS)
        progsg__slots_of_array(&facts->arrays[i], design ? &design->arrays[i] : &plain_array,
                               slots);
}

/* The node of each slot, in job->keep: its pragma node, or the head of a region that has none. */
PROGSG__FN const int32_t *progsg__slot_nodes(progsg__job *job, const progsg__facts *facts) {
    int32_t rows = progsg__row_count(facts);
    int32_t next = rows + facts->region_count + facts->op_count;
    int32_t *nodes = PROGSG__KEEP(job, int32_t, rows * PROGSG__ROW_SLOTS);
    for (int32_t i = 0; i < rows * PROGSG__ROW_SLOTS; i++) {
        int32_t row = i / PROGSG__ROW_SLOTS;
        if (row >= facts->region_count)
            nodes[i] = next + row - facts->region_count;
        else
            nodes[i] = facts->regions[row].kind == PROGSG__REGION_LOOP ? next++ : rows + row;
    }
    return nodes;
}

#endif
