// Templates, classes and a lambda.
template <int N> struct lg { enum { v = 1 + lg<N / 2>::v }; };
template <> struct lg<1> { static const int v = 0; };
struct base { typedef short t; int count = 0; };
template <class T, int N = 4> class window : public base {
    T taps[N];
public:
    window() : taps{} {
#pragma HLS array_partition variable=taps complete
    }
    void push(T x);
    T &operator[](int i) { return taps[i]; }
    operator int() const { return this->count; }
};
template <class U, int M> void window<U, M>::push(U x) {
    for (int i = M - 1; i > 0; i--) taps[i] = taps[i - 1];
    taps[0] = x, count++;
}
template <int N, class T> T sum(T *p) {
    if (N == 1) return *p;
    return sum<N / 2>(p) + sum<N - N / 2>(p + N / 2);
}
template <int W> void run(hls::stream<ap_int<W>> &in, int out[8]) {
    static window<typename base::t, 3> old;
    window<int> now[2];
    auto both = [&](int i) { return now[i & 1][0] + old[2]; };
    for (ap_uint<lg<W>::v + 1> i = 0; i < 8; i++) {
        old.push(in.read());
        now[i & 1].push(sum<3>(&old[0]));
        out[i] = both(i) + old;
    }
}
void top(hls::stream<ap_int<8> > &in, int out[8]) { run(in, out); }
