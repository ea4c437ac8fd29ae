//! The processor that code is generated for.

pub const TRIPLE: &str = "x86_64-unknown-linux-gnu";
pub const DATA_LAYOUT: &str = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128";

/// By the width of the vectors that they do all arithmetic in.
const PROCESSORS: [(u32, &str); 3] = [
    (16, "x86-64 x86-64-v2 core2 nehalem westmere sandybridge ivybridge silvermont goldmont btver2 bdver1 bdver2"),
    (
        32,
        "x86-64-v3 haswell core-avx2 broadwell skylake alderlake raptorlake meteorlake arrowlake sierraforest znver1 znver2 znver3",
    ),
    (
        64,
        "x86-64-v4 skylake-avx512 cascadelake cooperlake icelake-client icelake-server tigerlake rocketlake sapphirerapids emeraldrapids graniterapids znver4 znver5",
    ),
];

/// LLVM takes gathers for fast on Intel's processors, where current microcode makes them slower than single loads.
const TUNING: &str = "+prefer-no-gather,+prefer-no-scatter";

#[derive(Clone, Debug)]
pub struct Target {
    pub(crate) processor: String,
    pub(crate) features: String,
    /// The processor that instructions are scheduled for, if that is another.
    pub(crate) tuning: Option<String>,
    /// 16, 32 or 64. From 32 on there is fused multiply-add too.
    pub vector_bytes: u32,
}

impl Target {
    /// What `-march=` takes.
    pub fn names() -> impl Iterator<Item = &'static str> {
        PROCESSORS.iter().flat_map(|group| group.1.split(' ')).chain(["native"])
    }

    /// Whether the processor may have a fused multiply-add. Some with narrow vectors do.
    pub(crate) fn fuses(&self) -> bool {
        self.vector_bytes >= 32 || self.processor.starts_with("bdver") || self.features.contains("+fma")
    }

    pub(crate) fn has_mask_registers(&self) -> bool {
        self.vector_bytes == 64
    }

    pub fn tuned_for(self, other: &Target) -> Target {
        // LLVM takes "x86-64" for an old processor when it schedules.
        let name = if other.processor.starts_with("x86-64") { "generic" } else { &other.processor };
        Target { tuning: Some(name.into()), ..self }
    }

    pub fn named(name: &str) -> Option<Target> {
        if name == "native" {
            let (processor, features) = crate::llvm::host();
            let has = |wanted: &[&str]| wanted.iter().all(|feature| features.split(',').any(|known| known == *feature));
            let vector_bytes = if has(&["+avx512f", "+avx512dq"]) {
                64
            } else if has(&["+avx2", "+fma"]) {
                32
            } else {
                16
            };
            return Some(Target { processor, tuning: None, features: format!("{features},{TUNING}"), vector_bytes });
        }
        let group = PROCESSORS.iter().find(|group| group.1.split(' ').any(|known| known == name))?;
        Some(Target { processor: name.into(), tuning: None, features: TUNING.into(), vector_bytes: group.0 })
    }
}
