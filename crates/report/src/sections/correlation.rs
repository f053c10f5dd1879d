//! Each feature's correlation with final size: a chart of each group's strongest, and a table of all.

use groundswell_features::Group;
use groundswell_study::{Correlation, Correlations};
use maud::{Markup, html};

use super::{Section, group_style};
use crate::chart::{Chart, Scale, Series};
use crate::export::Exports;
use crate::glossary::meaning;
use crate::numbers::{count, counted, listed, signed};
use crate::table::Table;

type Feature<'a> = (&'a String, &'a Correlation);

pub fn section(correlations: &Correlations, exports: &mut Exports) -> Section {
    let last = correlations.thresholds.last().copied().unwrap_or_default();
    let (varying, constant): (Vec<Feature>, Vec<Feature>) =
        correlations.features.iter().partition(|(_, feature)| feature.spearman.iter().any(Option::is_some));
    let constant = Vec::from_iter(constant.iter().map(|(column, _)| meaning(column).to_lowercase()));
    let body = html! {
        p {
            @if let Some(((column, _), value)) = strongest(varying.iter().copied()) {
                "After " (counted(last, "post")) ", the feature that tracks final size most closely is "
                b { (meaning(column).to_lowercase()) } " (" (signed(value)) "). "
            }
            "The figures are Spearman correlations over the " (count(correlations.rows)) " hashtags that reached "
            (counted(last, "post")) "."
        }
        @if !varying.is_empty() {
            (chart(&varying, &correlations.thresholds, exports))
            (exports.table(&table(&varying, &correlations.thresholds), "The CSV has the 95% intervals too."))
        }
        @if !constant.is_empty() { p.note { "The same for every hashtag: " (listed(&constant)) "." } }
    };
    Section { id: "correlation", topic: "Correlation", title: "Which features track final size?", body }
}

/// The feature whose correlation at the last threshold is furthest from zero, and that correlation.
fn strongest<'a>(features: impl Iterator<Item = Feature<'a>>) -> Option<(Feature<'a>, f64)> {
    let at_last = features.filter_map(|feature| Some((feature, (*feature.1.spearman.last()?)?.value)));
    at_last.max_by(|left, right| left.1.abs().total_cmp(&right.1.abs()))
}

fn chart(features: &[Feature], thresholds: &[u32], exports: &mut Exports) -> Markup {
    let of_group = |group: Group| {
        let members = features.iter().copied().filter(|(_, feature)| feature.group == group.letter());
        let ((column, feature), _) = strongest(members)?;
        let known =
            || thresholds.iter().zip(&feature.spearman).filter_map(|(&posts, &it)| Some((posts, it?)));
        let points = known().map(|(posts, estimate)| (posts.into(), estimate.value));
        let name = format!("{}: {}", feature.group, meaning(column));
        Some(Series {
            band: known().map(|(_, estimate)| (estimate.interval.low, estimate.interval.high)).collect(),
            ..Series::new(&name, &format!("{} dots", group_style(feature.group)), points)
        })
    };
    let series = Vec::from_iter(Group::ALL.into_iter().filter_map(of_group));
    let chart = Chart {
        title: "The strongest feature of each group",
        x_title: "Posts seen",
        y_title: "Correlation with final size",
        x: Scale::posts(thresholds),
        y: Scale::linear(series.iter().flat_map(Series::heights).chain([0.0])),
        series,
    };
    exports.chart("correlation", &chart, "Bands are 95% intervals.")
}

fn table(features: &[Feature], thresholds: &[u32]) -> Table {
    let mut table = Table::of("correlation", "Correlation with final size, by the posts seen", features)
        .text("feature", "", |(column, _)| column.as_str())
        .text("group", "", |(_, feature)| feature.group)
        .text("", "Feature", |(column, _)| meaning(column));
    for (place, &posts) in thresholds.iter().enumerate() {
        let at = |feature: &Feature| feature.1.spearman[place];
        let key = format!("spearman_{posts}");
        table = table
            .number(&key, &count(posts), signed, |feature| at(feature).map(|it| it.value))
            .number(&format!("{key}_low"), "", signed, |feature| at(feature).map(|it| it.interval.low))
            .number(&format!("{key}_high"), "", signed, |feature| at(feature).map(|it| it.interval.high));
    }
    table.finish()
}
