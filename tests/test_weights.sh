#!/bin/sh
# The command with other weights: a second blob that ranks, and versions that need a tuned one.
# shellcheck source=harness.sh
. ./harness.sh
cp "$root/tests/runs/beamform.json" "$root/tests/runs/csynth.xml" .
"$tools/progsg-convert" --no-encoders "$root/weights/progsg-fast.safetensors" second.bin
search="explore beamform.c --max-evaluations 300"

# shellcheck disable=SC2086
{
    prints '"designs"' $search --rerank second.bin --json
    keys >best
    estimates >ranked
    exits 0 predict beamform.c --weights second.bin --points best --json
    check "the estimates are the second blob's" same "$(estimates)" "$(cat ranked)"
    exits 0 predict beamform.c --points best --json
    check "and not the first's" test "$(estimates)" != "$(cat ranked)"
    exits 0 $search --rerank second.bin --candidates 2 --budget 900% --json
    check "no more are listed than were ranked" test "$(keys | sed -n '1p;3p' | wc -l)" -eq 1
    prints 'Best measured: 250,000 cycles' $search --rerank second.bin --measured beamform.json
    refuses '--candidates needs --rerank' $search --candidates 5
    refuses 'cannot read' $search --rerank absent.bin
    refuses 'not a weights blob' $search --rerank beamform.json
    refuses 'is an input' $search --rerank second.bin --emit second.bin
}

prints '73 cycles' import filter_bank.c csynth.xml --measured runs.json --target Vitis-2023.2
check "a run of another version is recorded under its name" has runs.json '"target": "vitis-2023.2"'
refuses 'not trained for vitis-2023.2' predict filter_bank.c --target vitis-2023.2
refuses 'choose a merlin target' predict beamform.c --target vitis-2023.2
for name in vitis-2023 vitis-2023.22 vitis-23.2 vitis_2023.2 vivado-2019.2; do
    refuses "unknown target '$name'" predict filter_bank.c --target $name
done
finish
