//! The top of a hashtag's part of the page: how large it grew, and how its adopters came to it.

use groundswell_explain::{Evidence, Explanation, Spread};
use maud::{Markup, html};

use super::words::{COLOURS, evidence, part_of};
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

/// A repost or a mention shows a contact. A follow only allows one, so it gets weaker words.
pub fn verdict(spread: &Spread, explanation: &Explanation) -> String {
    let (adopters, traced) = (spread.adopters.len(), spread.traced());
    let busiest = spread.adopters.iter().map(|adopter| adopter.posts as usize).max().unwrap_or(0);
    let leaders = spread.leaders(COLOURS.len(), |adopter| adopter.exposed);
    let exposed_by =
        |most: usize| leaders.iter().take(most).map(|&it| spread.adopters[it].exposed as usize).sum();
    let is_shown = 2 * (traced - spread.traced_by(Evidence::Follow)) > traced;
    let how = if is_shown { "Mostly" } else { "Possibly" };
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
        () if 2 * traced < adopters => format!(
            "Mostly in ways that the data does not show: {} of its adopters can be traced to an earlier one.",
            part_of(traced, adopters)
        ),
        () => match (1..=leaders.len()).find(|&few| 2 * exposed_by(few) >= adopters) {
            Some(few) => format!(
                "{how} from {}: {} of its adopters can be traced straight to {}.",
                if few == 1 { "one account".into() } else { format!("{few} accounts") },
                part_of(exposed_by(few), adopters),
                if few == 1 { "it" } else { "them" }
            ),
            None => format!(
                "{how} through many accounts: {} of its adopters can be traced to an earlier one.",
                part_of(traced, adopters)
            ),
        },
    }
}

pub fn size(spread: &Spread, explanation: &Explanation) -> String {
    let (first, last) = (date(spread.began_at()), date(spread.ended_at()));
    let viral_at = explanation.summary.settings.viral_at;
    format!(
        "It has {} by {}, {}, which ranks it {} of {} in the data. That is {} the {} that count as viral here.",
        counted(spread.posts.len(), "post"),
        counted(spread.adopters.len(), "adopter"),
        if first == last { format!("on {first}") } else { format!("from {first} to {last}") },
        count(spread.size_rank),
        counted(explanation.summary.hashtags.seen, "hashtag"),
        if spread.posts.len() as u64 >= viral_at { "at least" } else { "short of" },
        counted(viral_at, "post"),
    )
}

/// How many adopters each kind of evidence traces.
pub fn links(spread: &Spread, explanation: &Explanation) -> String {
    let clause = |evidence| {
        let words = match evidence {
            Evidence::Repost => "began by reposting an earlier adopter",
            Evidence::Mention => "mentioned or had been mentioned by an earlier adopter",
            Evidence::Follow => "only followed an earlier adopter, and so may have seen it there",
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
    let basis = if explanation.has_follows() {
        ""
    } else {
        " No follows were given, so only reposts and mentions count as links."
    };
    format!("Of its adopters, {}.{basis}", listed(&Vec::from_iter(clauses)))
}
