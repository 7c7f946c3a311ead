/* Design keys: "ID-value" pairs joined by dots, in the order of their IDs, to points and back.
 * Blanks around a pair do not count, except where three spaces are its value. */
#ifndef PROGSG__POINT_H
#define PROGSG__POINT_H

#include "directives.h"

PROGSG_API int progsg_point_size(const progsg_space *space) {
    return space->parameter_count;
}

PROGSG_API void progsg_point_default(const progsg_space *space, int32_t *point) {
    for (int32_t p = 0; p < space->parameter_count; p++)
        point[p] = space->parameters[p].default_value;
}

PROGSG__NORETURN static void progsg__point_unknown(progsg__job *job, const progsg_space *space,
                                                   const char *id, int size) {
    char known[320];
    progsg__writer out = progsg__writer_make(known, sizeof known);
    int32_t p = 0;
    for (; p < space->parameter_count && out.size < 240; p++)
        progsg__write(&out, "%s%s", p ? ", " : "its parameters are ", space->parameters[p].id);
    if (p < space->parameter_count) progsg__write(&out, " and %d more", space->parameter_count - p);
    progsg__fail(job, PROGSG_BAD_INPUT, NULL, "the kernel has no parameter '%.*s'; %s",
                 PROGSG__MIN(size, 100), id, p ? known : "it has no auto{} placeholders");
}

/* Gives a parameter its value from one pair. */
static void progsg__point_pair(progsg__job *job, const progsg_space *space, const char *pair,
                               int size, int32_t *point) {
    int blanks = (int)strspn(pair, " \t");
    pair += blanks;
    size -= blanks;
    int id_size = (int)strcspn(pair, "-.");
    if (id_size >= size)
        progsg__fail(job, PROGSG_BAD_INPUT, NULL,
                     "'%.*s' is not ID-VALUE; a key looks like __PARA__L0-4.__PIPE__L0-off",
                     PROGSG__MIN(size, 100), pair);
    int32_t p = progsg__space_find(space, pair, (size_t)id_size);
    if (p < 0) progsg__point_unknown(job, space, pair, id_size);
    const progsg__parameter *parameter = &space->parameters[p];
    const char *text = pair + id_size + 1;
    int text_size = size - id_size - 1, least = strncmp(text, "   ", 3) == 0 ? 3 : 0;
    while (text_size > least && strchr(" \t\r\n", text[text_size - 1])) text_size--;
    if (point[p] != PROGSG__VALUE_INVALID)
        progsg__fail(job, PROGSG_BAD_INPUT, NULL, "the key gives %s twice", parameter->id);
    point[p] = progsg__value_read(text, (size_t)text_size);
    /* An empty value is refused, not read as NA: it is what trimming leaves of three spaces. */
    if (!text_size || !progsg__role_takes(parameter->role, point[p]))
        progsg__fail(job, PROGSG_BAD_INPUT, NULL, "%s cannot be '%.*s'; it takes %s", parameter->id,
                     PROGSG__MIN(text_size, 100), text, progsg__role_values(parameter->role));
}

/* Fills point, with PROGSG__VALUE_INVALID for the parameters that key leaves out. */
PROGSG__FN void progsg__point_read(progsg__job *job, const progsg_space *space, const char *key,
                                   int32_t *point) {
    if (strlen(key) > INT32_MAX) progsg__fail(job, PROGSG_OVER_LIMIT, NULL, "the key is too long");
    if (strncmp(key, "lv", 2) == 0 && key[2] >= '1' && key[2] <= '3' && key[3] == ':') key += 4;
    for (int32_t p = 0; p < space->parameter_count; p++) point[p] = PROGSG__VALUE_INVALID;
    for (int more = *key != 0; more;) {
        int size = (int)strcspn(key, ".");
        progsg__point_pair(job, space, key, size, point);
        more = key[size] != 0;
        key += size + more;
    }
}

typedef struct progsg__point_request {
    const progsg_space *space;
    const char *key;
    int32_t *point;
} progsg__point_request;

static void progsg__point_parse(progsg__job *job, void *context) {
    const progsg__point_request *request = (const progsg__point_request *)context;
    const progsg_space *space = request->space;
    int32_t *point = request->point;
    progsg__point_read(job, space, request->key, point);
    for (int32_t p = 0; p < space->parameter_count; p++)
        if (point[p] == PROGSG__VALUE_INVALID) point[p] = space->parameters[p].default_value;
    for (int32_t d = 0; d < space->directive_count; d++) {
        const progsg__directive *directive = &space->directives[d];
        const char *fault = progsg__directive_fault(space->facts, directive, point);
        if (fault)
            progsg__fail(job, PROGSG_BAD_INPUT, &directive->pragma->place,
                         "the key does not suit the pragma of %s: %s",
                         space->parameters[directive->gate].id, fault);
    }
}

PROGSG_API int progsg_point_parse(const progsg_space *space, const char *key, int32_t *point,
                                  progsg_error *error) {
    progsg__point_request request = {space, key ? key : "", point};
    if (progsg__job_run(&space->arena.allocator, 0, progsg__point_parse, &request, NULL, error))
        return 1;
    progsg_point_default(space, point);
    return 0;
}

PROGSG_API size_t progsg_point_key(const progsg_space *space, const int32_t *point, char *key,
                                   size_t capacity) {
    progsg__writer out = progsg__writer_make(key, capacity);
    for (int32_t p = 0; p < space->parameter_count; p++) {
        progsg__write(&out, "%s%s-", p ? "." : "", space->parameters[p].id);
        progsg__write_value(&out, point[p]);
    }
    return out.size;
}

#endif
