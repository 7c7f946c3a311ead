#!/bin/sh
# Users' files outlast a full disk, a signal, other writers and a later version of the library.
. ./harness.sh
cp "$root"/tests/runs/* "$root/tests/measurements-v1.json" .
quick=--max-evaluations=100
mkdir kept

# survives FILE ARGUMENT...: a full disk leaves kept/FILE as it was. With room, it is replaced whole,
# so that its old contents are never written to.
survives() {
    file=$1
    shift
    cp "kept/$file" before && ln "kept/$file" linked
    check "a full disk stops progsg $*" on_full_disk "$@"
    check "it names $file" has err "cannot write 'kept/$file'"
    check "$file is as it was" cmp -s "kept/$file" before
    check "nothing is left beside $file" same "$(ls -A kept)" "$file"
    check "progsg $* succeeds with room" exits 0 "$@"
    check "$file is replaced" test "$(cksum <"kept/$file")" != "$(cksum <before)"
    check "and never changed in place" cmp -s linked before
    rm "kept/$file" linked
}

cp beamform.json kept/runs.json
survives runs.json import beamform.c merlin.rpt --set __PARA__L2-2 --measured kept/runs.json
exits 0 check beamform.c --set '' --baseline kept/hls.json --update
survives hls.json check filter_bank.c --baseline kept/hls.json --update
cp filter_bank.c kept/own.c
survives own.c explore kept/own.c $quick --emit kept/own.c --overwrite

# The page is staged, and then the command waits for a reader of the pipe.
mkfifo pipe
echo precious >kept/page.html
"$progsg" predict filter_bank.c --html kept/page.html --emit pipe >out 2>err &
until [ -s "$(echo kept/page.html.*)" ] || [ -s err ]; do :; done
kill $!
wait $! 2>/dev/null
check "a signal ends the command" test $? -gt 128
check "and leaves the old file alone" same "$(cat kept/*)" precious

# ---- Links, streams and slips of the hand ----

ln -s kept/later.c ahead.c
exits 0 predict filter_bank.c --emit ahead.c
check "a link to a file that is yet to be made stays" test -h ahead.c -a -s kept/later.c
ln -s circle circle
refuses "cannot follow 'circle'" predict filter_bank.c --emit circle
refuses "its own file" predict filter_bank.c --emit twice --html ./twice
refuses "its own file" explore filter_bank.c $quick --emit twice --shortlist twice
refuses "--emit needs a value" predict filter_bank.c --emit --json
refuses "'beamform.c' is a source file" check --markdown beamform.c filter_bank.c --max-cycles 9
refuses "only one of" predict beamform.c --space - --points - </dev/null
echo earlier >log
"$progsg" check filter_bank.c --max-cycles 1e9 --markdown /dev/stdout >>log
check "/dev/stdout adds to a log" same "$(grep -c -e earlier -e '1 passed' log)" 3

# ---- Several writers at once, each through a link of its own ----

mkdir common
for n in 1 2 3 4 5 6 7 8; do
    mkdir user$n && ln -s ../common/runs.json user$n && cp filter_bank.c copy$n.c
done
for n in 1 2 3 4 5 6 7 8; do
    "$progsg" import beamform.c --failed --set __PARA__L2-$n --measured user$n/runs.json &
    "$progsg" check copy$n.c --baseline common/hls.json --update &
done >log
wait
prints '"designs": 8, "failed": 8' predict beamform.c --measured common/runs.json --json
check "no kernel of the baseline is lost" same "$(grep -c '"path"' common/hls.json)" 8
check "no lock is left" same "$(echo common/*)" "common/hls.json common/runs.json"

# ---- Stored measurements ----

prints '"designs": 3, "failed": 1' predict beamform.c --measured measurements-v1.json --json
prints '"cycles": 123456, "cycles_low": 123456, "cycles_high": 123456, "lut": 23001, "ff": 34002' \
    predict beamform.c --measured measurements-v1.json --set __PARA__L2-2 --json
estimates >stated
prints '"measured": "no_latency"' \
    predict beamform.c --measured measurements-v1.json --set __PARA__L2-8 --json
sed 's/, "progsg_format": 1//' measurements-v1.json >unstated.json
exits 0 predict beamform.c --measured unstated.json --set __PARA__L2-2 --json
check "a record that states no format has the first" same "$(estimates)" "$(cat stated)"
sed '3s/"progsg_format": 1/"progsg_format": 2/' measurements-v1.json >later.json
refuses 'later.json:3:' predict beamform.c --measured later.json
refuses 'has format 2' import beamform.c merlin.rpt --set '' --measured later.json
exits 0 import beamform.c merlin.rpt --set __PARA__L2-2 --measured new.json
check "import writes the stored format" same "$(sed -n 2p new.json)," "$(sed -n 2p measurements-v1.json)"
finish
