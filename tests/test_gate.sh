#!/bin/sh
# progsg check. Every change here is large, so that any trained model sees it.
# shellcheck source=harness.sh disable=SC2016
. ./harness.sh

# edit FILE SCRIPT
edit() {
    LC_ALL=C sed "$2" "$1" >edited && mv edited "$1"
}

# fails_with TEXT ARGUMENT...
fails_with() {
    text=$1
    shift
    check "progsg check $* fails" exits 1 check "$@"
    check "progsg check $* says '$text'" has out "$text"
}

# ---- Usage ----
prints "--baseline FILE" check --help
refuses "something to check against" check filter_bank.c
refuses "needs a source file" check --max-cycles 5
refuses "--update needs --baseline" check filter_bank.c --update
refuses "a tolerance needs --baseline" check filter_bank.c --max-cycles 5 --tolerance 1
refuses "there is no baseline" check filter_bank.c --baseline none.json
refuses "only changes the baseline" check filter_bank.c --baseline b.json --update --budget 1%
refuses "--tolerance takes" check --baseline b.json --tolerance -1
refuses "--set needs auto{}" check filter_bank.c --max-cycles 5 --set __PARA__L0-2
refuses "is an input" check filter_bank.c beamform.c --max-cycles 5 --markdown filter_bank.c
refuses "missing.c" check missing.c --max-cycles 5

# ---- Limits ----
exits 0 predict filter_bank.c --json
cycles=$(field cycles)
prints "1 passed, 0 failed" check filter_bank.c --max-cycles "$cycles" --budget 90%
fails_with "largest share is in loop" filter_bank.c --max-cycles $((cycles - 1))
fails_with "DSP, over the limit of 0" filter_bank.c beamform.c --budget dsp=0
check "every kernel is checked" has out "0 passed, 2 failed"

# ---- A baseline ----
mkdir -p project/ci project/src project/include
printf '#define SHORT 200 /* caf\351 */\r\n#define LONG 1000\r\n' >project/include/sizes.h
cat >project/src/stages.c <<'END'
#include "sizes.h"
void stages(int a[8192], int b[8192], int c[64][32]) {
    for (int i = 0; i < LONG; i++) a[i] += STEP;
    for (int i = 0; i < SHORT; i++) {
#pragma HLS pipeline II=1
        b[i] *= 3;
    }
}
END
cp project/src/stages.c stages.kept
cp beamform.c project/src
cd project || exit 1
refuses "sizes.h" check src/stages.c --baseline ci/hls.json --update
check "a failed update writes nothing" test -z "$(ls ci)"
prints "Recorded stages" check src/stages.c -I "$PWD/include" -DSTEP=2 --baseline ci/hls.json --update
refuses "holds no kernel from 'src/beamform.c'" check src/beamform.c --baseline ci/hls.json
prints "Recorded" check src/beamform.c --set __PARA__L2-8 --baseline ci/hls.json --update
check "no estimate is stored" lacks ci/hls.json cycles
check "nor where the project lies" lacks ci/hls.json "${scratch##*/}"
cp ci/hls.json hls.kept
prints "Recorded" check --baseline ci/hls.json --update
check "recording again changes nothing" cmp -s ci/hls.json hls.kept
cd .. && mv project moved && cd moved/src || exit 1
prints "2 passed" check --baseline ../ci/hls.json --tolerance 0
cd .. || exit 1
set -- --baseline ci/hls.json
prints "1 passed" check ./src/../src/beamform.c src/beamform.c "$@"
exits 0 predict src/beamform.c --set __PARA__L2-8 --json
predicted=$(estimates)
prints "\"baseline\": {$predicted" check src/beamform.c "$@" --json
fails_with "loop sensor at src/beamform.c:20" src/beamform.c "$@" --set __PARA__L2-1

edit src/stages.c '1s|^|/* A comment moves every line. */\
|'
prints "2 passed" check "$@" --tolerance 0%
edit src/stages.c 's/II=1/II=40/'
fails_with "Caused by loop i at src/stages.c:5: 200 trips, pipelined II=40 (was 200 trips, pipelined II=1)" "$@"
check "the other kernel passes" has out "1 passed, 1 failed"
prints "2 passed" check "$@" --tolerance 100000
cp ../stages.kept src/stages.c
edit include/sizes.h 's/SHORT 200/SHORT 8000/'
fails_with "loop i at src/stages.c:4: 8,000 trips" "$@"
edit include/sizes.h 's/SHORT 8000/SHORT 20/'
prints "2 passed" check "$@" --area-tolerance 100
edit src/stages.c '2a\
    for (int i = 0; i < 8000; i++) a[i] ^= b[i];'
fails_with "Caused by the new loop i at src/stages.c:3" "$@"

# ---- Reports ----
fails_with '::error file=src/stages.c,line=3,endLine=3,title=stages%3A cycles regressed::' \
    "$@" --annotations --markdown summary.md
check "the table marks the failure" has summary.md "| **FAIL** | stages in src/stages.c |"
check "and names the loop" has summary.md "the new loop i at src/stages.c:3"
fails_with '"cause": {"kind": "loop", "name": "i", "file": "src/stages.c", "line": 3' "$@" --json
check "JSON gives the outcome" has out '"passed": false,'
odd=$(printf 'a,b:c%%|<i>"\n::warning::\351.c')
cp ../filter_bank.c "$odd"
fails_with 'file=a%2Cb%3Ac%25|<i>"%0A%3A%3Awarning%3A%3A' "$odd" --max-cycles 1 --annotations
check "a name starts no command" test "$(grep -c '^ *::' out)" = 1
fails_with 'a,b:c%\|\<i\>' "$odd" --max-cycles 1 --markdown -
fails_with '"a,b:c%|<i>\u0022\u000a::warning::' "$odd" --max-cycles 1 --json
prints "Recorded" check "$odd" --baseline odd.json --update
prints "1 passed" check --baseline odd.json

# ---- Changing the baseline ----
prints "Recorded" check src/stages.c "$@" --update
prints "2 passed" check "$@"
cp ci/hls.json hls.kept
echo 'void broken(' >>src/stages.c
refuses "src/stages.c:" check "$@" --update
check "a failed update keeps the baseline" cmp -s ci/hls.json hls.kept
check "a syntax error is annotated" exits 2 check "$@" --annotations
check "at its file" has out "::error file=src/stages.c,line="
edit src/beamform.c '/__PARA__L2/d'
refuses "key no longer fits" check src/beamform.c "$@"
rm -r src
refuses "--remove" check "$@"
prints "Removed 2 kernels" check src/stages.c src/beamform.c "$@" --remove
refuses "holds no kernel" check "$@"
cd .. || exit 1
cp beamform_ds_config.json mine.json
refuses "mine.json:1:1: this is not a baseline" check beamform.c --baseline mine.json --update
check "another file is never replaced" cmp -s mine.json beamform_ds_config.json

# ---- A baseline of version 1, as released ----
cp "$root/tests/baseline-v1.json" old.json
cat >blur.c <<'END'
void blur(const short in[4100], short out[4096], int n) {
    rows: for (int i = 0; i < n * 16; i++) out[i] = (short)((in[i] + in[i + 1]) >> SHIFT);
}
END
echo 'set_directive_pipeline -II 2 blur/rows' >blur.tcl
fails_with "4,096 trips, pipelined II=2 (was 256 trips, pipelined II=2)" --baseline old.json
check "it keeps its target" has out "(vitis-2021.1, ZU7EV, 5 ns)"
edit old.json 's/"version": 1/"version": 2/'
refuses "upgrade progsg" check --baseline old.json

# ---- The example ----
mkdir day && cd day || exit 1
PATH=$tools:$PATH sh "$root/examples/workflow.sh" >out 2>err
check "workflow.sh runs" test $? -eq 0 -a ! -s err
check "it ends with a failed check" has out "exit status 1"
check "that names the loop" has summary.md 'Caused by loop n at filter\_bank.c:16'
check "it writes the rest" test -s filter_bank.dot -a -s designs.html -a -s runs/Makefile

finish
