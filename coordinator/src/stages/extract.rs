//! The stage that turns posts and a graph into a row of features for each hashtag.

use groundswell_cascade::{CompleteCascade, Dates, Extraction, GeographyResolver, HashtagId, Rules};
use groundswell_core::{Error, Result, Unit};
use groundswell_dataset::{Dataset, Row, Settings, Summary};
use groundswell_features::{AdopterGraph, EXTRA_COLUMNS, Group, Replay, all_features, paper_features};
use groundswell_proto::v1::ExtractSpec;

use super::hashtag_filter::{HashtagFilter, Lists};
use super::lists::AuthorFilter;
use super::posts::Posts;
use super::replay::replay;
use super::scope::Scope;
use super::{Context, read_options, require, settings, words};

/// The default horizon is this part of the time that the posts span.
const HORIZONS_IN_THE_SPAN: i64 = 10;

/// How many points of each hashtag's conductance are kept for the report.
const CURVE_POINTS: u32 = 60;

pub(super) fn check(spec: &ExtractSpec) -> Result<()> {
    if spec.graph.as_ref().is_none_or(|graph| graph.source.is_none()) {
        return Err(Error::BadInput("the job names no graph".into()));
    }
    require(&spec.posts, "posts")?;
    read_options::parse(&spec.read)?;
    settings::of(spec).map(drop)
}

/// Extracts, and with `picks_sweep`, sweeps around n unless the spec has a sweep of its own. Returns
/// its summary in words, and the posts.
pub(super) fn run(context: &Context, spec: &ExtractSpec, picks_sweep: bool) -> Result<(String, Posts)> {
    let (mut settings, graph) = (settings::of(spec)?, context.stored_graph()?.graph()?);
    let lists = Lists::read(context, spec)?;
    let scope = Scope::of(context, &settings)?;
    let options = context.read_options(&spec.read)?;
    let authors = AuthorFilter::read(
        context,
        &spec.exclude_users,
        options.id_case,
        scope.authors.map(|only| (&graph.users, only)),
    )?;
    let posts = Posts::read(context, &spec.posts, &options, &graph.users.keys, &authors, Dates::default())?
        .require_some(&spec.posts)?;
    let filter = HashtagFilter { posts: &posts, lists, keep_persistent: settings.keep_persistent };

    if settings.horizon_micros == 0 {
        settings.horizon_micros = (posts.span.1.saturating_sub(posts.span.0) / HORIZONS_IN_THE_SPAN).max(1);
    }
    if let Some(share) = settings.viral_top {
        settings.viral_at = top_share(
            filter.sizes(&posts.count(context, GeographyResolver::default())?),
            settings.predict_at,
            share,
        );
    }
    if picks_sweep && settings.sweep.is_empty() {
        settings.sweep = settings::sweep_around(&settings);
    }

    let mut counts = posts.extraction(rules(&settings), GeographyResolver::new(&graph.users, scope.inferred));
    let may_reach_n =
        posts.hashtags().filter(|&hashtag| posts.log.occurrences(hashtag) >= settings.predict_at);
    may_reach_n.filter(|&hashtag| filter.is_wanted(hashtag)).for_each(|hashtag| counts.track(hashtag));
    let curve_posts = curve_posts(settings.predict_at);
    let measured = replay(
        context,
        scope.counted.as_ref(),
        |hashtag, complete, adopters| (hashtag, measure(&complete, &adopters, &settings, &curve_posts)),
        |ask| posts.play(context, "replaying hashtags", &mut counts, ask),
    )?;

    context.progress.begin("writing features", Unit::Items, None);
    let measured = measured.into_iter().filter(|(hashtag, _)| filter.passes(&counts, *hashtag));
    let mut rows: Vec<Row> =
        measured.map(|(hashtag, row)| labelled(row, hashtag, &posts, &counts, &settings)).collect();
    rows.sort_unstable_by(|a, b| a.hashtag.cmp(&b.hashtag));
    let mut summary = Summary {
        graph: graph.manifest.summary.clone(),
        posts: posts.summary(&counts, &graph.users.in_follows()),
        hashtags: filter.summary(&counts, settings.predict_at, &rows),
        geography: counts.geographies.summary(),
        settings,
        curve_posts,
    };
    summary.geography.inference_accuracy = scope.inference_accuracy;
    if summary.posts.authors_missing_from_graph == summary.posts.authors {
        return Err(Error::BadInput(words::no_known_author(&words::count(summary.posts.authors))));
    }
    if rows.is_empty() {
        return Err(Error::BadInput(words::no_rows(&summary, filter.sizes(&counts))));
    }
    if summary.geography.top.is_empty() || !summary.settings.geographies.is_empty() {
        rows.iter_mut().for_each(leave_out_geography);
    }

    let output = words::extraction(&summary);
    Dataset { extra_columns: EXTRA_COLUMNS.map(String::from).into(), rows, summary: Some(summary) }
        .write(&context.out)?;
    Ok((output, posts))
}

fn rules(settings: &Settings) -> Rules {
    Rules {
        predict_at: settings.predict_at,
        thresholds: settings::rising(settings.sweep.iter().copied().chain([settings.predict_at])),
        viral_at: settings.viral_at,
        horizon: settings.horizon_micros,
        keep_persistent: settings.keep_persistent,
        ..Rules::default()
    }
}

/// The post count of the row that is ranked ⌈share × rows⌉ from the top.
fn top_share(mut sizes: Vec<u64>, predict_at: u32, share: f64) -> u64 {
    sizes.retain(|&posts| posts >= predict_at.into());
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    // In floating point, 7% of 100 comes to a hair over 7.
    let rank = (share * sizes.len() as f64 * (1.0 - 1e-12)).ceil() as usize;
    sizes.get(rank.max(1) - 1).copied().unwrap_or(u64::MAX)
}

/// Post numbers spread evenly from 1 to n.
fn curve_posts(predict_at: u32) -> Vec<u32> {
    settings::rising((0..CURVE_POINTS).map(|point| 1 + (predict_at - 1) * point / (CURVE_POINTS - 1)))
}

/// The part of a row that the first posts decide.
fn measure(
    complete: &CompleteCascade,
    adopters: &AdopterGraph,
    settings: &Settings,
    curve_posts: &[u32],
) -> Row {
    let mut row = Row::default();
    for threshold in &complete.cascade.thresholds {
        let replay = Replay::new(&complete.cascade, threshold, adopters, settings.feature_parameters());

        if settings.sweep.contains(&threshold.posts) {
            row.sweep.push(paper_features(&replay));
        }
        if threshold.posts == settings.predict_at {
            row.features = all_features(&replay);
            row.conductance =
                curve_posts.iter().map(|&post| replay.conductance()[post as usize - 1] as f32).collect();
        }
    }
    row
}

/// Adds the part of a row that only the end of the data can tell.
fn labelled(row: Row, hashtag: HashtagId, posts: &Posts, counts: &Extraction, settings: &Settings) -> Row {
    let outcome = counts.count(hashtag).outcome();
    let horizon_is_in_the_data = outcome.reached_at.saturating_add(settings.horizon_micros) <= posts.span.1;
    Row {
        hashtag: posts.written(hashtag),
        posts: counts.count(hashtag).posts(),
        viral: counts.count(hashtag).posts() >= settings.viral_at,
        reached_at: Some(outcome.reached_at),
        posts_at_horizon: horizon_is_in_the_data.then_some(outcome.posts_at_horizon),
        viral_at: outcome.viral_at,
        ..row
    }
}

fn leave_out_geography(row: &mut Row) {
    let all_features = row.sweep.iter_mut().map(|features| &mut features[..]).chain([&mut row.features[..]]);
    all_features.for_each(|features| features[Group::Geography.columns()].fill(f64::NAN));
}
