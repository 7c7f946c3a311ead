#!/bin/sh
# The converter: the shipped checkpoint gives exactly the shipped blob, and bad input loses nothing.
# shellcheck source=harness.sh
. ./harness.sh
convert=$tools/progsg-convert
checkpoint=$root/weights/progsg-fast.safetensors
blob=$root/weights/progsg-fast.bin

# fails MESSAGE ARGUMENT...
fails() {
    message=$1
    shift
    "$convert" "$@" 2>err
    [ $? -eq 2 ] && grep -qF -- "$message" err
}

# made HEADER DATA: a small checkpoint; DATA is a printf format.
# shellcheck disable=SC2059
made() {
    printf '\000\001\000\000\000\000\000\000%-256s' "{\"__metadata__\":{\"rules_version\":\"1\"},$1}"
    printf "$2"
}

check "the checkpoint converts" "$convert" "$checkpoint" int8.bin
check "to exactly the shipped blob" cmp int8.bin "$blob"
check "which has at most 2 MB" [ "$(wc -c <"$blob")" -le 2000000 ]
"$convert" --float "$checkpoint" float.bin
"$convert" "$checkpoint" bare.bin --no-encoders
check "a float blob is larger" [ "$(wc -c <float.bin)" -gt "$(wc -c <int8.bin)" ]
check "one without encoders is smaller" [ "$(wc -c <bare.bin)" -lt "$(wc -c <int8.bin)" ]
check "a blob replaces a blob" "$convert" "$checkpoint" float.bin
check "and is the same again" cmp float.bin "$blob"

# row FIRST SECOND: converts a row of two numbers and 14 zeros, and prints its scale and two bytes.
row() {
    made '"layers.0.up.weight":{"dtype":"F16","shape":[1,16],"data_offsets":[0,32]}' "$1$2" >two
    head -c 28 /dev/zero >>two
    "$convert" two two.bin && od -An -tx1 -j128 -N6 two.bin | tr -d ' '
}
check "1 and -1/2 become 1/126 times 126 and -63" same "$(row '\000\074' '\000\270')" 2108023c7ec1
check "1 and 1 become 64 and 64, which is mild" same "$(row '\000\074' '\000\074' | cut -c9-)" 4040

cp "$checkpoint" copy.safetensors
head -c 100000 "$checkpoint" >short
made '"w":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}' 'abcd' >wide
made '"w":{"dtype":"F16","shape":[1],"data_offsets":[0,2]}' '\000\174' >infinite
made '"w":{"dtype":"F16","shape":[-1],"data_offsets":[0,2]}' 'ab' >negative
made '"w":{"dtype":"F16","shape":[2],"data_offsets":[0,2]}' 'ab' >mismatched
made '"w":' '' >broken
check "no arguments" fails "usage:"
check "an unknown option" fails "unexpected '--fast'" --fast two int8.bin
check "a missing checkpoint" fails "no such file" absent int8.bin
check "swapped arguments" fails "not a whole safetensors checkpoint" int8.bin copy.safetensors
check "a short checkpoint" fails "cut short" short int8.bin
check "float32" fails "not float16" wide int8.bin
check "infinity" fails "not finite" infinite int8.bin
check "a negative shape" fails "at most two sides" negative int8.bin
check "a shape that is not the data's" fails "damaged" mismatched int8.bin
check "broken JSON" fails "invalid JSON" broken int8.bin
check "failures leave the old blob" cmp int8.bin "$blob"
check "the checkpoint as the output" fails "is no blob" copy.safetensors copy.safetensors
check "stays whole" cmp copy.safetensors "$checkpoint"
check "a missing folder" fails "cannot write" two absent/out.bin
check "no partial file is left" [ -z "$(find . -name '*.partial')" ]
finish
