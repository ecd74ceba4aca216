# shellcheck shell=bash
# `myelin calibrate` beside likwid-bench's kernels of the same kind: the best of three runs each.
best() { sort -g | tail -n 1; }

for _ in 1 2 3; do
  seconds "$MYELIN" calibrate --json -o profile.toml >>wall
  cat output >>ours
done
case $(jq -r .cpu.simd output) in
  Avx512) flops=peakflops_sp_avx512_fma load=load_avx512 ;;
  Avx2) flops=peakflops_sp_avx_fma load=load_avx ;;
  Sse2) flops=peakflops_sp_sse load=load_sse ;;
  *) flops=peakflops_sp load=load ;;
esac

# likwid KERNEL WORKGROUP LABEL
likwid() {
  for _ in 1 2 3; do likwid-bench -t "$1" -W "$2" 2>/dev/null | awk -v label="$3:" '$1 == label { print $2 / 1000 }'; done | best
}

heading myelin likwid-bench
threads=$(jq .cpu.threads output)
row "Peak, one thread" "$(jq .cpu.single_thread_gflops ours | best)" "$(likwid $flops N:16kB:1 MFlops/s)" GFLOP/s "at least 0.9"
row "Peak, all threads" "$(jq .cpu.peak_gflops ours | best)" "$(likwid $flops "N:$((16 * threads))kB:$threads" MFlops/s)" GFLOP/s "at least 0.9"
row "Loads, one thread" "$(jq .cpu.single_thread_bw_gbps ours | best)" "$(likwid $load N:512MB:1 MByte/s)" GB/s "at least 0.9"
row "Loads, all threads" "$(jq .cpu.memory_bw_gbps ours | best)" "$(likwid $load "N:512MB:$threads" MByte/s)" GB/s "at least 0.9"
row "Its longest run; the limit" "$(best <wall)" 4 s "at most 1"
