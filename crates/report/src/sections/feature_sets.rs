//! The paper's main table, and its precision-recall curves.

use groundswell_dataset::FeatureGroup;
use groundswell_study::{Estimate, FeatureSet, RANDOM, Study};
use maud::{Markup, html};

use super::{Section, by_sign, score_cells, set_style};
use crate::chart::{Chart, IntervalRow, Scale, Series, interval_rows};
use crate::glossary::group_words;
use crate::numbers::{score, signed, signed_range};

pub fn section(study: &Study) -> Option<Section> {
    let sets = &study.feature_sets;
    let chance = sets.get(RANDOM)?.auc;
    let (_, all) = study.paper_set()?;
    let (best_name, best) = sets.iter().skip(1).max_by(|left, right| left.1.auc.total_cmp(&right.1.auc))?;
    let styles: Vec<String> = sets.keys().map(|name| set_style(name)).collect();
    let rows: Vec<IntervalRow> = (sets.iter().zip(&styles))
        .map(|((name, set), style)| IntervalRow {
            name,
            style,
            auc: Estimate { value: set.auc, interval: set.auc_interval },
        })
        .collect();
    let body = html! {
        p {
            "The best score is " b { (score(best.auc)) } ", by " (best_name) ". "
            @if let Some(gain) = all.gain_over_e {
                "Adding all the other groups to early growth (E) "
                (by_sign(gain.interval, ["helps", "makes no clear difference", "hurts"])) ": "
                (signed(gain.value)) ", with a paired 95% interval of " (signed_range(gain.interval)) "."
            }
        }
        dl.groups {
            @for group in FeatureGroup::ALL.into_iter().filter(|group| sets.keys().any(|name| name.contains(group.letter()))) {
                @let (name, about) = group_words(group);
                dt { (group.letter()) }
                dd {
                    (name) ": "
                    (about) "."
                }
            }
            dt { "E1" } dd { "Only the number of adopters and the time taken." }
        }
        figure {
            (interval_rows("Features", &rows, chance))
            figcaption {
                "AUC is the area under the precision-recall curve; the dotted line is chance. Random is a "
                "fair coin, and its interval is what luck gives a random ranking."
            }
        }
        div.pair { (curves(study)) (at_the_cutoff(study)) }
    };
    Some(Section { id: "feature-sets", topic: "Feature sets", title: "Which groups of features help?", body })
}

fn curves(study: &Study) -> Markup {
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
    chart.figure("Going right, a forest picks more and more hashtags. Higher is better.")
}

fn at_the_cutoff(study: &Study) -> Markup {
    html! {
        figure {
            h3 { "Calling each hashtag viral or not" }
            table {
                thead { tr { th { "Features" } th { "Precision" } th { "Recall" } th { "F" } th { "Best F" } } }
                @for (name, set) in &study.feature_sets {
                    tr {
                        th scope="row" { (name) }
                        (score_cells(&[set.precision, set.recall, set.f_measure, set.best_f_measure]))
                    }
                }
            }
            figcaption {
                "Each fold’s cut-off was chosen on its training rows alone. Best F is the F-measure of the "
                "best single cut-off, chosen with hindsight."
            }
        }
    }
}
