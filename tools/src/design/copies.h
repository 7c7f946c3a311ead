/* Merlin's coarse parallelism: what becomes of a parallel factor on a loop that still holds loops.
 * Its copies gain time only where the arrays that they use can be split among them. */
#ifndef PROGSG__COPIES_H
#define PROGSG__COPIES_H

#include "bursts.h"
#include "refusals.h"

/* The indices of a dimension that a group takes at once; 0 if no rolled loop moves them. */
static double progsg__copies_width(const progsg__planner *planner, const progsg__group *group,
                                   int32_t dim, double *reach) {
    double steps = 1;
    *reach = 1;
    PROGSG__EACH_DRIVE (drive, group, dim) {
        const progsg__part *loop = &planner->parts[drive->loop];
        if (!drive->pace) continue;
        *reach *= loop->unroll;
        steps *= loop->tiles * loop->iterations;
    }
    return steps > 1 ? *reach : 0;
}

/* Finds the dimensions of a matrix's one buffer that its users would split differently. One who
 * takes a whole dimension at once settles it for all. */
PROGSG__FN void progsg__copies_find_disputes(progsg__planner *planner, int32_t index) {
    const progsg__rules *rules = planner->rules;
    const progsg__array *array = &rules->facts->arrays[index];
    progsg__memory *memory = &planner->memories[index];
    if (array->dims == 1 || progsg__has_own_buffers(rules, index)) return;
    for (int32_t d = 0; d < array->dims; d++) {
        double agreed = 0, reach;
        int differs = 0, is_settled = 0, has_window = 0;
        for (int32_t g = rules->first_group[index]; g < rules->first_group[index + 1]; g++) {
            double width = progsg__copies_width(planner, &rules->groups[g], d, &reach);
            is_settled |= width <= 0 && reach > 1;
            if (width <= 0) continue;
            has_window |= rules->groups[g].distinct[d] > 1;
            differs |= agreed > 0 && width != agreed;
            memory->is_lopsided |= d == array->dims - 1 && width == 1;
            agreed = width;
        }
        if (has_window || (differs && !is_settled)) memory->disputed |= 1u << d;
        memory->has_window |= has_window;
    }
}

/* Whether a loop walks along a disputed dimension. */
static int progsg__copies_are_disputed(const progsg__planner *planner, int32_t r) {
    const progsg__facts *facts = planner->rules->facts;
    const progsg__region *loop = &facts->regions[r];
    for (int32_t i = loop->first_access; i < loop->end_access; i++) {
        const progsg__access *access = &facts->accesses[i];
        uint32_t disputed = planner->memories[access->array].disputed;
        for (int32_t d = 0; disputed >> d; d++)
            if ((disputed >> d & 1) && access->subscripts[d].stride[loop->levels - 1]) return 1;
    }
    return 0;
}

/* Whether a loop around this one is parallel as a whole. Its copies can hold no transfers. */
static int progsg__copies_enclose(const progsg__planner *planner, int32_t r) {
    const progsg__region *regions = planner->rules->facts->regions;
    for (r = regions[r].parent; r > 0; r = regions[r].parent)
        if (planner->parts[r].unroll > 1 && planner->parts[r].unroll >= regions[r].trips &&
            !planner->review->hazards[r].collides)
            return 1;
    return 0;
}

/* Makes a tile of each round of parallel copies. */
static void progsg__copies_strip(progsg__part *part) {
    part->is_stripped |= !part->is_cut;
    part->is_cut = 1;
    part->tiles *= part->iterations;
    part->iterations = 1;
}

/* The copies sink into a parallel pipeline directly inside. Or they run side by side, if each can
 * have rows of its own and their transfers stay outside them. Otherwise they take turns, and the
 * loop is merely tiled. */
PROGSG__FN void progsg__copies_place(progsg__planner *planner, int32_t r) {
    const progsg__makeup *makeup = &planner->rules->makeups[r];
    const progsg__traits *traits = &planner->rules->traits;
    progsg__part *part = &planner->parts[r];
    const progsg__part *child = &planner->parts[makeup->only_child];
    int is_whole = part->tiles * part->iterations <= 1 && part->rest <= 0;
    int is_filled = !is_whole && !part->is_cut && progsg__bursts_fill_round(planner, r);
    int is_free = !makeup->scalar_flow && !planner->review->hazards[r].collides;
    if (makeup->only_child && progsg__is_perfect(makeup) && !is_whole &&
        !(is_free && progsg__copies_are_disputed(planner, r)) &&
        child->style == PROGSG__STYLE_PIPELINED && child->unroll > 1) {
        part->is_jammed = part->is_concurrent = 1;
        if (is_free) part->turns = progsg__blend(1, part->unroll, traits->jam_share);
    } else if (is_free && (is_whole || is_filled || traits->does_copy > 0) && !makeup->has_halo &&
               !makeup->cuts_rows && !makeup->holds_gather) {
        part->is_concurrent = 1;
        part->turns = progsg__blend(1, part->unroll, traits->whole_share);
    } else if (is_free && !progsg__copies_enclose(planner, r)) {
        progsg__copies_strip(part);
    }
    if (!is_filled || part->is_jammed) return;
    progsg__copies_strip(part);
    part->overlaps_tiles = 1;
}

#endif
