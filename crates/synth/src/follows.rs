//! The follows file.
//!
//! Imagine its rows sorted by followee. With P pieces, a piece takes every Pth row of that list and shuffles
//! them, so any stretch of the file is a fair sample of the whole, and no piece needs another.

use std::io::Write;

use groundswell_core::{Progress, Result};

use crate::World;
use crate::ids::Ids;
use crate::network::{Network, without_repeats};
use crate::output::{Output, PIECE_ROWS};
use crate::popularity::User;
use crate::rng::{Rng, Stream};

/// A prime above any number of pieces: multiplying by it reorders them. Pieces that start at adjacent rows
/// have nearly the same followees, so putting them next to each other would make the file unrealistically
/// friendly to a reader's caches.
const PIECE_MIXER: u128 = 0x1f_ffff_ffff_ff91;

pub fn write(world: &World, out: &mut (dyn Write + Send), progress: &Progress) -> Result<()> {
    let (network, ids) = (Network::new(world), Ids::new(world));
    let pieces = world.follows.div_ceil(PIECE_ROWS);
    let mut output = Output::begin("writing follows", "follower,followee", world.follows, out, progress);
    output.add(pieces, |piece, text| {
        let first_row = (u128::from(piece) * PIECE_MIXER % u128::from(pieces)) as u64;
        let mut follows = sample(&network, first_row, pieces);
        let mut rng = Rng::new(world.seed, Stream::RowOrder).of(piece);
        for last in 1..follows.len() {
            follows.swap(last, rng.below(last as u32 + 1) as usize);
        }
        for &(follower, followee) in &follows {
            ids.push(follower, text);
            text.push(b',');
            ids.push(followee, text);
            text.push(b'\n');
        }
        follows.len()
    })?;
    output.finish()
}

/// Every `stride`th (follower, followee) of the sorted list.
fn sample(network: &Network, first_row: u64, stride: u64) -> Vec<(User, User)> {
    let mut follows = Vec::with_capacity(PIECE_ROWS as usize);
    let mut row_in_tier = first_row;
    for tier in &network.tiers {
        let (rows_each, followers) = (u64::from(tier.rows_each), without_repeats(tier.rows_each));
        while row_in_tier < tier.rows() {
            let followee = tier.first_user + (row_in_tier / rows_each) as u32;
            let index = without_repeats((row_in_tier % rows_each) as u32 + 1) - 1;
            follows.push((network.follower(followee, index, followers), followee));
            row_in_tier += stride;
        }
        row_in_tier -= tier.rows();
    }
    follows
}
