# Where `setup` puts the tools that Debian lacks.
tools := env("XDG_CACHE_HOME", home_directory() / ".cache") / "fortile"
llvm := env("LLVM_SYS_221_PREFIX", "/usr/lib/llvm-22")
export OCL_ICD_VENDORS := env("OCL_ICD_VENDORS", tools / "pocl/etc/OpenCL/vendors")

# Run every test
test: && (lit "tests" "fixtures")
    cargo test --locked --workspace

# Run the lit tests or fixtures under these paths
lit +paths:
    cargo build --locked
    {{llvm}}/bin/lit --succinct --verbose --show-unsupported {{paths}}

# Check formatting, lints and types
lint:
    cargo fmt --all --check
    cargo clippy --locked --workspace --all-targets -- -D warnings
    {{tools}}/python/bin/ruff check
    {{tools}}/python/bin/ruff format --check
    git ls-files '*.py' ':!tests' ':!fixtures' | xargs -r {{tools}}/python/bin/mypy --strict

# Build target/release/fortile
build:
    cargo build --locked --release

# Compile and run an example
example: build
    target/release/fortile -O3 -march=native -fopenmp -J target examples/heat.f90 -o target/heat
    target/heat

# Time the kernels beside flang and gfortran
bench *options: build
    python3 bench/run.py --fortile target/release/fortile {{options}}

# Build target/gpu-kit, whose run.sh tests and times offload on any machine with an NVIDIA driver
gpu-kit: build
    rm -rf target/gpu-kit
    bench/kit/build.sh target/release/fortile target/gpu-kit

# Compare this many random loop nests with and without the optimiser
fuzz-nests count="10000":
    FORTILE_NESTS={{count}} cargo test --locked --release -p fortile --test random_nests optimised -- --nocapture

# Take one clause or wait out of this many random programs, and see how many of their races are warned of
fuzz-races count="500":
    FORTILE_PROGRAMS={{count}} cargo test --locked --release -p fortile --test random_programs mutants -- --nocapture

# List the random loop nests that the optimiser slows down
time-nests count="200":
    FORTILE_NESTS={{count}} cargo test --locked --release -p fortile --test random_nests losses -- --ignored --nocapture

# Compare this many random loop nests on the host and on the devices
fuzz-devices count="500":
    FORTILE_NESTS={{count}} cargo test --locked --release -p fortile --test random_nests devices -- --nocapture

# Compare this many random constant expressions, folded and computed at run time
fuzz-constants count="20000":
    FORTILE_CONSTANTS={{count}} cargo test --locked -p fortile --test random_constants folded -- --nocapture

# Compare this many random programs at -O0 and -O3, and with gfortran or flang
fuzz-programs count="20000":
    FORTILE_PROGRAMS={{count}} cargo test --locked --release -p fortile --test random_programs -- --nocapture

# Fuzz the preprocessor, the parser or the module_file reader, starting from the tests; needs cargo-fuzz
fuzz target seconds="300":
    mkdir -p target/corpus/{{target}}
    RUSTC_BOOTSTRAP=1 cargo fuzz run --sanitizer none --target-dir target/fuzz {{target}} target/corpus/{{target}} \
        tests fixtures -- -max_total_time={{seconds}} -max_len=3000 -timeout=10 -artifact_prefix=target/corpus/

# Show that the random nests catch a legality check that is broken on purpose
break-legality:
    driver/tests/break_legality.sh
