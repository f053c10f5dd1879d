//! Infers geographies: sums the shards' counts of each user's neighbours, a run of users at a time.

use std::cmp::Reverse;

use groundswell_core::{NO_GEOGRAPHY, Result, Unit};
use groundswell_graph::Users;
use groundswell_proto::worker::{CountVotesRequest, CountVotesResponse, MOST_VOTE_CELLS};
use groundswell_shard::VoteTally;

use super::Asker;
use super::view::Client;

impl Asker {
    /// For each user, the commonest geography among their neighbours, or `NO_GEOGRAPHY`. A tie goes to
    /// the name that sorts first.
    pub(crate) async fn commonest_geographies(&self, users: &Users) -> Result<Vec<u32>> {
        self.progress.begin("inferring geographies", Unit::Items, Some(users.count().into()));
        let geographies = users.geography_names.len() as u32;
        // A user fills at most one cell for each neighbour. Users are numbered in the order of a hash, so the users of
        // each run have about the mean number of neighbours.
        let mean_votes = 2 * self.stored.manifest.summary.edges / u64::from(users.count().max(1));
        let run_length = (MOST_VOTE_CELLS / mean_votes.clamp(1, geographies.into()) as u32).max(1);
        let geography_of =
            Vec::from_iter(users.geographies.iter().map(|geography| geography.wrapping_add(1)));
        let mut commonest = Vec::with_capacity(users.keys.len());
        for first_user in (0..users.count()).step_by(run_length as usize) {
            let run = run_length.min(users.count() - first_user);
            let call = |mut client: Client, shards| {
                let request = CountVotesRequest {
                    shards: Some(shards),
                    first_user,
                    users: run,
                    geographies,
                    geography_of: geography_of.clone(),
                    job_id: self.job_id.clone(),
                };
                async move { client.count_votes(request).await }
            };
            commonest.extend(winners(&self.ask(call, |piece| &piece.covered).await?, run, geographies));
            self.progress.advance(run.into())?;
        }
        Ok(commonest)
    }
}

/// Each user's commonest geography, from the pieces of one worker's answer after another's.
fn winners(pieces: &[CountVotesResponse], users: u32, geographies: u32) -> impl Iterator<Item = u32> {
    let answers = pieces.split_inclusive(|piece| piece.covered.is_some());
    let mut answers = Vec::from_iter(
        answers.map(|answer| answer.iter().flat_map(|piece| piece.cells.iter().zip(&piece.votes)).peekable()),
    );
    let (mut tally, width) = (VoteTally::new(geographies), u64::from(geographies));
    (0..u64::from(users)).map(move |user| {
        for answer in &mut answers {
            while let Some((cell, &votes)) = answer.next_if(|&(&cell, _)| cell < (user + 1) * width) {
                tally.add((cell - user * width) as u32, votes);
            }
        }
        let winner = tally.drain().max_by_key(|&(geography, votes)| (votes, Reverse(geography)));
        winner.map_or(NO_GEOGRAPHY, |(geography, _)| geography)
    })
}
