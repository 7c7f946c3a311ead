#!/bin/sh
# Each kind of file that the command reads, as editors and other systems save it. It gives the same
# result as the clean one, or a message that names the cause.
# shellcheck source=harness.sh
. ./harness.sh
mkdir clean
cp "$root"/tests/runs/* "$root"/tests/fuzz/seeds/* "$root/tests/baseline-v1.json" beamform* clean
echo 'static int twice(int x) { return 2 * x; }
void top(int a[16][32], int b[16]) {
    rows: for (int i = 0; i < 16; i++)
        columns: for (int j = 0; j < 32; j++) { int t = twice(a[i][j]) * j; b[i] += t; }
}' >labelled.c
echo 'void blur(short a[256], int n) { rows: for (int i = 0; i < n; i++) a[i]++; }' >blur.c
echo 'set_directive_pipeline blur/rows' >blur.tcl
printf '__PARA__L2-2\n__PIPE__L1-NA.__PARA__L0-2\n__PIPE__L0-flatten\n' >clean/points
cp clean/* .

# ---- Ways to save ----

crlf() { awk '{ printf "%s\r\n", $0 }'; }
cr() { tr '\n' '\r'; }
marked() { printf '\357\273\277' && crlf; }
unended() { printf '%s' "$(cat)"; }
# No space goes after a backslash that joins lines.
spaced() { awk '/\\$/ { print; next } { printf "%s \t\n\n", $0 }' | { echo && cat; }; }
tabbed() { sed "s/^  */$(printf '\t')/"; }
upper() { tr '[:lower:]' '[:upper:]'; }
lower() { tr '[:upper:]' '[:lower:]'; }
utf16() { printf '\377\376' && sed 's/./&~/g' | awk '{ printf "%s\n~", $0 }' | tr '~' '\0'; }

# ---- Ways to read: each prints what does not depend on the file's layout ----

predicted() { "$progsg" predict "$@" --json >out && estimates; }
space() { "$progsg" space "$@"; }
imported() { rm -f new.json && "$progsg" import "$@" --measured new.json >out && cat new.json; }
checked() { "$progsg" check "$@" --json || [ $? -eq 1 ]; }

# reads FILE READER ARGUMENT...
reads() {
    file=$1
    shift
    wanted=$("$@")
    for way in crlf cr marked unended spaced tabbed; do
        $way <"clean/$file" >"$file"
        check "$file, $way: reads the same" same "$("$@")" "$wanted"
    done
    for way in upper lower; do
        $way <"clean/$file" >"$file"
        if got=$("$@" 2>err); then
            check "$file, $way: reads the same" same "$got" "$wanted"
        else
            check "$file, $way: or is refused by name" has err "$file"
        fi
    done
    utf16 <"clean/$file" >"$file"
    "$@" >got 2>err
    check "$file, utf16: the right encoding is named" has err UTF-8
    cp "clean/$file" .
}

reads beamform.c predicted beamform.c --points points
reads tour.c predicted tour.c
reads beamform_ds_config.json space beamform.c --space beamform_ds_config.json
reads directives.tcl predicted labelled.c --tcl directives.tcl
reads points predicted beamform.c --points points
reads beamform.json predicted beamform.c --points points --measured beamform.json
reads merlin.rpt imported beamform.c merlin.rpt --set __PARA__L2-2
for report in csynth.xml csynth.rpt filter_bank_csynth.rpt; do
    reads $report imported filter_bank.c $report
done
reads baseline-v1.json checked --baseline baseline-v1.json

# ---- One word in another case is not passed over as unknown ----

for field in res_util total-LUT util-FF valid; do
    other=$(echo $field | tr 'a-zA-Z' 'A-Za-z')
    sed "s/$field/$other/; s/lv2:/lv1:/" beamform.json >typed.json
    refuses "write \"$other\" as \"$field\"" predict beamform.c --measured typed.json
done
for command in Set_directive_unroll set_Directive_loop_tripcount SET_TOP; do
    echo "$command top/rows" >typed.tcl
    refuses "write '$command' in lower case" predict labelled.c --tcl typed.tcl
done
finish
