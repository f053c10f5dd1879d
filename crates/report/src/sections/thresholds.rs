//! AUC against the prediction threshold.

use groundswell_study::{RANDOM, Thresholds};
use maud::html;

use super::{Section, set_style};
use crate::chart::{Chart, Scale, Series};
use crate::numbers::{count, counted, score, share};

pub fn section(sweep: &Thresholds) -> Section {
    let posts = || sweep.thresholds.iter().map(|&posts| f64::from(posts));
    let chance = share(sweep.viral, sweep.rows);
    let mut series = vec![Series::new(RANDOM, "grey dotted", posts().map(|posts| (posts, chance)))];
    for (name, auc) in &sweep.auc {
        series.push(Series::new(name, &(set_style(name) + " dots"), posts().zip(auc.iter().copied())));
    }
    let chart = Chart {
        title: "AUC against the prediction threshold",
        x_title: "Posts seen before predicting",
        y_title: "AUC",
        x: Scale::posts(&sweep.thresholds),
        y: Scale::linear(series.iter().flat_map(Series::heights)),
        series,
    };
    let all_features = sweep.auc.last().map_or(&[][..], |(_, auc)| auc);
    let body = html! {
        @if let ([first, .., last], [early, .., late]) = (&sweep.thresholds[..], all_features) {
            p {
                "With all features, AUC goes from " b { (score(*early)) } " after " (counted(*first, "post")) " to "
                b { (score(*late)) } " after " (count(*last)) ". Every point is for the same " (count(sweep.rows))
                " hashtags, those that reached " (counted(*last, "post")) ", of which " (count(sweep.viral))
                " are viral. So chance stays at " (score(chance)) ", and only what the forest has seen "
                "changes."
            }
        }
        (chart.figure(&format!(
            "These forests have {}, and the hashtags may be fewer than in the table of feature sets, \
             so the figures can differ.",
            counted(sweep.trees, "tree")
        )))
    };
    Section { id: "thresholds", topic: "Waiting", title: "What does waiting for more posts buy?", body }
}
