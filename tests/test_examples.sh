#!/bin/sh
# The examples, and the header as others build it: in C++, twice over, static and without stdio.
# shellcheck source=harness.sh
. ./harness.sh
weights=$root/weights/progsg-fast.bin
strict="-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror"
CC=${CC:-cc} CXX=${CXX:-c++}

# compile COMPILER ARGUMENT...: the compiler's name may carry flags.
# shellcheck disable=SC2086
compile() {
    compiler=$1
    shift
    $compiler $strict -I"$root" "$@"
}

for example in predict explore; do
    check "$example.c compiles" compile "$CC" -std=c99 "$root/examples/$example.c" -o $example -lm
done
key=__PARA__L2-8.__PIPE__L1-NA
./predict "$weights" beamform.c $key >predicted
exits 0 predict beamform.c --set $key --json
check "predict.c agrees with the command" has predicted "$(field cycles) cycles ("
check "predict.c breaks the design down" has predicted "      loop sensor, line 20:"
./explore "$weights" filter_bank.c >fast.c 2>explored
exits 0 predict fast.c --no-auto --json
check "explore.c prints its best design" has explored "design 1: $(field cycles) cycles"

cat >run.c <<'END'
#include KERNEL
#include <stdio.h>
int main(void) {
    int16_t signal[SAMPLES + TAPS], taps[BANDS][TAPS];
    int64_t energy[BANDS];
    for (int i = 0; i < SAMPLES + TAPS; i++) signal[i] = (int16_t)(i * 997 % 20011);
    for (int i = 0; i < BANDS * TAPS; i++) taps[i / TAPS][i % TAPS] = (int16_t)(i * 89 % 9001);
    filter_bank(signal, (const int16_t(*)[TAPS])taps, energy);
    for (int b = 0; b < BANDS; b++) printf("%lld\n", (long long)energy[b]);
    return 0;
}
END
for kernel in filter_bank fast; do
    compile "$CC" -w -DKERNEL="\"$kernel.c\"" run.c -o $kernel
done
check "the emitted kernel computes the same" same "$(./fast)" "$(./filter_bank)"

cat >twice.c <<'END'
#include "progsg.h"
#define PROGSG_IMPLEMENTATION
#include "progsg.h"
#include "progsg.h"
#if defined(PROGSG_NO_STDIO) && defined(EOF)
#error "stdio.h is included"
#endif
#ifdef PROGSG_STATIC
int main(void) {
    progsg_error error;
    return progsg_parse("int", 3, NULL, &error) || error.status == PROGSG_OK;
}
#endif
END
check "included twice" compile "$CC" -std=c99 -c twice.c
check "only progsg_ names are exported" \
    test -z "$(nm -g twice.o | grep -v ' U ' | grep -v ' _\{0,1\}progsg_[a-z]')"
check "static, portable and without stdio" compile "$CC" -std=c99 twice.c twice.o -o static -lm \
    -DPROGSG_STATIC -DPROGSG_NO_STDIO -DPROGSG_NO_SIMD
check "the static build runs" ./static
if command -v "${CXX%% *}" >/dev/null; then
    check "C++11" compile "$CXX" -x c++ -std=c++11 -fsyntax-only twice.c
fi

finish
