//! The top of the page: how well virality can be predicted on this data, and from what.

use groundswell_dataset::{GraphOrigin, Summary};
use groundswell_study::{FeatureSet, Part, RANDOM, Study};
use maud::{Markup, html};

use super::{backtest, beyond_speed, card, first_posts, information, reason};
use crate::added_groups;
use crate::numbers::{count, counted, date, percent, range, score, share};

pub fn answer(study: &Study, trend_finding: Option<Markup>) -> Markup {
    let failed_backtest = study.skipped.iter().find(|skipped| skipped.part == Part::Backtest);
    html! {
        p.topic { "Groundswell report" }
        h1 { "Do a hashtag’s " (first_posts(study)) " tell whether it will go viral?" }
        @if let (Some(chance), Some((_, all))) = (study.feature_sets.get(RANDOM), study.paper_set()) {
            p.verdict { (verdict(all, chance)) }
            p.lead { (population(study)) " " (picks(all)) }
            p { (ranking(study, all, chance)) }
        } @else {
            p.lead { (population(study)) }
        }
        @if let Some(summary) = &study.summary { p.note { (basis(summary)) } }
        @for leak in &study.leaks { p { (added_groups::leak(leak)) } }
        div.findings {
            @if let Some(finding) = trend_finding { (card("#trend-skill", "Trends", finding)) }
            @if let Some(backtest) = &study.backtest {
                (card("#backtest", "Forward in time", backtest::finding(backtest)))
            }
            @if let Some(skipped) = failed_backtest {
                (card("#method", "Forward in time", html! { "Not tested: " (reason(skipped)) }))
            }
            @if let Some(gain) = &study.information_gain {
                (card("#information-gain", "What matters most", information::finding(gain)))
            }
            @for (letter, topic) in [('K', "Communities"), ('U', "Your columns")] {
                @let gains = added_groups::gains(study, letter);
                @if !gains.is_empty() { (card("#feature-sets", topic, html! { (gains.join(" ")) })) }
            }
            @if let Some(findings) = &study.beyond_speed {
                (card("#beyond-speed", "Conductance", beyond_speed::finding(findings)))
            }
        }
    }
}

/// Which graph was used, and whether the thresholds were chosen from the data.
fn basis(summary: &Summary) -> Markup {
    html! {
        @match summary.graph_origin {
            GraphOrigin::Follows => "The graph is that of the follows that were given.",
            GraphOrigin::Posts { until_micros } => {
                "The graph comes from the posts: whoever reposted or mentioned a user up to " (date(until_micros))
                ", the first third of their time span, follows them. Only hashtags that reached "
                (counted(summary.settings.predict_at, "post")) " after that are studied."
            }
            GraphOrigin::None => "There is no graph, so the network and conductance features are left out.",
        }
        @if summary.thresholds_chosen { " The thresholds and the horizon were chosen to suit the data." }
    }
}

/// The verdict rests on the set of all features: the best of many sets would owe something to luck.
fn verdict(all: &FeatureSet, chance: &FeatureSet) -> String {
    let beats_chance = all.auc > chance.auc_interval.high && all.auc_interval.low > chance.auc;
    match all.auc / chance.auc {
        _ if !beats_chance => "Not clearly. The paper’s features do no better here than luck might.".into(),
        lift if lift < 1.5 => format!("A little: {} better than chance.", percent(lift - 1.0)),
        lift => format!("Yes: {lift:.1} times as well as chance."),
    }
}

fn population(study: &Study) -> String {
    let (rows, viral) = (counted(study.rows, "hashtag"), count(study.viral));
    let viral_share = percent(share(study.viral, study.rows));
    match study.summary.as_ref().map(|summary| &summary.settings) {
        Some(settings) => format!(
            "Of {rows} that reached {}, {viral} ({viral_share}) went viral, with {} or more.",
            counted(settings.predict_at, "post"),
            count(settings.viral_at)
        ),
        None => format!("Of {rows}, {viral} ({viral_share}) went viral."),
    }
}

fn picks(all: &FeatureSet) -> String {
    let outcome = if all.recall > 0.0 {
        format!(
            "catches {} of the viral ones, and {} of its picks are right",
            percent(all.recall),
            percent(all.precision)
        )
    } else {
        "catches none of the viral ones".into()
    };
    format!(
        "Tested on hashtags that it had not seen, a random forest with all of the paper’s features {outcome}."
    )
}

fn ranking(study: &Study, all: &FeatureSet, chance: &FeatureSet) -> Markup {
    html! {
        "Its AUC, a score for putting viral hashtags first, is " b { (score(all.auc)) } " (95% interval "
        (range(all.auc_interval)) "). Guessing scores " (score(chance.auc)) ", "
        @if let Some(evolution) = study.feature_sets.get("E") {
            "early growth alone " (score(evolution.auc)) ", "
        }
        "and a perfect ranking 1."
    }
}
