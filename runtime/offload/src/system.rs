//! Finds the program's device code, and the devices that can run it.

use crate::device::{Device, cpu, cuda, opencl};
use crate::present::Table;
use crate::statics::Statics;
use crate::{Outcome, fail, text};
use fortile_abi::{Kinds, Region, Unit, VERSION};
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock};

/// What `omp_initial_device` stands for.
const HOST: i64 = -1;

unsafe extern "C" {
    static __start_fortile_units: usize;
    static __stop_fortile_units: usize;
    safe fn omp_get_default_device() -> i32;
}

/// The linker marks the ends of a section only if there is one.
#[used]
#[unsafe(link_section = "fortile_units")]
static mut NO_UNIT: usize = 0;

pub fn units() -> impl Iterator<Item = &'static Unit> {
    let (start, stop) = (&raw const __start_fortile_units, &raw const __stop_fortile_units);
    // SAFETY: the section holds nothing but pointers to units, and the null one above.
    (start.addr()..stop.addr()).step_by(8).filter_map(|at| unsafe { (*(at as *const *const Unit)).as_ref() })
}

/// A device that is in use.
pub struct Open {
    pub device: &'static dyn Device,
    pub shares_memory: bool,
    table: Mutex<Table>,
    statics: Mutex<Statics>,
}

impl Open {
    fn new(device: &'static dyn Device) -> Outcome<Open> {
        let (shares_memory, mut table) = (units().any(|unit| unit.shares_memory != 0), Table::new(device));
        let statics = Mutex::new(Statics::new(device, (!shares_memory).then_some(&mut table))?);
        Ok(Open { device, shares_memory, table: Mutex::new(table), statics })
    }

    pub fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().expect("a panic ends the program")
    }

    /// The address of the table of static data for the region's unit, brought up to date.
    pub fn statics(&self, region: &Region) -> Outcome<usize> {
        let table = (!self.shares_memory).then(|| self.table());
        // SAFETY: a region points at its unit.
        self.statics.lock().expect("a panic ends the program").prepare(unsafe { &*region.unit }, table.as_deref())
    }
}

#[derive(PartialEq)]
enum Policy {
    Default,
    Mandatory,
    Disabled,
}

struct System {
    policy: Policy,
    /// All of one kind, so that a program that shares work among them gets no laggard.
    devices: Vec<(&'static dyn Device, OnceLock<Outcome<Open>>)>,
    /// Why each kind that was tried has no device.
    causes: Vec<String>,
}

fn setting(name: &str, choices: &[&'static str]) -> Option<&'static str> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?.to_string_lossy().into_owned();
    let known = choices.iter().find(|choice| choice.eq_ignore_ascii_case(value.trim()));
    Some(known.unwrap_or_else(|| fail(name, format!("'{value}' is not one of {}", choices.join(", ")))))
}

type Search = fn() -> Outcome<Vec<Box<dyn Device>>>;

/// From the best on. Our own CPU code beats that of an OpenCL runtime for the CPU.
const SEARCHES: [(&str, &str, Kinds, Search); 4] = [
    ("cuda", "sm_NN", Kinds::PTX, cuda::find),
    ("opencl", "spirv64", Kinds::SPIRV, || opencl::find(true)),
    ("cpu", "cpu", Kinds::CPU, cpu::find),
    ("opencl", "spirv64", Kinds::SPIRV, || opencl::find(false)),
];

static SYSTEM: LazyLock<System> = LazyLock::new(|| {
    let wanted = setting("FORTILE_DEVICE", &["cuda", "opencl", "cpu"]);
    let policy = match setting("OMP_TARGET_OFFLOAD", &["default", "mandatory", "disabled"]) {
        Some("disabled") => Policy::Disabled,
        Some("mandatory") => Policy::Mandatory,
        _ if wanted.is_some() => Policy::Mandatory,
        _ => Policy::Default,
    };
    let mut system = System { policy, devices: Vec::new(), causes: Vec::new() };
    if units().any(|unit| unit.version != VERSION) {
        fail("fortile", "a newer fortile compiled part of this program; link with that one");
    }
    for (name, architecture, kind, search) in SEARCHES.into_iter().filter(|_| system.policy != Policy::Disabled) {
        // Were one file's regions to run on the host, they would miss the data that the others keep on the device.
        let found = match units().find(|unit| !unit.kinds.contains(kind)) {
            _ if wanted.is_some_and(|wanted| wanted != name) => continue,
            Some(unit) => {
                // SAFETY: a unit's file is a constant string.
                Err(format!("{} was compiled without --offload-arch={architecture}", unsafe { text(unit.file) }))
            }
            None if units().next().is_none() => Err("no file was compiled with --offload-arch".into()),
            None => search(),
        };
        match found {
            Ok(devices) => {
                system.devices.extend(devices.into_iter().map(|device| (&*Box::leak(device), OnceLock::new())));
                break;
            }
            Err(cause) => {
                system.causes.retain(|known| !known.starts_with(name));
                system.causes.push(format!("{name}: {cause}"));
            }
        }
    }
    system
});

/// Which is also the number of the host.
pub fn device_count() -> i64 {
    SYSTEM.devices.len() as i64
}

/// None for the host.
pub fn numbered(number: i64) -> Outcome<Option<&'static Open>> {
    match usize::try_from(number).ok().and_then(|number| SYSTEM.devices.get(number)) {
        Some((device, open)) => open.get_or_init(|| Open::new(*device)).as_ref().map(Some).map_err(String::clone),
        None if number == HOST || number == device_count() => Ok(None),
        None => Err(format!("there is no device {number}: the host is number {}", device_count())),
    }
}

/// Where a construct runs; none for the host.
pub fn choose(given: Option<i64>) -> Outcome<Option<&'static Open>> {
    let number = given.unwrap_or_else(|| omp_get_default_device().into());
    if SYSTEM.policy == Policy::Mandatory && SYSTEM.devices.is_empty() && given.is_none_or(|given| given > 0) {
        return Err(format!("offload is mandatory, but there is no device\n  {}", SYSTEM.causes.join("\n  ")));
    }
    if SYSTEM.policy != Policy::Mandatory && number > device_count() { Ok(None) } else { numbered(number) }
}
