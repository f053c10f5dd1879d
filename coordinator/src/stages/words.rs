//! Counts and refusals, in words for a person.

use groundswell_cascade::{GeographySummary, PostsSummary};
pub(super) use groundswell_core::count;
use groundswell_core::{Micros, counted, length_in_words, time_in_words};
use groundswell_dataset::{GraphOrigin, HashtagsSummary, Summary};
use groundswell_graph::{CommunitiesSummary, GraphSummary};
use groundswell_model::round_horizons;

pub(super) const WRONG_DATES: &str = "left out as dated far from all others or in the future";

/// A labelled line.
pub(super) fn line(label: &str, text: &str) -> String {
    format!("{label:<10} {text}\n")
}

/// The counts that are not zero, each with its words, in which "(s)" marks a noun that takes a plural.
pub(super) fn remarks(counts: &[(u64, &str)]) -> String {
    counts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|&(number, words)| match words.split_once("(s)") {
            Some((noun, rest)) => format!(", {}{rest}", counted(number, noun)),
            None => format!(", {} {words}", count(number)),
        })
        .collect()
}

pub(super) fn graph(graph: &GraphSummary) -> String {
    follows_since(&GraphSummary::default(), graph) + &line("Graph", &graph_size(graph))
}

pub(super) fn graph_size(graph: &GraphSummary) -> String {
    format!("{}, {}", counted(graph.users, "user"), counted(graph.edges, "edge"))
}

fn rows_read(rows: u64, repeats: u64) -> String {
    format!("{} read, {} dropped", counted(rows, "row"), counted(repeats, "repeat"))
}

/// The rows of follows that `graph` has taken in since it was `before`.
pub(super) fn follows_since(before: &GraphSummary, graph: &GraphSummary) -> String {
    let new = |number: fn(&GraphSummary) -> u64| number(graph).saturating_sub(number(before));
    let others = remarks(&[
        (new(|it| it.self_follows), "self-follow(s) dropped"),
        (new(|it| it.bad_rows), "bad row(s) skipped"),
        (new(|it| it.unfollows), "unfollow(s)"),
        (new(|it| it.deleted_accounts), "deleted account(s)"),
    ]);
    let mut text = line("Follows", &(rows_read(new(|it| it.rows), new(|it| it.repeats)) + &others));
    if let unmatched @ 1.. = new(|it| it.unmatched_unfollows) {
        text += &line(
            "Warning",
            &format!("{} of the unfollows matched no follow, and removed nothing.", count(unmatched)),
        );
        text += &line(
            "",
            "A Jetstream unfollow matches only a follow that came from Jetstream, or with an rkey column.",
        );
    }
    text
}

pub(super) fn posts(posts: &PostsSummary) -> String {
    let left_out = remarks(&[
        (posts.bad_rows, "bad row(s) skipped"),
        (posts.notices, "notice(s) skipped"),
        (posts.wrong_dates, WRONG_DATES),
    ]);
    let unresolved = match posts.unresolved_reposts {
        0 => String::new(),
        unresolved => format!(
            " ({} unresolved, {:.1}%)",
            count(unresolved),
            100.0 * unresolved as f64 / posts.reposts.max(unresolved) as f64
        ),
    };
    let span = match posts.posts {
        0 => String::new(),
        _ => format!(", {} to {}", time_in_words(posts.first_micros), time_in_words(posts.last_micros)),
    };
    line("Posts", &(rows_read(posts.rows, posts.repeats) + &left_out))
        + &line(
            "",
            &format!(
                "{}, {} of them reposts{unresolved}{span}",
                counted(posts.posts, "post"),
                count(posts.reposts)
            ),
        )
}

pub(super) fn authors(posts: &PostsSummary) -> String {
    let missing = count(posts.authors_missing_from_graph);
    line("Authors", &format!("{}, of whom {missing} are missing from the graph", count(posts.authors)))
}

pub(super) fn geography(geography: &GeographySummary) -> String {
    let sources = geography.sources.iter().map(|(source, users)| format!("{} from {source}", count(*users)));
    let mut text =
        if geography.sources.is_empty() { "none".into() } else { Vec::from_iter(sources).join(", ") };
    if let Some(accuracy) = geography.inference_accuracy {
        text += &format!("; the neighbours' is right for {:.1}% of known users", 100.0 * accuracy);
    }
    line("Geography", &text)
}

fn communities(found: &CommunitiesSummary) -> String {
    let sample = found.sampled_follows.map(|follows| format!(" in a sample of {} edges", count(follows)));
    let sizes = Vec::from_iter(found.largest.iter().map(|&users| count(users))).join(", ");
    let share = found.largest.first().map_or(0.0, |&largest| 100.0 * largest as f64 / found.users as f64);
    let (communities, users) = (count(found.communities), count(found.users));
    let modularity = format!("modularity {:.2}{}", found.modularity, sample.unwrap_or_default());
    line("Community", &format!("{communities} found among {users} users, {modularity}"))
        + &line("", &format!("the largest has {share:.1}% of them; the largest sizes are {sizes}"))
}

/// Where a graph came from, unless that is the follows.
pub(super) fn graph_origin(origin: GraphOrigin) -> Option<String> {
    match origin {
        GraphOrigin::Follows => None,
        GraphOrigin::Posts { until_micros } => {
            Some(format!("from the reposts and mentions up to {}", time_in_words(until_micros)))
        }
        GraphOrigin::None => Some("none, so the study leaves out groups N and C".into()),
    }
}

/// The flags for some settings. Of horizons, only the round ones are ever chosen.
pub(super) fn threshold_flags(predict_at: u32, viral_at: u64, horizon: Option<Micros>) -> String {
    let round = round_horizons().find(|(length, _)| Some(*length) == horizon);
    let horizon = round.map(|(_, text)| format!(" --horizon {text}")).unwrap_or_default();
    format!("--predict-at {predict_at} --viral-at {viral_at}{horizon}")
}

/// What an extraction read. Only one that writes features says which of them it lacks.
pub(super) fn data(summary: &Summary, is_for_features: bool) -> String {
    let graph = match (summary.graph_origin, graph_origin(summary.graph_origin)) {
        (GraphOrigin::Posts { .. }, Some(origin)) => {
            line("Graph", &format!("{}, {origin}", graph_size(&summary.graph)))
        }
        (_, Some(origin)) if is_for_features => line("Graph", &origin),
        (_, Some(_)) => line("Graph", "none"),
        (_, None) => graph(&summary.graph),
    };
    [
        graph,
        posts(&summary.posts),
        match summary.graph_origin {
            GraphOrigin::None => line("Authors", &count(summary.posts.authors)),
            _ => authors(&summary.posts),
        },
        geography(&summary.geography),
    ]
    .concat()
}

/// The summary that ends an extraction.
pub(super) fn extraction(summary: &Summary) -> String {
    let (HashtagsSummary { seen, too_small, too_early, excluded, persistent, rows, viral, .. }, settings) =
        (&summary.hashtags, &summary.settings);
    let left_out = format!(
        "{} too small, {} persistent{}",
        count(*too_small),
        count(persistent.len() as u64),
        remarks(&[(*excluded, "excluded"), (*too_early, "reached n while the graph was being built")])
    );
    let thresholds = format!("n {}, M {}", count(settings.predict_at), count(settings.viral_at));
    let horizon = length_in_words(settings.horizon_micros);
    let chosen = format!(
        "chosen to suit the data: {}",
        threshold_flags(settings.predict_at, settings.viral_at, Some(settings.horizon_micros))
    );
    [
        data(summary, true),
        summary.communities.as_ref().map(communities).unwrap_or_default(),
        line("Hashtags", &format!("{} seen; left out: {left_out}", count(*seen))),
        if summary.thresholds_chosen { line("Settings", &chosen) } else { String::new() },
        line(
            "Rows",
            &format!(
                "{}, of which {} are viral ({thresholds}, horizon {horizon})",
                count(*rows),
                count(*viral)
            ),
        ),
    ]
    .concat()
}

pub(super) fn no_known_author(authors: &str) -> String {
    format!(
        "all {authors} authors of the posts are missing from the graph; the posts and the follows must name users the same \
         way, such as both by id or both by handle. `groundswell inspect` shows how each file is read"
    )
}

/// Why no hashtag got a row. `suggestion` tells what would do.
pub(super) fn no_rows(summary: &Summary, suggestion: &str) -> String {
    let (hashtags, n) = (&summary.hashtags, count(summary.settings.predict_at));
    let cause = if hashtags.seen == 0 {
        return "none of the posts has a hashtag; `groundswell inspect` shows how the file is read".into();
    } else if hashtags.too_early > 0 {
        format!(
            "no hashtag reaches n = {n} posts after the first third of the time span, which builds the graph"
        )
    } else if hashtags.excluded > 0 {
        format!("no hashtag reaches n = {n} posts except those that the lists of hashtags leave out")
    } else if !hashtags.persistent.is_empty() {
        format!(
            "no hashtag reaches n = {n} posts except those in use when the data begins, which --keep-persistent keeps"
        )
    } else {
        format!("no hashtag reaches n = {n} posts: the largest has {}", count(hashtags.top[0].count))
    };
    format!("{cause}; {suggestion}")
}
