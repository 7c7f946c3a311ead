#include <math.h>
#include <stdint.h>
#define N (1 << 4)
#define JOIN(a, b) a##b
#define EACH(i, ...) for (int i = 0; i < __VA_ARGS__; i++)
#if defined(N) && N > 8
typedef struct { float re, im; } pair;
#else
#error "too small"
#endif
enum mode { SUM, PEAK = 'p' };
static const uint8_t steps[4] = {1, 0x2, [3] = 4};

static float norm(const pair *p) { return sqrtf(p->re * p->re + p->im * 1.5e-1f); }

void top(pair in[N][N], float *out, int mode, unsigned n) {
#pragma HLS interface m_axi port=out depth=16
    float JOIN(li, ne)[N] = {0};
#pragma HLS array_partition variable=line type=cyclic factor=2
rows:
    EACH(i, N) {
        for (int j = i; j >= 0; j -= 2) {
#pragma HLS pipeline II=2
            if (j % 3 == 1) continue;
            line[j] += norm(&in[i][j]) / steps[j & 3];
        }
        switch (mode) {
        case SUM: *out++ = line[i]; break;
        default: out[i] = i ? line[i - 1] : (float)sizeof(pair);
        }
    }
    do {
#pragma HLS loop_tripcount max=32
        n >>= 1;
    } while (n);
}
