#!/bin/sh
# explore --shortlist, with stubs for Vitis and Merlin that compile what they are given.
# shellcheck source=harness.sh disable=SC2016
. ./harness.sh
unset MAKEFLAGS MFLAGS MAKELEVEL HLS_TOOL HLS_LAUNCH PLATFORM
quick="--max-evaluations=300"
CC=${CC:-cc}
export CC

mkdir stubs
cat >stubs/vitis_hls <<'END'
#!/bin/sh
printf '%s\n' "$@" >arguments
echo run >>runs
[ "${PWD##*/}" != "$FAILING" ] || exit 3
END
cat >stubs/merlincc <<'END'
#!/bin/sh
printf '%s\n' "$@" >>arguments
[ "$1" = -c ] || exec touch merlin.rpt
source=$2
for word; do
    shift
    case $word in -I* | -D*) set -- "$@" "$word" ;; esac
done
$CC -w -c "$source" -o kernel.mco "$@"
END
cp stubs/vitis_hls stubs/vitis-run
chmod +x stubs/*

# synthesize ARGUMENT...: make, with the stubs on the PATH and its output in the file made.
synthesize() {
    PATH=$scratch/stubs:$PATH make "$@" >made 2>&1
}
fails() {
    ! "$@"
}

# ---- Vitis ----
prints "make -j4 -C runs" explore filter_bank.c $quick --pareto --keep 3 --shortlist runs
exits 0 explore filter_bank.c $quick --pareto --keep 3 --json
keys >listed
estimates >predicted
check "a folder a design" same "$(cd runs && echo *)" "Makefile design-1 design-2 design-3"
for n in 1 2 3; do
    about=runs/design-$n/design.json
    check "design $n has its key" has $about "\"key\": \"$(sed -n ${n}p listed)\""
    check "design $n has its estimate" has $about "$(sed -n ${n}p predicted)"
    exits 0 predict runs/design-$n/src/filter_bank.c --no-auto --json
    check "design $n is in its source" same "$(estimates)" "$(sed -n ${n}p predicted)"
done
check "the settings are recorded" has "$about" \
    '"target": "vitis-2021.1", "device": "U200", "clock_ns": 4, "no_auto": true, "unsafe_math": false'
check "the script has the settings" has runs/design-1/script.tcl "config_compile -pipeline_loops 0"

check "a missing tool is an error" fails synthesize -C runs HLS_TOOL=no-such-tool
check "it is named" has made "no-such-tool was not found"
check "a missing launcher is an error" fails synthesize -C runs HLS_LAUNCH=no-such-launcher
check "neither is a failed design" test ! -e runs/design-1/status
check "one design runs" synthesize -C runs design-3
check "and no other" same "$(echo runs/*/status)" runs/design-3/status
check "a failure stops nothing" synthesize -C runs FAILING=design-1
check "it is reported" has made "design-1: failed with status 3"
check "each status is kept" same "$(cat runs/*/status | xargs)" "3 0 0"
check "Vitis gets the script" same "$(xargs <runs/design-2/arguments)" "-f script.tcl"
rm runs/design-1/status
check "make resumes" synthesize -j3 -C runs HLS_LAUNCH="env A=1"
check "with only what is left" same "$(cat runs/*/runs | wc -l | xargs)" 4
exits 0 explore filter_bank.c $quick --keep 1 --target vitis-2025.1 --shortlist later
synthesize -C later
check "so does vitis-run" same "$(xargs <later/design-1/arguments)" "--mode hls --tcl script.tcl"

# ---- Nothing is overwritten, and nothing half written ----
refuses "never replaced" explore filter_bank.c $quick --shortlist runs --overwrite
check "the results are still there" test -s runs/design-1/status
refuses "never replaced" explore filter_bank.c $quick --shortlist beamform.c
refuses "cannot make" explore filter_bank.c $quick --shortlist missing/runs
mkdir empty clean
prints "Wrote" explore filter_bank.c $quick --keep 1 --shortlist empty/ --html empty/page.html
check "an empty folder is filled" same "$(cd empty && echo *)" "Makefile design-1 page.html"
check "no design, no folder" exits 1 explore filter_bank.c $quick --goal 1 --shortlist clean/a
check "a full disk is an error" on_full_disk explore filter_bank.c $quick --shortlist clean/b
check "nothing is left behind" test -z "$(ls -A clean)"

# ---- Headers, macros and odd names ----
odd='it'\''s "a" $(touch hit) `touch hit` [exit]; #%'
mkdir -p "project/$odd/kernel" "project/$odd/shared" project/common unused
echo '#include "../../common/rows.h"' >"project/$odd/kernel/local.h"
echo '#define ROWS 40' >project/common/rows.h
echo '#define COLUMNS 48' >"project/$odd/shared/columns.h"
cat >"project/$odd/kernel/$odd.c" <<'END'
#include "local.h"
#include <columns.h>
const char note[] = NOTE;
void scale(int a[ROWS][COLUMNS]) {
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++) a[i][j] *= FACTOR;
}
END
set -- "project/$odd/kernel/$odd.c" -I unused -I "$scratch/project/$odd/shared" -DFACTOR=3 \
    -D 'NOTE="a $b `c`"' $quick --keep 1
prints "Wrote" explore "$@" --target merlin --clock 5 --shortlist "merlin $odd"
prints "Wrote" explore "$@" --shortlist vitis
echo "#include \"$scratch/project/common/rows.h\"" | cat - filter_bank.c >absolute.c
refuses "absolute path" explore absolute.c $quick --shortlist absolute
mkdir -p out-and-in/here
echo '#define UNUSED' >out-and-in/here/own.h
echo '#include "../here/own.h"' | cat - filter_bank.c >out-and-in/here/kernel.c
exits 0 explore out-and-in/here/kernel.c $quick --keep 1 --shortlist around
check "an #include may leave its folder and return" test -f around/design-1/src/here/own.h

rm -r project
mv "merlin $odd" moved
check "Merlin runs" synthesize -C moved
check "the folder alone compiles" same "$(cat moved/design-1/status)" 0
check "the report is there" test -f moved/design-1/merlin.rpt
check "names reach Merlin intact" has moved/design-1/arguments "src/$odd/kernel/$odd.c"
check "so do macros" has moved/design-1/arguments '-DNOTE="a $b `c`"'
check "and the clock" grep -qx 200 moved/design-1/arguments
check "unused folders are left out" lacks moved/design-1/arguments unused
exits 0 explore beamform.c $quick --keep 1 --device U250 --shortlist other
check "another device needs a platform" fails synthesize -C other
check "which is passed on" synthesize -C other PLATFORM=my_u250
check "to Merlin" has other/design-1/arguments --platform=my_u250
if command -v tclsh >/dev/null; then
    cat >vitis/design-1/stub.tcl <<'END'
proc unknown args {}
proc add_files {option flags files} { puts [file exists [lindex $files 0]] }
source script.tcl
END
    check "names reach Vitis intact" same "$(cd vitis/design-1 && tclsh stub.tcl)" 1
fi
check "no name was run" test -z "$(find . -name hit)"

finish
