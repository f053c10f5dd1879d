//! Answers a boundary query.

use std::sync::Arc;

use groundswell_core::{UserId, UserSet};
use groundswell_proto::worker::{BoundaryPart, QueryBoundaryRequest, QueryBoundaryResponse};
use groundswell_rpc::PIECE_BYTES;
use groundswell_shard::{Adopters, Shard};
use rayon::prelude::*;

/// A number takes about four bytes at most, so a part or a piece is closed at this many.
const NUMBERS_IN_A_PIECE: usize = PIECE_BYTES / 4;

/// How many adopters' lists are fetched from memory together.
const PREFETCHED_TOGETHER: usize = 32;

/// The whole answer, in pieces that each fit a gRPC message.
pub(crate) fn answer(query: QueryBoundaryRequest, shards: &[Arc<Shard>]) -> Vec<QueryBoundaryResponse> {
    let mut shards: Vec<&Shard> = shards.iter().map(Arc::as_ref).collect();
    shards.sort_by_key(|shard| (shard.users().start, shard.users().end));
    let counted = (!query.counted.is_empty()).then(|| UserSet(query.counted.to_vec()));
    let hashtags = query.hashtags.par_iter().enumerate().with_max_len(8);
    let parts: Vec<_> = hashtags
        .flat_map_iter(|(place, it)| parts(place as u32, &it.users, &shards, counted.as_ref()))
        .collect();

    let mut pieces = Vec::new();
    let (mut piece, mut numbers) = (QueryBoundaryResponse::default(), 0);
    for part in parts {
        if numbers >= NUMBERS_IN_A_PIECE {
            pieces.push(std::mem::take(&mut piece));
            numbers = 0;
        }
        numbers += numbers_in(part.ranks.len(), part.follower_ranks.len() / size_of::<u32>());
        piece.parts.push(part);
    }
    pieces.push(QueryBoundaryResponse { covered: query.shards, ..piece });
    pieces
}

/// The answer for one hashtag.
fn parts(hashtag: u32, users: &[UserId], shards: &[&Shard], counted: Option<&UserSet>) -> Vec<BoundaryPart> {
    let adopters = Adopters::new(users);
    let held = adopters.held_by(shards);
    let mut held = &held[..];
    let mut parts = Vec::new();
    while !held.is_empty() {
        let (mut part, mut follower_ranks) =
            (BoundaryPart { hashtag, ..BoundaryPart::default() }, Vec::new());
        while numbers_in(part.ranks.len(), follower_ranks.len()) < NUMBERS_IN_A_PIECE
            && let Some(&(shard, user, rank)) = held.first()
        {
            if part.ranks.len() % PREFETCHED_TOGETHER == 0 {
                Shard::warm(held.iter().take(PREFETCHED_TOGETHER).map(|&(shard, user, _)| (shard, user)));
            }
            let before = follower_ranks.len();
            part.followers.push(shard.boundary(user, &adopters, counted, &mut follower_ranks));
            part.inside.push((follower_ranks.len() - before) as u32);
            part.ranks.push(rank);
            held = &held[1..];
        }
        part.follower_ranks = bytemuck::cast_slice(&follower_ranks).to_vec().into();
        parts.push(part);
    }
    parts
}

/// A part's three columns and its follower ranks, and a few more for its framing.
fn numbers_in(adopters: usize, follower_ranks: usize) -> usize {
    3 * adopters + follower_ranks + 8
}
