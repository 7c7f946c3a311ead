/* Makes a space from a kernel and options: the target, then directives, then their parameters in
 * the order of their IDs, then those parameters' options, then an order of their dependencies. */
#ifndef PROGSG__CREATE_H
#define PROGSG__CREATE_H

#include "../graph/kernel.h"
#include "options.h"
#include "target.h"
#include "tcl.h"

/* ---- Parameters ---- */

typedef struct progsg__placeholder {
    progsg__operand *operand;
    int32_t directive, sequence;
} progsg__placeholder;

static int progsg__create_compare(const void *left, const void *right) {
    const progsg__placeholder *a = (const progsg__placeholder *)left;
    const progsg__placeholder *b = (const progsg__placeholder *)right;
    int order = strcmp(a->operand->clause->placeholder, b->operand->clause->placeholder);
    return order ? order : a->sequence - b->sequence;
}

static void progsg__create_parameter(progsg__draft *draft, const progsg__placeholder *use) {
    progsg_space *space = draft->space;
    const progsg__directive *directive = &space->directives[use->directive];
    const progsg__clause *clause = use->operand->clause;
    const char *id = clause->placeholder;
    if (!*id || id[progsg__python_name_size(id)] || (*id >= '0' && *id <= '9') ||
        progsg__value_among(id, "and or not in if else for"))
        progsg__fail(draft->job, PROGSG_BAD_SOURCE, &clause->place,
                     "auto{%s} needs a name of letters, digits and underscores, as in "
                     "auto{__PARA__L0}; options go in a ds_config.json",
                     id);
    progsg__parameter *parameter = &space->parameters[space->parameter_count++];
    int is_interval = directive->kind == PROGSG__PARAMETER_PIPELINE &&
                      use->operand == &directive->operands[PROGSG__OPERAND_NUMBER] &&
                      (directive->pragma->flow == PROGSG__FLOW_MERLIN ||
                       progsg__operand_is_open(&directive->operands[PROGSG__OPERAND_MODE]));
    parameter->id = id;
    parameter->kind = is_interval ? PROGSG__PARAMETER_OTHER : directive->kind;
    parameter->role = use->operand->role;
    parameter->directive = use->directive;
    parameter->array = directive->kind == PROGSG__PARAMETER_PARTITION && directive->target_count
                           ? draft->facts->aliases[directive->targets[0]].array
                           : -1;
}

static void progsg__create_bind(progsg__draft *draft, const progsg__placeholder *use) {
    progsg_space *space = draft->space;
    const progsg__directive *directive = &space->directives[use->directive];
    const progsg__clause *clause = use->operand->clause;
    if (!space->parameter_count ||
        strcmp(space->parameters[space->parameter_count - 1].id, clause->placeholder) != 0)
        progsg__create_parameter(draft, use);
    use->operand->parameter = space->parameter_count - 1;
    progsg__parameter *parameter = &space->parameters[use->operand->parameter];
    int is_shared_factor = (parameter->role == PROGSG__ROLE_FACTOR &&
                            use->operand->role == PROGSG__ROLE_UNROLL_FACTOR) ||
                           (parameter->role == PROGSG__ROLE_UNROLL_FACTOR &&
                            use->operand->role == PROGSG__ROLE_FACTOR);
    if (parameter->role != use->operand->role && !is_shared_factor)
        progsg__fail(draft->job, PROGSG_BAD_SOURCE, &clause->place,
                     "auto{%s} stands for another kind of value on line %d; rename one",
                     parameter->id, space->directives[parameter->directive].pragma->place.line);
    if (is_shared_factor) { /* numbers only; its options are the loop's */
        parameter->role = PROGSG__ROLE_FACTOR;
        parameter->kind = PROGSG__PARAMETER_UNROLL;
    }
    for (int32_t t = 0;
         directive->kind != PROGSG__PARAMETER_PARTITION && t < directive->target_count; t++)
        *PROGSG__APPEND(draft->job, &draft->job->keep, int32_t, parameter->regions,
                        parameter->region_count) = directive->targets[t];
}

static void progsg__create_parameters(progsg__draft *draft) {
    progsg_space *space = draft->space;
    progsg__placeholder *uses =
        PROGSG__TEMP(draft->job, progsg__placeholder, space->directive_count * PROGSG__OPERANDS);
    int32_t count = 0;
    for (int32_t d = 0; d < space->directive_count; d++) {
        for (int i = 0; i < PROGSG__OPERANDS; i++) {
            progsg__placeholder use = {&space->directives[d].operands[i], d, count};
            if (progsg__operand_is_open(use.operand)) uses[count++] = use;
        }
    }
    qsort(uses, (size_t)count, sizeof *uses, progsg__create_compare);
    space->parameters = PROGSG__KEEP(draft->job, progsg__parameter, count);
    for (int32_t u = 0; u < count; u++) progsg__create_bind(draft, &uses[u]);
    for (int32_t d = 0; d < space->directive_count; d++) {
        const progsg__clause *first = NULL;
        for (int i = 0; i < PROGSG__OPERANDS; i++) {
            const progsg__operand *operand = &space->directives[d].operands[i];
            if (operand->parameter < 0 || (first && first < operand->clause)) continue;
            first = operand->clause;
            space->directives[d].gate = operand->parameter;
        }
    }
}

/* ---- Their order ---- */

/* A parameter in a depth-first walk, with the others that its guards name. */
typedef struct progsg__visit {
    int32_t *needs, need_count, next_need;
    int32_t caller, rank; /* rank: 0 before the visit, -1 during it, then 1 + its place in order */
} progsg__visit;

static void progsg__create_needs(progsg__job *job, const progsg__parameter *parameter,
                                 progsg__visit *visit) {
    const progsg__code *last = NULL;
    for (int32_t o = 0; o < parameter->option_count; o++) {
        for (const progsg__guard *guard = parameter->guards[o]; guard; guard = guard->next) {
            if (!guard->code || guard->code == last) continue;
            last = guard->code;
            for (const progsg__code *code = last; code->kind != PROGSG__CODE_END; code++)
                if (code->kind == PROGSG__CODE_PARAMETER)
                    *PROGSG__APPEND(job, &job->scratch, int32_t, visit->needs, visit->need_count) =
                        code->parameter;
        }
    }
}

/* Dependencies come first. Where they form a cycle, a condition waits for its last parameter. */
static void progsg__create_order(progsg__job *job, progsg_space *space) {
    progsg__parameter *parameters = space->parameters;
    progsg__visit *visits = PROGSG__TEMP(job, progsg__visit, space->parameter_count);
    int32_t placed = 0;
    space->order = PROGSG__KEEP(job, int32_t, space->parameter_count);
    for (int32_t p = 0; p < space->parameter_count; p++) {
        progsg__create_needs(job, &parameters[p], &visits[p]);
        parameters[p].first_check = visits[p].caller = -1;
    }
    for (int32_t root = 0; root < space->parameter_count; root++) {
        for (int32_t p = visits[root].rank ? -1 : root; p >= 0;) {
            progsg__visit *visit = &visits[p];
            visit->rank = -1;
            if (visit->next_need == visit->need_count) {
                space->order[placed++] = p;
                visit->rank = placed;
                p = visit->caller;
                continue;
            }
            int32_t need = visit->needs[visit->next_need++];
            if (!visits[need].rank) visits[need].caller = p, p = need;
        }
    }
    for (int32_t p = 0; p < space->parameter_count; p++) {
        int32_t last = p;
        for (int32_t n = 0; n < visits[p].need_count; n++)
            if (visits[visits[p].needs[n]].rank > visits[last].rank) last = visits[p].needs[n];
        parameters[p].next_check = parameters[last].first_check;
        parameters[last].first_check = p;
    }
}

/* ---- The space ---- */

typedef struct progsg__space_request {
    const progsg_kernel *kernel;
    progsg_space_options options;
    progsg_space *space;
} progsg__space_request;

static void progsg__create_directives(progsg__draft *draft, const progsg_space_options *options) {
    progsg__job *job = draft->job;
    const progsg_space *space = draft->space;
    int has_placeholders = 0;
    progsg__directive_read_source(draft);
    if (options->tcl)
        progsg__tcl_read(draft,
                         progsg__text_file(job, &job->keep,
                                           options->tcl_name ? options->tcl_name : "<tcl>",
                                           options->tcl, options->tcl_size),
                         options);
    progsg__hls_number_bundles(draft);
    for (int32_t d = 0; d < space->directive_count; d++)
        has_placeholders |= progsg__directive_is_open(&space->directives[d]);
    if (options->generate && !has_placeholders) progsg__generate(draft);
}

static void progsg__create_space(progsg__job *job, void *context) {
    progsg__space_request *request = (progsg__space_request *)context;
    const progsg_space_options *options = &request->options;
    if (!request->kernel) progsg__fail(job, PROGSG_BAD_INPUT, NULL, "the kernel is NULL");
    const progsg__facts *facts = request->kernel->facts;
    progsg_space *space = request->space = PROGSG__KEEP(job, progsg_space, 1);
    space->kernel = request->kernel;
    space->facts = facts;
    space->target = progsg__target_choose(job, facts->unit->flow, options, &space->part);
    progsg__draft draft = progsg__draft_begin(job, space);
    for (int32_t a = 0; a < facts->assumption_count; a++)
        progsg__draft_note(&draft, facts->assumptions[a].place, facts->assumptions[a].text)
            ->is_assumption = 1;
    progsg__create_directives(&draft, options);
    progsg__create_parameters(&draft);
    progsg__code *workspace = PROGSG__TEMP(job, progsg__code, PROGSG__PYTHON_MAX_CODE);
    if (options->config) {
        const char *name = options->config_name ? options->config_name : "<config>";
        progsg__config_read(
            &draft, progsg__text_file(job, &job->keep, name, options->config, options->config_size),
            workspace);
    } else {
        progsg__options_generate(&draft, workspace);
    }
    progsg__create_order(job, space);
}

PROGSG_API progsg_space *progsg_space_create(const progsg_kernel *kernel,
                                             const progsg_space_options *options,
                                             progsg_error *error) {
    progsg__space_request request;
    progsg__arena kept;
    memset(&request, 0, sizeof request);
    request.kernel = kernel;
    if (options) request.options = *options;
    if (!progsg__job_run(kernel ? &kernel->arena.allocator : NULL, kernel ? kernel->arena.limit : 0,
                         progsg__create_space, &request, &kept, error))
        return NULL;
    request.space->arena = kept;
    return request.space;
}

PROGSG_API void progsg_space_free(progsg_space *space) {
    if (space) progsg__arena_free(space->arena);
}

PROGSG_API progsg_info progsg_space_info(const progsg_space *space) {
    const progsg__target *target = &space->target;
    progsg_info info;
    info.top = space->facts->unit->functions[0]->name;
    info.target = target->name;
    info.flow = target->flow == PROGSG__FLOW_MERLIN ? "merlin" : "vitis";
    info.device = target->device;
    info.stand_in = target->labelled_device;
    info.clock_ns = target->clock_ns;
    info.no_auto = target->no_auto;
    info.unsafe_math = target->unsafe_math;
    info.capacity = target->capacity;
    info.size = progsg__space_size(space);
    info.notes = space->notes;
    info.note_count = space->note_count;
    return info;
}

#endif
