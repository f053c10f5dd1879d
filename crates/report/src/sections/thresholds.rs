//! AUC against the prediction threshold.

use groundswell_study::{RANDOM, Thresholds};
use maud::html;

use super::{Section, set_style};
use crate::chart::{Chart, Scale, Series};
use crate::export::Exports;
use crate::numbers::{count, counted, score, share};
use crate::table::Table;

pub fn section(sweep: &Thresholds, exports: &mut Exports) -> Section {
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
    let note = format!(
        "These forests have {} and are tested on {} random folds, and the hashtags may be fewer than in the table of \
         feature sets. So the figures can differ from that table’s, and small steps may be luck.",
        counted(sweep.trees, "tree"),
        sweep.folds
    );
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
        div.pair { (exports.chart("thresholds", &chart, note)) (exports.table(&table(sweep), "")) }
    };
    Section { id: "thresholds", topic: "Waiting", title: "What does waiting for more posts buy?", body }
}

fn table(sweep: &Thresholds) -> Table {
    let mut table = Table::of("thresholds", "AUC by the posts seen", &sweep.auc).text(
        "features",
        "Features",
        |(name, _)| name.as_str(),
    );
    for (place, &posts) in sweep.thresholds.iter().enumerate() {
        table = table.score(&format!("auc_{posts}"), &count(posts), |(_, auc)| auc[place]);
    }
    table.finish()
}
