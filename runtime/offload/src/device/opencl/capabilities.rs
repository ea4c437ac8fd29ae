//! What an OpenCL device must have, and how our code is to be built for it.

use opencl3::device::{CL_DEVICE_SVM_FINE_GRAIN_SYSTEM, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, Device};

/// Of OpenCL itself.
fn major_version(device: &Device) -> u32 {
    let version = device.version().unwrap_or_default();
    version.split([' ', '.']).nth(1).and_then(|major| major.parse().ok()).unwrap_or(1)
}

fn takes_our_spirv(languages: &str) -> bool {
    let mut versions = languages.split_whitespace().filter_map(|name| name.strip_prefix("SPIR-V_1."));
    versions.any(|minor| minor.parse().is_ok_and(|minor: u32| minor >= 2))
}

pub fn missing(device: &Device) -> Vec<&'static str> {
    let has_generic_pointers = match major_version(device) {
        ..2 => false,
        2 => true,
        3.. => device.generic_address_space_support().unwrap_or(false),
    };
    let needed = [
        ("SPIR-V 1.2", device.il_version().is_ok_and(|languages| takes_our_spirv(&languages))),
        ("64-bit addresses", device.address_bits().is_ok_and(|bits| bits == 64)),
        ("shared virtual memory", device.svm_mem_capability() != 0),
        ("the generic address space", has_generic_pointers),
        ("double precision", device.double_fp_config().is_ok_and(|features| features != 0)),
        ("cl_khr_int64_base_atomics", device.extensions().is_ok_and(|all| all.contains("cl_khr_int64_base_atomics"))),
    ];
    needed.into_iter().filter(|need| !need.1).map(|need| need.0).collect()
}

pub fn can_reach_host(device: &Device) -> bool {
    device.svm_mem_capability() & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM != 0
}

/// Without a standard, a driver builds as for OpenCL 1.2, which has no generic pointers.
pub fn build_options(device: &Device) -> String {
    let standard = if major_version(device) > 2 { "-cl-std=CL3.0" } else { "-cl-std=CL2.0" };
    let rounds = device.single_fp_config().is_ok_and(|features| features & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0);
    format!("{standard}{}", if rounds { " -cl-fp32-correctly-rounded-divide-sqrt" } else { "" })
}

#[cfg(test)]
mod tests {
    #[test]
    fn spirv_must_be_new_enough() {
        let lists = ["", "SPIR-V_1.0 SPIR-V_1.1", "SPIR-V_1.0 SPIR-V_1.2 ", "SPIR-V_1.10"];
        assert_eq!(lists.map(super::takes_our_spirv), [false, false, true, true]);
    }
}
