//! Counts the geographies of some users' neighbours.
//!
//! With few geographies, a table has a cell for each user and geography. With many, most cells would stay empty, so
//! each user's votes are listed and then summed.

use std::sync::Arc;

use groundswell_core::UserId;
use groundswell_proto::worker::{CountVotesRequest, CountVotesResponse, MOST_VOTE_CELLS};
use groundswell_rpc::PIECE_BYTES;
use groundswell_shard::{Shard, VoteQuery, VoteTally};
use rayon::prelude::*;
use tonic::Status;

/// A cell and its votes take about eight bytes.
const CELLS_IN_A_PIECE: usize = PIECE_BYTES / 8;

/// Each thread has a table of its own, so their number is capped.
const MAX_TABLES: usize = 4;

/// How many users' lists a thread sums at a time.
const USERS_IN_A_TASK: usize = 2048;

/// The whole count, in pieces that each fit a gRPC message.
pub(crate) fn answer(
    request: CountVotesRequest,
    shards: &[Arc<Shard>],
) -> Result<Vec<CountVotesResponse>, Status> {
    let CountVotesRequest { first_user, users, geographies, mut geography_of, .. } = request;
    let end = first_user.checked_add(users).filter(|&end| end as usize <= geography_of.len());
    let end = end.ok_or_else(|| Status::invalid_argument("the graph has fewer users than that"))?;
    // Zero, for none, wraps round to NO_GEOGRAPHY.
    geography_of.iter_mut().for_each(|geography| *geography = geography.wrapping_sub(1));
    let query = VoteQuery { users: first_user..end, geographies: &geography_of };

    let mut pieces = match users.checked_mul(geographies).filter(|&cells| cells <= MOST_VOTE_CELLS) {
        Some(_) => count_in_tables(&query, geographies as usize, shards),
        None => count_in_lists(&query, geographies, shards),
    };
    pieces.push(CountVotesResponse { covered: request.shards, ..CountVotesResponse::default() });
    Ok(pieces)
}

fn count_in_tables(query: &VoteQuery, geographies: usize, shards: &[Arc<Shard>]) -> Vec<CountVotesResponse> {
    let cells = query.users.len() * geographies;
    let vote = |table: &mut [u32], user, geography| table[user * geographies + geography as usize] += 1;
    let tables = gather(query, shards, cells, vote);
    let mut pieces = Vec::new();
    for cell in 0..cells {
        append(&mut pieces, cell as u64, tables.iter().map(|table| table[cell]).sum());
    }
    pieces
}

fn count_in_lists(query: &VoteQuery, geographies: u32, shards: &[Arc<Shard>]) -> Vec<CountVotesResponse> {
    let users = query.users.len();
    let tables =
        gather(query, shards, users, |lists: &mut [Vec<u32>], user, geography| lists[user].push(geography));
    let sum = |tally: &mut VoteTally, first: usize| {
        let mut pieces = Vec::new();
        for user in first..users.min(first + USERS_IN_A_TASK) {
            tables.iter().flat_map(|lists| &lists[user]).for_each(|&geography| tally.add(geography, 1));
            for (geography, votes) in tally.drain() {
                append(&mut pieces, user as u64 * u64::from(geographies) + u64::from(geography), votes);
            }
        }
        pieces
    };
    let firsts = (0..users).into_par_iter().step_by(USERS_IN_A_TASK);
    firsts.map_init(|| VoteTally::new(geographies), sum).flatten_iter().collect()
}

/// Shares the shards among some tables of a given length, and has `vote` enter each vote. Users count from the
/// query's first.
fn gather<Entry: Clone + Default + Send>(
    query: &VoteQuery,
    shards: &[Arc<Shard>],
    length: usize,
    vote: impl Fn(&mut [Entry], usize, u32) + Sync,
) -> Vec<Vec<Entry>> {
    let place = |user: UserId| (user - query.users.start) as usize;
    let fill = |shards: &[Arc<Shard>]| {
        let mut table = vec![Entry::default(); length];
        shards
            .iter()
            .for_each(|shard| shard.votes(query, |user, geography| vote(&mut table, place(user), geography)));
        table
    };
    let shards_each = shards.len().div_ceil(rayon::current_num_threads().min(MAX_TABLES)).max(1);
    shards.par_chunks(shards_each).map(fill).collect()
}

/// Adds a cell to an answer, unless it is empty.
fn append(pieces: &mut Vec<CountVotesResponse>, cell: u64, votes: u32) {
    match pieces.last_mut() {
        _ if votes == 0 => {}
        Some(piece) if piece.cells.len() < CELLS_IN_A_PIECE => {
            piece.cells.push(cell);
            piece.votes.push(votes);
        }
        _ => pieces.push(CountVotesResponse { cells: vec![cell], votes: vec![votes], covered: None }),
    }
}
