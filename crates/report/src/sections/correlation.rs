//! Each feature's correlation with final size: a panel for each group, and in it a small chart for each
//! feature, since ten lines with intervals on one chart cannot be read.

use groundswell_features::Group;
use groundswell_study::{Correlation, Correlations};
use maud::{Markup, html};

use super::{Section, group_style};
use crate::chart::{Chart, Scale, Series};
use crate::glossary::{group_words, meaning};
use crate::numbers::{count, counted, listed, signed};

pub fn section(correlations: &Correlations) -> Section {
    let estimates = correlations.features.values().flat_map(|feature| feature.spearman.iter().flatten());
    let y =
        Scale::sparse(estimates.flat_map(|estimate| [estimate.interval.low, estimate.interval.high, 0.0]));
    let last = correlations.thresholds.last().copied().unwrap_or_default();
    let at_last = correlations
        .features
        .iter()
        .filter_map(|(column, feature)| Some((column, (*feature.spearman.last()?)?.value)));
    let strongest = at_last.max_by(|left, right| left.1.abs().total_cmp(&right.1.abs()));
    let body = html! {
        p {
            @if let Some((column, value)) = strongest {
                "After " (counted(last, "post")) ", the feature that tracks final size most closely is "
                b { (meaning(column).to_lowercase()) } " (" (signed(value)) "). "
            }
            "Each chart shows a feature’s Spearman correlation with final size (up) as more posts are seen "
            "(across), with its 95% interval. All are over the " (count(correlations.rows)) " hashtags that "
            "reached " (counted(last, "post")) "."
        }
        @for group in Group::ALL { (panel(correlations, group, &y)) }
    };
    Section { id: "correlation", topic: "Correlation", title: "Which features track final size?", body }
}

fn panel(correlations: &Correlations, group: Group, y: &Scale) -> Markup {
    let features = correlations.features.iter().filter(|(_, feature)| feature.group == group.letter());
    let (varying, constant): (Vec<_>, Vec<_>) =
        features.partition(|(_, feature)| feature.spearman.iter().any(Option::is_some));
    let constant: Vec<String> = constant.iter().map(|(column, _)| meaning(column).to_lowercase()).collect();
    html! {
        @if !varying.is_empty() || !constant.is_empty() {
            figure {
                h3 { (group_words(groundswell_dataset::FeatureGroup::Paper(group)).0) " (" (group.letter()) ")" }
                div.multiples {
                    @for (column, feature) in varying {
                        div {
                            p { (meaning(column)) }
                            (small_chart(column, feature, &correlations.thresholds, y))
                        }
                    }
                }
                @if !constant.is_empty() {
                    figcaption { "The same for every hashtag: " (listed(&constant)) "." }
                }
            }
        }
    }
}

fn small_chart(column: &str, feature: &Correlation, thresholds: &[u32], y: &Scale) -> Markup {
    let known = || {
        thresholds.iter().zip(&feature.spearman).filter_map(|(&posts, &estimate)| Some((posts, estimate?)))
    };
    let points = known().map(|(posts, estimate)| (posts.into(), estimate.value));
    let series = Series {
        band: known().map(|(_, estimate)| (estimate.interval.low, estimate.interval.high)).collect(),
        ..Series::new("", &format!("{} dots", group_style(feature.group)), points)
    };
    let chart = Chart {
        title: &meaning(column),
        x_title: "posts seen",
        y_title: "correlation with final size",
        x: Scale::posts(thresholds).ends_only(),
        y: y.clone(),
        series: vec![series],
    };
    chart.plot()
}
