#!/bin/sh
# The last commit, as an archive and as a clone: each installs a command that explores a kernel
# once the sources are gone. So does a program with only the header and one blob beside it.
# shellcheck source=../harness.sh
. ./harness.sh
unset MAKEFLAGS

unpack() {
    make -s -C "$root/tools" dist BUILD="$scratch" && mkdir source &&
        tar -xzf progsg-*.tar.gz -C source --strip-components=1
}

clone() {
    git -c advice.detachedHead=false clone -q "file://$root" source
}

for way in unpack clone; do
    check "$way" $way
    check "$way: installs" make -s -C source/tools install CFLAGS=-O0 PREFIX="$scratch/$way here"
    rm -rf source
    progsg="$scratch/$way here/bin/progsg"
    prints '"cycles"' explore beamform.c --max-evaluations 100 --json
done

mkdir alone
cp "clone here/include/progsg.h" "clone here/share/progsg/progsg-fast.bin" beamform.c alone
cp "$root/examples/explore.c" alone
cd alone || exit 1
check "the header compiles alone" "${CC:-cc}" -O1 explore.c -o explore -lm
./explore progsg-fast.bin beamform.c >out 2>err
check "and explores" has err "design 1: "
finish
