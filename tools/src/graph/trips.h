/* Settles every loop's trip counts, and lists what they rest on.
 *
 * In order of preference, a count comes from the code with its known arguments and assertions,
 * from loop_tripcount, from the extents of the arrays that the loop indexes, or from the
 * assume_trips option. A loop that none of them settles is an error. */
#ifndef PROGSG__TRIPS_H
#define PROGSG__TRIPS_H

#include "fit.h"

enum { PROGSG__TRIPS_POINTS = 1 << 15 }; /* iterations of the loops around one that are visited */

typedef struct progsg__trips_walk {
    progsg__ir_scope *nest[PROGSG__MAX_LEVELS];
    int32_t last;   /* the level of the loop that is counted */
    uint32_t mask;  /* the levels whose iterations matter */
    double samples; /* at each of those */
    double runs, total, least, most;
    int32_t is_sampled;
    progsg__ir_node *probe; /* in place of a count: a value whose largest is wanted */
} progsg__trips_walk;

static void progsg__trips_visit(progsg__ir *ir, progsg__trips_walk *walk, int32_t level,
                                double runs) {
    if (walk->probe && level == walk->last) {
        walk->most = fmax(walk->most, progsg__count_value(ir, walk->probe, 0).high);
        return;
    }
    progsg__ir_scope *loop = walk->nest[level];
    progsg__count count = {loop->least, loop->most};
    if (ir->pinned && !progsg__count_is_fixed(loop)) count = progsg__count_trips(ir, loop);
    double trips = fmin(count.most, progsg__count_most(loop));
    if (level == walk->last) {
        walk->runs += runs;
        walk->total += runs * trips;
        walk->least = fmin(walk->least, fmin(count.least, trips));
        walk->most = fmax(walk->most, trips);
    } else if (walk->mask >> level & 1) {
        int32_t samples = (int32_t)fmin(trips, walk->samples);
        walk->is_sampled |= samples < trips;
        for (int32_t i = 0; i < samples; i++) {
            progsg__count_pin(ir, loop, i ? floor(i * (trips - 1) / (samples - 1) + 0.5) : 0);
            progsg__trips_visit(ir, walk, level + 1, fmin(runs * trips / samples, 1e200));
        }
        progsg__count_unpin(ir, loop);
    } else if (trips > 0) {
        progsg__trips_visit(ir, walk, level + 1, fmin(runs * trips, 1e200));
    }
}

/* The loops around this one whose iterations change its count in a way that can be followed. */
static uint32_t progsg__trips_causes(const progsg__ir_scope *loop) {
    uint32_t mask = 0;
    for (int32_t i = 0; i < loop->test_count && !progsg__count_is_fixed(loop); i++) {
        const progsg__ir_test *test = &loop->tests[i];
        if (!test->is_linear && progsg__count_is_computable(test)) mask |= test->node->varies;
        for (int32_t k = 0; test->is_linear && k < test->rest.count; k++)
            if (!test->rest.symbol[k]->is_data) mask |= test->rest.symbol[k]->varies;
    }
    return mask & progsg__ir_levels(loop->parent);
}

/* Visits the iterations that matter, or evenly spaced ones, down to a loop or into its body. */
static progsg__trips_walk progsg__trips_walk_to(progsg__ir *ir, progsg__ir_scope *loop,
                                                progsg__ir_node *probe) {
    progsg__trips_walk walk;
    memset(&walk, 0, sizeof walk);
    walk.probe = probe;
    walk.last = loop->region.levels - !probe;
    walk.mask = probe ? probe->same->varies : progsg__trips_causes(loop);
    walk.least = PROGSG__IR_OPEN;
    double points = 1, levels = 0;
    for (progsg__ir_scope *outer = loop; outer->parent; outer = outer->parent->loop) {
        walk.nest[outer->region.levels - 1] = outer;
        if (walk.mask) walk.mask |= progsg__trips_causes(outer);
        if (!(walk.mask & progsg__ir_level_bit(outer))) continue;
        points = fmin(points * outer->region.trips, PROGSG__IR_OPEN);
        levels++;
    }
    double budget = ir->work < PROGSG__COUNT_WORK ? PROGSG__TRIPS_POINTS : 64;
    walk.samples = points <= budget ? budget : floor(pow(budget, 1 / levels));
    if (walk.samples < 2) walk.mask = 0;
    progsg__trips_visit(ir, &walk, 0, 1);
    return walk;
}

/* The largest value of a subscript that is not affine; OPEN if it depends on data. */
PROGSG__FN double progsg__trips_largest(progsg__ir *ir, const progsg__ir_node *access,
                                        progsg__ir_node *index) {
    return index->same->is_data ? PROGSG__IR_OPEN
                                : progsg__trips_walk_to(ir, access->scope->loop, index).most;
}

static void progsg__trips_measure(progsg__ir *ir, progsg__ir_scope *loop) {
    progsg__trips_walk walk = progsg__trips_walk_to(ir, loop, NULL);
    progsg__region *region = &loop->region;
    int is_reached = walk.runs > 0;
    region->trips = is_reached ? walk.most : loop->most < PROGSG__IR_OPEN ? loop->most : 0;
    region->trips_min = is_reached ? walk.least : fmin(loop->least, region->trips);
    region->trips_mean = is_reached ? fmin(walk.total / walk.runs, walk.most) : region->trips;
    if (!walk.is_sampled || loop->most >= PROGSG__IR_OPEN) loop->limit = region->trips;
}

/* Finds the counter that the loop's first test reads, for its name and step. */
static void progsg__trips_describe(progsg__ir_scope *loop) {
    progsg__region *region = &loop->region;
    const progsg__ir_test *test = loop->test_count ? loop->tests : NULL;
    const progsg__ir_node *phi = NULL;
    for (int k = 0; test && k < 2 && !(phi && phi->is_linear && phi->step != 0); k++) {
        const progsg__ir_node *base = test->node->in[k] ? test->node->in[k]->base : NULL;
        if (base && base->scope == loop && base->in[1] != base) phi = base;
    }
    if (test && !phi && test->node->kind == PROGSG__IR_PHI) phi = test->node;
    if (!region->name && phi && phi->slot->variable) region->name = phi->slot->variable->name;
    if (!region->name) region->name = region->loop->kind == PROGSG__STMT_FOR ? "for" : "while";
    region->step = region->is_copy ? 1 : phi && phi->is_linear ? (int64_t)phi->step : 0;
    region->starts_constant = region->is_copy || (phi && phi->in[0]->same->is_constant);
    region->is_canonical = region->is_copy || (region->loop->kind == PROGSG__STMT_FOR &&
                                               region->step && test->is_linear && !test->extra &&
                                               progsg__ir_is_comparison(loop->test->same));
}

/* An argument of unknown value that alone keeps a loop from being counted, or NULL. */
static const progsg__ir_node *progsg__trips_lacks(const progsg__ir_scope *loop) {
    const progsg__ir_node *input = NULL;
    for (int32_t i = 0; i < loop->test_count && !input; i++)
        if (!loop->tests[i].node->is_data) input = progsg__fit_argument(loop->tests[i].node, 0);
    return input;
}

/* Writes the option for each argument that this loop or a later one lacks. */
static void progsg__trips_options(progsg__ir *ir, const progsg__ir_scope *first,
                                  progsg__writer *out) {
    for (int32_t i = 0; i < ir->unit->functions[0]->parameter_count; i++) {
        for (const progsg__ir_scope *loop = first; loop && ir->arguments[i]; loop = loop->next) {
            int is_open = loop == first || (!loop->is_dead && loop->most >= PROGSG__IR_OPEN &&
                                            !progsg__fit_pragma(loop));
            if (!is_open || progsg__trips_lacks(loop) != ir->arguments[i]) continue;
            progsg__write(out, " --param %s=VALUE", ir->arguments[i]->argument->name);
            break;
        }
    }
}

PROGSG__NORETURN static void progsg__trips_ask(progsg__ir *ir, const progsg__ir_scope *loop) {
    const progsg__region *region = &loop->region;
    const char *what = region->is_copy ? "the copy to" : "loop";
    const progsg__ir_node *input = progsg__trips_lacks(loop);
    if (input) {
        char options[160];
        progsg__writer out = progsg__writer_make(options, sizeof options);
        progsg__trips_options(ir, loop, &out);
        progsg__fail(ir->job, PROGSG_NEEDS_INPUT, &region->place,
                     "the trip count of %s '%s' depends on the argument '%s'; give%s", what,
                     region->name, input->argument->name, options);
    }
    progsg__fail(ir->job, PROGSG_NEEDS_INPUT, &region->place, "%s '%s' %s; give --assume-trips N%s",
                 what, region->name,
                 loop->least >= PROGSG__IR_OPEN ? "never ends"
                                                : "has a trip count that only a run can tell",
                 region->is_copy ? "" : ", or add #pragma HLS loop_tripcount max=N");
}

static void progsg__trips_note(progsg__ir *ir, progsg__ir_scope *loop, const char *source) {
    char text[256];
    progsg__region *region = &loop->region;
    progsg__writer out = progsg__writer_make(text, sizeof text);
    progsg__write(&out, "%s '%s' runs %s%.0f times (%s)", region->is_copy ? "the copy to" : "loop",
                  region->name, region->trips_min < region->trips ? "up to " : "", region->trips,
                  source);
    progsg__ir_assume(ir, region->place, text);
    region->is_assumed = 1;
}

static void progsg__trips_settle(progsg__ir *ir, progsg__ir_scope *loop) {
    progsg__region *region = &loop->region;
    progsg__trips_measure(ir, loop);
    region->is_constant = progsg__count_is_fixed(loop) && !loop->rests;
    region->is_assumed = loop->rests != 0;
    const progsg__pragma *pragma = progsg__fit_pragma(loop);
    int is_vague = region->trips >= PROGSG__IR_OPEN ||
                   (loop->rests & (PROGSG__IR_FITTED | PROGSG__IR_ASSERTED));
    for (int32_t i = 0; pragma && i < loop->test_count && !progsg__count_is_fixed(loop); i++)
        is_vague |=
            (loop->tests[i].node->is_data || progsg__fit_argument(loop->tests[i].node, 0)) &&
            progsg__fit_clause(pragma, "max", 0) <= region->trips;
    if (pragma && is_vague) {
        double most = loop->limit = region->trips = progsg__fit_clause(pragma, "max", 0);
        region->trips_min = fmin(progsg__fit_clause(pragma, "min", 0), most);
        region->trips_mean =
            fmin(progsg__fit_clause(pragma, "avg", (region->trips_min + most) / 2), most);
        progsg__trips_note(ir, loop, "loop_tripcount");
    } else if (region->trips >= PROGSG__IR_OPEN) {
        if (ir->options->assume_trips <= 0) progsg__trips_ask(ir, loop);
        loop->limit = (double)ir->options->assume_trips;
        region->trips = region->trips_min = region->trips_mean = loop->limit;
        progsg__trips_note(ir, loop, "--assume-trips");
    } else if (loop->rests & PROGSG__IR_ASSERTED) {
        progsg__trips_note(ir, loop, "assert");
    }
}

/* Lists the arguments, among those in `rests`, whose values came from outside the kernel. */
PROGSG__FN void progsg__trips_note_arguments(progsg__ir *ir, uint64_t rests) {
    for (int32_t i = 0; i < ir->unit->functions[0]->parameter_count; i++) {
        const progsg__ir_node *input = ir->arguments[i];
        if (!input || !(input->given & rests & PROGSG__IR_ARGUMENT(i))) continue;
        char text[256];
        progsg__writer out = progsg__writer_make(text, sizeof text);
        progsg__write(&out, "argument '%s' is %.0f (%s)", input->argument->name, input->range.low,
                      ir->unit->arguments[i].from_option ? "--param" : "from the call");
        progsg__ir_assume(ir, input->argument->place, text);
    }
}

PROGSG__FN void progsg__trips_all(progsg__ir *ir) {
    progsg__ir_scope *loop = NULL;
    int is_changed = 0;
    for (loop = ir->kernel; loop; loop = loop->next)
        if (loop->counter && !loop->is_dead) progsg__trips_describe(loop);
    progsg__fit_all(ir);
    for (loop = ir->kernel; loop; loop = loop->next) {
        if (!loop->counter || loop->is_dead) continue;
        progsg__trips_describe(loop);
        progsg__trips_settle(ir, loop);
        is_changed |= loop->limit < loop->most;
    }
    if (is_changed) progsg__sweep_all(ir);
}

#endif
