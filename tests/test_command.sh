#!/bin/sh
# The command's contract: options, reports, files and exit statuses.
# shellcheck source=harness.sh
. ./harness.sh
quick=--max-evaluations=400
merlin="beamform.c --space beamform_ds_config.json"

# ---- Usage ----
prints "explore" --help
prints "--points FILE" predict --help
prints "--budget LIMITS" help explore
prints "progsg $(sed -n 's/^#define PROGSG_VERSION "\(.*\)"/\1/p' "$root/progsg.h")" --version
refuses "usage:"
refuses "'guess' is not a command" guess beamform.c
refuses "needs a source file" predict
refuses "give one source file" predict beamform.c filter_bank.c
refuses "unknown option '--fast'" predict beamform.c --fast
refuses "--keep is an option of explore" predict beamform.c --keep 3
refuses "--clock needs a value" predict beamform.c --clock
refuses "--json takes no value" predict beamform.c --json=yes
refuses "only once" predict beamform.c --top a --top b
refuses "not both" predict beamform.c --set __PARA__L0-2 --points keys
refuses "greedy or exhaustive" explore beamform.c --search random
for value in 0 -1 2.5 ten 1e9 0x10 nan; do
    refuses "--keep takes a whole number" explore beamform.c --keep "$value"
done
for value in 0.8 lut uram=3 dsp=-1 dsp=0.5 "50%,"; do
    refuses "--budget takes" explore beamform.c --budget "$value"
done

# ---- Bad input ----
printf 'void f(int a[4]) {\n    a[0] = ;\n}\n' >broken.c
refuses "broken.c:2:12: " predict broken.c
refuses "missing.c" predict missing.c
refuses "merlin-2021.1" predict beamform.c --target merlin-1999
refuses "abacus" predict beamform.c --device abacus
refuses "__PARA__L9" predict beamform.c --set __PARA__L9-2
refuses "sideways" predict beamform.c --set __PIPE__L0-sideways
refuses "missing.json" explore beamform.c --space missing.json
refuses "missing.bin" predict beamform.c --weights missing.bin
head -c 1000 "$root/weights/progsg-fast.bin" >short.bin
refuses "short.bin" predict beamform.c --weights short.bin

# ---- Settings and assumptions ----
prints "vitis-2021.1" predict filter_bank.c
prints "merlin-2021.1" predict beamform.c
check "defaults are announced" has out "No --set was given"
prints "stands in" predict filter_bank.c --device xc7z020clg400-1
prints '"clock_ns": 5, "no_auto": true, "unsafe_math": true' \
    predict filter_bank.c --json --clock=5 --no-auto --unsafe-math
for clock in 5ns '200 MHz'; do prints '"clock_ns": 5,' predict filter_bank.c --json --clock "$clock"; done
refuses "--clock takes a period" predict filter_bank.c --clock 3,33
mkdir include
echo '#define ROWS 24' >include/sizes.h
cat >sized.c <<'END'
#include "sizes.h"
void scale(int a[ROWS][64], int n, const int *count) {
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < WIDTH; j++) a[i][j] *= 3;
    for (int k = 0; k < n; k++) a[0][0] += k;
    for (int m = 0; m < *count; m++) a[1][1] ^= m;
}
END
refuses "--assume-trips" predict sized.c -Iinclude -DWIDTH=48 --param n=7
prints "Assumed" predict sized.c -I include -D WIDTH=48 --param=n=7 --assume-trips 11
exits 0 predict sized.c -Iinclude -DWIDTH=48 --param n=7 --assume-trips 11 --json
check "-I, -D, --param and --assume-trips set trip counts" \
    same "$(sed -n 's/.*"loop".*"trips": \([0-9]*\).*/\1/p' out | xargs)" "24 48 7 11"
odd=$(printf 'q"\\\t\351 \303\251.c')
cp filter_bank.c "$odd"
prints '"file": "q\u0022\u005c\u0009\ufffd é.c"' predict "$odd" --json

# ---- Keys ----
printf '__PARA__L2-2\n__PARA__L2-8\n__PIPE__L1-NA.__PARA__L0-2\n' >keys
exits 0 predict beamform.c --points keys --json
plain=$(estimates)
check "--points keeps the order" same "$(keys | sed 's/.*__PARA__L2-\([0-9]*\).*/\1/' | xargs)" "2 8 1"
exits 0 predict beamform.c --set "$(printf '__PARA__L2-8\r')" --json
check "--set agrees with --points" same "$(estimates)" "$(echo "$plain" | sed -n 2p)"
printf '\357\273\277__PARA__L2-2\r\n\r\n # Next\r\n__PARA__L2-8\r\n__PIPE__L1-NA.__PARA__L0-2' >saved
exits 0 predict beamform.c --points - --json <saved
check "a mark, CRLF, a blank line, a comment and no last newline" same "$(estimates)" "$plain"
printf '__PARA__L2-2\r\n\r\n__PARA__L2-many\r\n' >wrong
refuses "wrong:3:" predict beamform.c --points wrong
: >empty
refuses "holds no design key" predict beamform.c --points empty
printf '\377\376_\000_\000' >wide
refuses "save it as UTF-8" predict beamform.c --points wide
cat >spaces.c <<'END'
void twice(int a[64]) {
    for (int i = 0; i < 64; i++) {
#pragma HLS pipeline auto{P}
        a[i] *= 2;
    }
}
END
printf 'P-   \nP-NA\n' >spaced
exits 0 predict spaces.c --points spaced --no-auto --json
check "spaces in keys are kept" same "$(keys)" "$(cat spaced)"

# ---- Search ----
for kernel in filter_bank.c beamform.c "$merlin"; do
    # shellcheck disable=SC2086
    set -- $kernel
    prints '"evaluated": ' explore "$@" $quick --json --threads 1 --emit best.c
    cp out first
    listed=$(estimates)
    keys >found
    check "$kernel: ten distinct designs" test "$(sort -u found | wc -l)" -eq 10
    check "$kernel: by cycles" same "$(field cycles | sort -n)" "$(field cycles)"
    exits 0 explore "$@" $quick --json --threads 3
    check "$kernel: threads change nothing" cmp -s out first
    exits 0 predict "$@" --points found --json
    check "$kernel: keys can be fed back" same "$(estimates)" "$listed"
    if [ "$1" = filter_bank.c ]; then set -- --no-auto; else set --; fi
    exits 0 predict best.c "$@" --json
    check "$kernel: the emitted source agrees" same "$(estimates)" "$(echo "$listed" | head -n 1)"
done
for kernel in filter_bank.c beamform.c; do
    prints "Pragmas away from their defaults" explore $kernel $quick
    check "$kernel: the limit is reported" has out "--max-evaluations"
    check "$kernel: the report fits 100 columns" test -z "$(grep -v '^Key' out | grep '.\{101\}')"
done
prints '"stop": "complete"' explore beamform.c --space beamform_ds_config.json --json \
    --search exhaustive --lock __PIPE__L0-off --lock __PARA__L0-2.__TILE__L0-1 --keep 4
check "--lock holds" test "$(keys | grep -c '__PARA__L0-2.*__PIPE__L0-off.*__TILE__L0-1')" -eq 4
refuses "one of its options" explore beamform.c --space beamform_ds_config.json --lock __PARA__L0-5
refuses "lock fewer" explore beamform.c --space beamform_ds_config.json \
    --lock __PIPE__L0-flatten.__PARA__L1-2
prints '"dsp": 40, "bram": 2160}' explore filter_bank.c $quick --json --budget "50%, DSP=40"
check "--budget holds" test "$(field dsp | sort -n | tail -n 1)" -le 40
prints '"stop": "time"' explore filter_bank.c --time-limit 0.005 --json
prints '"key"' explore filter_bank.c $quick --pareto --json
check "status 1 when nothing fits" exits 1 explore filter_bank.c $quick --budget lut=1 --json \
    --emit never.c
check "the nearest design is named" has out '"nearest": {"key"'
check "no design is listed" has out '"designs": []'
check "the resource is named" has err "LUT, over the budget of 1"
check "nothing is emitted" test ! -e never.c
check "status 1 for a goal out of reach" exits 1 explore filter_bank.c $quick --goal 2
check "the goal is named" has err "over the goal of 2"

# A background job ignores interrupts until its search begins to catch them.
: >out
"$progsg" explore filter_bank.c --search exhaustive --time-limit 60 --json >out 2>err &
while sleep 1 && [ ! -s out ] && kill -INT $!; do :; done
wait $!
check "Ctrl-C is no failure" test $? -le 1
check "Ctrl-C is reported" has out '"stop": "cancelled"'

# ---- Files ----
cp filter_bank.c original.c
ln -s filter_bank.c link.c
for name in filter_bank.c ./filter_bank.c link.c; do
    refuses "--overwrite" explore filter_bank.c $quick --emit $name
done
refuses "cannot write" explore filter_bank.c $quick --emit nowhere/fast.c
refuses "it is a folder" explore filter_bank.c $quick --emit include
refuses "its own file" explore filter_bank.c $quick --emit one --emit-tcl one
refuses "add --emit FILE" explore filter_bank.c $quick --emit-tcl alone.tcl
refuses "only one design" predict beamform.c --points keys --emit many.c
echo precious >kept.c
check "Merlin has no Tcl" exits 2 explore beamform.c $quick --emit kept.c --emit-tcl merlin.tcl
check "failed runs keep the old file" same "$(cat kept.c*)" precious
check "the input is untouched" cmp -s filter_bank.c original.c
"$progsg" predict filter_bank.c >&- 2>err
check "a lost report is an error" test $? -eq 2

exits 0 explore filter_bank.c $quick --rank 2 --json --emit labelled.c --emit-tcl design.tcl \
    --emit-script run.tcl
second=$(estimates | sed -n 2p)
check "the labelled source has no pragma" lacks labelled.c "#pragma"
check "the script reads the design" has run.tcl design.tcl
check "the script turns automatic pipelining off" has run.tcl "-pipeline_loops 0"
exits 0 predict labelled.c --tcl design.tcl --no-auto --json
check "the emitted Tcl agrees" same "$(estimates)" "$second"
sed '/^source/r design.tcl' run.tcl >whole.tcl
exits 0 predict labelled.c --tcl whole.tcl --json
check "and so does the whole script, with its settings" same "$(estimates)" "$second"
cat >count.c <<'END'
void other(int a[8]) { a[0] = 0; }
void count(int *n) { each: while (*n > 0) --*n; }
END
printf '[hls]\nsyn.top=count\nsyn.directive.loop_tripcount=count/each max=37\n' >hls_config.cfg
prints '"trips": 37,' predict count.c --tcl hls_config.cfg --json
refuses "add --emit FILE" predict count.c --tcl hls_config.cfg --emit-script run.tcl
exits 0 predict beamform.c --set __PARA__L2-8 --emit -
check "- is standard output" same "$(head -n 1 out)" "$(head -n 1 beamform.c)"
check "placeholders get their values" has out "FACTOR=8"
prints "Wrote link.c" explore filter_bank.c $quick --emit link.c --overwrite
check "--overwrite writes through a link" has filter_bank.c "#pragma HLS"

prints "design-space.definition" space original.c --target merlin-2021.1 --emit open.c
cp out open.json
exits 0 explore original.c --target merlin-2021.1 $quick --json
generated=$(estimates)
exits 0 explore open.c --space open.json $quick --json
check "the written space is the generated one" same "$(estimates)" "$generated"

finish
