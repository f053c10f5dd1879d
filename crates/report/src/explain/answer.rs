//! The top of a hashtag's part of the page: how large it grew, and how its adopters came to it.

use groundswell_explain::{Evidence, Explanation, Spread};
use maud::{Markup, html};

use super::words::{evidence, part_of, rests_on_follows};
use crate::chart::COLOURS;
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
    if adopters == 1 {
        "It did not: only one account used it.".into()
    } else if 2 * busiest > spread.posts.len() {
        format!(
            "Mostly by repetition: one account wrote {} of its posts.",
            part_of(busiest, spread.posts.len())
        )
    } else if traced == 0 {
        format!("The data does not show: no {} links an adopter to an earlier one.", evidence(explanation))
    } else if rests_on_follows(spread, |_| true) && !spread.follow_order.beats_chance {
        format!(
            "The data cannot tell: {} of its adopters followed an earlier one, which is not clearly above chance.",
            part_of(spread.follow_order.observed, adopters)
        )
    } else if 2 * traced < adopters {
        format!(
            "Mostly in ways that the data does not show: {} of its adopters can be traced to an earlier one.",
            part_of(traced, adopters)
        )
    } else {
        verdict_on_sources(spread)
    }
}

/// For a hashtag whose adopters are mostly traced: whether a few accounts exposed half of them.
fn verdict_on_sources(spread: &Spread) -> String {
    let (adopters, is_by_follows) = (spread.adopters.len(), rests_on_follows(spread, |_| true));
    let mut exposed = 0;
    for (leaders, rank) in (1..).zip(spread.leaders(COLOURS.len(), |adopter| adopter.exposed)) {
        exposed += spread.adopters[rank].exposed as usize;
        if 2 * exposed >= adopters {
            let opening = if is_by_follows { "Possibly from" } else { "Mostly from" };
            let (accounts, them) = if leaders == 1 {
                ("one account".into(), "it")
            } else {
                (format!("{leaders} accounts"), "them")
            };
            let share = part_of(exposed, adopters);
            return format!(
                "{opening} {accounts}: {share} of its adopters can be traced straight to {them}."
            );
        }
    }
    let opening = if is_by_follows { "Possibly through" } else { "Through" };
    let share = part_of(spread.traced(), adopters);
    format!("{opening} many accounts: {share} of its adopters can be traced to an earlier one.")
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
