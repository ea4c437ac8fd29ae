#!/usr/bin/env bash
# Shows that the random nests can fail: a copy of the compiler that lets dependences run backwards must be caught.
set -euo pipefail
cd "$(dirname "$0")/../.."

copy=target/broken-legality
mkdir -p "$copy"
git ls-files -z | xargs -0 cp --parents --preserve=timestamps --target-directory="$copy"
cd "$copy"
unset CARGO_TARGET_DIR

file=lowering/polyhedral/src/legality.rs
check='require(tied.intersect(&backward).is_empty()?)?;'
grep -qF "$check" "$file" || { echo "$file no longer holds the check to remove" >&2; exit 2; }
sed -i "/$check/d" "$file"

cargo test --locked -p fortile --test random_nests --no-run
cargo test --locked -p fortile --test random_nests optimised >run.log 2>&1 || true
grep ' differ on ' run.log || { echo "the broken check went unnoticed; see $copy/run.log" >&2; exit 1; }
echo "the broken check was caught"
