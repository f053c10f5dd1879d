//! Infers geographies: sums the shards' counts of each user's neighbours, a run of users at a time.

use groundswell_core::{NO_GEOGRAPHY, Result, Unit};
use groundswell_graph::Users;
use groundswell_proto::worker::{CountVotesRequest, MOST_VOTE_CELLS};

use super::Asker;
use super::view::Client;

impl Asker {
    /// For each user, the commonest geography among their neighbours, or `NO_GEOGRAPHY`. A tie goes to
    /// the name that sorts first.
    pub(crate) async fn commonest_geographies(&self, users: &Users) -> Result<Vec<u32>> {
        self.progress.begin("inferring geographies", Unit::Items, Some(users.count().into()));
        let geographies = users.geography_names.len() as u32;
        let run_length = (MOST_VOTE_CELLS / geographies).max(1);
        let mut commonest = Vec::with_capacity(users.keys.len());
        for first_user in (0..users.count()).step_by(run_length as usize) {
            let run = run_length.min(users.count() - first_user);
            let call = |mut client: Client, shards| {
                let request = CountVotesRequest {
                    shards: Some(shards),
                    first_user,
                    users: run,
                    geographies,
                    geography_of: users
                        .geographies
                        .iter()
                        .map(|geography| geography.wrapping_add(1))
                        .collect(),
                    job_id: self.job_id.clone(),
                };
                async move { client.count_votes(request).await }
            };
            let mut table = vec![0; (run * geographies) as usize];
            for piece in self.ask(call, |piece| &piece.covered).await? {
                piece.cells.iter().zip(&piece.votes).for_each(|(&cell, votes)| table[cell as usize] += votes);
            }
            commonest.extend(table.chunks(geographies as usize).map(|votes: &[u32]| {
                let voted_for = (0..geographies).rev().filter(|&geography| votes[geography as usize] > 0);
                voted_for.max_by_key(|&geography| votes[geography as usize]).unwrap_or(NO_GEOGRAPHY)
            }));
            self.progress.advance(run.into())?;
        }
        Ok(commonest)
    }
}
