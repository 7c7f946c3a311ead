/* A kernel in a header, for tests that read both from disk. */
#include "../examples/filter_bank.c"
