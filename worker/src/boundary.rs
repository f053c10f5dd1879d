//! Answers a boundary query.

use std::sync::Arc;

use groundswell_proto::PIECE_BYTES;
use groundswell_proto::worker::{BoundaryPart, QueryBoundaryRequest, QueryBoundaryResponse};
use groundswell_shard::{Adopters, Shard, UserId, UserSet};
use rayon::prelude::*;

/// A rank takes three bytes at most, so a part or a piece is closed at this many numbers.
const NUMBERS_IN_A_PIECE: usize = PIECE_BYTES / 3;

/// The whole answer, in pieces that each fit a gRPC message.
pub(crate) fn answer(query: QueryBoundaryRequest, shards: &[Arc<Shard>]) -> Vec<QueryBoundaryResponse> {
    let counted = (!query.counted.is_empty()).then(|| UserSet(query.counted.to_vec()));
    let hashtags = query.hashtags.par_iter().enumerate().with_max_len(8);
    let parts: Vec<_> = hashtags
        .flat_map_iter(|(place, it)| parts(place as u32, &it.users, shards, counted.as_ref()))
        .collect();

    let mut pieces = Vec::new();
    let (mut piece, mut numbers) = (QueryBoundaryResponse::default(), 0);
    for part in parts {
        if numbers >= NUMBERS_IN_A_PIECE {
            pieces.push(std::mem::take(&mut piece));
            numbers = 0;
        }
        numbers += numbers_in(&part);
        piece.parts.push(part);
    }
    pieces.push(QueryBoundaryResponse { covered: query.shards, ..piece });
    pieces
}

/// The answer for one hashtag.
fn parts(
    hashtag: u32,
    users: &[UserId],
    shards: &[Arc<Shard>],
    counted: Option<&UserSet>,
) -> Vec<BoundaryPart> {
    let adopters = Adopters::new(users);
    let empty = || BoundaryPart { hashtag, ..BoundaryPart::default() };
    let (mut parts, mut part) = (Vec::new(), empty());
    for shard in shards {
        shard.warm(adopters.among(shard.users()).map(|(user, _)| user));
        for (user, rank) in adopters.among(shard.users()) {
            if numbers_in(&part) >= NUMBERS_IN_A_PIECE {
                parts.push(std::mem::replace(&mut part, empty()));
            }
            let before = part.follower_ranks.len();
            part.followers.push(shard.boundary(user, &adopters, counted, &mut part.follower_ranks));
            part.inside.push((part.follower_ranks.len() - before) as u32);
            part.ranks.push(rank);
        }
    }
    parts.push(part);
    parts
}

/// Its three columns and its follower ranks, and a few more for its framing.
fn numbers_in(part: &BoundaryPart) -> usize {
    3 * part.ranks.len() + part.follower_ranks.len() + 8
}
