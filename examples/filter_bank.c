/* The energy of a signal in each of eight frequency bands. Plain C, with no pragmas. */
#include <stdint.h>

#define BANDS 8
#define TAPS 32
#define SAMPLES 256

void filter_bank(const int16_t signal[SAMPLES + TAPS], const int16_t taps[BANDS][TAPS],
                 int64_t energy[BANDS]) {
    int16_t window[TAPS];
    int64_t total[BANDS];

    for (int b = 0; b < BANDS; b++) total[b] = 0;
    for (int t = 0; t < TAPS; t++) window[t] = signal[t];

    for (int n = 0; n < SAMPLES; n++) {
        for (int t = 0; t < TAPS - 1; t++) window[t] = window[t + 1];
        window[TAPS - 1] = signal[n + TAPS];

        for (int b = 0; b < BANDS; b++) {
            int32_t sum = 0;
            for (int t = 0; t < TAPS; t++) sum += (taps[b][t] * window[t]) >> 15;
            total[b] += (int64_t)sum * sum;
        }
    }

    for (int b = 0; b < BANDS; b++) energy[b] = total[b];
}
