#!/bin/sh
# --measured and the import command, with the reports in runs/ and a stand-in for the tool.
. ./harness.sh
cp "$root"/tests/runs/* .
plain=__PARA__L0-1.__PARA__L1-1.__PARA__L2-1.__PIPE__L0-off.__PIPE__L1-off.__TILE__L0-1
seven=__PARA__L0-1.__PARA__L1-1.__PARA__L2-7.__PIPE__L0-off.__PIPE__L1-NA.__TILE__L0-1

# ---- Stored measurements ----

prints '"cycles": 250000, "cycles_low": 250000, "cycles_high": 250000, "lut": 30000, "ff": 50000' \
    predict beamform.c --measured beamform.json --set "$seven" --json
prints '"p_valid": 0.0000, "extrapolated": false, "measured": "failed"' \
    predict beamform.c --measured beamform.json --set __PIPE__L0-flatten --json
prints 'Corrected by 4 measured designs, of which 1 failed.' predict beamform.c --measured beamform.json
check "a measured design says so" has out 'was measured to take 3.6 ms'
prints "\"best_measured\": {\"key\": \"$seven\"" explore beamform.c --measured beamform.json --json
keys >proposed
check "ten are proposed" same "$(sort -u proposed | wc -l | tr -d ' ')" 10
check "none of them is measured" lacks proposed "$plain"
prints 'Best measured: 5,000 cycles' explore beamform.c --measured beamform.json --budget 200%
prints 'No measured design fits' explore beamform.c --measured beamform.json --lock __PARA__L0-2
check "a space that is all measured leaves no design" \
    exits 1 explore beamform.c --measured beamform.json --lock "$plain"
check "and says why" has err 'has been measured'
check "but reports the best" has out 'Best measured: 900,000 cycles'

refuses "beamform.json:2:2: 'lv2:$plain' is not a design of this kernel" \
    explore filter_bank.c --measured beamform.json
refuses 'cannot read' predict beamform.c --measured absent.json
refuses '--bold needs --measured' explore beamform.c --bold
refuses 'is an input' predict beamform.c --measured beamform.json --emit beamform.json
printf '\037\213\010\000' >packed.json.gz
refuses 'gunzip' predict beamform.c --measured packed.json.gz

printf '{"%s": {"perf": 900, "res_util": {"total-LUT": 77}, "device": "u200"}}' "$plain" >typed.json
prints '"lut": 77,' predict beamform.c --measured typed.json --json
sed 's/total-LUT/LUT/' typed.json >misspelt.json
refuses '"LUT" is no resource' predict beamform.c --measured misspelt.json

# ---- Reports ----

exact='"cycles": 73, "cycles_low": 73, "cycles_high": 73, "lut": 2302, "ff": 1201, "dsp": 5, "bram": 0'
for report in csynth.xml csynth.rpt filter_bank_csynth.rpt; do
    rm -f runs.json
    prints "$report: 73 cycles" import filter_bank.c $report --measured runs.json
    prints "$exact" predict filter_bank.c --measured runs.json --json
    cp runs.json before.json
    sed 's/$/\r/' $report >crlf
    prints '73 cycles' import filter_bank.c crlf --measured runs.json
    refuses 'clock of 4.00 ns, not 5.00' import filter_bank.c $report --measured new.json --clock 5
    refuses 'not the ZU7EV' import filter_bank.c $report --measured new.json --device zcu104
    sed 's/filter_bank/other/' $report >other
    refuses "function 'other', not 'filter_bank'" import filter_bank.c other --measured runs.json
    sed 's/xcu200/xcunheard/' $report >other
    refuses 'part xcunheard' import filter_bank.c other --measured runs.json
    refuses 'report of Vitis' import beamform.c $report --set '' --measured new.json
    check "the same run, and refused ones, change nothing" cmp -s runs.json before.json

    sed 's/>73</>undef</; s/ 73|   292.000/  -|         -/; s/ 73|/  ?|/' $report >unknown
    rm runs.json
    prints 'latency unknown' import filter_bank.c unknown --measured runs.json
    check "an unknown latency is null" has runs.json '"perf": null'
    prints '"lut": 2302' predict filter_bank.c --measured runs.json --json
    check "its cycles are still estimated" test "$(field cycles)" -gt 1000
done
check "a refused import makes no file" test ! -e new.json
refuses 'this run had --clock 4.00, not 5.00' predict filter_bank.c --measured runs.json --clock 5
refuses 'without --no-auto' predict filter_bank.c --measured runs.json --no-auto
sed 's/ 0.31|       73|   292.000/-2.08|       73|   365.000/' csynth.rpt >late
prints '73 cycles' import filter_bank.c late --measured runs.json
refuses 'clock of 4.00 ns' import filter_bank.c late --measured new.json --clock 5
sed 's/>2302</>2,302</' csynth.xml >grouped
refuses 'LUT has a comma' import filter_bank.c grouped --measured new.json
refuses 'not a merlin.rpt' import filter_bank.c beamform.json --measured new.json
refuses '--set KEY' import beamform.c merlin.rpt --measured new.json
refuses '--measured FILE' import beamform.c merlin.rpt --set ''
refuses 'one report' import beamform.c merlin.rpt merlin.rpt --set '' --measured new.json

# ---- Adding to a file ----

cp beamform.json runs.json
prints '123,456 cycles' import beamform.c merlin.rpt --set __PARA__L2-2 --measured runs.json
check "the old text stays" same "$(head -n 17 runs.json)" "$(head -n 17 beamform.json)"
prints '"lut": 23001, "ff": 34002, "dsp": 0, "bram": 203' \
    predict beamform.c --measured runs.json --set __PARA__L2-2 --json
cp runs.json before.json
prints 'the earlier result stays' import beamform.c merlin.rpt --set '' --measured runs.json
prints 'the earlier result stays' import beamform.c --failed --set '' --measured runs.json
check "a result is not replaced unasked" cmp -s runs.json before.json
prints 'Recorded 1 run' import beamform.c merlin.rpt --set '' --measured runs.json --overwrite
prints 'Recorded 1 run' import beamform.c merlin.rpt --set __PIPE__L0-flatten --measured runs.json
check "other members stay" has runs.json '"note": "The numbers in this file are invented."'
check "among the resources too" has runs.json '"util-URAM": 0}'
check "and lists" has runs.json '"warnings": ["a \"quoted\" }, text"]'
prints '"designs": 5, "failed": 0' predict beamform.c --measured runs.json --json
check "the new result stands" same "$(field cycles)" 123456

# ---- Shortlists ----

rm runs.json
check "a shortlist is written" exits 0 explore filter_bank.c --keep 6 --shortlist 'a list'
for design in 1 2 5; do
    mkdir -p "a list/design-$design/project/solution/syn/report"
    cp csynth.xml "a list/design-$design/project/solution/syn/report"
done
echo 0 >'a list/design-1/status'
echo 1 >'a list/design-2/status'
echo 124 >'a list/design-3/status'
echo 127 >'a list/design-4/status'
prints 'Recorded 4 runs in runs.json; 2 not run yet.' import filter_bank.c 'a list' --measured runs.json
check "a report does not outweigh a failure" has out 'design-2: failed'
check "a run by hand counts" has out 'design-5: 73 cycles'
check "a time-out is told apart" has runs.json '"status": "timeout"'
prints 'Best measured: 73 cycles' explore filter_bank.c --measured runs.json
refuses 'design.json:3:' import filter_bank.c 'a list/design-1' --measured new.json --clock 5
echo 'done' >'a list/design-6/status'
refuses 'exit status' import filter_bank.c 'a list' --measured new.json
refuses 'neither a shortlist' import filter_bank.c 'a list/design-1/project' --measured new.json

rm runs.json
check "four designs are listed" exits 0 explore filter_bank.c --keep 4 --json
for key in $(keys); do "$progsg" import filter_bank.c --failed --set "$key" --measured runs.json; done >log
prints 'No measured design fits.' explore filter_bank.c --measured runs.json

# The stand-in's latency differs from one source to the next.
cat >tool <<END
#!/bin/sh
mkdir -p progsg_project/solution/syn/report
cycles=\$((3000 + \$(find . -name filter_bank.c -exec cksum {} + | cut -d' ' -f1) % 1000))
sed "s/>73</>\$cycles</" "$scratch/csynth.xml" >progsg_project/solution/syn/report/csynth.xml
END
chmod +x tool
rm runs.json
PROGSG=$progsg HLS_TOOL=$scratch/tool sh "$root/examples/loop.sh" 2 filter_bank.c >log 2>&1
check "the example of the loop ends with the best design" has log 'Best measured: 3,'
prints '"designs": 8, "failed": 0' explore filter_bank.c --measured runs.json --json

finish
