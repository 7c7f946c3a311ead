// Vendor types, streams and dataflow.
#include <ap_fixed.h>
#include <ap_int.h>
#include <hls_stream.h>
namespace dsp {
constexpr int N = 4 * 8;
using word = ap_uint<12>;
}
typedef ap_fixed<16, 4> real;
typedef short lanes __attribute__((vector_size(8)));
#pragma pack(push, 2)
struct [[gnu::aligned(4)]] tag { char kind; lanes sums; };
#pragma pack(pop)
template <int K> using row = std::array<real, K>;
template <int K> real total(row<K> &r) { return std::accumulate(r.begin(), r.end(), real(0)); }

static void load(const dsp::word *in, hls::stream<dsp::word> &to) {
    for (int i = 0; i != dsp::N; ++i) to << in[i];
}

static void scale(hls::stream<dsp::word> &from, real out[dsp::N], real &gain) {
    row<sizeof(tag)> seen{};
    gain += total(seen);
    for (auto i = 0u; i < dsp::N; i++) {
#pragma HLS unroll factor=2
        dsp::word w = from.read();
        out[i] = gain * static_cast<int>(w.range(7, 0));
    }
}

extern "C" void top(const dsp::word *in, real out[dsp::N], real gain) {
#pragma HLS dataflow
    hls::stream<dsp::word> link;
#pragma HLS stream variable=link depth=8
    load(in, link);
    scale(link, out, gain);
}
