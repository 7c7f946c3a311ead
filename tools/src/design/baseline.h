/* Snapshots and baselines: a design as the texts and options that it came from, and a list of them
 * to JSON and back. No estimate is stored, so any release can score a snapshot afresh.
 *
 * Each character of a string in the file stands for one byte, so that any source survives. */
#ifndef PROGSG__BASELINE_H
#define PROGSG__BASELINE_H

#include "../base/json.h"
#include "../graph/kernel.h"

#define PROGSG__BASELINE_FORMAT "progsg-baseline"
enum { PROGSG__BASELINE_VERSION = 1 };

/* ---- Snapshots ---- */

typedef struct progsg__snapshot_reader {
    const progsg_snapshot *snapshot;
    int next; /* files are asked for in the order in which they were stored */
} progsg__snapshot_reader;

static int progsg__snapshot_read(void *user, const char *path, const char **text, size_t *size) {
    progsg__snapshot_reader *reader = (progsg__snapshot_reader *)user;
    for (int left = reader->snapshot->file_count; left > 0; left--) {
        const progsg_file *file = &reader->snapshot->files[reader->next];
        reader->next = (reader->next + 1) % reader->snapshot->file_count;
        if (strcmp(file->path, path) != 0) continue;
        *text = file->text;
        *size = file->size;
        return 1;
    }
    return 0;
}

PROGSG_API progsg_kernel *progsg_snapshot_parse(const progsg_snapshot *snapshot,
                                                progsg_error *error) {
    progsg__snapshot_reader reader = {snapshot, 0};
    progsg_parse_options options = snapshot->parse;
    options.name = snapshot->files[0].path;
    options.read = progsg__snapshot_read;
    options.read_user = &reader;
    options.tcl = snapshot->space.tcl;
    options.tcl_size = snapshot->space.tcl_size;
    options.tcl_name = snapshot->space.tcl_name;
    return progsg_parse(snapshot->files[0].text, snapshot->files[0].size, &options, error);
}

/* ---- Writing ---- */

static void progsg__baseline_put_bytes(progsg__writer *out, const char *text, size_t size) {
    static const char digits[] = "0123456789abcdef", escaped[] = "\"\\\n\r\t";
    progsg__write(out, "\"");
    for (size_t i = 0; i < size; i++) {
        int code = (unsigned char)text[i];
        const char *escape = code ? strchr(escaped, code) : NULL;
        if (escape)
            progsg__write(out, "\\%c", "\"\\nrt"[escape - escaped]);
        else if (code < ' ' || code > '~')
            progsg__write(out, "\\u00%c%c", digits[code / 16], digits[code % 16]);
        else
            progsg__write_bytes(out, text + i, 1);
    }
    progsg__write(out, "\"");
}

/* These write a member that follows another, and leave out one that is not set. */

static void progsg__baseline_put_text(progsg__writer *out, const char *name, const char *text) {
    if (!text) return;
    progsg__write(out, ",\n   \"%s\": ", name);
    progsg__baseline_put_bytes(out, text, strlen(text));
}

static void progsg__baseline_put_list(progsg__writer *out, const char *name,
                                      const char *const *items) {
    if (!items || !*items) return;
    progsg__write(out, ",\n   \"%s\": [", name);
    for (; *items; items++) {
        progsg__baseline_put_bytes(out, *items, strlen(*items));
        progsg__write(out, "%s", items[1] ? ", " : "]");
    }
}

/* A line of the source is a line of the baseline, so that its changes can be reviewed. */
static void progsg__baseline_put_file(progsg__writer *out, const char *path, const char *text,
                                      size_t size) {
    progsg__write(out, "{\"path\": ");
    progsg__baseline_put_bytes(out, path, strlen(path));
    progsg__write(out, ", \"lines\": [");
    for (size_t at = 0; at < size;) {
        const char *end = (const char *)memchr(text + at, '\n', size - at);
        size_t length = end ? (size_t)(end - text) + 1 - at : size - at;
        progsg__write(out, "%s\n     ", at ? "," : "");
        progsg__baseline_put_bytes(out, text + at, length);
        at += length;
    }
    progsg__write(out, "]}");
}

static void progsg__baseline_put_snapshot(progsg__writer *out, const progsg_snapshot *snapshot) {
    const progsg_parse_options *parse = &snapshot->parse;
    const progsg_space_options *space = &snapshot->space;
    progsg__write(out, "{\"no_auto\": %s, \"unsafe_math\": %s", space->no_auto ? "true" : "false",
                  space->unsafe_math ? "true" : "false");
    progsg__baseline_put_text(out, "top", parse->top);
    progsg__baseline_put_text(out, "target", space->target);
    progsg__baseline_put_text(out, "device", space->device);
    if (space->clock_ns > 0) progsg__write(out, ",\n   \"clock_ns\": %.9f", space->clock_ns);
    progsg__baseline_put_list(out, "include_dirs", parse->include_dirs);
    progsg__baseline_put_list(out, "defines", parse->defines);
    progsg__baseline_put_list(out, "params", parse->params);
    if (parse->assume_trips)
        progsg__write(out, ",\n   \"assume_trips\": %lld", (long long)parse->assume_trips);
    progsg__baseline_put_text(out, "key", snapshot->key);
    if (space->tcl) {
        progsg__write(out, ",\n   \"tcl\": ");
        progsg__baseline_put_file(out, space->tcl_name ? space->tcl_name : "", space->tcl,
                                  space->tcl_size);
    }
    progsg__write(out, ",\n   \"files\": [");
    for (int i = 0; i < snapshot->file_count; i++) {
        const progsg_file *file = &snapshot->files[i];
        progsg__write(out, "%s\n    ", i ? "," : "");
        progsg__baseline_put_file(out, file->path, file->text, file->size);
    }
    progsg__write(out, "]}");
}

PROGSG_API size_t progsg_baseline_write(const progsg_baseline *baseline, char *text,
                                        size_t capacity) {
    progsg__writer out = progsg__writer_make(text, capacity);
    progsg__write(&out, "{\"format\": \"" PROGSG__BASELINE_FORMAT "\", \"version\": %d,\n",
                  PROGSG__BASELINE_VERSION);
    progsg__write(&out, " \"kernels\": [");
    for (int i = 0; i < baseline->count; i++) {
        progsg__write(&out, "%s\n  ", i ? "," : "");
        progsg__baseline_put_snapshot(&out, &baseline->snapshots[i]);
    }
    progsg__write(&out, "]}\n");
    return out.size;
}

/* ---- Reading ---- */

typedef struct progsg__baseline {
    progsg_baseline contents; /* first, so that the caller's pointer leads here */
    progsg__arena arena;
} progsg__baseline;

typedef struct progsg__baseline_request {
    const progsg_file *file;
    progsg__baseline *baseline;
} progsg__baseline_request;

static const progsg__json *progsg__baseline_expect(progsg__job *job, const progsg__json *value,
                                                   progsg__json_kind kind) {
    static const char *const kinds[] = {"null",     "true or false", "a number",
                                        "a string", "a list",        "an object"};
    if (value->kind != kind)
        progsg__fail(job, PROGSG_BAD_INPUT, &value->place, "the baseline needs %s here",
                     kinds[kind]);
    return value;
}

static const progsg__json *progsg__baseline_need(progsg__job *job, const progsg__json *object,
                                                 const char *key, progsg__json_kind kind) {
    const progsg__json *member = progsg__json_member(object, key);
    if (!member)
        progsg__fail(job, PROGSG_BAD_INPUT, &object->place, "the baseline needs \"%s\" here", key);
    return progsg__baseline_expect(job, member, kind);
}

/* Turns the UTF-8 of a string's characters back into bytes, and returns how many there are. */
static size_t progsg__baseline_bytes(progsg__job *job, const progsg__json *string, char *out) {
    const unsigned char *at = (const unsigned char *)string->text;
    size_t size = 0;
    for (; *at; at += *at < 0x80 ? 1 : 2) {
        if (*at >= 0x80 && ((*at & 0xFE) != 0xC2 || (at[1] & 0xC0) != 0x80))
            progsg__fail(job, PROGSG_BAD_INPUT, &string->place,
                         "a baseline's strings hold bytes; write each as \\u0001 to \\u00ff");
        out[size++] = (char)(*at < 0x80 ? *at : (*at & 3) << 6 | (at[1] & 0x3F));
    }
    return size;
}

static const char *progsg__baseline_text(progsg__job *job, const progsg__json *string) {
    progsg__baseline_expect(job, string, PROGSG__JSON_STRING);
    char *text = PROGSG__KEEP(job, char, string->count + 1);
    progsg__baseline_bytes(job, string, text);
    return text;
}

static const char *const *progsg__baseline_list(progsg__job *job, const progsg__json *list) {
    progsg__baseline_expect(job, list, PROGSG__JSON_ARRAY);
    const char **items = PROGSG__KEEP(job, const char *, list->count + 1), **next = items;
    for (const progsg__json *item = list->first; item; item = item->next)
        *next++ = progsg__baseline_text(job, item);
    return items;
}

static double progsg__baseline_number(progsg__job *job, const progsg__json *value) {
    double number = progsg__baseline_expect(job, value, PROGSG__JSON_NUMBER)->number;
    if (number < 0 || number > 1e18)
        progsg__fail(job, PROGSG_BAD_INPUT, &value->place, "\"%s\" is out of range", value->key);
    return number;
}

static int progsg__baseline_flag(progsg__job *job, const progsg__json *value) {
    return progsg__baseline_expect(job, value, PROGSG__JSON_BOOL)->number > 0;
}

static progsg_file progsg__baseline_file(progsg__job *job, const progsg__json *object) {
    const progsg__json *path = progsg__baseline_need(job, object, "path", PROGSG__JSON_STRING);
    const progsg__json *lines = progsg__baseline_need(job, object, "lines", PROGSG__JSON_ARRAY);
    size_t capacity = 1;
    for (const progsg__json *line = lines->first; line; line = line->next)
        capacity += (size_t)progsg__baseline_expect(job, line, PROGSG__JSON_STRING)->count;
    char *text = PROGSG__KEEP(job, char, capacity);
    progsg_file file = {progsg__baseline_text(job, path), text, 0};
    for (const progsg__json *line = lines->first; line; line = line->next)
        file.size += progsg__baseline_bytes(job, line, text + file.size);
    return file;
}

static void progsg__baseline_setting(progsg__job *job, const progsg__json *member,
                                     progsg_snapshot *snapshot) {
    progsg_parse_options *parse = &snapshot->parse;
    progsg_space_options *space = &snapshot->space;
    const char *name = member->key;
    if (strcmp(name, "top") == 0) {
        parse->top = progsg__baseline_text(job, member);
    } else if (strcmp(name, "include_dirs") == 0) {
        parse->include_dirs = progsg__baseline_list(job, member);
    } else if (strcmp(name, "defines") == 0) {
        parse->defines = progsg__baseline_list(job, member);
    } else if (strcmp(name, "params") == 0) {
        parse->params = progsg__baseline_list(job, member);
    } else if (strcmp(name, "assume_trips") == 0) {
        parse->assume_trips = (int64_t)progsg__baseline_number(job, member);
    } else if (strcmp(name, "target") == 0) {
        space->target = progsg__baseline_text(job, member);
    } else if (strcmp(name, "device") == 0) {
        space->device = progsg__baseline_text(job, member);
    } else if (strcmp(name, "clock_ns") == 0) {
        space->clock_ns = progsg__baseline_number(job, member);
    } else if (strcmp(name, "no_auto") == 0) {
        space->no_auto = progsg__baseline_flag(job, member);
    } else if (strcmp(name, "unsafe_math") == 0) {
        space->unsafe_math = progsg__baseline_flag(job, member);
    } else if (strcmp(name, "key") == 0) {
        snapshot->key = progsg__baseline_text(job, member);
    } else if (strcmp(name, "tcl") == 0) {
        progsg_file tcl = progsg__baseline_file(job, member);
        space->tcl_name = tcl.path;
        space->tcl = tcl.text;
        space->tcl_size = tcl.size;
    } else if (strcmp(name, "files") != 0) {
        progsg__fail(job, PROGSG_BAD_INPUT, &member->key_place,
                     "a baseline has no setting \"%s\"; remove it", name);
    }
}

static void progsg__baseline_snapshot(progsg__job *job, const progsg__json *object,
                                      progsg_snapshot *snapshot) {
    const progsg__json *list = progsg__baseline_need(job, object, "files", PROGSG__JSON_ARRAY);
    if (!list->count)
        progsg__fail(job, PROGSG_BAD_INPUT, &list->place, "the baseline needs a source file here");
    progsg_file *files = PROGSG__KEEP(job, progsg_file, list->count);
    snapshot->files = files;
    for (const progsg__json *item = list->first; item; item = item->next)
        files[snapshot->file_count++] = progsg__baseline_file(job, item);
    for (const progsg__json *member = object->first; member; member = member->next)
        progsg__baseline_setting(job, member, snapshot);
}

static void progsg__baseline_check_format(progsg__job *job, const progsg__json *root) {
    const progsg__json *format = progsg__json_member(root, "format");
    if (!format || !format->text || strcmp(format->text, PROGSG__BASELINE_FORMAT) != 0)
        progsg__fail(job, PROGSG_BAD_INPUT, &root->place,
                     "this is not a baseline: its \"format\" is not \"" PROGSG__BASELINE_FORMAT
                     "\"");
    const progsg__json *version = progsg__baseline_need(job, root, "version", PROGSG__JSON_NUMBER);
    if (version->number != (double)PROGSG__BASELINE_VERSION)
        progsg__fail(job, PROGSG_BAD_INPUT, &version->place,
                     "this release reads baselines of version %d only; upgrade progsg",
                     PROGSG__BASELINE_VERSION);
}

static void progsg__baseline_read(progsg__job *job, void *context) {
    progsg__baseline_request *request = (progsg__baseline_request *)context;
    const progsg_file *file = request->file;
    const progsg__json *root = progsg__json_read(
        job, progsg__text_file(job, &job->scratch, file->path ? file->path : "<baseline>",
                               file->text ? file->text : "", file->text ? file->size : 0));
    progsg__baseline_check_format(job, root);
    const progsg__json *list = progsg__baseline_need(job, root, "kernels", PROGSG__JSON_ARRAY);
    progsg_snapshot *snapshot = PROGSG__KEEP(job, progsg_snapshot, list->count);
    request->baseline = PROGSG__KEEP(job, progsg__baseline, 1);
    request->baseline->contents.snapshots = snapshot;
    request->baseline->contents.count = list->count;
    for (const progsg__json *item = list->first; item; item = item->next, snapshot++) {
        snapshot->parse.allocator = job->keep.allocator;
        progsg__baseline_snapshot(job, item, snapshot);
    }
}

PROGSG_API progsg_baseline *progsg_baseline_read(const progsg_file *file,
                                                 const progsg_allocator *allocator,
                                                 progsg_error *error) {
    progsg__baseline_request request = {file, NULL};
    progsg__arena kept;
    if (!progsg__job_run(allocator, 0, progsg__baseline_read, &request, &kept, error)) return NULL;
    request.baseline->arena = kept;
    return &request.baseline->contents;
}

PROGSG_API void progsg_baseline_free(progsg_baseline *baseline) {
    if (baseline) progsg__arena_free(((progsg__baseline *)baseline)->arena);
}

#endif
