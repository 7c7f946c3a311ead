/* The progsg command. It uses the header's public API alone. */
#include "commands.h"

void deliver(const session *run, const results *all) {
    if (all->chosen) emit(run, all->chosen);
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

int main(int argc, char **argv) {
    options given = read_options(argc, argv);
    session run = open_session(&given);
    int status = given.command == PREDICT   ? run_predict(&run)
                 : given.command == EXPLORE ? run_explore(&run)
                                            : run_space(&run);
    finish_output();
    close_session(&run);
    return status;
}
