//! What launching a kernel takes, whatever the driver.

use super::{Device, Launch};
use crate::{Outcome, statics};
use fortile_abi::{Failure, MOST_DIRECT_ARGUMENTS, Needs};

const DEFAULT_HEAP_MIB: usize = 1024;
/// The most threads among which the heap is divided, unless the program asks for more.
const MOST_THREADS_WITH_HEAP: usize = 1 << 15;
/// For a loop whose length only the device knows.
const GROUPS_FOR_EACH_PROCESSOR: usize = 8;
const SMALLEST_SHARE: usize = 64;

/// What a device allows one kernel.
pub struct Limits {
    pub processors: usize,
    /// More than this would gain nothing, since each thread takes many iterations if it must.
    pub groups: usize,
    pub threads: usize,
}

pub struct Grid {
    pub groups: usize,
    pub threads: usize,
    pub parameters: Vec<u64>,
}

/// Memory that a device gets when a kernel first needs it, and keeps.
#[derive(Default)]
pub struct Services {
    failure: Option<usize>,
    heap: Option<(usize, usize)>,
}

fn as_bytes(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

fn heap_bytes() -> Outcome<usize> {
    let Some(given) = std::env::var_os("FORTILE_GPU_HEAP") else { return Ok(DEFAULT_HEAP_MIB << 20) };
    let mib = given.to_string_lossy().trim().parse::<u32>().ok().filter(|&mib| mib > 0);
    mib.map(|mib| (mib as usize) << 20).ok_or_else(|| format!("FORTILE_GPU_HEAP is a number of MiB, not {given:?}"))
}

fn geometry(launch: &Launch, limits: &Limits, needs: Needs) -> Outcome<(usize, usize)> {
    let ([teams, thread_limit], region) = (launch.limits(), launch.region);
    let threads = region.most_threads.min(limits.threads).min(thread_limit.unwrap_or(usize::MAX));
    if threads < region.most_threads && needs.contains(Needs::ALL_THREADS) {
        return Err(format!("the tiles need {} threads, but the device has {threads}", region.most_threads));
    }
    // SAFETY: the compiler made the function for these arguments.
    let busy = region.groups.map_or(0, |groups| unsafe { groups(launch.arguments.as_ptr(), threads) });
    let groups = if busy == 0 { limits.processors * GROUPS_FOR_EACH_PROCESSOR } else { busy.min(limits.groups) };
    let most = if needs.contains(Needs::HEAP) { MOST_THREADS_WITH_HEAP / threads } else { groups };
    Ok((teams.map_or(groups.min(most), |teams| teams.min(i32::MAX as usize)), threads))
}

impl Services {
    /// `start` runs the kernel to its end.
    pub fn run(
        &mut self,
        device: &dyn Device,
        launch: &Launch,
        limits: &Limits,
        start: impl FnOnce(&mut Grid) -> Outcome,
    ) -> Outcome {
        let mut needs = launch.region.needs;
        if needs.contains(Needs::OTHER_UNITS) {
            needs |= statics::reachable(launch.unit()).iter().map(|unit| unit.needs).collect();
        }
        let (groups, threads) = geometry(launch, limits, needs)?;
        let stored = |words: &[u64]| {
            let memory = device.allocate(8 * words.len())?;
            device.write(memory, &as_bytes(words)).map(|()| memory)
        };
        if self.failure.is_none() {
            self.failure = Some(stored(&[0; size_of::<Failure>() / 8])?);
        }
        if needs.contains(Needs::HEAP) && self.heap.is_none() {
            let (bytes, name) = (heap_bytes()?, device.name());
            let no_room =
                |cause| format!("{name} has no room for a heap of {bytes} bytes: {cause}; see FORTILE_GPU_HEAP");
            self.heap = Some((device.allocate(bytes).map_err(no_room)?, bytes));
        }
        let (failure, (heap, heap_bytes)) = (self.failure.unwrap_or(0), self.heap.unwrap_or_default());
        let share = if needs.contains(Needs::HEAP) { (heap_bytes / (groups * threads)) & !15 } else { 0 };
        if needs.contains(Needs::HEAP) && share < SMALLEST_SHARE {
            return Err("the heap is too small for so many teams; raise FORTILE_GPU_HEAP".into());
        }
        let spilled = (launch.arguments.len() > MOST_DIRECT_ARGUMENTS).then(|| stored(launch.arguments)).transpose()?;
        let mut parameters = spilled.map_or(launch.arguments.to_vec(), |memory| vec![memory as u64]);
        parameters.extend([launch.table, failure, heap, share].map(|word| word as u64));
        let on = format_args!("{}, {groups} groups of {threads} threads", device.name());
        launch
            .logged(on, || start(&mut Grid { groups, threads, parameters }))
            .map_err(|cause| format!("the kernel failed: {cause}"))?;
        spilled.into_iter().for_each(|memory| device.free(memory));
        if needs.contains(Needs::STATUS) { stop_on_failure(device, failure) } else { Ok(()) }
    }
}

fn stop_on_failure(device: &dyn Device, address: usize) -> Outcome {
    let mut words = [[0; 8]; size_of::<Failure>() / 8];
    device.read(address, words.as_flattened_mut())?;
    let [message, message_bytes, exit_status] = words.map(u64::from_ne_bytes);
    if message == 0 {
        return Ok(());
    }
    let mut text = vec![0; message_bytes as usize];
    device.read(message as usize, &mut text)?;
    eprintln!("{}", String::from_utf8_lossy(&text));
    std::process::exit(exit_status as i32)
}
