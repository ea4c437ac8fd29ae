#!/usr/bin/env bash
# Runs the offload fixtures on an NVIDIA GPU, and times the kernels beside gfortran's and, with nvcc, beside CUDA's.
# It fails if a fixture or a checksum does. FORTILE_DEVICE=cpu tries the script on a machine that has no GPU.
set -uo pipefail
cd "$(dirname "$0")"
export FORTILE_DEVICE=${FORTILE_DEVICE:-cuda} OMP_TARGET_OFFLOAD=mandatory LD_LIBRARY_PATH=$PWD/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
stream_size=${STREAM_SIZE:-100000000}
gemm_size=${GEMM_SIZE:-4096}
status=0

# A C library that is too old for these programs gives way to the one that is packed.
loader=()
ldd fixtures/mapping 2>&1 | grep -q 'not found' && loader=(libc/ld-linux-x86-64.so.2 --library-path "$PWD/libc:$LD_LIBRARY_PATH")
run() { timeout 300 ${loader[@]+"${loader[@]}"} "$@"; }

for fixture in fixtures/*; do
  output=$(KMP_TEAMS_THREAD_LIMIT=64 OMP_NUM_THREADS=4 run "$fixture" 2>&1)
  [[ $output == ok || $output == *"as unified_shared_memory requires"* ]] || status=1
  echo "$fixture: ${output:-no output}"
done

for peak in $(run ./peak); do export "${peak?}"; done

# The checksum, the best of three times, and the rates of that run.
best() {
  for _ in 1 2 3; do run "$1"; done | awk '
    $1 == "checksum" { sum = $2 }
    $1 == "seconds" { is_best = !n++ || $2 < least; if (is_best) { least = $2; rates = "" } }
    is_best && $1 ~ /\/s$/ { rates = rates " " $2 " " ($3 ? $3 : "?") }
    END { print sum, least rates }'
}

peer=gfortran
run ./probe 2>/dev/null || peer="gfortran ON THE HOST"
printf '\n| Kernel | %s, ms | fortile, ms | Speed-up | GFLOP/s | of the peak | GB/s | of the peak |\n' "$peer"
echo '|---|--:|--:|--:|--:|--:|--:|--:|'
for kernel in fortile/*; do
  name=${kernel#*/}
  echo "$(best "gfortran/$name") $(best "$kernel")" | awk -v name="$name" '
    NF != 12 || $7 ~ /N/ || ($1 - $7)^2 > (1e-8 * $1)^2 { print "| " name " | FAILED: " $0 " |"; exit 1 }
    { printf "| %s | %.3f | %.3f | %.2fx | %s | %s | %s | %s |\n", name, 1e3 * $2, 1e3 * $8, $2 / $8, $9, $10, $11, $12 }' || status=1
done

# The shortest launch of a program's first kernel, without its transfers.
launch() { FORTILE_INFO=1 run "fortile/$1" "$2" 2>&1 | awk '/finished in/ { first = first ? first : $1; if ($1 == first && (!n++ || $4 < least)) least = $4 } END { print least }'; }

peers=
if command -v nvcc >/dev/null; then
  binary=$(mktemp)
  nvcc -O3 peers.cu -lcublas -o "$binary" && peers=$("$binary" "$stream_size" "$gemm_size") || status=1
  rm -f "$binary"
fi
echo "$(launch stream "$stream_size") $(launch gemm "$gemm_size") $peers" | awk -v s="$stream_size" -v n="$gemm_size" '
  NF < 2 { exit 1 }
  { triad = 24e-9 * s / $1; gemm = 2e-9 * n^3 / $2; printf "\ntriad: %.1f GB/s\ngemm: %.1f GFLOP/s\n", triad, gemm }
  NF == 4 { printf "%.0f%% of a CUDA copy (%.1f GB/s)\n%.0f%% of cuBLAS (%.1f GFLOP/s)\n", 100 * triad / $3, $3, 100 * gemm / $4, $4 }' || status=1
exit $status
