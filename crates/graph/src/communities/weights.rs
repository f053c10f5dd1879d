//! Sums the weights of a node's edges by the community at their other end.
//!
//! This is the inner loop. A general hash map is as slow to clear as it once was large, and an array with a place for
//! every community misses the cache, so this is a table that is only as large as each node needs.

const EMPTY: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct CommunityWeights {
    /// Open addressing: each slot is empty, or an index in `by_community`.
    slots: Vec<u32>,
    /// Each community and its weight, in order of appearance.
    pub(super) by_community: Vec<(u32, u32)>,
    shift: u32,
}

impl CommunityWeights {
    /// Starts again, with room for this many communities.
    #[inline]
    pub(super) fn clear(&mut self, communities: usize) {
        let slots = (4 * communities.max(1)).next_power_of_two();
        self.slots.clear();
        self.slots.resize(slots, EMPTY);
        self.by_community.clear();
        self.shift = u64::BITS - slots.ilog2();
    }

    #[inline(always)]
    pub(super) fn add(&mut self, community: u32, weight: u32) {
        let slot = self.slot_of(community);
        match self.by_community.get_mut(self.slots[slot] as usize) {
            Some((_, sum)) => *sum = sum.saturating_add(weight),
            None => {
                self.slots[slot] = self.by_community.len() as u32;
                self.by_community.push((community, weight));
            }
        }
    }

    #[inline]
    pub(super) fn weight(&self, community: u32) -> u32 {
        self.by_community.get(self.slots[self.slot_of(community)] as usize).map_or(0, |sum| sum.1)
    }

    /// The community's slot, or the empty one that it would take.
    #[inline(always)]
    fn slot_of(&self, community: u32) -> usize {
        // Fibonacci hashing.
        let mut slot = (u64::from(community).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.shift) as usize;
        while self.by_community.get(self.slots[slot] as usize).is_some_and(|sum| sum.0 != community) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        slot
    }
}
