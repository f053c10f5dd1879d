//! The paper's main table, and its precision-recall curves.

use groundswell_dataset::FeatureGroup;
use groundswell_study::{EVOLUTION, Estimate, FeatureSet, RANDOM, Study};
use maud::{Markup, html};

use super::{Section, set_style};
use crate::caveats;
use crate::chart::{Chart, IntervalRow, Scale, Series};
use crate::export::{self, Exports};
use crate::glossary::group_words;
use crate::numbers::{
    COMPARISONS, by_sign, count, counted, listed, percent, range, score, share, signed, signed_range,
};
use crate::table::Table;

/// The finding uses the set of all of the paper's features, since the best of many sets would be biased upwards.
pub fn finding(study: &Study) -> Option<Markup> {
    let (chance, (_, all)) = (study.feature_sets.get(RANDOM)?, study.paper_set()?);
    let beats_luck = all.auc > chance.auc_interval.high && all.auc_interval.low > chance.auc;
    Some(html! {
        "On random folds, the paper’s forest scores " b { (score(all.auc)) } " (95% interval " (range(all.auc_interval))
        "), where guessing scores " (score(chance.auc)) @if !beats_luck { " and luck might do as well" } ". "
        @if let Some(gain) = all.gain_over_e {
            @let evolution = score(study.feature_sets[EVOLUTION].auc);
            @if let Some(why) = caveats::graph_gain_inconclusive(study, gain) {
                "Early growth alone scores " (evolution) ", but the data cannot tell what the rest adds: " (why) "."
            } @else {
                "That is " (by_sign(gain.interval, COMPARISONS)) " early growth alone ("
                (evolution) ")."
            }
        }
    })
}

pub fn figure(study: &Study, exports: &mut Exports) -> Option<Markup> {
    let sets = &study.feature_sets;
    let chance = sets.get(RANDOM)?.auc;
    let styles = Vec::from_iter(sets.keys().map(|name| set_style(name)));
    let rows = Vec::from_iter(sets.iter().zip(&styles).map(|((name, set), style)| IntervalRow {
        name,
        style,
        auc: Estimate { value: set.auc, interval: set.auc_interval },
    }));
    let letters =
        groups(study).map(|group| format!("{} {}", group.letter(), group_words(group).0.to_lowercase()));
    let note = format!("{} The groups are {}.", population(study), listed(&Vec::from_iter(letters)));
    Some(exports.intervals(
        "feature-sets",
        ["On random folds, as in the paper", "Features"],
        &rows,
        chance,
        note,
    ))
}

pub fn section(study: &Study, exports: &mut Exports) -> Option<Section> {
    if study.feature_sets.is_empty() {
        return None;
    }
    let body = html! {
        p {
            "This is the paper’s protocol, and its figures are the ones to set beside the paper’s. They are no measure "
            "of forecasting: random folds let a forest learn from hashtags later than those it is tested on."
        }
        dl.groups {
            @for group in groups(study) {
                @let (name, about) = group_words(group);
                dt { (group.letter()) }
                dd {
                    (name) ": " (about)
                    @if group == FeatureGroup::User { " (" bdi { (listed(&study.user_columns)) } ")" } "."
                }
            }
            dt { "E1" } dd { "Only the number of adopters and the time taken." }
        }
        (scores(study, exports))
        div.pair { (curves(study, exports)) @if let Some(table) = gains(study, exports) { (table) } }
    };
    Some(Section { id: "feature-sets", topic: "Feature sets", title: "Which groups of features help?", body })
}

fn groups(study: &Study) -> impl Iterator<Item = FeatureGroup> {
    FeatureGroup::ALL
        .into_iter()
        .filter(|group| study.feature_sets.keys().any(|name| name.contains(group.letter())))
}

fn population(study: &Study) -> String {
    let (rows, viral) = (counted(study.rows, "hashtag"), count(study.viral));
    let viral_share = percent(share(study.viral, study.rows));
    match study.summary.as_ref().map(|summary| &summary.settings) {
        Some(settings) => format!(
            "Of {rows} that reached {}, {viral} ({viral_share}) went viral, with {} or more by the end of the data.",
            counted(settings.predict_at, "post"),
            count(settings.viral_at)
        ),
        None => format!("Of {rows}, {viral} ({viral_share}) went viral."),
    }
}

fn scores(study: &Study, exports: &mut Exports) -> Markup {
    let title = format!("Feature sets in {}-fold cross-validation", study.protocol.folds);
    let table = Table::of("feature-sets", &title, &study.feature_sets)
        .text("features", "Features", |(name, _)| name.as_str())
        .score("auc", "AUC", |(_, set)| set.auc)
        .interval("auc", range, |(_, set)| Some(set.auc_interval))
        .score("precision", "Precision", |(_, set)| set.precision)
        .score("recall", "Recall", |(_, set)| set.recall)
        .score("f_measure", "F", |(_, set)| set.f_measure)
        .score("best_f_measure", "Best F", |(_, set)| set.best_f_measure);
    let note = html! {
        "Random is a fair coin. Precision, recall and F are at cut-offs chosen on each fold’s training rows, and best F "
        "is at the best single cut-off, chosen with hindsight."
        @if let Some(scores) = &study.out_of_fold {
            (exports.link("Each hashtag’s scores", "out-of-fold.csv".into(), export::out_of_fold(scores)))
        }
    };
    exports.table(&table.finish(), note)
}

fn gains(study: &Study, exports: &mut Exports) -> Option<Markup> {
    let rows = Vec::from_iter(study.feature_sets.iter().filter_map(|(name, set)| match &set.compared_with {
        Some(comparison) => Some((name.as_str(), comparison.set.as_str(), comparison.gain)),
        None => Some((name.as_str(), EVOLUTION, set.gain_over_e?)),
    }));
    if rows.is_empty() {
        return None;
    }
    let table = Table::of("gains", "Paired gains in AUC", rows)
        .text("features", "Features", |(name, ..)| *name)
        .text("compared_with", "Over", |(_, baseline, _)| *baseline)
        .number("gain", "Gain", signed, |(.., gain)| gain.value)
        .interval("gain", signed_range, |(.., gain)| Some(gain.interval));
    Some(exports.table(&table.finish(), "Both sets were tested on the same folds and the same resamples."))
}

fn curves(study: &Study, exports: &mut Exports) -> Markup {
    let curve = |(name, set): (&String, &FeatureSet)| {
        let steps = set.precision_by_recall.len() as f64;
        let points = set
            .precision_by_recall
            .iter()
            .zip(1..)
            .map(|(&precision, step)| (f64::from(step) / steps, precision));
        Series::new(name, &if name == RANDOM { "grey dotted".into() } else { set_style(name) }, points)
    };
    let chart = Chart {
        title: "Precision against recall",
        x_title: "Recall: share of viral hashtags caught",
        y_title: "Precision: share of picks that are viral",
        x: Scale::percent([0.0, 1.0]),
        y: Scale::percent([0.0, 1.0]),
        series: study.feature_sets.iter().map(curve).collect(),
    };
    exports.chart(
        "precision-recall",
        &chart,
        "Going right, a forest picks more and more hashtags. Higher is better.",
    )
}
