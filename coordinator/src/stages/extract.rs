//! The stage that turns posts and a graph into a row of features for each hashtag.

use groundswell_cascade::{CompleteCascade, Extraction, GeographyResolver, HashtagId, Rules};
use groundswell_core::{Error, Result, Unit};
use groundswell_dataset::{Dataset, GraphOrigin, Row, Settings, Summary, community_columns};
use groundswell_features::{
    AdopterGraph, EXTRA_COLUMNS, Group, Replay, all_features, group_features, paper_features,
};
use groundswell_model::WantedSettings;
use groundswell_proto::v1::ExtractSpec;
use groundswell_proto::v1::extract_spec::Virality;

use super::extract_inputs::Inputs;
use super::hashtag_filter::HashtagFilter;
use super::posts::Posts;
use super::replay::replay;
use super::thresholds::{self, Survey};
use super::{Context, graph_from_posts, read_options, require, settings, words};

/// The default horizon is this part of the time that the posts span.
const HORIZONS_IN_THE_SPAN: i64 = 10;

/// How many points of each hashtag's conductance are kept for the report.
const CURVE_POINTS: u32 = 60;

pub(super) fn check(spec: &ExtractSpec) -> Result<()> {
    graph_from_posts::check(spec)?;
    require(&spec.posts, "posts")?;
    read_options::parse(&spec.read)?;
    settings::of(spec).map(drop)
}

/// What an extraction is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// `extract`, which keeps the paper's defaults.
    Features,
    /// `run`, which replaces defaults that do not suit the data, and sweeps around n unless the spec has a sweep.
    Study,
    /// `explain`, which replaces those defaults too, and can do without rows.
    Explanation,
}

/// The outcome of an extraction.
pub(super) struct Extracted {
    pub(super) rows: Vec<Row>,
    pub(super) summary: Summary,
    /// The counts after the last post.
    pub(super) counts: Extraction,
}

/// Extracts, and writes the dataset. Returns its summary in words, and the posts.
pub(super) fn run(context: &Context, spec: &ExtractSpec, is_for_study: bool) -> Result<(String, Posts)> {
    let inputs = Inputs::read(context, spec, None)?;
    let purpose = if is_for_study { Purpose::Study } else { Purpose::Features };
    let Extracted { mut rows, summary, .. } = rows(&inputs, spec, purpose)?;
    context.progress.begin("writing features", Unit::Items, None);
    let lacks_geography = summary.geography.top.is_empty() || !summary.settings.geographies.is_empty();
    let graph_groups = Group::OF_THE_GRAPH.into_iter().filter(|_| inputs.origin == GraphOrigin::None);
    for group in graph_groups.chain(lacks_geography.then_some(Group::Geography)) {
        rows.iter_mut().for_each(|row| leave_out(row, group));
    }

    let output = words::extraction(&summary);
    let extra_columns =
        EXTRA_COLUMNS.map(String::from).into_iter().chain(community_columns().filter(|_| spec.communities));
    Dataset { extra_columns: extra_columns.collect(), rows, summary: Some(summary) }.write(&context.out)?;
    Ok((output, inputs.posts))
}

/// Replays the hashtags that reach n.
pub(super) fn rows(inputs: &Inputs, spec: &ExtractSpec, purpose: Purpose) -> Result<Extracted> {
    let &Inputs { ref context, ref posts, ref lists, ref scope, origin } = inputs;
    let (mut settings, graph) = (settings::of(spec)?, context.stored_graph()?.graph()?);
    let filter =
        HashtagFilter { posts, lists: lists.clone(), keep_persistent: settings.keep_persistent, origin };

    let thresholds_chosen = complete_settings(context, spec, &filter, &mut settings, purpose)?;
    if purpose == Purpose::Study && settings.sweep.is_empty() {
        settings.sweep = settings::sweep_around(&settings);
    }

    let mut counts =
        posts.extraction(rules(&settings), GeographyResolver::new(&graph.users, scope.inferred.clone()));
    let communities = spec.communities.then(|| scope.communities(context)).transpose()?;
    let (of_users, communities) = communities.map(|found| (found.of_users, found.summary)).unzip();
    counts.communities = of_users.map(GeographyResolver::of_communities);
    let may_reach_n =
        posts.hashtags().filter(|&hashtag| posts.log.occurrences(hashtag) >= settings.predict_at);
    may_reach_n.filter(|&hashtag| filter.is_wanted(hashtag)).for_each(|hashtag| counts.track(hashtag));
    let curve_posts = curve_posts(settings.predict_at);
    let measured = replay(
        context,
        scope.counted.as_ref(),
        |hashtag, complete, adopters| {
            (hashtag, measure(&complete, &adopters, &settings, origin, &curve_posts))
        },
        |ask| posts.play(context, "replaying hashtags", &mut counts, ask),
    )?;

    let measured = measured.into_iter().filter(|&(hashtag, _)| {
        filter.passes(hashtag, counts.count(hashtag), counts.count(hashtag).outcome().reached_at)
    });
    let mut rows: Vec<Row> =
        measured.map(|(hashtag, row)| labelled(row, hashtag, posts, &counts, &settings)).collect();
    rows.sort_unstable_by(|a, b| a.hashtag.cmp(&b.hashtag));
    let mut summary = Summary {
        graph: graph.manifest.summary.clone(),
        posts: posts.summary(&counts, &graph.users.in_follows()),
        hashtags: filter.summary(&counts, settings.predict_at, &rows),
        geography: counts.geographies.summary(),
        communities,
        graph_origin: origin,
        settings,
        curve_posts,
        thresholds_chosen,
        suggestion: None,
    };
    summary.geography.inference_accuracy = scope.inference_accuracy;
    if origin == GraphOrigin::Follows && summary.posts.authors_missing_from_graph == summary.posts.authors {
        return Err(Error::BadInput(words::no_known_author(&words::count(summary.posts.authors))));
    }
    let has_enough_rows = match purpose {
        Purpose::Features => !rows.is_empty(),
        Purpose::Study => thresholds::allow_a_whole_study(&rows, &summary.settings),
        Purpose::Explanation => true,
    };
    if !has_enough_rows {
        let survey = Survey::of(context, &filter, Some(&summary.settings))?;
        let suggestion = survey.suggestion(Some(summary.settings.predict_at));
        if rows.is_empty() {
            return Err(Error::BadInput(words::no_rows(&summary, &suggestion)));
        }
        summary.suggestion = Some(suggestion);
    }
    Ok(Extracted { rows, summary, counts })
}

/// Fills in the settings that depend on the posts, and tells whether any default was replaced.
fn complete_settings(
    context: &Context,
    spec: &ExtractSpec,
    filter: &HashtagFilter,
    settings: &mut Settings,
    purpose: Purpose,
) -> Result<bool> {
    let given = WantedSettings {
        predict_at: spec.predict_at,
        viral_at: matches!(spec.virality, Some(Virality::ViralAt(_))).then_some(settings.viral_at),
        horizon: spec.horizon.map(|_| settings.horizon_micros),
    };
    if given.horizon.is_none() {
        let (first, last) = filter.posts.span;
        settings.horizon_micros = (last.saturating_sub(first) / HORIZONS_IN_THE_SPAN).max(1);
    }
    let may_choose = purpose != Purpose::Features
        && !spec.weng_protocol
        && (spec.predict_at.is_none() || spec.virality.is_none());
    if !may_choose && settings.viral_top.is_none() {
        return Ok(false);
    }
    let survey = Survey::of(context, filter, Some(settings))?;
    if let Some(share) = settings.viral_top {
        settings.viral_at = survey.top_share(settings.predict_at, share);
    }
    let Some(chosen) = may_choose.then(|| survey.choose(settings, given)).flatten() else { return Ok(false) };
    (settings.predict_at, settings.viral_at) = (chosen.predict_at, chosen.viral_at);
    settings.horizon_micros = chosen.horizon.unwrap_or(settings.horizon_micros);
    Ok(true)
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

/// Post numbers spread evenly from 1 to n.
fn curve_posts(predict_at: u32) -> Vec<u32> {
    settings::rising((0..CURVE_POINTS).map(|point| 1 + (predict_at - 1) * point / (CURVE_POINTS - 1)))
}

/// The part of a row that the first posts decide.
fn measure(
    complete: &CompleteCascade,
    adopters: &AdopterGraph,
    settings: &Settings,
    origin: GraphOrigin,
    curve_posts: &[u32],
) -> Row {
    let mut row = Row::default();
    // A hashtag that passed the lowest threshold while the posts were building the graph has no part in the sweep.
    let lowest = settings.sweep.first().and_then(|&posts| complete.cascade.posts.get(posts as usize - 1));
    let is_swept = lowest.is_some_and(|post| !origin.looks_ahead_of(post.time));
    for threshold in &complete.cascade.thresholds {
        let replay = Replay::new(&complete.cascade, threshold, adopters, settings.feature_parameters());

        if is_swept && settings.sweep.contains(&threshold.posts) {
            row.sweep.push(paper_features(&replay));
        }
        if threshold.posts == settings.predict_at {
            row.features = all_features(&replay);
            row.conductance =
                curve_posts.iter().map(|&post| replay.conductance()[post as usize - 1] as f32).collect();
        }
    }
    if let Some(communities) = &complete.cascade.communities {
        let replay = Replay::new(&complete.cascade, communities, adopters, settings.feature_parameters());
        row.features.extend(group_features(&replay, Group::Geography));
    }
    row
}

/// Adds the part of a row that only the end of the data can tell.
fn labelled(row: Row, hashtag: HashtagId, posts: &Posts, counts: &Extraction, settings: &Settings) -> Row {
    let outcome = counts.count(hashtag).outcome();
    let horizon_is_in_the_data = posts.covers(outcome.reached_at, settings.horizon_micros);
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

fn leave_out(row: &mut Row, group: Group) {
    let all_features = row.sweep.iter_mut().map(|features| &mut features[..]).chain([&mut row.features[..]]);
    all_features.for_each(|features| features[group.columns()].fill(f64::NAN));
}
