//! Information gain: what each feature tells by itself.

use groundswell_dataset::FeatureGroup;
use groundswell_study::{FeatureGain, InformationGain};
use maud::{Markup, html};

use super::{Section, group_style};
use crate::chart::bar;
use crate::chart::standalone::{self, Bar};
use crate::export::Exports;
use crate::glossary::{group_words, meaning};
use crate::numbers::{percent, score, signed};
use crate::table::Table;

/// A weaker rank correlation with the label gives no direction worth naming.
const CLEAR_DIRECTION: f64 = 0.1;

pub fn finding(gain: &InformationGain) -> Markup {
    let informative = gain.features.iter().filter(|(_, feature)| feature.bits > gain.chance_bits);
    let informative: Vec<_> = informative.take(3).collect();
    html! {
        @if let [(column, feature), rest @ ..] = &informative[..] {
            b { (meaning(column)) }
            @if let Some(direction) = direction(feature) { ", " (direction) " in viral hashtags," }
            " removes " (percent(feature.bits / gain.label_bits)) " of the uncertainty by itself."
            @for (place, (column, _)) in rest.iter().enumerate() {
                (if place == 0 { " Next: " } else { "; then " }) (meaning(column).to_lowercase())
            }
            @if !rest.is_empty() { "." }
        } @else {
            "No feature, taken alone, tells more than an unrelated one might."
        }
    }
}

pub fn section(gain: &InformationGain, exports: &mut Exports) -> Section {
    let body = html! {
        p {
            "Whether a hashtag goes viral holds " (score(gain.label_bits)) " bits of uncertainty here. "
            "A feature’s information gain is how much of that it removes by itself. "
            "The top two of each group are in bold; luck alone rarely takes any feature past the dotted line."
        }
        div.columns { @for group in FeatureGroup::ALL { (panel(gain, group)) } }
        p.note {
            "Each feature’s values are sorted into " (gain.bins) " bins of about equal size, without looking "
            "at the label. Equal values always share a bin, so a feature with many ties has fewer."
            (files(gain, exports))
        }
    };
    Section {
        id: "information-gain",
        topic: "Single features",
        title: "Which single features tell the most?",
        body,
    }
}

fn files(gain: &InformationGain, exports: &mut Exports) -> Markup {
    const TITLE: &str = "Information gain of each feature";
    let bars = Vec::from_iter(gain.features.iter().map(|(column, feature)| Bar {
        name: format!("{} ({})", meaning(column), feature.group),
        style: group_style(feature.group),
        value: feature.bits,
    }));
    let table = Table::of("information-gain", TITLE, &gain.features)
        .text("feature", "", |(column, _)| column.as_str())
        .text("", "Feature", |(column, _)| meaning(column))
        .text("group", "Group", |(_, feature)| feature.group)
        .score("bits", "Bits", |(_, feature)| feature.bits)
        .number("direction", "Correlation", signed, |(_, feature)| feature.direction);
    html! {
        (exports.svg_link("information-gain", standalone::bars(TITLE, "Bits", &bars, Some(gain.chance_bits))))
        (exports.table_links(&table.finish()))
    }
}

fn panel(gain: &InformationGain, group: FeatureGroup) -> Markup {
    let most = gain.features.values().map(|feature| feature.bits).fold(gain.chance_bits.max(0.001), f64::max);
    let features: Vec<_> =
        gain.features.iter().filter(|(_, feature)| feature.group == group.letter()).collect();
    let (style, chance) = (group_style(group.letter()), gain.chance_bits / most);
    html! {
        @if !features.is_empty() {
            figure {
                h3 { (group_words(group).0) " (" (group.letter()) ")" }
                table.bars {
                    thead { tr { th { "Feature" } th.graphic {} th { "Bits" } } }
                    @for (place, (column, feature)) in features.into_iter().enumerate() {
                        tr.top[place < 2 && feature.bits > 0.0] {
                            th.name scope="row" { (described(column, feature, gain.chance_bits)) }
                            (bar(style, feature.bits / most, Some(chance)))
                            td { (score(feature.bits)) }
                        }
                    }
                }
            }
        }
    }
}

fn described(column: &str, feature: &FeatureGain, chance_bits: f64) -> Markup {
    let direction = direction(feature).filter(|_| feature.bits > chance_bits);
    html! {
        (meaning(column))
        small {
            code { (column) }
            @if let Some(direction) = direction { " · " (direction) " if viral" }
        }
    }
}

fn direction(feature: &FeatureGain) -> Option<&'static str> {
    let correlation = feature.direction.filter(|correlation| correlation.abs() >= CLEAR_DIRECTION)?;
    Some(if correlation > 0.0 { "higher" } else { "lower" })
}
