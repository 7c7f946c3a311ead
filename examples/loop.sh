#!/bin/sh
# Explores, synthesizes the proposals and learns from them, round after round.
#
#     sh loop.sh ROUNDS kernel.c [OPTION]...
#
# The options are those of the source and target. Runs collect in runs.json, and each round gets
# a folder. It needs Vitis HLS or Merlin on the PATH, and progsg there or in $PROGSG.
set -eu
progsg=${PROGSG:-progsg}
rounds=$1
shift
[ -f runs.json ] || echo '{}' >runs.json

round=1
while [ "$round" -le "$rounds" ]; do
    folder=round-$round
    [ -d "$folder" ] ||
        "$progsg" explore "$@" --measured runs.json --bold --keep 4 --shortlist "$folder" >/dev/null
    make -s -j4 -C "$folder"
    "$progsg" import "$@" "$folder" --measured runs.json
    round=$((round + 1))
done
"$progsg" explore "$@" --measured runs.json --keep 1 | grep -A1 '^Best measured'
