//! Charts that are rows of a table.

use groundswell_study::{Estimate, Interval};
use maud::{Markup, html};

use super::{Scale, percentage, vertical_line};
use crate::numbers::{range, score};

pub struct IntervalRow<'a> {
    pub name: &'a str,
    pub style: &'a str,
    pub auc: Estimate,
}

/// Each row's AUC as a dot inside its interval, beside a dotted line at the AUC of chance.
pub fn interval_rows(heading: &str, rows: &[IntervalRow], chance: f64) -> Markup {
    let scale = interval_scale(rows, chance);
    let at = |value: f64| percentage(scale.place(value));
    html! {
        table.intervals {
            thead { tr { th { (heading) } th.graphic {} th { "AUC" } th.interval { "95% interval" } } }
            tbody {
                @for row in rows {
                    tr {
                        th scope="row" { (row.name) }
                        td.graphic { svg class=(row.style) role="img" aria-label=(range(row.auc.interval)) {
                            @for (tick, _) in &scale.ticks { (vertical_line("grid", &at(*tick))) }
                            (vertical_line("chance", &at(chance)))
                            @let Interval { low, high } = row.auc.interval;
                            line.whisker x1=(at(low)) x2=(at(high)) y1="50%" y2="50%" {}
                            circle cx=(at(row.auc.value)) cy="50%" r="4.5" {}
                        } }
                        td { b { (score(row.auc.value)) } }
                        td.interval { (range(row.auc.interval)) }
                    }
                }
            }
            tfoot { tr { td {} td.graphic { svg aria-hidden="true" {
                @for (tick, label) in &scale.ticks {
                    text x=(at(*tick)) y="1.3em" text-anchor="middle" { (label) }
                }
            } } td {} td.interval {} } }
        }
    }
}

pub(super) fn interval_scale(rows: &[IntervalRow], chance: f64) -> Scale {
    let ends = rows.iter().flat_map(|row| [row.auc.value, row.auc.interval.high]);
    Scale::linear(ends.chain([0.0, chance]))
}

/// A cell with a bar that fills `share` of it, and perhaps a dotted line at the share that chance gives.
pub fn bar(style: &str, share: f64, chance: Option<f64>) -> Markup {
    let at = |share: f64| percentage(100.0 * share.clamp(0.0, 1.0));
    html! {
        td.graphic { svg class=(style) aria-hidden="true" {
            rect y="50%" transform="translate(0 -5)" width=(at(share)) height="10" rx="2" {}
            @if let Some(chance) = chance { (vertical_line("chance", &at(chance))) }
        } }
    }
}
