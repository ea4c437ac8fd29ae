//! How many groups and threads a launch has, and how much of the heap each thread gets.

use super::{Driver, Kernel};
use crate::device::Launch;
use crate::{Outcome, units};
use fortile_abi::{Footprint, Needs};

/// For a loop whose length only the device knows.
const GROUPS_FOR_EACH_PROCESSOR: usize = 8;
const GROUPS_FOR_EACH_PROCESSOR_WITH_ARRAYS: usize = 2;
/// The heap leaves most of the free memory to the program's data.
const HEAP_FRACTION: usize = 4;
/// Where only the device knows how much it takes, each thread gets at least the first, and all together the second.
const OPEN_ENDED_SHARE: usize = 128 << 10;
const OPEN_ENDED_HEAP: usize = 1 << 30;
/// A user who sets the heap's size does so to give each thread more, and not to have more threads.
const MOST_THREADS_WITH_GIVEN_HEAP: usize = 1 << 15;
const ARENA_HEADER_BYTES: usize = 64;
const ALIGNMENT: usize = 16;

/// What a region asks for, with all that it calls.
pub struct Demand {
    pub needs: Needs,
    pub footprint: Footprint,
    pub partials: usize,
}

pub struct Geometry {
    pub groups: usize,
    pub threads: usize,
    /// Of each thread.
    pub arena_bytes: usize,
    pub column_bytes: usize,
}

impl Demand {
    pub fn of(launch: &Launch) -> Demand {
        let tail = units::region_tail(launch.region);
        let (mut needs, mut footprint) = (launch.region.needs, tail.footprint);
        if let Some(add) = tail.add_footprint {
            // SAFETY: the compiler made the function for these arguments.
            unsafe { add(launch.arguments.as_ptr(), &mut footprint) };
        }
        if needs.contains(Needs::OTHER_UNITS) {
            for unit in units::reachable(launch.unit()) {
                let own = units::tail(unit).procedures;
                needs |= unit.needs;
                footprint.frame += own.frame;
                footprint.arena += own.arena;
                footprint.column += own.column;
            }
        }
        Demand { needs, footprint, partials: tail.partials }
    }

    /// For the arena and for the column: the bytes that are known, and whether it may take more.
    fn stacks(&self) -> [(usize, bool); 2] {
        let (Footprint { arena, column, .. }, is_open) = (self.footprint, self.needs.contains(Needs::HEAP));
        let header = if is_open || arena > 0 { ARENA_HEADER_BYTES } else { 0 };
        [(arena + header, is_open), (column, self.needs.contains(Needs::COLUMNS))]
            .map(|(bytes, is_open)| (bytes.next_multiple_of(ALIGNMENT), is_open))
    }

    pub fn has_heap(&self) -> bool {
        self.stacks() != [(0, false); 2]
    }
}

fn given_heap_bytes() -> Outcome<Option<usize>> {
    let Some(given) = std::env::var_os("FORTILE_GPU_HEAP") else { return Ok(None) };
    match given.to_string_lossy().trim().parse::<u32>() {
        Ok(mib @ 1..) => Ok(Some((mib as usize) << 20)),
        _ => Err(format!("FORTILE_GPU_HEAP is a number of MiB, not {given:?}")),
    }
}

impl Geometry {
    /// `heap_bytes` is what the heap has from earlier launches.
    pub fn of(
        launch: &Launch,
        demand: &Demand,
        driver: &dyn Driver,
        kernel: Kernel,
        heap_bytes: usize,
    ) -> Outcome<Geometry> {
        let ([teams, thread_limit], region, traits) = (launch.limits(), launch.region, driver.traits());
        let given = if demand.has_heap() { given_heap_bytes()? } else { None };
        let budget = match given {
            None if demand.has_heap() => heap_bytes.max((driver.free_bytes()? + heap_bytes) / HEAP_FRACTION),
            _ => given.unwrap_or(0),
        };
        let stacks = demand.stacks();
        let (known, open) = (stacks[0].0 + stacks[1].0, stacks.iter().filter(|stack| stack.1).count());
        let exact = match thread_limit {
            _ if demand.needs.contains(Needs::ALL_THREADS) => Some(region.most_threads),
            limit => limit.filter(|_| demand.needs.contains(Needs::THREAD_LIMIT)),
        };
        let fitting = [(traits.group_stack_bytes, demand.footprint.frame), (budget / teams.unwrap_or(1), known)]
            .map(|(room, each)| room.checked_div(each).unwrap_or(usize::MAX).max(1));
        let allowed = [region.most_threads, kernel.most_threads, thread_limit.unwrap_or(usize::MAX)];
        let threads = allowed.into_iter().chain(fitting).min().expect("there are five");
        if let Some(exact) = exact.filter(|&exact| threads < exact) {
            return Err(format!(
                "the region needs {exact} threads in a team, but {} gives it {threads}",
                driver.name()
            ));
        }

        // SAFETY: the compiler made the function for these arguments.
        let busy = region.groups.map_or(0, |groups| unsafe { groups(launch.arguments.as_ptr(), threads) });
        let mut groups =
            if busy == 0 { traits.processors * GROUPS_FOR_EACH_PROCESSOR } else { busy.min(traits.most_groups) };
        if demand.has_heap() || demand.needs.contains(Needs::REDUCTION) {
            groups = groups.min(driver.resident_groups(kernel, threads)?);
        }
        if demand.needs.contains(Needs::ARRAY_REDUCTION) {
            groups = groups.min(traits.processors * GROUPS_FOR_EACH_PROCESSOR_WITH_ARRAYS);
        }
        if demand.has_heap() {
            let most = if given.is_some() { MOST_THREADS_WITH_GIVEN_HEAP } else { usize::MAX };
            groups = groups.min(most.min(budget / (known + open * OPEN_ENDED_SHARE)) / threads);
        }
        let groups = teams.map_or(groups.max(1), |teams| teams.min(i32::MAX as usize));

        let all = groups * threads;
        let (share, aligned) = (budget / all, |bytes: usize| bytes / ALIGNMENT * ALIGNMENT);
        let wanted = if given.is_some() { share } else { (open * OPEN_ENDED_SHARE).max(OPEN_ENDED_HEAP / all) };
        let extra = aligned(share.saturating_sub(known).min(wanted) / open.max(1));
        // What is known is a bound, so a kernel that gets less may still do, and says so if it does not.
        let [arena_bytes, column_bytes] = stacks.map(|(own, is_open)| match own {
            1.. if share < known => {
                aligned((own as u128 * share as u128 / known as u128) as usize).max(ARENA_HEADER_BYTES)
            }
            _ if is_open => own + extra,
            _ => own,
        });
        Ok(Geometry { groups, threads, arena_bytes, column_bytes })
    }
}
