/* The kernel handle: source text in; its syntax tree, facts and graph out, all in one arena. */
#ifndef PROGSG__KERNEL_H
#define PROGSG__KERNEL_H

#include "../base/file.h"
#include "../front/front.h"
#include "analyse.h"
#include "drawing.h"

struct progsg_kernel {
    progsg__arena arena;
    const progsg__unit *unit;
    const progsg__facts *facts;
    const progsg__graph *graph;
};

typedef struct progsg__kernel_request {
    const char *source; /* the text, or the path for progsg_parse_file */
    size_t size;
    progsg_parse_options options;
    progsg_kernel *kernel;
} progsg__kernel_request;

static void progsg__kernel_from_text(progsg__job *job, void *context) {
    progsg__kernel_request *request = (progsg__kernel_request *)context;
    const progsg_parse_options *options = &request->options;
    if (!request->source && request->size)
        progsg__fail(job, PROGSG_BAD_INPUT, NULL, "the source is NULL, but its size is not zero");
    progsg_kernel *kernel = PROGSG__KEEP(job, progsg_kernel, 1);
    const char *source = request->source ? request->source : "";
    kernel->unit = progsg__read_unit(job, source, request->size, options);
    kernel->facts = progsg__analyse(job, kernel->unit, options);
    kernel->graph = progsg__build_graph(job, kernel->facts);
    request->kernel = kernel;
}

static progsg_kernel *progsg__kernel_run(progsg__job_fn body, const char *source, size_t size,
                                         const progsg_parse_options *options, progsg_error *error) {
    progsg__kernel_request request;
    memset(&request, 0, sizeof request);
    request.source = source;
    request.size = size;
    if (options) request.options = *options;
    progsg__arena kept;
    if (!progsg__job_run(&request.options.allocator, request.options.max_bytes, body, &request,
                         &kept, error))
        return NULL;
    request.kernel->arena = kept;
    return request.kernel;
}

PROGSG_API progsg_kernel *progsg_parse(const char *source, size_t size,
                                       const progsg_parse_options *options, progsg_error *error) {
    return progsg__kernel_run(progsg__kernel_from_text, source, size, options, error);
}

#ifndef PROGSG_NO_STDIO
static void progsg__kernel_from_file(progsg__job *job, void *context) {
    progsg__kernel_request *request = (progsg__kernel_request *)context;
    const char *path = request->source;
    request->source = progsg__file_read(job, path, &request->size);
    if (!request->options.name) request->options.name = path;
    if (!request->options.read) {
        request->options.read = progsg__file_include;
        request->options.read_user = job;
    }
    progsg__kernel_from_text(job, request);
}

PROGSG_API progsg_kernel *progsg_parse_file(const char *path, const progsg_parse_options *options,
                                            progsg_error *error) {
    return progsg__kernel_run(progsg__kernel_from_file, path, 0, options, error);
}
#endif

PROGSG_API int progsg_kernel_files(const progsg_kernel *kernel, progsg_file *files, int capacity) {
    const progsg__unit *unit = kernel->unit;
    for (int i = 0; i <= unit->header_count && i < capacity; i++) {
        const progsg__file *file = i ? unit->headers[i - 1] : unit->file;
        files[i].path = file->name;
        files[i].text = file->text;
        files[i].size = (size_t)file->size;
    }
    return unit->header_count + 1;
}

PROGSG_API size_t progsg_kernel_graph(const progsg_kernel *kernel, progsg_graph_format format,
                                      char *text, size_t capacity) {
    progsg__writer out = progsg__writer_make(text, capacity);
    if (format == PROGSG_GRAPH_JSON)
        progsg__drawing_json(&out, kernel->facts, kernel->graph);
    else
        progsg__drawing_dot(&out, kernel->facts, kernel->graph);
    return out.size;
}

PROGSG_API void progsg_kernel_free(progsg_kernel *kernel) {
    if (kernel) progsg__arena_free(kernel->arena);
}

#endif
