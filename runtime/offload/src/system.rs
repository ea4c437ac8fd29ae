//! Finds the program's device code, and the devices that can run it.

use crate::device::{Device, cpu, cuda, opencl};
use crate::present::Table;
use crate::statics::Statics;
use crate::{Outcome, fail, locked, units};
use fortile_abi::{Kinds, Region, Unit};
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock};

/// What `omp_initial_device` stands for.
const HOST: i64 = -1;

unsafe extern "C" {
    safe fn omp_get_default_device() -> i32;
}

/// A device that is in use.
pub struct Open {
    pub device: &'static dyn Device,
    pub number: usize,
    pub shares_memory: bool,
    table: Mutex<Table>,
    statics: Mutex<Statics>,
}

impl Open {
    fn new(device: &'static dyn Device, number: usize) -> Outcome<Open> {
        let (table, statics) = (Mutex::new(Table::new(device)), Mutex::new(Statics::new(device)));
        let open = Open { device, number, shares_memory: SYSTEM.shares_memory, table, statics };
        open.add_residents().map(|()| open)
    }

    fn add_residents(&self) -> Outcome {
        if self.shares_memory {
            return Ok(());
        }
        let mut table = self.table();
        locked(&self.statics).add_residents(&mut table)
    }

    pub fn table(&self) -> MutexGuard<'_, Table> {
        locked(&self.table)
    }

    /// The address of the table of static data for the region's unit, brought up to date.
    pub fn statics(&self, region: &Region) -> Outcome<usize> {
        let (unit, table) = (units::of(region), (!self.shares_memory).then(|| self.table()));
        units::check_known(unit)?;
        locked(&self.statics).prepare(unit, table.as_deref())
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
    shares_memory: bool,
    /// That of the devices, and how `--offload-arch` names it.
    kind: (Kinds, &'static str),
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

fn lacks_code(unit: &Unit, architecture: &str) -> String {
    format!("{} was compiled without --offload-arch={architecture}", units::file(unit))
}

fn sharing_memory(mut devices: Vec<Box<dyn Device>>) -> Outcome<Vec<Box<dyn Device>>> {
    let cause = format!("{} cannot reach the host's memory, as unified_shared_memory requires", devices[0].name());
    devices.retain(|device| device.can_reach_host());
    if devices.is_empty() { Err(cause) } else { Ok(devices) }
}

static SYSTEM: LazyLock<System> = LazyLock::new(|| {
    let wanted = setting("FORTILE_DEVICE", &["cuda", "opencl", "cpu"]);
    let policy = match setting("OMP_TARGET_OFFLOAD", &["default", "mandatory", "disabled"]) {
        Some("disabled") => Policy::Disabled,
        Some("mandatory") => Policy::Mandatory,
        _ if wanted.is_some() => Policy::Mandatory,
        _ => Policy::Default,
    };
    let (shares_memory, kind) = (units::all().any(|unit| unit.shares_memory != 0), (Kinds::empty(), ""));
    let mut system = System { policy, shares_memory, kind, devices: Vec::new(), causes: Vec::new() };
    units::all().try_for_each(units::check_version).unwrap_or_else(|message| fail("fortile", message));
    for (name, architecture, kind, search) in SEARCHES.into_iter().filter(|_| system.policy != Policy::Disabled) {
        // Were one file's regions to run on the host, they would miss the data that the others keep on the device.
        let found = match units::all().find(|unit| !unit.kinds.contains(kind)) {
            _ if wanted.is_some_and(|wanted| wanted != name) => continue,
            Some(unit) => Err(lacks_code(unit, architecture)),
            None if units::all().next().is_none() => Err("no file was compiled with --offload-arch".into()),
            None => search().and_then(|devices| if shares_memory { sharing_memory(devices) } else { Ok(devices) }),
        };
        match found {
            Ok(devices) => {
                system.devices.extend(devices.into_iter().map(|device| (&*Box::leak(device), OnceLock::new())));
                system.kind = (kind, architecture);
                break;
            }
            Err(cause) => {
                let cause = format!("{name}: {cause}");
                if !system.causes.contains(&cause) {
                    system.causes.push(cause);
                }
            }
        }
    }
    system
});

/// Takes in a unit whose library may have been loaded after the devices were chosen.
pub fn admit(unit: &Unit) -> Outcome {
    let Some(system) = LazyLock::get(&SYSTEM).filter(|system| !system.devices.is_empty()) else { return Ok(()) };
    units::check_version(unit)?;
    if !unit.kinds.contains(system.kind.0) {
        return Err(format!("{}, which the program already uses", lacks_code(unit, system.kind.1)));
    }
    if unit.shares_memory != 0 && !system.shares_memory {
        return Err("this requires unified_shared_memory, but the program already uses its devices without".into());
    }
    system.devices.iter().filter_map(|device| device.1.get()).flatten().try_for_each(Open::add_residents)
}

pub fn shares_memory() -> bool {
    SYSTEM.shares_memory
}

pub fn has_gpus() -> bool {
    SYSTEM.devices.first().is_some_and(|device| device.0.is_gpu())
}

/// Which is also the number of the host.
pub fn device_count() -> i64 {
    SYSTEM.devices.len() as i64
}

/// None for the host.
pub fn numbered(number: i64) -> Outcome<Option<&'static Open>> {
    match usize::try_from(number).ok().and_then(|number| SYSTEM.devices.get(number)) {
        Some((device, open)) => {
            open.get_or_init(|| Open::new(*device, number as usize)).as_ref().map(Some).map_err(String::clone)
        }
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
