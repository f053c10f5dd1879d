//! Sorts one partition's edges into follower lists, by radix, in buffers that are used again.

use std::ops::Range;

use groundswell_core::{CACHE_LINE, Result, UserId, prefetch};

use crate::partition::{PARTITION_BITS, Partition};

/// What sorting takes for each edge: two copies of it, and its follower.
pub(crate) const BYTES_EACH: usize = 8 + 8 + 4;

/// Wider digits would scatter to more places than the nearest caches hold.
const WIDEST_DIGIT: u32 = 12;

/// Below this, clearing the counts costs more than comparing does.
const RADIX_FROM: usize = 1024;

/// One partition, and how to give its users their final numbers.
pub(crate) struct Numbered<'a> {
    pub(crate) partition: &'a Partition,
    pub(crate) index: usize,
    /// The final numbers of its own users.
    pub(crate) users: Range<UserId>,
    /// The final number for each provisional one.
    pub(crate) renumbering: &'a [UserId],
}

#[derive(Default)]
pub(crate) struct Sorter {
    /// Each edge as its followee's place in the partition, over its follower.
    edges: Vec<u64>,
    spare: Vec<u64>,
    followers: Vec<UserId>,
}

impl Sorter {
    /// Shows `visit` the sorted, distinct followers of each of the partition's users in turn, holding
    /// about `edges_allowed` at most: a larger partition is read once for each slice of its users.
    pub(crate) fn lists(
        &mut self,
        of: &Numbered,
        edges_allowed: usize,
        mut visit: impl FnMut(&[UserId]),
    ) -> Result<()> {
        let users = of.users.len();
        let places: Vec<u32> = (0..users)
            .map(|count| of.renumbering[count << PARTITION_BITS | of.index] - of.users.start)
            .collect();
        let follower_bits = usize::BITS - of.renumbering.len().leading_zeros();

        let slices = of.partition.rows.div_ceil(edges_allowed).max(1);
        for slice in 0..slices {
            let wanted = (users * slice / slices) as u32..(users * (slice + 1) / slices) as u32;
            self.edges.clear();
            self.edges.reserve(of.partition.rows / slices);
            of.partition.read(|followees, followers| {
                followers.iter().for_each(|&follower| prefetch(&of.renumbering[follower as usize]));
                let edges = followees.iter().zip(followers).map(|(&followee, &follower)| {
                    u64::from(places[followee as usize]) << 32 | u64::from(of.renumbering[follower as usize])
                });
                if slices == 1 {
                    self.edges.extend(edges);
                } else {
                    self.edges.extend(edges.filter(|edge| wanted.contains(&((edge >> 32) as u32))));
                }
            })?;
            let ends = self.sort(follower_bits, users);
            let mut start = 0;
            for &end in &ends[wanted.start as usize..wanted.end as usize] {
                visit(distinct(&mut self.followers[start..end as usize]));
                start = end as usize;
            }
        }
        Ok(())
    }

    /// Sorts `edges` into `followers`, and returns where each followee's list ends.
    fn sort(&mut self, follower_bits: u32, followees: usize) -> Vec<u32> {
        if self.edges.len() < RADIX_FROM {
            self.edges.sort_unstable();
        } else {
            let passes = follower_bits.div_ceil(WIDEST_DIGIT);
            let width = follower_bits.div_ceil(passes);
            self.spare.resize(self.edges.len(), 0);
            for pass in 0..passes {
                let digit = |edge: u64| (edge as u32 >> (pass * width)) as usize & ((1 << width) - 1);
                scatter(&self.edges, &mut self.spare, 1 << width, digit, |edge| edge);
                std::mem::swap(&mut self.edges, &mut self.spare);
            }
        }
        self.followers.resize(self.edges.len(), 0);
        scatter(
            &self.edges,
            &mut self.followers,
            followees,
            |edge| (edge >> 32) as usize,
            |edge| edge as UserId,
        )
    }
}

/// One stable counting sort. Returns where each digit's run ends.
#[inline]
fn scatter<T>(
    edges: &[u64],
    out: &mut [T],
    digits: usize,
    digit: impl Fn(u64) -> usize,
    keep: impl Fn(u64) -> T,
) -> Vec<u32> {
    let mut next = vec![0_u32; digits];
    edges.iter().for_each(|&edge| next[digit(edge)] += 1);
    let mut start = 0;
    for count in &mut next {
        start += std::mem::replace(count, start);
    }
    for &edge in edges {
        let next = &mut next[digit(edge)];
        // There are too many runs for the processor to see that each is written in order.
        prefetch(&out[(*next as usize + CACHE_LINE / size_of::<T>()).min(out.len() - 1)]);
        out[*next as usize] = keep(edge);
        *next += 1;
    }
    next
}

/// Drops the repeats of a sorted list, without a branch that they would make unpredictable.
fn distinct(list: &mut [UserId]) -> &[UserId] {
    let (mut kept, mut last) = (0, UserId::MAX);
    for index in 0..list.len() {
        let follower = list[index];
        list[kept] = follower;
        kept += usize::from(follower != last);
        last = follower;
    }
    &list[..kept]
}
