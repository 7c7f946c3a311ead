/* progsg_import: a measurements file and runs of the tool in; the file with those runs out.
 *
 * Every byte outside the records that change is kept, and so is every member of those that is not
 * a result. New records go at the end, one a line. */
#ifndef PROGSG__IMPORT_H
#define PROGSG__IMPORT_H

#include "report.h"

enum { PROGSG__TIMEOUT_STATUS = 124 }; /* of timeout(1) */

/* What a run changes in the record with the same index. */
typedef struct progsg__update {
    const progsg_run *run; /* NULL: nothing */
    double uram;
} progsg__update;

typedef struct progsg__import_call {
    const progsg_space *space;
    progsg_text old;
    progsg_run *runs;
    size_t count;
    int overwrite;
    progsg__writer out;
    progsg__records records;
    progsg__update *updates;
} progsg__import_call;

/* ---- Reading runs ---- */

static int32_t *progsg__import_point(progsg__job *job, const progsg_space *space,
                                     const progsg_run *run) {
    if (!run->design.data) {
        int32_t *point = PROGSG__KEEP(job, int32_t, space->parameter_count);
        progsg__point_request request = {space, run->key ? run->key : "", point};
        progsg__point_parse(job, &request);
        return point;
    }
    const char *name = run->design.name ? run->design.name : "<design>";
    const progsg__json *design = progsg__json_read(
        job, progsg__text_file(job, &job->scratch, name, run->design.data, run->design.size));
    const progsg__json *key = progsg__record_member(job, design, "key", PROGSG__JSON_STRING);
    if (!key) progsg__fail(job, PROGSG_BAD_INPUT, &design->place, "the design has no \"key\"");
    progsg__record_check_settings(job, space, design);
    return progsg__record_point(job, space, key->text, &key->place);
}

static void progsg__import_run(progsg__job *job, progsg__import_call *call, progsg_run *run) {
    progsg__record *record =
        progsg__records_add(&call->records, progsg__import_point(job, call->space, run));
    progsg__report report;
    memset(&report, 0, sizeof report);
    run->outcome = PROGSG_RUN_FAILED;
    if (!run->exit_status && run->report.data) {
        report = progsg__report_read(job, call->space, run->report);
        run->outcome = report.has_latency ? PROGSG_RUN_FINISHED : PROGSG_RUN_NO_LATENCY;
    }
    run->cycles = report.costs[PROGSG__CYCLES];
    run->is_recorded =
        call->overwrite || run->outcome > record->outcome ||
        (run->outcome == record->outcome && run->cycles == record->low[PROGSG__CYCLES]);
    if (!run->is_recorded) return;
    record->outcome = run->outcome;
    memcpy(record->low, report.costs, sizeof record->low);
    call->updates[record - call->records.items].run = run;
    call->updates[record - call->records.items].uram = report.uram;
}

/* ---- Writing ---- */

/* Where the text before offset ends, without white space and a comma. */
static int32_t progsg__import_back(const char *text, int32_t offset) {
    while (strchr(" \t\r\n,", text[offset - 1])) offset--;
    return offset;
}

/* The offset after a member's value, given that after its object. */
static int32_t progsg__import_end(const progsg__json *member, int32_t object_end) {
    int32_t after = member->next ? member->next->key_place.offset : object_end - 1;
    return progsg__import_back(member->place.file->text, after);
}

/* Copies the members of object, which may be NULL, that are not in the list of names. */
static void progsg__import_others(progsg__writer *out, const progsg__json *object, int32_t end,
                                  const char *names) {
    for (const progsg__json *at = object ? object->first : NULL; at; at = at->next) {
        if (progsg__value_among(at->key, names)) continue;
        progsg__write(out, ", %.*s", progsg__import_end(at, end) - at->key_place.offset,
                      at->place.file->text + at->key_place.offset);
    }
}

static void progsg__import_write_point(progsg__writer *out, const progsg_space *space,
                                       const int32_t *point) {
    progsg__write(out, ", \"point\": {");
    for (int32_t p = 0; p < space->parameter_count; p++) {
        progsg__write(out, "%s", p ? ", " : "");
        progsg__write_json_string(out, space->parameters[p].id);
        progsg__write(out, ": ");
        progsg__config_write_value(out, point[p], "\"");
    }
    progsg__write(out, "}");
}

/* Returns AutoDSE's `valid`: whether every resource is under 80%. */
static int progsg__import_write_area(const progsg_space *space, progsg__writer *out,
                                     const progsg__record *record, double uram, int32_t end) {
    const progsg__json *old = progsg__json_member(record->source, "res_util");
    int fits = 1;
    progsg__write(out, ", \"res_util\": {");
    for (int cost = PROGSG__LUT; cost < PROGSG__COSTS; cost++) {
        const char *name = progsg__cost_names[cost];
        double percent = floor(100 * record->low[cost] / progsg__cost_capacity(space, cost));
        progsg__write(out, "\"total-%s\": %.0f, \"util-%s\": %.2f, ", name, record->low[cost], name,
                      percent / 100);
        fits &= percent < 80;
    }
    progsg__write(out, "\"total-URAM\": %.0f", uram);
    if (old && old->kind == PROGSG__JSON_OBJECT)
        progsg__import_others(out, old, progsg__import_end(old, end), progsg__resource_members);
    progsg__write(out, "}");
    return fits;
}

/* end is the offset after the record's old text, if it has any. */
static void progsg__import_write_record(progsg__import_call *call, const progsg__record *record,
                                        int32_t end) {
    const progsg__update *update = &call->updates[record - call->records.items];
    const progsg__target *target = &call->space->target;
    progsg__writer *out = &call->out;
    int is_failed = record->outcome == PROGSG_RUN_FAILED;
    int is_finished = record->outcome == PROGSG_RUN_FINISHED;
    const char *status = is_finished                                          ? "pass"
                         : !is_failed                                         ? "unknown_latency"
                         : update->run->exit_status == PROGSG__TIMEOUT_STATUS ? "timeout"
                                                                              : "failed";
    if (is_failed || is_finished)
        progsg__write(out, "{\"perf\": %.0f", record->low[PROGSG__CYCLES]);
    else
        progsg__write(out, "{\"perf\": null");
    int fits = progsg__import_write_area(call->space, out, record, update->uram, end);
    progsg__write(out, ", \"valid\": %s, \"status\": \"%s\", \"exact\": %s",
                  fits && is_finished ? "true" : "false", status, is_failed ? "false" : "true");
    progsg__import_write_point(out, call->space, record->point);
    progsg__write(out, ", \"top\": ");
    progsg__write_json_string(out, progsg_space_info(call->space).top);
    progsg__write(out,
                  ", \"target\": \"%s\", \"device\": \"%s\", \"clock_ns\": %.3f, \"no_auto\": %s, "
                  "\"unsafe_math\": %s, \"progsg_format\": %d",
                  target->name, target->device, target->clock_ns,
                  target->no_auto ? "true" : "false", target->unsafe_math ? "true" : "false",
                  (int)PROGSG__RECORD_FORMAT);
    progsg__import_others(out, record->source, end,
                          "perf res_util valid status exact point top target device clock_ns "
                          "no_auto unsafe_math progsg_format");
    progsg__write(out, "}");
}

/* Writes the old text up to the end of its last record, with the updates in place. */
static void progsg__import_write_old(progsg__job *job, progsg__import_call *call,
                                     const progsg__json *root) {
    const progsg__file *file = root->place.file;
    int32_t end = progsg__import_back(file->text, file->size), written = 0;
    int32_t *point = PROGSG__TEMP(job, int32_t, call->space->parameter_count);
    for (const progsg__json *source = root->first; source; source = source->next) {
        progsg__point_read(job, call->space, source->key, point);
        const progsg__record *record = progsg__records_find(&call->records, point);
        if (!record || record->source != source || !call->updates[record - call->records.items].run)
            continue;
        progsg__write(&call->out, "%.*s", source->place.offset - written, file->text + written);
        written = progsg__import_end(source, end);
        progsg__import_write_record(call, record, written);
    }
    progsg__write(&call->out, "%.*s", progsg__import_back(file->text, end - 1) - written,
                  file->text + written);
}

static void progsg__import_all(progsg__job *job, void *context) {
    progsg__import_call *call = (progsg__import_call *)context;
    const progsg__json *root = progsg__records_parse(job, call->old);
    call->records = progsg__records_read(job, call->space, root, call->count);
    call->updates = PROGSG__KEEP(job, progsg__update, (size_t)call->records.count + call->count);
    int32_t known = call->records.count, written = root ? root->count : 0;
    for (size_t i = 0; i < call->count; i++) {
        progsg__mark mark = progsg__arena_mark(&job->scratch);
        progsg__import_run(job, call, &call->runs[i]);
        progsg__arena_rewind(&job->scratch, mark);
    }
    progsg__records_check_count(job, (size_t)(written + call->records.count - known));
    if (root)
        progsg__import_write_old(job, call, root);
    else
        progsg__write(&call->out, "{");
    for (int32_t i = known; i < call->records.count; i++) {
        const progsg__record *record = &call->records.items[i];
        size_t size = progsg_point_key(call->space, record->point, NULL, 0) + 1;
        char *key = PROGSG__TEMP(job, char, size);
        progsg_point_key(call->space, record->point, key, size);
        progsg__write(&call->out, "%s\n ", written++ ? "," : "");
        progsg__write_json_string(&call->out, key);
        progsg__write(&call->out, ": ");
        progsg__import_write_record(call, record, 0);
    }
    progsg__write(&call->out, "\n}\n");
}

PROGSG_API size_t progsg_import(const progsg_space *space, progsg_text measurements,
                                progsg_run *runs, size_t count, int overwrite, char *text,
                                size_t capacity, progsg_error *error) {
    progsg__import_call call;
    memset(&call, 0, sizeof call);
    call.space = space;
    call.old = measurements;
    call.runs = runs;
    call.count = count;
    call.overwrite = overwrite;
    call.out = progsg__writer_make(text, capacity);
    return progsg__job_run(&space->arena.allocator, space->arena.limit, progsg__import_all, &call,
                           NULL, error)
               ? call.out.size
               : 0;
}

#endif
