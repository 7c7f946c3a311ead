#!/bin/sh
# Kernels as people save them, through the command and for both flows: spellings that must not move
# an estimate, and shapes that must not break a search.
# shellcheck source=harness.sh
. ./harness.sh
targets="vitis-2021.1 merlin-2021.1"

cat >plain.c <<'END'
float clip(float value) {
    return value > 1.5f ? 1.5f : value;
}
void blend(float a[32], float b[32]) {
    for (int k = 0; k < 32; k++) a[k] = clip(a[k] + b[k]);
}
void top(float image[20][32], float row[32]) {
    for (int i = 0; i < 20; i++) {
        blend(row, image[i]);
    }
}
END
sed 's/clip/limit/; s/blend/mix/; s/image/p/; s/row/q/; s/top/run/; s/value/v/g; s/k/index/g' \
    plain.c >renamed.c
tr '\n' ' ' <plain.c | sed 's/ *\([][(){};=+<>,]\) */\1/g' >one_line.c
sed 's/; */;\
	/g' plain.c >spread.c
sed 's|$| // #pragma HLS unroll|; s|^|/* for (;;) */ |' plain.c >commented.c
awk '{ printf "%s\r\n", $0 }' plain.c >crlf.c
{ printf '\357\273\277' && cat plain.c; } >marked.c
{ printf '/* r\351sum\351 \265s */\n' && cat plain.c; } >latin1.c
{ echo '#define N (4 * 8)' && sed 's/32/N/g' plain.c; } >macro.c
{
    echo 'float clip(float); void blend(float a[32], float b[32]);'
    sed -n '7,$p' plain.c && sed -n '4,6p' plain.c && sed -n '1,3p' plain.c
} >reordered.c
{
    echo '#include <stdio.h>' && cat plain.c
    echo 'int main(void) { static float x[20][32], y[32]; top(x, y); printf("%f", y[0]); }'
} >with_bench.c

for target in $targets; do
    exits 0 predict plain.c --target "$target" --json
    wanted=$(estimates)
    exits 0 explore plain.c --target "$target" --max-evaluations 100 --json
    found=$(field cycles)
    for file in renamed one_line spread commented crlf marked latin1 macro reordered with_bench; do
        exits 0 predict $file.c --target "$target" --json
        check "$target, $file: the same estimate" same "$(estimates)" "$wanted"
        exits 0 explore $file.c --target "$target" --max-evaluations 100 --json
        check "$target, $file: the same search" same "$(field cycles)" "$found"
    done
done

# works FILE OPTION...: the search gives a design, whose source reads back to the same estimate.
works() {
    file=$1
    shift
    for target in $targets; do
        rm -f best.c
        check "$target, $file $*: explored" exits 0 explore "$file" "$@" --target "$target" \
            --max-evaluations 60 --keep 1 --json --emit best.c
        wanted=$(estimates)
        setting=$(grep -q '"no_auto": true' out && echo --no-auto)
        exits 0 predict best.c "$@" --target "$target" ${setting:+"$setting"} --json
        check "$target, $file $*: read back" same "$(estimates)" "$wanted"
    done
}

cat >product.c <<'END'
void product(int left[N][N], int right[N][N], int out[N][N]) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            out[i][j] = 0;
            for (int k = 0; k < N; k++) out[i][j] += left[i][k] * right[k][j];
        }
}
END
size=1
while [ $size -le 40 ]; do
    works product.c -DN=$size
    size=$((size + 1))
done

# kernel NAME SOURCE
kernel() {
    printf '%s\n' "$2" >"$1.c"
    works "$1.c"
}
kernel increment 'void f(int out[8][8]) {
    for (int i = 0; i < 8; i++) for (int j = 0; j < 8; j++) out[i][j] += 1;
}'
kernel initialiser 'void f(int a[8]) {
    int t[8] = {0};
    for (int i = 0; i < 8; i++) t[i & 3] += a[i];
    for (int i = 0; i < 8; i++) a[i] = t[i];
}'
kernel no_loop 'int f(int a, int b) { return a * b + 1; }'
kernel nothing 'void f(void) {}'
kernel zero_trips 'void f(int a[8]) { for (int i = 0; i < 0; i++) a[i] = i; }'
kernel empty_body 'void f(int a[8]) { for (int i = 0; i < 8; i++); a[0] = 1; }'
kernel falling 'void f(int a[64]) { int i = 63; while (i > 0) { a[i] = a[i - 1]; i -= 3; } }'
kernel triangle 'void f(float a[16][16]) {
    for (int i = 0; i < 16; i++) for (int j = 0; j < i; j++) a[i][j] = a[j][i];
}'
echo 'void f(unsigned a[4]) {
    for (long i = 0; i < 4000000000; i++) for (long j = 0; j < 4000000000; j++) a[j & 3] += i;
}' >long.c
for target in $targets; do
    exits 0 predict long.c --target "$target" --json
    check "$target: cycles past 2^63 do not wrap" test "$(field cycles | wc -c)" -gt 19
done

cat >insertion.c <<'END'
void f(int a[256]) {
    for (int i = 1; i < 256; i++) {
        int item = a[i], j = i;
        for (; j > 0 && a[j - 1] > item; j--) a[j] = a[j - 1];
        a[j] = item;
    }
}
END
for target in $targets; do
    exits 0 predict insertion.c --target "$target" --json
    check "$target: no trip takes under a cycle" test "$(field cycles_low)" -ge $((255 * 255))
done

# Pragmas that are already there stay as they are.
cat >vitis.c <<'END'
void f(int a[64][64]) {
    for (int i = 0; i < 64; i++) {
        for (int j = 0; j < 64; j++) {
#pragma HLS unroll factor=2
            a[i][j] += i * j;
        }
    }
}
END
cat >merlin.c <<'END'
void f(int a[64][64]) {
#pragma ACCEL parallel factor=2
    for (int i = 0; i < 64; i++)
        for (int j = 0; j < 64; j++) a[i][j] += i * j;
}
END
for file in vitis.c merlin.c; do
    check "$file: explored" exits 0 explore $file --max-evaluations 200 --emit best.c
    check "$file: its pragma stays" has best.c "$(grep pragma $file)"
done

finish
