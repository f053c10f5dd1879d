//! From hashtags as a person typed them to those of the posts.

use std::cmp::Reverse;

use groundswell_cascade::HashtagId;
use groundswell_core::{Error, Result};
use groundswell_input::normalise_hashtag;
use rayon::prelude::*;

use crate::stages::posts::Posts;

/// They share one page.
const MAX_HASHTAGS: usize = 20;
const SUGGESTIONS: usize = 5;
/// The share of two hashtags' letters that must agree for one to be suggested for the other.
const MIN_SIMILARITY: f64 = 0.7;

/// The hashtags as the reader would have them, each once.
pub(super) fn normalised(typed: &[String]) -> Result<Vec<String>> {
    if !(1..=MAX_HASHTAGS).contains(&typed.len()) {
        return Err(Error::BadInput(format!("explain takes from 1 to {MAX_HASHTAGS} hashtags")));
    }
    let mut hashtags = Vec::new();
    for text in typed {
        let hashtag =
            normalise_hashtag(text).ok_or_else(|| Error::BadInput(format!("{text:?} is not a hashtag")))?;
        if !hashtags.contains(&hashtag) {
            hashtags.push(hashtag);
        }
    }
    Ok(hashtags)
}

/// The numbers of some normalised hashtags.
pub(super) fn find(posts: &Posts, hashtags: &[String]) -> Result<Vec<HashtagId>> {
    let number = |wanted: &String| {
        let found = occurring(posts).find_any(|&hashtag| posts.vocabulary.hashtags.get(hashtag) == wanted);
        found.ok_or_else(|| {
            Error::BadInput(format!("no post has #{}; {}", wanted.escape_debug(), advice(posts, wanted)))
        })
    };
    hashtags.iter().map(number).collect()
}

fn occurring(posts: &Posts) -> impl ParallelIterator<Item = HashtagId> {
    posts.hashtags().into_par_iter().filter(|&hashtag| posts.log.occurrences(hashtag) > 0)
}

/// Names the largest hashtags that look like an unknown one, or else the largest of all.
fn advice(posts: &Posts, unknown: &str) -> String {
    let name = |hashtag| posts.vocabulary.hashtags.get(hashtag);
    let largest = |mut hashtags: Vec<HashtagId>| {
        hashtags
            .par_sort_unstable_by_key(|&hashtag| (Reverse(posts.log.occurrences(hashtag)), name(hashtag)));
        let shown = hashtags.iter().take(SUGGESTIONS).map(|&it| format!("#{}", name(it).escape_debug()));
        Vec::from_iter(shown).join(", ")
    };
    let is_similar = |&hashtag: &HashtagId| {
        let other = name(hashtag);
        // Comparing lengths first spares nearly all of the work on a very long text.
        other.contains(unknown)
            || unknown.len() <= 2 * other.len()
                && strsim::normalized_damerau_levenshtein(other, unknown) >= MIN_SIMILARITY
    };
    match largest(occurring(posts).filter(is_similar).collect()) {
        similar if !similar.is_empty() => format!("those most like it are {similar}"),
        _ => match largest(occurring(posts).collect()) {
            none if none.is_empty() => {
                "none has any hashtag, and `groundswell inspect` shows how the file is read".into()
            }
            largest => format!("the largest hashtags are {largest}"),
        },
    }
}
