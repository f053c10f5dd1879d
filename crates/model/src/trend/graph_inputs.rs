//! The inputs that a follower graph adds: the paper's features, of a hashtag's latest adopters.

use groundswell_cascade::{CascadePost, CompleteCascade, LatestPost, PostUsers, StreamUsers};
use groundswell_core::{Key, Micros, Result};
use groundswell_features::Theme::{Audience, Geography, Ties};
use groundswell_features::{AdopterGraph, FEATURES, Parameters, Replay, Theme, column, trend_column};
use rayon::prelude::*;

use super::snapshot::Snapshot;

/// The paper's bound for a heavy adopter.
const HEAVY_AT: u32 = 3_000;
/// How many snapshots' cascades are in memory at once.
const ASKED_TOGETHER: usize = 2_048;

/// Whether a feature is taken as it is, or as a share of something that grows with the hashtag.
#[derive(Clone, Copy)]
enum Scaling {
    Plain,
    ForEachAdopter,
    /// A sum that decays over this part of a horizon: decayed on to the present, and against the target.
    DecayedToTarget(f32),
}

/// An input's theme, its place in [`FEATURES`] and its scaling.
pub(super) struct GraphInput(pub Theme, pub usize, Scaling);

/// The order is part of the formats of trend models and checkpoints.
pub(super) const GRAPH_INPUTS: [GraphInput; 20] = [
    GraphInput(Audience, column("recent_log_followers"), Scaling::Plain),
    GraphInput(Audience, column("most_followers"), Scaling::Plain),
    GraphInput(Audience, column("heavy_adopters"), Scaling::Plain),
    GraphInput(Audience, column("adopter_followers"), Scaling::ForEachAdopter),
    GraphInput(Audience, column("reach"), Scaling::DecayedToTarget(1.0)),
    GraphInput(Audience, column("reach_16"), Scaling::DecayedToTarget(16.0)),
    GraphInput(Audience, column("reach_growth"), Scaling::Plain),
    GraphInput(Ties, column("conductance"), Scaling::Plain),
    GraphInput(Ties, column("conductance_d1_50"), Scaling::Plain),
    GraphInput(Ties, column("conductance_d1_250"), Scaling::Plain),
    GraphInput(Ties, column("density"), Scaling::Plain),
    GraphInput(Ties, column("self_initiated_ratio"), Scaling::Plain),
    GraphInput(Ties, column("component_ratio"), Scaling::Plain),
    GraphInput(Ties, column("largest_component"), Scaling::ForEachAdopter),
    GraphInput(Ties, column("recent_isolated"), Scaling::Plain),
    GraphInput(Ties, column("recent_log_exposures"), Scaling::Plain),
    GraphInput(Geography, column("adoption_entropy"), Scaling::Plain),
    GraphInput(Geography, column("geographies"), Scaling::ForEachAdopter),
    GraphInput(Geography, column("cross_geography_edge_ratio"), Scaling::Plain),
    GraphInput(Geography, column("self_initiated_geography_ratio"), Scaling::Plain),
];

/// Gives the snapshots that await the graph their inputs from it. After a failure, the rest still await it.
pub(crate) fn add_graph_inputs<'a>(
    snapshots: impl Iterator<Item = &'a mut Snapshot>,
    horizon: Micros,
    users: &mut StreamUsers,
    ask: impl Fn(&[CompleteCascade]) -> Result<Vec<AdopterGraph>>,
) -> Result<()> {
    let mut unasked = Vec::from_iter(snapshots.filter(|snapshot| !snapshot.unasked.is_empty()));
    for snapshots in unasked.chunks_mut(ASKED_TOGETHER) {
        let cascades =
            users.cascades(snapshots.par_iter().map(|it| it.unasked.iter().map(as_post).collect()));
        let graphs = ask(&cascades)?;
        (snapshots, &cascades, &graphs).into_par_iter().for_each(|(snapshot, complete, graph)| {
            let (cascade, parameters) = (&complete.cascade, Parameters { heavy_at: HEAVY_AT, horizon });
            let replay = Replay::new(cascade, &cascade.thresholds[0], graph, parameters);
            let since_last_post = snapshot.inputs[const { trend_column("since_last_post") }];
            let inputs = GRAPH_INPUTS.map(|GraphInput(_, column, scaling)| {
                let value = (FEATURES[column].value)(&replay) as f32;
                match scaling {
                    Scaling::Plain => value,
                    Scaling::ForEachAdopter => value / complete.adopters.len() as f32,
                    Scaling::DecayedToTarget(rate) => {
                        value * (-rate * since_last_post).exp() / snapshot.target as f32
                    }
                }
            });
            snapshot.inputs.extend_from_slice(&inputs);
            snapshot.unasked = Vec::new();
        });
    }
    Ok(())
}

/// A post as a cascade takes it. No input reads its mentions or the platform's count of posts.
fn as_post(&(time, author, is_repost): &LatestPost) -> CascadePost<Key> {
    (time, PostUsers { author, original: is_repost.then_some(None), mentions: Default::default() }, 0)
}
