/* A kernel's operations, gathered once into batches that every design copies alike. The area of a
 * design then takes time for each batch, and not for each operation. */
#ifndef PROGSG__BATCHES_H
#define PROGSG__BATCHES_H

#include "makeup.h"

typedef struct progsg__op_role {
    int32_t peers;   /* operations of its region that can start with it on such a core */
    int32_t sums_in; /* the loop whose reduction it accumulates, or 0 */
    int32_t scales;  /* the accumulating op of a sum of which it is a common factor, or 0 */
} progsg__op_role;

typedef struct progsg__batch {
    int32_t region, is_index, core;
    uint32_t varies;
    progsg__op_role role;                   /* with the most peers of any */
    double count, luts, slices, stage_bits; /* sums over its operations */
} progsg__batch;

typedef struct progsg__batches {
    progsg__batch *items;
    int32_t count;
    uint32_t cores; /* a mask of those that the kernel uses */
} progsg__batches;

enum { PROGSG__PEER_RANKS = 8 };

/* Operations are peers when equally many of their kind precede them. */
static void progsg__batches_peers(progsg__job *job, const progsg__rules *rules, uint32_t cores,
                                  progsg__op_role *roles) {
    const progsg__facts *facts = rules->facts;
    int32_t *ranks = PROGSG__TEMP(job, int32_t, facts->op_count);
    int32_t *counts = PROGSG__TEMP(job, int32_t, facts->region_count * PROGSG__PEER_RANKS);
    for (int32_t core = 0; core < PROGSG__CORES; core++) {
        if (!(cores >> core & 1)) continue;
        memset(counts, 0, (size_t)facts->region_count * PROGSG__PEER_RANKS * sizeof *counts);
        for (int32_t i = 0; i < facts->op_count; i++) {
            const progsg__op *op = &facts->ops[i];
            ranks[i] = 0;
            for (int k = 0; k < 3; k++)
                if (op->in[k] >= 0 && op->in[k] < i)
                    ranks[i] = PROGSG__MAX(ranks[i], ranks[op->in[k]]);
            if (rules->hardware[i].core != core) continue;
            int32_t rank = ranks[i]++ % PROGSG__PEER_RANKS;
            roles[i].peers = ++counts[op->region * PROGSG__PEER_RANKS + rank];
        }
    }
}

/* In a sum of products, finds the multiplications by a factor that the loop does not change. */
static void progsg__batches_reduction(const progsg__facts *facts, const progsg__dependence *sum,
                                      progsg__op_role *roles) {
    const progsg__op *ops = facts->ops, *add = &ops[sum->reduction];
    uint32_t level = progsg__level_bit(&facts->regions[sum->region]);
    if (add->region != sum->region) return;
    roles[sum->reduction].sums_in = sum->region;
    for (int k = 0; k < 2 && add->code == PROGSG__OP_ADD && add->is_float; k++) {
        int32_t i = add->in[k];
        for (int steps = 0; steps < 4 && i >= 0 && ops[i].code == PROGSG__OP_MUL; steps++) {
            int32_t left = ops[i].in[0], right = ops[i].in[1];
            if (left >= 0 && right >= 0 && ((ops[left].varies ^ ops[right].varies) & level))
                roles[i].scales = sum->reduction;
            i = left;
        }
    }
}

static progsg__batch *progsg__batches_find(progsg__job *job, progsg__batches *batches,
                                           const progsg__op *op, int32_t core,
                                           progsg__op_role role) {
    for (int32_t b = PROGSG__MAX(0, batches->count - PROGSG__GROUP_WINDOW); b < batches->count;
         b++) {
        progsg__batch *batch = &batches->items[b];
        if (batch->region == op->region && batch->varies == op->varies &&
            batch->is_index == op->is_index && batch->core == core &&
            batch->role.sums_in == role.sums_in && batch->role.scales == role.scales)
            return batch;
    }
    progsg__batch fresh = {op->region, op->is_index, core, op->varies, role, 0, 0, 0, 0};
    *PROGSG__APPEND(job, &job->keep, progsg__batch, batches->items, batches->count) = fresh;
    return &batches->items[batches->count - 1];
}

PROGSG__FN progsg__batches progsg__batches_create(progsg__job *job, const progsg__rules *rules) {
    const progsg__facts *facts = rules->facts;
    progsg__op_role *roles = PROGSG__TEMP(job, progsg__op_role, facts->op_count);
    progsg__batches batches = {NULL, 0, 0};
    for (int32_t i = 0; i < facts->op_count; i++)
        if (rules->hardware[i].core >= 0) batches.cores |= 1u << rules->hardware[i].core;
    progsg__batches_peers(job, rules, batches.cores, roles);
    for (int32_t i = 0; i < facts->dependence_count; i++)
        if (facts->dependences[i].reduction >= 0)
            progsg__batches_reduction(facts, &facts->dependences[i], roles);
    for (int32_t i = 0; i < facts->op_count; i++) {
        const progsg__op *op = &facts->ops[i];
        const progsg__hardware *unit = &rules->hardware[i];
        if (unit->cycles <= 0 && op->code != PROGSG__OP_STORE) continue;
        progsg__batch *batch = progsg__batches_find(job, &batches, op, unit->core, roles[i]);
        batch->role.peers = PROGSG__MAX(batch->role.peers, roles[i].peers);
        batch->count++;
        batch->luts += unit->lut;
        batch->slices += op->is_index ? 0 : unit->dsp;
        batch->stage_bits += op->bits * PROGSG__MIN(1, unit->cycles);
    }
    return batches;
}

#endif
