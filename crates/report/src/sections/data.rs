//! The data that the study rests on.

use groundswell_cascade::Counted;
use groundswell_dataset::{GraphOrigin, Summary};
use groundswell_graph::FollowerBin;
use groundswell_study::{DataProfile, Study};
use maud::{Markup, html};

use super::{Section, first_posts};
use crate::chart::{Chart, Scale, Series, bar};
use crate::export::Exports;
use crate::numbers::{count, counted, date, duration, listed, percent};
use crate::page::tiles;
use crate::table::Table;

const MAX_LISTED: usize = 10;

pub fn section(study: &Study, profile: &DataProfile, exports: &mut Exports) -> Section {
    let summary = study.summary.as_ref();
    let top_hashtags = summary.map(|summary| &summary.hashtags.top).filter(|top| !top.is_empty());
    let (title, hashtags) = match top_hashtags {
        Some(all) => ("Largest hashtags, studied or not", all),
        None => ("Largest hashtags", &profile.largest),
    };
    let body = html! {
        @if let Some(summary) = summary { (overview(study, summary, exports)) }
        div.pair {
            (time_to_threshold(study, profile, exports))
            @if let Some(chart) = summary.and_then(|summary| followers(&summary.graph.follower_bins, exports)) { (chart) }
            (top("largest-hashtags", [title, "Hashtag", "Posts"], "blue", hashtags, exports))
            @if let Some(summary) = summary.filter(|summary| !summary.geography.top.is_empty()) {
                (top("largest-geographies", ["Largest geographies", "Geography", "Users"], "violet", &summary.geography.top, exports))
            }
        }
    };
    Section { id: "data", topic: "Data", title: "What is in the data?", body }
}

fn overview(study: &Study, summary: &Summary, exports: &mut Exports) -> Markup {
    let Summary { settings, graph, posts, geography, graph_origin, .. } = summary;
    let totals = totals(study, summary);
    let table = Table::of("data", "The data", &totals).text("counted", "Counted", |(_, noun)| *noun).count(
        "number",
        "Number",
        |(number, _)| *number as usize,
    );
    html! {
        (tiles(&Vec::from_iter(totals.iter().map(|&(number, noun)| (count(number), noun)))))
        p {
            "The posts run from " (date(posts.first_micros)) " to " (date(posts.last_micros))
            @if posts.reposts > 0 { ", and include " (counted(posts.reposts, "repost")) } ". "
            "They have " (counted(posts.authors, "author"))
            @match posts.authors_missing_from_graph {
                _ if *graph_origin == GraphOrigin::None => ". ",
                0 => ", all in the graph. ",
                missing => { ", of whom the graph lacks " (count(missing)) ". " }
            }
            @if graph.unmatched_unfollows > 0 { (counted(graph.unmatched_unfollows, "unfollow")) " matched no follow. " }
            (hashtags_left_out(summary))
            (rows_dropped(summary))
            @if !settings.geographies.is_empty() {
                "Only users in " bdi { (listed(&settings.geographies)) } " count. "
            }
            @if settings.largest_scc { "Only the graph’s largest strongly connected component counts. " }
            @if let Some(accuracy) = geography.inference_accuracy {
                "Users without a geography took the commonest among their neighbours, a rule that is right "
                "for " (percent(accuracy)) " of users whose geography is known."
            }
            (exports.table_links(&table.finish()))
        }
    }
}

/// The sizes of the data, each with its noun.
fn totals(study: &Study, summary: &Summary) -> Vec<(u64, &'static str)> {
    let Summary { graph, posts, hashtags, .. } = summary;
    let mut totals = match summary.graph_origin {
        GraphOrigin::Follows => vec![(graph.users, "users"), (graph.edges, "follows")],
        GraphOrigin::Posts { .. } => vec![(graph.users, "users"), (graph.edges, "edges")],
        GraphOrigin::None => Vec::new(),
    };
    totals.extend([
        (posts.posts, "posts"),
        (hashtags.seen, "hashtags"),
        (study.rows as u64, "studied"),
        (study.viral as u64, "viral"),
    ]);
    totals
}

fn hashtags_left_out(Summary { settings, hashtags, .. }: &Summary) -> String {
    let causes = [
        (hashtags.too_small, &*format!("with fewer than {}", counted(settings.predict_at, "post"))),
        (hashtags.persistent.len() as u64, "already in use when the data begins"),
        (hashtags.too_early, "that got there while the posts were building the graph"),
        (hashtags.excluded, "on request"),
    ];
    nonzero_counts("Hashtags left out", &causes, |number, why| format!("{} {why}", count(number)))
}

fn rows_dropped(Summary { graph, posts, graph_origin, .. }: &Summary) -> String {
    let kinds = [
        (if *graph_origin == GraphOrigin::Follows { graph.repeats } else { 0 }, "repeated follow"),
        (graph.self_follows, "self-follow"),
        (posts.repeats, "repeated post"),
        (graph.bad_rows + posts.bad_rows, "malformed row"),
    ];
    nonzero_counts("Dropped on reading", &kinds, counted)
}

/// A sentence that lists the counts above zero, or nothing if there are none.
fn nonzero_counts(opening: &str, counts: &[(u64, &str)], phrase: fn(u64, &str) -> String) -> String {
    let nonzero = counts.iter().filter(|(number, _)| *number > 0);
    let phrases = Vec::from_iter(nonzero.map(|&(number, words)| phrase(number, words)));
    if phrases.is_empty() { String::new() } else { format!("{opening}: {}. ", listed(&phrases)) }
}

fn time_to_threshold(study: &Study, profile: &DataProfile, exports: &mut Exports) -> Markup {
    let classes = [
        ("Viral", "red bold", &profile.viral_seconds_to_threshold),
        ("Others", "blue bold", &profile.other_seconds_to_threshold),
    ];
    let mut series = Vec::new();
    for (name, style, percentiles) in classes {
        let Some(&median) = percentiles.get(50) else { continue };
        let points =
            percentiles.iter().zip(0..).map(|(&seconds, percent)| (seconds, f64::from(percent) / 100.0));
        series.push(Series::new(&format!("{name}, median {}", duration(median)), style, points));
    }
    // One hashtag that took no time at all must not squeeze the rest into a corner.
    let bulk = series.iter().flat_map(|series| &series.points[2..]).map(|point| point.0);
    let chart = Chart {
        title: &format!("Time taken by the {}", first_posts(study)),
        x_title: "Time since the first post (log scale)",
        y_title: "Share of hashtags that got there",
        x: Scale::durations(bulk),
        y: Scale::percent([0.0, 1.0]),
        series,
    };
    exports.chart(
        "time-to-threshold",
        &chart,
        "The further left a curve lies, the faster those hashtags began.",
    )
}

fn followers(bins: &[FollowerBin], exports: &mut Exports) -> Option<Markup> {
    let point = |bin: &FollowerBin| {
        let (from, to) = (bin.from as f64, bin.to as f64);
        ((from * to).sqrt(), bin.users as f64 / (to - from + 1.0))
    };
    let points: Vec<(f64, f64)> = bins.iter().filter(|bin| bin.from > 0).map(point).collect();
    if points.is_empty() {
        return None;
    }
    let unfollowed: u64 = bins.iter().filter(|bin| bin.to == 0).map(|bin| bin.users).sum();
    let chart = Chart {
        title: "Followers",
        x_title: "Number of followers (log scale)",
        y_title: "Users with that many (log scale)",
        x: Scale::log(points.iter().map(|point| point.0)),
        y: Scale::log(points.iter().map(|point| point.1)),
        series: vec![Series::new("", "teal dots unjoined", points)],
    };
    let note = html! {
        "Each dot is the mean over a range of follower counts. "
        @if unfollowed > 0 { "Not shown: " (counted(unfollowed, "user")) " with no followers. " }
    };
    Some(exports.chart("followers", &chart, note))
}

fn top(
    name: &'static str,
    [title, noun, unit]: [&str; 3],
    style: &str,
    entries: &[Counted],
    exports: &mut Exports,
) -> Markup {
    let entries = &entries[..entries.len().min(MAX_LISTED)];
    let most = entries.iter().map(|entry| entry.count).max().unwrap_or(1).max(1) as f64;
    let bars = Vec::from_iter(entries.iter().map(|entry| bar(style, entry.count as f64 / most, None)));
    let table = Table::of(name, title, entries)
        .text(&noun.to_lowercase(), noun, |entry| entry.name.as_str())
        .count(&unit.to_lowercase(), unit, |entry| entry.count as usize);
    exports.table_with_bars(&table.finish(), &bars, "")
}
