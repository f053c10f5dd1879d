//! Version 1 of the checkpoint, which knew only the forecaster and the paper's forest. These types are frozen.

use groundswell_cascade::{Clues, Count, Counter, FirstPosts, HashtagTable, Intake, Overlap, Repeats};
use groundswell_core::Micros;
use groundswell_input::RecentPosts;
use serde::Deserialize;

use super::feed::FeedState;
use super::virality::{CountedFor, Entry, Reached, ViralityState};
use crate::virality::Forecast;

#[derive(Deserialize)]
struct Head {
    counted_for: CountedFor,
    model: u64,
    platform_posts: u64,
    _clock: Clock,
    swept_at: Option<Micros>,
    overlap: Overlap,
    repeats: Repeats,
    clues: Clues,
    originals: RecentPosts,
}

/// The present is taken from the posts instead, since this one may be a wrong date.
type Clock = (Option<Micros>, Option<Micros>, Vec<Micros>, Option<(Micros, usize)>);

#[derive(Deserialize)]
struct Hashtag {
    posts: u64,
    last_post: Micros,
    first_posts: FirstPosts,
    reached: Option<(Micros, u64, Option<Forecast>)>,
}

impl From<Hashtag> for Entry {
    fn from(Hashtag { posts, last_post, first_posts, reached }: Hashtag) -> Self {
        let reached =
            reached.map(|(at, posts, forecast)| Box::new(Reached { at, posts, forecast, unasked: None }));
        Self { count: Count::resumed(posts.try_into().unwrap_or(u32::MAX), last_post, first_posts), reached }
    }
}

pub(super) fn read(body: &[u8]) -> Option<(FeedState, ViralityState)> {
    let (head, rest): (Head, _) = postcard::take_from_bytes(body).ok()?;
    let Head { counted_for, model, platform_posts, swept_at, overlap, repeats, clues, originals, .. } = head;
    let (intake, hashtags) = (Intake::after(overlap), HashtagTable::from_bytes::<Hashtag>(rest).ok()?);
    let now = intake.dates.span().map(|(_, last)| last);
    let feed = FeedState {
        has_exact_ids: true,
        intake,
        counter: Counter { posts: platform_posts, repeats, has_bare_ids: true },
        clues,
        originals,
    };
    Some((feed, ViralityState { counted_for, model, now, swept_at, hashtags }))
}
