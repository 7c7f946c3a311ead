#!/bin/sh
# Seeded random macros and conditions: the preprocessor's tokens must equal the compiler's.
# SEEDS=N tries more programs.
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
: "${CC:=cc}" "${SEEDS:=10}"
$CC -o "$scratch/random" random_macros.c -lm && $CC -o "$scratch/show" show_syntax.c -lm || exit 1
cd "$scratch" || exit 1

# Compilers disagree on whether a string keeps the space of an empty expansion that ends an argument.
tokens() {
    ./show lexemes "$1" >raw && sed 's/ \([),]\)/\1/g' raw
}

passed=0 failed=0 seed=0
while [ "$seed" -lt "$SEEDS" ]; do
    seed=$((seed + 1))
    # The compiler's output defines no macro, so reading it only splits it into tokens.
    if ./random "$seed" >macros.c && $CC -w -E -P macros.c >theirs.c &&
        tokens theirs.c >theirs && tokens macros.c >ours && cmp theirs ours; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAILED seed $seed"
    fi
done
echo "$passed ok, $failed not ok"
[ "$failed" -eq 0 ]
