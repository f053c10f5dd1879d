//! Counts and refusals, in words for a person.

use groundswell_cascade::{GeographySummary, PostsSummary, suited_thresholds};
pub(super) use groundswell_core::count;
use groundswell_core::{length_in_words, time_in_words};
use groundswell_dataset::{HashtagsSummary, Summary};
use groundswell_graph::GraphSummary;

pub(super) const WRONG_DATES: &str = "left out as dated far from all others or in the future";

/// A labelled line.
pub(super) fn line(label: &str, text: &str) -> String {
    format!("{label:<10} {text}\n")
}

/// The counts that are not zero, each with its words.
pub(super) fn remarks(counts: &[(u64, &str)]) -> String {
    counts
        .iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, words)| format!(", {} {words}", count(*number)))
        .collect()
}

pub(super) fn graph(graph: &GraphSummary) -> String {
    follows_since(&GraphSummary::default(), graph) + &line("Graph", &graph_size(graph))
}

pub(super) fn graph_size(graph: &GraphSummary) -> String {
    format!("{} users, {} edges", count(graph.users), count(graph.edges))
}

/// The rows of follows that `graph` has taken in since it was `before`.
pub(super) fn follows_since(before: &GraphSummary, graph: &GraphSummary) -> String {
    let new = |number: fn(&GraphSummary) -> u64| number(graph).saturating_sub(number(before));
    let others = remarks(&[
        (new(|it| it.self_follows), "self-follows dropped"),
        (new(|it| it.bad_rows), "bad rows skipped"),
        (new(|it| it.unfollows), "unfollows"),
        (new(|it| it.deleted_accounts), "deleted accounts"),
    ]);
    let (rows, repeats) = (count(new(|it| it.rows)), count(new(|it| it.repeats)));
    let mut text = line("Follows", &format!("{rows} rows read, {repeats} repeats dropped{others}"));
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
        (posts.bad_rows, "bad rows skipped"),
        (posts.notices, "notices skipped"),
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
    line(
        "Posts",
        &format!("{} rows read, {} repeats dropped{left_out}", count(posts.rows), count(posts.repeats)),
    ) + &line(
        "",
        &format!("{} posts, {} of them reposts{unresolved}{span}", count(posts.posts), count(posts.reposts)),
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

/// The summary that ends an extraction.
pub(super) fn extraction(summary: &Summary) -> String {
    let (HashtagsSummary { seen, too_small, excluded, persistent, rows, viral, .. }, settings) =
        (&summary.hashtags, &summary.settings);
    let left_out = format!(
        "{} too small, {} persistent{}",
        count(*too_small),
        count(persistent.len() as u64),
        remarks(&[(*excluded, "excluded")])
    );
    let thresholds = format!("n {}, M {}", count(settings.predict_at), count(settings.viral_at));
    let horizon = length_in_words(settings.horizon_micros);
    [
        graph(&summary.graph),
        posts(&summary.posts),
        authors(&summary.posts),
        geography(&summary.geography),
        line("Hashtags", &format!("{} seen; left out: {left_out}", count(*seen))),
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

/// Why no hashtag got a row. `sizes` are the post counts of those that could have.
pub(super) fn no_rows(summary: &Summary, sizes: Vec<u64>) -> String {
    let (hashtags, n) = (&summary.hashtags, count(summary.settings.predict_at));
    let cause = if hashtags.seen == 0 {
        return "none of the posts has a hashtag; `groundswell inspect` shows how the file is read".into();
    } else if hashtags.excluded > 0 {
        format!("no hashtag reaches n = {n} posts except those that the lists of hashtags leave out")
    } else if !hashtags.persistent.is_empty() {
        format!(
            "no hashtag reaches n = {n} posts except those in use when the data begins, which --keep-persistent keeps"
        )
    } else {
        format!("no hashtag reaches n = {n} posts: the largest has {}", count(hashtags.top[0].count))
    };
    format!("{cause}. {}", suggestion(sizes))
}

/// The thresholds that suit hashtags of these sizes.
pub(super) fn suggestion(sizes: Vec<u64>) -> String {
    let reaching = |posts: u64| count(sizes.iter().filter(|&&size| size >= posts).count() as u64);
    match suited_thresholds(sizes.clone()) {
        Some((n, m)) => format!(
            "--predict-at {n} --viral-at {m} would suit this data: {} rows, {} viral",
            reaching(n.into()),
            reaching(m)
        ),
        None => "No n would do: give more posts, or a smaller --predict-at with --keep-persistent".into(),
    }
}
