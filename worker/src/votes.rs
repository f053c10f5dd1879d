//! Counts the geographies of some users' neighbours.

use std::sync::Arc;

use groundswell_proto::worker::{CountVotesRequest, CountVotesResponse, MOST_VOTE_CELLS};
use groundswell_rpc::PIECE_BYTES;
use groundswell_shard::{Shard, VoteQuery};
use rayon::prelude::*;
use tonic::Status;

/// A cell and its votes take about eight bytes.
const CELLS_IN_A_PIECE: usize = PIECE_BYTES / 8;

/// Each thread has a table of its own, so their number is capped.
const MAX_TABLES: usize = 4;

/// The whole count, in pieces that each fit a gRPC message.
pub(crate) fn answer(
    request: CountVotesRequest,
    shards: &[Arc<Shard>],
) -> Result<Vec<CountVotesResponse>, Status> {
    let CountVotesRequest { first_user, users, geographies, mut geography_of, .. } = request;
    let cells = users.checked_mul(geographies).filter(|&cells| cells <= MOST_VOTE_CELLS);
    let cells = cells.ok_or_else(|| Status::invalid_argument("too many users for one count"))? as usize;
    // Zero, for none, wraps round to NO_GEOGRAPHY.
    geography_of.iter_mut().for_each(|geography| *geography = geography.wrapping_sub(1));
    let query = VoteQuery { users: first_user..first_user + users, geographies: &geography_of };

    let count = |shards: &[Arc<Shard>]| {
        let mut table = vec![0_u32; cells];
        for shard in shards {
            shard.votes(&query, |user, geography| {
                table[((user - first_user) * geographies + geography) as usize] += 1
            });
        }
        table
    };
    let shards_each = shards.len().div_ceil(rayon::current_num_threads().min(MAX_TABLES)).max(1);
    let tables: Vec<_> = shards.par_chunks(shards_each).map(count).collect();

    let (mut pieces, mut piece) = (Vec::new(), CountVotesResponse::default());
    let sums = (0..cells).map(|cell| (cell as u32, tables.iter().map(|table| table[cell]).sum()));
    for (cell, votes) in sums.filter(|&(_, votes)| votes > 0) {
        if piece.cells.len() == CELLS_IN_A_PIECE {
            pieces.push(std::mem::take(&mut piece));
        }
        piece.cells.push(cell);
        piece.votes.push(votes);
    }
    pieces.push(CountVotesResponse { covered: request.shards, ..piece });
    Ok(pieces)
}
