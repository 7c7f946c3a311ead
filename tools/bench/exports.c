/* What the benchmarks need beyond the public API. It is part of the shared library, and the other
 * side is probes.py. */
#include "../src/search/explore.h"

/* Makes a model that has no estimator yet use a slower instruction set: the one `steps` below the
 * fastest that this CPU runs. Returns its name, or NULL if there is none. */
const char *progsg_bench_slow_down(progsg_model *model, int steps) {
    const progsg__kernels *kernels = NULL;
    for (int level = PROGSG__LEVELS; level >= 0; level--) {
        if (kernels == progsg__kernels_up_to(level)) continue;
        model->kernels = kernels = progsg__kernels_up_to(level);
        if (steps-- == 0) return kernels->name;
    }
    return NULL;
}

/* Twelve independent sums, which hide an instruction's latency. */
#define BENCH_TWELVE(text) ".irp sum, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11\n" text "\n.endr\n"
#define BENCH_REPEAT(count, text)                                                                  \
    for (int i = 0; i < (count); i++)                                                              \
    __asm__ volatile(BENCH_TWELVE(text)::                                                          \
                         : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", \
                           "xmm9", "xmm10", "xmm11", "xmm12")

/* Runs nothing but the int8 multiply-adds of the model's instruction set, on registers. Returns how
 * many that was, or 0 where it is not measured. */
double progsg_bench_peak(const progsg_model *model, int count) {
#ifdef PROGSG__AVX512
    if (model->kernels == &progsg__kernels_avx512) {
        BENCH_REPEAT(count, "vpdpbusd %%zmm14, %%zmm15, %%zmm\\sum");
    } else if (model->kernels == &progsg__kernels_vnni) {
        BENCH_REPEAT(count, "%{vex%} vpdpbusd %%ymm14, %%ymm15, %%ymm\\sum");
    } else if (model->kernels == &progsg__kernels_avx2) {
        BENCH_REPEAT(count, "vpmaddubsw %%ymm14, %%ymm15, %%ymm12\n"
                            "vpmaddwd %%ymm13, %%ymm12, %%ymm12\n"
                            "vpaddd %%ymm12, %%ymm\\sum, %%ymm\\sum");
    } else {
        return 0;
    }
    __asm__ volatile("vzeroupper");
    return 12.0 * 4 * (double)model->kernels->lanes * count;
#else
    (void)model, (void)count;
    return 0;
#endif
}

/* The bytes that the estimator, its space and its kernel hold. */
size_t progsg_bench_memory(const progsg_estimator *estimator) {
    const progsg_space *space = estimator->space;
    return estimator->arena.held + space->arena.held + space->kernel->arena.held;
}

static void bench_is_small(progsg__job *job, void *context) {
    progsg__explore_call *call = (progsg__explore_call *)context;
    progsg__search *search = progsg__explore_begin(job, call);
    progsg__walk walk = progsg__walk_create(job, search);
    while (call->options.max_evaluations >= 0 && progsg__walk_next(&walk, search))
        call->options.max_evaluations--;
}

/* Whether the space's conditions leave at most that many points. */
int progsg_bench_is_small(progsg_estimator *estimator, int64_t most) {
    progsg__explore_call call;
    memset(&call, 0, sizeof call);
    call.estimator = estimator;
    call.options.max_evaluations = most;
    return progsg__job_run(NULL, 0, bench_is_small, &call, NULL, NULL) &&
           call.options.max_evaluations >= 0;
}
