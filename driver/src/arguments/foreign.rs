//! The flags of flang and gfortran that change nothing here, and those that are refused.
//!
//! Each list has names without their dash. A last `*` stands for any ending.

use crate::problem;
use fortile_source::{Diagnostic, Span};

/// They ask for what happens anyway.
const ALWAYS_SO: &str = "fPIC fpic fPIE fpie m64 Wextra W pipe Qunused-arguments fallow-argument-mismatch \
    fallow-invalid-boz fdefault-double-8 fdollar-ok fcray-pointer fdec-structure fall-intrinsics \
    fmax-identifier-length=* fpad-source fsign-zero frealloc-lhs falign-commons frecord-marker=4 fno-f2c fwrapv \
    fcommon fcoarray=none finit-global-zero fsave-main-program fno-save-main-program fno-unsafe-cray-pointers \
    fno-openmp-simd fno-openacc ffat-lto-objects fintegrated-as finput-charset=utf-8 finput-charset=UTF-8 mcmodel=* mfpmath=sse \
    msse msse2 static-libgfortran static-libquadmath static-libflangrt offload-host-device fhonor-nans \
    fhonor-infinities";

/// They change no result of a valid program.
const NO_EFFECT: &str = "W* R* pedantic* ansi param=* mllvm=* mmlir=* save-temps* funroll* fno-unroll* fpeel-loops \
    ftree-* fno-tree-* finline* fno-inline* fomit-frame-pointer fno-omit-frame-pointer momit-leaf-frame-pointer \
    mno-omit-leaf-frame-pointer fprefetch-loop-arrays flto-* fno-fat-lto-objects fwhole-program \
    fipa-* fno-ipa-* floop-* fno-loop-* fgraphite* fvectorize fno-vectorize fslp-vectorize fno-slp-vectorize \
    fvect-cost-model=* fveclib=* fexperimental-loop-fusion fno-experimental-loop-fusion fversion-loops-for-stride \
    fno-version-loops-for-stride fexpensive-optimizations fschedule-insns* fno-schedule-insns* fno-builtin \
    fno-optimize-sibling-calls ftail-call-workaround* fstack-arrays fno-stack-arrays fmax-stack-var-size=* \
    fmax-array-constructor=* frepack-arrays* fno-repack-arrays fstack-repack-arrays fno-stack-repack-arrays \
    fno-realloc-lhs fno-init-global-zero finit-derived fstack-protector* fno-stack-protector fstack-check* \
    fstack-clash-protection fcf-protection* fplt fno-plt fno-pic fno-PIC fno-pie fno-PIE fvisibility=* \
    fsemantic-interposition fno-semantic-interposition fexceptions fno-exceptions funwind-tables \
    fasynchronous-unwind-tables fprotect-parens fno-protect-parens fmath-errno \
    fno-math-errno ftrapping-math fno-trapping-math fsigned-zeros fno-signed-zeros ffinite-math-only \
    fno-finite-math-only fno-honor-nans fno-honor-infinities fapprox-func funsafe-math-optimizations \
    fno-unsafe-math-optimizations fassociative-math fno-associative-math freciprocal-math fno-reciprocal-math \
    ffast-real-mod fno-fast-real-mod fcx-* fno-cx-* fcomplex-arithmetic=* ffloat-store fexcess-precision=* \
    fexternal-blas fblas-matmul-limit=* ffrontend-* fno-frontend-* faggressive-* fno-aggressive-* falign-* \
    fstrict-aliasing fno-strict-aliasing fwrapv-pointer ffunction-sections fdata-sections fverbose-asm \
    ffile-prefix-map=* fdebug-prefix-map=* fmacro-prefix-map=* fdiagnostics-show-* fno-diagnostics-show-* \
    fdiagnostics-plain-output fmessage-length=* fopt-info* ffpe-summary=* fcheck-array-temporaries \
    fimplicit-none-ext fopenmp-simd fcoarray=single frtlib-add-rpath fno-rtlib-add-rpath gsplit-dwarf* gz gz=* \
    gstrict-dwarf grecord-gcc-switches frecord-gcc-switches fvar-tracking* mprefer-vector-width=* mavx* mfma msse* \
    mssse3 mrecip*";

/// To ignore these would change what a program does. Each group has what they ask for, and what to do instead.
const REFUSED: [(&str, &str, Option<&str>); 13] = [
    ("finteger-4-integer-8", "other kinds than those that are written", Some("-fdefault-integer-8 widens defaults")),
    ("freal-*", "other kinds than those that are written", Some("-fdefault-real-8 widens defaults")),
    ("fdefault-real-10 fdefault-real-16", "default reals of extended and quad precision", None),
    ("fpack-derived fno-align-commons fshort-enums flarge-sizes", "other sizes and layouts of data", None),
    ("ff2c", "the calling convention of f2c", None),
    ("frecord-marker=* fmax-subrecord-length=*", "other record markers than those of 4 bytes", None),
    ("fdec* funsigned falternative-parameter-statement flogical-abbreviations", "these extensions", None),
    ("fmodule-private fno-pad-source fno-sign-zero ftrapv", "these changes to the language's rules", None),
    ("fcoarray fcoarray=*", "coarrays on several images", Some("one image needs no flag")),
    ("fopenacc", "OpenACC", None),
    ("fopenmp-targets=* foffload*", "targets by triple", Some("name the devices with --offload-arch")),
    (
        "fsanitize-* pg coverage fprofile-arcs fprofile-generate* fprofile-use* ftest-coverage finstrument-functions",
        "instrumented code",
        Some("-fcheck=bounds checks subscripts, and -fprofile-loops times loops"),
    ),
    ("m32 mx32 mfpmath=*", "other targets than x86-64 with SSE", None),
];

pub enum Verdict {
    Accepted,
    Warned(Diagnostic),
    Refused(Diagnostic),
}

/// Nothing for a flag that is in none of the lists.
pub fn verdict(flag: &str) -> Option<Verdict> {
    let name = flag.trim_start_matches('-');
    let fits = |known: &str| known.strip_suffix('*').map_or(known == name, |start| name.starts_with(start));
    let is_in = |list: &str| list.split(' ').any(fits);
    if is_in(ALWAYS_SO) {
        return Some(Verdict::Accepted);
    }
    if let Some((_, feature, help)) = REFUSED.iter().find(|group| is_in(group.0)) {
        let error = problem(format!("not supported: {feature} ('{flag}')"));
        return Some(Verdict::Refused(help.iter().fold(error, |error, help| error.with_help(*help))));
    }
    is_in(NO_EFFECT).then(|| Verdict::Warned(has_no_effect(flag)))
}

pub fn has_no_effect(flag: &str) -> Diagnostic {
    Diagnostic::warning(Span::default(), format!("'{flag}' has no effect"))
}
