//! Freed device memory, kept for later allocations, since a driver's own take long and wait for every kernel.

use std::collections::{BTreeSet, HashMap};

/// Other libraries and processes need memory too.
const MOST_IDLE_BYTES: usize = 1 << 30;

#[derive(Default)]
pub struct Pool {
    /// Of every block, by its address.
    sizes: HashMap<usize, usize>,
    /// Each with its size first.
    idle: BTreeSet<(usize, usize)>,
    idle_bytes: usize,
}

impl Pool {
    pub fn note(&mut self, memory: usize, bytes: usize) {
        self.sizes.insert(memory, bytes);
    }

    /// An idle block that is large enough, and not much larger.
    pub fn take(&mut self, bytes: usize) -> Option<usize> {
        let &found = self.idle.range((bytes, 0)..).next().filter(|found| found.0 - bytes <= bytes / 4)?;
        self.idle.remove(&found);
        self.idle_bytes -= found.0;
        Some(found.1)
    }

    /// Returns the blocks that are to go back to the driver: the largest, until the rest are within the bound.
    pub fn give_back(&mut self, memory: usize) -> Vec<usize> {
        let Some(&bytes) = self.sizes.get(&memory) else { return vec![memory] };
        if self.idle.insert((bytes, memory)) {
            self.idle_bytes += bytes;
        }
        self.shrink_to(MOST_IDLE_BYTES)
    }

    pub fn drain(&mut self) -> Vec<usize> {
        self.shrink_to(0)
    }

    fn shrink_to(&mut self, most: usize) -> Vec<usize> {
        let mut surplus = Vec::new();
        while self.idle_bytes > most
            && let Some((bytes, memory)) = self.idle.pop_last()
        {
            self.idle_bytes -= bytes;
            self.sizes.remove(&memory);
            surplus.push(memory);
        }
        surplus
    }
}

#[cfg(test)]
mod tests {
    use super::{MOST_IDLE_BYTES, Pool};

    #[test]
    fn a_block_serves_only_a_size_near_its_own() {
        let mut pool = Pool::default();
        pool.note(7, 1000);
        assert!(pool.give_back(7).is_empty());
        assert_eq!([1001, 700, 900, 900].map(|bytes| pool.take(bytes)), [None, None, Some(7), None]);
    }

    #[test]
    fn the_largest_blocks_go_when_too_much_is_idle() {
        let mut pool = Pool::default();
        [(1, MOST_IDLE_BYTES), (2, 8)].into_iter().for_each(|(memory, bytes)| pool.note(memory, bytes));
        assert_eq!([pool.give_back(1), pool.give_back(2), pool.drain()], [vec![], vec![1], vec![2]]);
    }
}
