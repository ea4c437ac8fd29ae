#!/usr/bin/env bash
# Builds a folder that tests and times offload on a machine with an NVIDIA driver and no compiler.
# Usage: build.sh FORTILE FOLDER. It needs gfortran and gcc-12-offload-nvptx.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
fortile=$(realpath "$1")
kit=$(realpath -m "$2")
most_mib=50

plugin=$(gfortran -print-file-name=libgomp-plugin-nvptx.so.1)
[ -e "$plugin" ] || { echo "build.sh: install gfortran and gcc-12-offload-nvptx" >&2; exit 1; }
mkdir "$kit" "$kit"/{fixtures,fortile,gfortran,lib,libc}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

with_fortile() { "$fortile" -O3 -fopenmp --offload-arch=sm_70,cpu "$1" -o "$2"; }
with_gfortran() { gfortran -O3 -fopenmp -no-pie -foffload=nvptx-none -foffload-options='-lm -misa=sm_80' "$1" -o "$2"; }

grep -rl '^! DEVICES:.* gpu' "$root/fixtures" | while read -r source; do
  with_fortile "$source" "$kit/fixtures/$(basename "${source%.*}")"
done
for source in "$root"/bench/offload/*.f90; do
  with_fortile "$source" "$kit/fortile/$(basename "$source" .f90)"
  with_gfortran "$source" "$kit/gfortran/$(basename "$source" .f90)"
done
with_gfortran "$root/bench/kit/probe.f90" "$kit/probe"
cc -O2 "$root/bench/kit/peak.c" -o "$kit/peak"
strip "$kit"/{fixtures,fortile,gfortran}/* "$kit/probe"

cp -L "$plugin" "$kit/lib"
for library in $(ldd "$kit"/{fixtures,fortile,gfortran}/* | grep -o '/[^ ]*\.so[^ ]*' | sort -u); do
  case $(basename "$library") in
    libc.so* | libm.so* | libmvec.so* | ld-linux*) cp -L "$library" "$kit/libc" ;;
    *) cp -L "$library" "$kit/lib" ;;
  esac
done
# NVIDIA's driver loads these, and they must be those of the C library in use.
for name in libdl.so.2 libpthread.so.0 librt.so.1; do cp -L "$(cc -print-file-name=$name)" "$kit/libc"; done
cp "$root"/bench/kit/{run.sh,peers.cu} "$kit"

mib=$(du -sm "$kit" | cut -f1)
echo "$kit: $mib MiB"
[ "$mib" -lt $most_mib ]
