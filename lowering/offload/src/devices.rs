//! The devices that `--offload-arch` names.

use fortile_abi::Kinds;

/// The compute capabilities, times ten, whose threads can wait for each other's locks, and that LLVM knows.
const CAPABILITIES: [u32; 14] = [70, 72, 75, 80, 86, 87, 89, 90, 100, 101, 103, 110, 120, 121];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Architecture {
    Nvidia(u32),
    Spirv,
    Cpu,
}

impl Architecture {
    pub fn named(name: &str) -> Result<Architecture, String> {
        let nvidia = CAPABILITIES.map(|capability| (format!("sm_{capability}"), Architecture::Nvidia(capability)));
        let all = [&[("cpu".into(), Architecture::Cpu), ("spirv64".into(), Architecture::Spirv)][..], &nvidia].concat();
        let names = || all.iter().map(|known| &*known.0).collect::<Vec<_>>().join(", ");
        all.iter()
            .find(|known| known.0 == name)
            .map(|known| known.1)
            .ok_or_else(|| format!("the devices are {}", names()))
    }

    fn kind(self) -> Kinds {
        match self {
            Architecture::Nvidia(_) => Kinds::PTX,
            Architecture::Spirv => Kinds::SPIRV,
            Architecture::Cpu => Kinds::CPU,
        }
    }

    /// The properties by which a context selector can pick it.
    fn traits(self) -> &'static [&'static str] {
        match self {
            Architecture::Nvidia(_) => &["any", "nohost", "gpu", "nvptx", "nvptx64"],
            Architecture::Spirv => &["any", "nohost", "gpu", "spirv64"],
            Architecture::Cpu => &["any", "nohost", "cpu", "x86_64", "x86", "sse2"],
        }
    }

    fn capability(self) -> Option<u32> {
        if let Architecture::Nvidia(capability) = self { Some(capability) } else { None }
    }
}

/// All the devices that one compilation is for.
#[derive(Clone, Copy)]
pub struct Devices<'a>(pub &'a [Architecture]);

impl Devices<'_> {
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn kinds(self) -> Kinds {
        self.0.iter().map(|architecture| architecture.kind()).collect()
    }

    /// Those that all of them have, since one version of each procedure serves them all.
    pub fn traits(self) -> Vec<&'static str> {
        let all = self.0.iter().flat_map(|architecture| architecture.traits()).copied();
        all.filter(|own| self.0.iter().all(|other| other.traits().contains(own))).collect()
    }

    /// Of the PTX, which the GPU's driver compiles for any later GPU too.
    pub fn capability(self) -> Option<u32> {
        self.0.iter().filter_map(|architecture| architecture.capability()).min()
    }
}

impl std::fmt::Display for Devices<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0.iter().map(ToString::to_string).collect::<Vec<_>>().join(","))
    }
}

impl std::fmt::Display for Architecture {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Architecture::Nvidia(capability) => write!(f, "sm_{capability}"),
            Architecture::Spirv => f.write_str("spirv64"),
            Architecture::Cpu => f.write_str("cpu"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Architecture::{Cpu, Nvidia, Spirv};
    use super::Devices;

    #[test]
    fn a_selector_sees_only_the_traits_that_all_devices_have() {
        assert!(Devices(&[Nvidia(80)]).traits().contains(&"nvptx"));
        let gpus = Devices(&[Nvidia(80), Spirv]).traits();
        assert!(gpus.contains(&"gpu") && !gpus.contains(&"nvptx"));
        assert!(!Devices(&[Spirv, Cpu]).traits().contains(&"gpu"));
    }

    #[test]
    fn ptx_is_for_the_oldest_gpu() {
        assert_eq!(Devices(&[Nvidia(90), Cpu, Nvidia(75)]).capability(), Some(75));
    }
}
