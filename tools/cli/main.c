/* The progsg command. It uses the header's public API alone. */
#include "commands.h"
#include "outputs.h"
#include "staging.h"

void deliver(const session *run, const results *all) {
    int has_design = all->chosen || !all->found;
    if (has_design && run->given->shortlist) write_shortlist(run, all);
    if (has_design && run->given->html) write_page(run, all);
    if (all->chosen) emit(run, all->chosen);
    commit_files();
    if (run->given->json)
        print_json_report(run, all);
    else if (!emits_to_standard_output(run->given))
        print_text_report(run, all);
}

static int run_space(const session *run) {
    size_t size = progsg_space_config(run->space, NULL, 0);
    char *text = (char *)allocate(size + 1, 1);
    progsg_space_config(run->space, text, size + 1);
    emit(run, NULL);
    if (!emits_to_standard_output(run->given)) fwrite(text, 1, size, stdout);
    return STATUS_DONE;
}

static int run_graph(const options *given) {
    progsg_graph_format format = given->json ? PROGSG_GRAPH_JSON : PROGSG_GRAPH_DOT;
    progsg_kernel *kernel = read_kernel(given);
    size_t size = progsg_kernel_graph(kernel, format, NULL, 0);
    char *text = (char *)allocate(size + 1, 1);
    progsg_kernel_graph(kernel, format, text, size + 1);
    progsg_kernel_free(kernel);
    fwrite(text, 1, size, stdout);
    finish_output();
    return STATUS_DONE;
}

int main(int argc, char **argv) {
    options given = read_options(argc, argv);
    check_outputs(&given);
    start_staging();
    if (given.command == GRAPH) return run_graph(&given);
    if (given.command == CHECK) return run_check(&given);
    session run = open_session(&given);
    int status = given.command == PREDICT   ? run_predict(&run)
                 : given.command == EXPLORE ? run_explore(&run)
                 : given.command == IMPORT  ? run_import(&run)
                                            : run_space(&run);
    finish_output();
    close_session(&run);
    return status;
}
