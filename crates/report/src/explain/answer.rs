//! The top of a hashtag's part of the page: how large it grew, and how its adopters came to it.

use groundswell_explain::{Evidence, Explanation, Spread};
use maud::{Markup, html};

use super::words::{COLOURS, evidence, part_of, rests_on_follows};
use crate::numbers::{count, counted, date, listed};

pub fn answer(spread: &Spread, explanation: &Explanation) -> Markup {
    html! {
        p.topic { "Groundswell explanation" }
        h1 { "How did " bdi { (spread.hashtag) } " spread?" }
        p.verdict { (verdict(spread, explanation)) }
        p.lead { (size(spread, explanation)) }
        p { (links(spread, explanation)) }
    }
}

pub fn verdict(spread: &Spread, explanation: &Explanation) -> String {
    let (adopters, traced) = (spread.adopters.len(), spread.traced());
    let busiest = spread.adopters.iter().map(|adopter| adopter.posts as usize).max().unwrap_or(0);
    let leaders = spread.leaders(COLOURS.len(), |adopter| adopter.exposed);
    let exposed_by =
        |most: usize| leaders.iter().take(most).map(|&it| spread.adopters[it].exposed as usize).sum();
    let is_by_follows = rests_on_follows(spread, |_| true);
    let [from, through] =
        if is_by_follows { ["Possibly from", "Possibly through"] } else { ["Mostly from", "Through"] };
    match () {
        () if adopters == 1 => "It did not: only one account used it.".into(),
        () if 2 * busiest > spread.posts.len() => {
            format!(
                "Mostly by repetition: one account wrote {} of its posts.",
                part_of(busiest, spread.posts.len())
            )
        }
        () if traced == 0 => {
            format!(
                "The data does not show: no {} links an adopter to an earlier one.",
                evidence(explanation)
            )
        }
        () if is_by_follows && !spread.follow_order.beats_chance => format!(
            "The data cannot tell: {} of its adopters followed an earlier one, which is not clearly above chance.",
            part_of(spread.follow_order.observed, adopters)
        ),
        () if 2 * traced < adopters => format!(
            "Mostly in ways that the data does not show: {} of its adopters can be traced to an earlier one.",
            part_of(traced, adopters)
        ),
        () => match (1..=leaders.len()).find(|&few| 2 * exposed_by(few) >= adopters) {
            Some(few) => format!(
                "{from} {}: {} of its adopters can be traced straight to {}.",
                if few == 1 { "one account".into() } else { format!("{few} accounts") },
                part_of(exposed_by(few), adopters),
                if few == 1 { "it" } else { "them" }
            ),
            None => format!(
                "{through} many accounts: {} of its adopters can be traced to an earlier one.",
                part_of(traced, adopters)
            ),
        },
    }
}

pub fn size(spread: &Spread, explanation: &Explanation) -> String {
    let (first, last) = (date(spread.began_at()), date(spread.ended_at()));
    let viral_at = explanation.summary.settings.viral_at;
    let rank = match (spread.size_rank, explanation.summary.hashtags.seen) {
        (_, 1) => "It is the only hashtag in the data".into(),
        (1, seen) => format!("None of the data’s {} hashtags has more posts", count(seen)),
        (rank, seen) => {
            format!("By posts it is number {} of the data’s {} hashtags", count(rank), count(seen))
        }
    };
    format!(
        "It has {} by {}, {}. {rank}. It {} viral, which here takes {}.",
        counted(spread.posts.len(), "post"),
        counted(spread.adopters.len(), "adopter"),
        if first == last { format!("on {first}") } else { format!("from {first} to {last}") },
        if spread.posts.len() as u64 >= viral_at { "went" } else { "did not go" },
        counted(viral_at, "post"),
    )
}

/// How many adopters each kind of evidence traces.
pub fn links(spread: &Spread, explanation: &Explanation) -> String {
    let clause = |evidence| {
        let words = match evidence {
            Evidence::Repost => "began by reposting an earlier adopter",
            Evidence::Mention => "had a mention to or from an earlier adopter",
            Evidence::Follow => "only followed an earlier adopter",
        };
        (spread.traced_by(evidence), words)
    };
    let untraced = || spread.adopters.iter().filter(|adopter| adopter.exposure.is_none());
    let from_outside = untraced().filter(|adopter| adopter.began_with_repost).count();
    let clauses = Evidence::ALL.map(clause).into_iter().chain([
        (from_outside, "reposted a post that the data does not have before theirs"),
        (untraced().count() - from_outside, "had no link to an earlier adopter"),
    ]);
    let clauses =
        clauses.filter(|(number, _)| *number > 0).map(|(number, words)| format!("{} {words}", count(number)));
    let share = |adopters: usize| part_of(adopters, spread.adopters.len());
    let basis = match explanation.has_follows() {
        true if rests_on_follows(spread, |_| true) => format!(
            " A follow shows only that they could have seen it there. In all, {} followed an earlier adopter, and {} \
             would have if the same people had adopted in a random order.",
            share(spread.follow_order.observed),
            share(spread.follow_order.expected.round() as usize)
        ),
        true => String::new(),
        false => " No follows were given, so only reposts and mentions count as links.".into(),
    };
    format!("Of its adopters, {}.{basis}", listed(&Vec::from_iter(clauses)))
}
