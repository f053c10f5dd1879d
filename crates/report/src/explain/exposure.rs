//! Who exposed whom, and the adopters who mattered.

use groundswell_explain::{Adopter, Explanation, Spread};
use maud::{Markup, html};

use super::drawing::drawing;
use super::words::{after_start, evidence, length, part_of, rests_on_follows};
use crate::chart::{COLOURS, bar, colour_of};
use crate::numbers::{count, counted};

const MAX_LISTED: usize = 10;
/// The length of the lists of the first adopters, and of those with the most posts.
const SHORT_LIST_LENGTH: usize = 5;

pub fn finding(spread: &Spread) -> Markup {
    let leader =
        spread.leaders(1, |adopter| adopter.exposed).pop().map(|rank| (rank, &spread.adopters[rank]));
    html! {
        @if let Some((rank, leader)) = leader {
            (counted(leader.exposed, "adopter")) " can be traced straight to " b { bdi { (leader.name()) } }
            ", who was adopter number " (count(rank + 1))
            @if leader.downstream > leader.exposed {
                ", and " (count(leader.downstream - leader.exposed)) " more through them"
            }
            "."
            @if rests_on_follows(spread, |it| it == rank) { " That rests mostly on follows." }
        } @else {
            "Not known. The first to use it was " b { bdi { (spread.adopters[0].name()) } } "."
        }
    }
}

pub fn body(spread: &Spread, explanation: &Explanation) -> Markup {
    let (adopters, traced) = (spread.adopters.len(), spread.traced());
    let leaders = spread.leaders(MAX_LISTED, |adopter| adopter.exposed);
    let busiest = spread.leaders(SHORT_LIST_LENGTH, |adopter| adopter.posts - 1);
    html! {
        @if traced == 0 {
            p { "No " (evidence(explanation)) " links any adopter to an earlier one, so there is nothing to draw." }
        } @else {
            p {
                "A " (evidence(explanation)) " links " b { (count(traced)) } " of the " (counted(adopters, "adopter"))
                " (" (part_of(traced, adopters)) ") to an earlier one. "
                @match spread.median_delay() {
                    Some(delay @ 1..) => { "Half of them adopted within " (length(delay)) " of the earlier adopter’s latest post." }
                    _ => "Most of them adopted at the same recorded time as the earlier adopter posted, so the order of the input decides who came first.",
                }
                " The longest chain of links has " (counted(spread.generations(), "step")) "."
            }
            (drawing(spread, &leaders[..leaders.len().min(COLOURS.len())]))
            (leaders_table(spread, &leaders))
        }
        div.pair {
            (short_list("The first adopters", spread, &Vec::from_iter(0..adopters.min(SHORT_LIST_LENGTH))))
            @if !busiest.is_empty() { (short_list("The adopters who posted most", spread, &busiest)) }
        }
    }
}

fn leaders_table(spread: &Spread, leaders: &[usize]) -> Markup {
    let listed = || leaders.iter().map(|&rank| &spread.adopters[rank]);
    let most = f64::from(spread.adopters[leaders[0]].exposed);
    let has_followers = listed().any(|adopter| adopter.followers.is_some());
    let has_geography = listed().any(|adopter| adopter.geography.is_some());
    html! {
        figure {
            h3 { "The adopters who mattered" }
            table.bars.leaders {
                thead { tr {
                    th { "Adopter" }
                    @if has_geography { th.wide.words { "Geography" } }
                    th.wide { "Number" } th.wide { "Adopted after" }
                    @if has_followers { th { "Followers" } }
                    th.graphic.wide {} th { "Exposed" } th { "Downstream" }
                } }
                @for (index, (&rank, adopter)) in leaders.iter().zip(listed()).enumerate() {
                    @let colour = colour_of(index);
                    tr {
                        th.name scope="row" {
                            span.badge.(colour).plain[index >= COLOURS.len()] { span { (index + 1) } }
                            (name(adopter))
                        }
                        @if has_geography { td.wide.words { bdi { (adopter.geography.as_deref().unwrap_or("")) } } }
                        td.wide { (count(rank + 1)) }
                        td.wide { (after_start(spread, adopter.adopted_at)) }
                        @if has_followers { td { (adopter.followers.map(count).unwrap_or_default()) } }
                        (bar(colour, f64::from(adopter.exposed) / most, None))
                        td { b { (count(adopter.exposed)) } }
                        td { (count(adopter.downstream)) }
                    }
                }
            }
            figcaption {
                "“Exposed” counts the adopters traced straight to this one. “Downstream” adds those traced to them, "
                "and so on."
                @if rests_on_follows(spread, |it| leaders.contains(&it)) {
                    " Most of these links are follows, and an adopter who followed several earlier ones is credited "
                    "only to the one who had posted last, so the ranking is a guess."
                }
            }
        }
    }
}

fn short_list(title: &str, spread: &Spread, ranks: &[usize]) -> Markup {
    html! {
        figure {
            h3 { (title) }
            table {
                thead { tr { th { "Adopter" } th { "Adopted after" } th { "Posts" } th { "Exposed" } } }
                @for adopter in ranks.iter().map(|&rank| &spread.adopters[rank]) {
                    tr {
                        th.name scope="row" { (name(adopter)) }
                        td { (after_start(spread, adopter.adopted_at)) }
                        td { (count(adopter.posts)) }
                        td { (count(adopter.exposed)) }
                    }
                }
            }
        }
    }
}

fn name(adopter: &Adopter) -> Markup {
    html! { bdi title=[adopter.handle.as_ref().map(|_| &adopter.id)] { (adopter.name()) } }
}
