/* What progsg.py needs beyond the public API. It is part of the shared library. */
#include "../src/graph/kernel.h"

/* The total size of the structures that progsg.py declares, by which it knows a stale library. */
PROGSG_API int progsg_python_size(void) {
    return (int)(sizeof(progsg_error) + sizeof(progsg_text) + sizeof(progsg_parse_options) +
                 sizeof(progsg_model_options) + sizeof(progsg_space_options) + sizeof(progsg_note) +
                 sizeof(progsg_info) + sizeof(progsg_emit_options) +
                 sizeof(progsg_estimator_options) + sizeof(progsg_estimate) +
                 sizeof(progsg_learned) + sizeof(progsg_run) + sizeof(progsg_part) +
                 sizeof(progsg_token) + sizeof(progsg_embeddings) + sizeof(progsg_progress) +
                 sizeof(progsg_explore_options) + sizeof(progsg_shortlist));
}

static void progsg__python_parse_text(progsg__job *job, void *context) {
    progsg__kernel_request *request = (progsg__kernel_request *)context;
    request->options.read = progsg__file_include;
    request->options.read_user = job;
    progsg__kernel_from_text(job, request);
}

/* As progsg_parse_file for options->name. Unless it is NULL, text stands in for that file. */
PROGSG_API progsg_kernel *progsg_python_parse(const char *text, size_t size,
                                              const progsg_parse_options *options,
                                              progsg_error *error) {
    if (!text) return progsg_parse_file(options->name, options, error);
    return progsg__kernel_run(progsg__python_parse_text, text, size, options, error);
}
