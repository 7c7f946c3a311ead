/* libFuzzer's entry to the command's reader of arguments. Zero bytes divide the input into words.
 */
#define _XOPEN_SOURCE 700

#include <setjmp.h>
#include <stdlib.h>

static jmp_buf ended;

#define exit(status) longjmp(ended, 1)
#include "../../tools/cli/options.c" /* NOLINT(bugprone-suspicious-include) */
#include "../../tools/cli/system.c"  /* NOLINT(bugprone-suspicious-include) */

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = (char *)memcpy(allocate(size + 1, 1), data, size);
    char **words = (char **)allocate(size + 2, sizeof *words);
    volatile int count = 1;
    for (char *at = text; at < text + size; at += strlen(at) + 1) words[count++] = at;
    if (!setjmp(ended)) read_options(count, words);
    while (last_block) {
        block *previous = last_block->previous;
        free(last_block);
        last_block = previous;
    }
    return 0;
}
