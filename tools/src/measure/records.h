/* A measurements file in HLSyn's schema in; one record for each design out, found by its point.
 *
 * In the published files a `perf` under 100 is no result, and a count of zero is anything under 1%
 * of the device. A record with "exact": true means its numbers as they stand, and a `perf` of null
 * is a run that finished with no known latency. */
#ifndef PROGSG__RECORDS_H
#define PROGSG__RECORDS_H

#include "../base/hash.h"
#include "../base/json.h"
#include "../design/create.h"
#include "../design/plan.h"
#include "../design/point.h"

enum { PROGSG__RECORD_FORMAT = 1 }; /* a record without "progsg_format" has the first */
enum { PROGSG__MAX_RECORDS = 20000, PROGSG__LEAST_PUBLISHED_CYCLES = 100 };

#define PROGSG__MAX_MEASURE 1e18

/* By cost, as res_util spells them. */
static const char *const progsg__cost_names[PROGSG__COSTS] = {"cycles", "LUT", "FF", "DSP", "BRAM"};
static const char progsg__resource_members[] =
    "total-LUT total-FF total-DSP total-BRAM total-URAM util-LUT util-FF util-DSP util-BRAM";

typedef struct progsg__record {
    int32_t *point;
    uint64_t hash;
    progsg_outcome outcome;
    double low[PROGSG__COSTS], high[PROGSG__COSTS]; /* each cost lies between them */
    const progsg__json *source;                     /* only while the job that read it runs */
} progsg__record;

typedef struct progsg__records {
    const progsg_space *space;
    progsg__record *items;
    int32_t count;
    int32_t *slots; /* 1 + an item's index, or 0 */
    size_t mask;
} progsg__records;

PROGSG__FN double progsg__cost_capacity(const progsg_space *space, int cost) {
    const progsg_area *all = &space->target.capacity;
    const double capacities[PROGSG__COSTS] = {0, all->lut, all->ff, all->dsp, all->bram};
    return capacities[cost];
}

PROGSG__FN int progsg__record_knows(const progsg__record *record, int cost) {
    return record->high[cost] < PROGSG__MAX_MEASURE;
}

/* The slot that holds the point, or else the empty one in which it belongs. */
static int32_t *progsg__records_slot(const progsg__records *records, const int32_t *point) {
    int32_t size = records->space->parameter_count;
    uint64_t hash = progsg__hash_point(point, size);
    for (size_t at = (size_t)hash;; at++) {
        int32_t *slot = &records->slots[at & records->mask];
        if (!*slot) return slot;
        const progsg__record *record = &records->items[*slot - 1];
        if (record->hash == hash &&
            (!size || memcmp(record->point, point, (size_t)size * sizeof *point) == 0))
            return slot;
    }
}

/* NULL if the point has no record. */
PROGSG__FN progsg__record *progsg__records_find(const progsg__records *records,
                                                const int32_t *point) {
    int32_t slot = *progsg__records_slot(records, point);
    return slot ? &records->items[slot - 1] : NULL;
}

/* The point's record: a new one, with no outcome, if it had none. That keeps point's address. */
PROGSG__FN progsg__record *progsg__records_add(progsg__records *records, int32_t *point) {
    int32_t *slot = progsg__records_slot(records, point);
    if (*slot) return &records->items[*slot - 1];
    progsg__record *record = &records->items[records->count];
    *slot = ++records->count;
    record->point = point;
    record->hash = progsg__hash_point(point, records->space->parameter_count);
    return record;
}

/* ---- Keys and settings ---- */

static void progsg__record_read_key(progsg__job *job, void *context) {
    const progsg__point_request *request = (const progsg__point_request *)context;
    const progsg_space *space = request->space;
    progsg__point_read(job, space, request->key, request->point);
    for (int32_t p = 0; p < space->parameter_count; p++)
        if (request->point[p] == PROGSG__VALUE_INVALID)
            progsg__fail(job, PROGSG_BAD_INPUT, NULL, "it gives no value for %s",
                         space->parameters[p].id);
    progsg__point_parse(job, context);
}

/* A stored key names every parameter: kernels share IDs, and that tells most of them apart. */
PROGSG__FN int32_t *progsg__record_point(progsg__job *job, const progsg_space *space,
                                         const char *key, const progsg__place *place) {
    int32_t *point = PROGSG__KEEP(job, int32_t, space->parameter_count);
    progsg__point_request request = {space, key, point};
    size_t size = strlen(key);
    if (!progsg__job_try(job, progsg__record_read_key, &request))
        progsg__fail(job, PROGSG_BAD_INPUT, place, "'%.*s%s' is not a design of this kernel: %s",
                     (int)PROGSG__MIN(size, 200), key, size > 200 ? "..." : "", job->error.message);
    return point;
}

/* Unknown members are ignored, so a known one in another case is refused. */
static const progsg__json *progsg__record_find(progsg__job *job, const progsg__json *object,
                                               const char *name) {
    const progsg__json *member = progsg__json_member(object, name);
    if (member || !object) return member;
    for (member = object->first; member; member = member->next)
        if (member->key && progsg__value_spells(name, strlen(name), member->key))
            progsg__fail(job, PROGSG_BAD_INPUT, &member->key_place, "write \"%s\" as \"%s\"",
                         member->key, name);
    return NULL;
}

/* An absent member is NULL. */
PROGSG__FN const progsg__json *progsg__record_member(progsg__job *job, const progsg__json *object,
                                                     const char *name, progsg__json_kind kind) {
    static const char *const kinds[] = {"null",     "true or false", "a number from 0 to 1e18",
                                        "a string", "a list",        "an object"};
    const progsg__json *member = progsg__record_find(job, object, name);
    if (!member || member->kind == PROGSG__JSON_NULL) return NULL;
    if (member->kind != kind || member->number < 0 || member->number >= PROGSG__MAX_MEASURE)
        progsg__fail(job, PROGSG_BAD_INPUT, &member->place, "\"%s\" must be %s", name, kinds[kind]);
    return member;
}

static void progsg__record_check_text(progsg__job *job, const progsg__json *object,
                                      const char *name, const char *wanted) {
    const progsg__json *given = progsg__record_member(job, object, name, PROGSG__JSON_STRING);
    if (given && !progsg__value_spells(given->text, (size_t)given->count, wanted))
        progsg__fail(job, PROGSG_BAD_INPUT, &given->place, "this run had --%s %s, not %s", name,
                     given->text, wanted);
}

static void progsg__record_check_flag(progsg__job *job, const progsg__json *object,
                                      const char *name, const char *option, int wanted) {
    const progsg__json *given = progsg__record_member(job, object, name, PROGSG__JSON_BOOL);
    if (given && (given->number != 0) != wanted)
        progsg__fail(job, PROGSG_BAD_INPUT, &given->place, "this run was %s %s, which is now %s",
                     wanted ? "without" : "with", option, wanted ? "on" : "off");
}

/* Whichever settings the object states must be the space's. */
PROGSG__FN void progsg__record_check_settings(progsg__job *job, const progsg_space *space,
                                              const progsg__json *object) {
    const progsg__target *target = &space->target;
    const progsg__json *clock = progsg__record_member(job, object, "clock_ns", PROGSG__JSON_NUMBER);
    progsg__record_check_text(job, object, "top", progsg_space_info(space).top);
    progsg__record_check_text(job, object, "target", target->name);
    progsg__record_check_text(job, object, "device", target->device);
    if (clock && !progsg__same_clock(clock->number, target->clock_ns))
        progsg__fail(job, PROGSG_BAD_INPUT, &clock->place, "this run had --clock %.2f, not %.2f",
                     clock->number, target->clock_ns);
    progsg__record_check_flag(job, object, "no_auto", "--no-auto", target->no_auto);
    progsg__record_check_flag(job, object, "unsafe_math", "--unsafe-math", target->unsafe_math);
}

/* ---- Results ---- */

static const progsg__json *progsg__record_amount(progsg__job *job, const progsg__json *used,
                                                 const char *prefix, int cost) {
    char name[16];
    progsg__writer out = progsg__writer_make(name, sizeof name);
    progsg__write(&out, "%s-%s", prefix, progsg__cost_names[cost]);
    return progsg__record_member(job, used, name, PROGSG__JSON_NUMBER);
}

/* Other names may stand among the resources, but on their own they are misspelt ones. */
static void progsg__record_check_area(progsg__job *job, const progsg__json *used) {
    if (!used || !used->first) return;
    for (const progsg__json *member = used->first; member; member = member->next)
        if (progsg__value_among(member->key, progsg__resource_members)) return;
    progsg__fail(job, PROGSG_BAD_INPUT, &used->first->key_place,
                 "\"%s\" is no resource; write total-LUT, total-FF, total-DSP and total-BRAM",
                 used->first->key);
}

/* A count under 1% that is not zero shows that the record's zeros are true ones too. Without a
 * count, a share is one that was rounded down to a whole percent. */
static void progsg__record_read_area(progsg__job *job, const progsg_space *space,
                                     progsg__record *record, int is_exact) {
    const progsg__json *used =
        progsg__record_member(job, record->source, "res_util", PROGSG__JSON_OBJECT);
    const progsg__json *totals[PROGSG__COSTS];
    progsg__record_check_area(job, used);
    for (int cost = PROGSG__LUT; cost < PROGSG__COSTS; cost++) {
        const progsg__json *total = totals[cost] = progsg__record_amount(job, used, "total", cost);
        is_exact |=
            total && total->number > 0 && 100 * total->number < progsg__cost_capacity(space, cost);
    }
    for (int cost = PROGSG__LUT; cost < PROGSG__COSTS; cost++) {
        const progsg__json *share = progsg__record_amount(job, used, "util", cost);
        double capacity = progsg__cost_capacity(space, cost);
        if (totals[cost] && (is_exact || totals[cost]->number > 0)) {
            record->low[cost] = record->high[cost] = totals[cost]->number;
        } else if (totals[cost] || share) {
            double least = share ? share->number : 0;
            record->low[cost] = ceil(least * capacity - 1e-6);
            record->high[cost] =
                fmax(ceil((least + 0.01) * capacity - 1e-6) - 1, record->low[cost]);
        }
    }
}

static progsg__record progsg__record_read(progsg__job *job, const progsg_space *space,
                                          const progsg__json *source) {
    progsg__record record;
    memset(&record, 0, sizeof record);
    record.source = source;
    for (int cost = 0; cost < PROGSG__COSTS; cost++) record.high[cost] = PROGSG__MAX_MEASURE;
    const progsg__json *format =
        progsg__record_member(job, source, "progsg_format", PROGSG__JSON_NUMBER);
    if (format && format->number != (double)PROGSG__RECORD_FORMAT)
        progsg__fail(job, PROGSG_BAD_INPUT, &format->place,
                     "this measurement has format %.0f, and this library reads format %d; use the "
                     "progsg that wrote it",
                     format->number, (int)PROGSG__RECORD_FORMAT);
    if (!progsg__record_find(job, source, "perf"))
        progsg__fail(job, PROGSG_BAD_INPUT, &source->key_place,
                     "a measurement is a design key with an object that has \"perf\" and "
                     "\"res_util\", as `progsg import` writes it");
    progsg__record_check_settings(job, space, source);
    const progsg__json *perf = progsg__record_member(job, source, "perf", PROGSG__JSON_NUMBER);
    const progsg__json *exact = progsg__record_member(job, source, "exact", PROGSG__JSON_BOOL);
    int is_exact = exact && exact->number != 0;
    if (!perf) {
        record.outcome = is_exact ? PROGSG_RUN_NO_LATENCY : PROGSG_RUN_FAILED;
    } else if (is_exact || perf->number >= (double)PROGSG__LEAST_PUBLISHED_CYCLES) {
        record.outcome = PROGSG_RUN_FINISHED;
        record.low[PROGSG__CYCLES] = record.high[PROGSG__CYCLES] = perf->number;
    } else {
        record.outcome = PROGSG_RUN_FAILED;
    }
    if (record.outcome != PROGSG_RUN_FAILED)
        progsg__record_read_area(job, space, &record, is_exact);
    return record;
}

/* AutoDSE's first level only transforms the source: passing it says nothing of synthesis. */
static int progsg__record_is_unsynthesized(progsg__job *job, const progsg__record *record) {
    const progsg__json *valid = progsg__record_find(job, record->source, "valid");
    const progsg__json *status = progsg__record_find(job, record->source, "status");
    return record->outcome == PROGSG_RUN_FAILED && strncmp(record->source->key, "lv1:", 4) == 0 &&
           ((valid && valid->number != 0) ||
            (status && status->text && progsg__value_among(status->text, "pass")));
}

/* NULL for a file of nothing but white space. */
PROGSG__FN const progsg__json *progsg__records_parse(progsg__job *job, progsg_text text) {
    const char *name = text.name ? text.name : "<measurements>";
    if (!text.size) return NULL;
    if (text.size > 2 && memcmp(text.data, "\x1F\x8B", 2) == 0)
        progsg__fail(job, PROGSG_BAD_INPUT, NULL, "%s is compressed; unpack it with gunzip", name);
    const progsg__file *file = progsg__text_file(job, &job->scratch, name, text.data, text.size);
    const char *start = file->text + progsg__text_start(file).offset;
    if (!start[strspn(start, " \t\r\n")]) return NULL;
    const progsg__json *root = progsg__json_read(job, file);
    if (root->kind != PROGSG__JSON_OBJECT)
        progsg__fail(job, PROGSG_BAD_INPUT, &root->place,
                     "measurements are one JSON object, from design keys to results");
    return root;
}

PROGSG__FN void progsg__records_check_count(progsg__job *job, size_t count) {
    if (count > PROGSG__MAX_RECORDS)
        progsg__fail(job, PROGSG_OVER_LIMIT, NULL, "%zu measurements are more than the limit of %d",
                     count, (int)PROGSG__MAX_RECORDS);
}

/* In job->keep, with room for `spare` more. root may be NULL. Of two records of one design, the one
 * that says more stands, or else the later. */
PROGSG__FN progsg__records progsg__records_read(progsg__job *job, const progsg_space *space,
                                                const progsg__json *root, size_t spare) {
    progsg__records records = {space, NULL, 0, NULL, 1};
    size_t given = root ? (size_t)root->count : 0;
    progsg__records_check_count(job, PROGSG__MAX(given, spare));
    while (records.mask < 2 * (given + spare)) records.mask = 2 * records.mask + 1;
    records.items = PROGSG__KEEP(job, progsg__record, given + spare);
    records.slots = PROGSG__KEEP(job, int32_t, records.mask + 1);
    for (const progsg__json *source = root ? root->first : NULL; source; source = source->next) {
        progsg__record read = progsg__record_read(job, space, source);
        int32_t *point = progsg__record_point(job, space, source->key, &source->key_place);
        if (progsg__record_is_unsynthesized(job, &read)) continue;
        progsg__record *record = progsg__records_add(&records, point);
        read.point = record->point;
        read.hash = record->hash;
        if (read.outcome >= record->outcome) *record = read;
    }
    return records;
}

#endif
