//! The boundary query: sends the adopters of a batch of hashtags to the workers, and sums their answers.

use groundswell_core::{Error, Result, UserId, UserSet};
use groundswell_features::{AdopterGraph, Edge};
use groundswell_proto::worker::{Adopters, BoundaryPart, QueryBoundaryRequest};
use prost::bytes::Bytes;

use super::Asker;
use super::view::Client;

/// What the shards said of one hashtag's adopters.
pub(crate) struct Answers {
    adopters: usize,
    /// How many of them the graph has. Each must be answered for.
    known: usize,
    parts: Vec<BoundaryPart>,
}

impl Asker {
    /// Asks about each hashtag's adopters, in a graph that holds only the `counted` users.
    pub(crate) async fn boundaries(
        &self,
        hashtags: &[&[UserId]],
        counted: Option<&UserSet>,
    ) -> Result<Vec<Answers>> {
        let counted = counted.map(|counted| Bytes::copy_from_slice(&counted.0)).unwrap_or_default();
        let call = |mut client: Client, shards| {
            let request = QueryBoundaryRequest {
                shards: Some(shards),
                hashtags: hashtags.iter().map(|users| Adopters { users: users.to_vec() }).collect(),
                counted: counted.clone(),
                job_id: self.job_id.clone(),
            };
            async move { client.query_boundary(request).await }
        };
        let pieces = self.ask(call, |piece| &piece.covered).await?;

        // The table may hold more than the summary counts: users whom an update has left without an edge.
        let graph_users = self.stored.graph()?.users.count();
        let known = |users: &[UserId]| users.iter().filter(|&&user| user < graph_users).count();
        let mut answers: Vec<_> = hashtags
            .iter()
            .map(|users| Answers { adopters: users.len(), known: known(users), parts: Vec::new() })
            .collect();
        for part in pieces.into_iter().flat_map(|piece| piece.parts) {
            answers.get_mut(part.hashtag as usize).ok_or_else(malformed)?.parts.push(part);
        }
        Ok(answers)
    }
}

impl Answers {
    /// Sums the answers.
    pub(crate) fn sum(self) -> Result<AdopterGraph> {
        let inside: usize = self.parts.iter().map(|part| part.follower_ranks.len() / size_of::<u32>()).sum();
        let (mut followers, mut edges) = (vec![0; self.adopters], Vec::with_capacity(inside));
        let mut answered = 0;
        for part in &self.parts {
            let (mut follower_ranks, _) = part.follower_ranks.as_chunks();
            for ((&followee, &count), &inside) in part.ranks.iter().zip(&part.followers).zip(&part.inside) {
                *followers.get_mut(followee as usize).ok_or_else(malformed)? = count;
                let own = follower_ranks.split_off(..inside as usize).ok_or_else(malformed)?;
                edges.extend(
                    own.iter().map(|&follower| Edge { followee, follower: u32::from_le_bytes(follower) }),
                );
                answered += 1;
            }
        }
        if answered != self.known || edges.iter().any(|edge| edge.later() >= self.adopters) {
            return Err(malformed());
        }
        Ok(AdopterGraph::new(followers, &edges))
    }
}

fn malformed() -> Error {
    Error::Internal("the workers' answers do not fit the adopters that they were asked about".into())
}
