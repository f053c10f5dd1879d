//! The top of the page: the verdict, what limits it, and the other findings in a few sentences each.

use groundswell_dataset::{GraphOrigin, Summary};
use groundswell_study::{Part, Study};
use maud::{Markup, html};

use super::{backtest, beyond_speed, card, feature_sets, first_posts, information, reason};
use crate::export::Exports;
use crate::numbers::{counted, date};
use crate::{added_groups, caveats, verdict};

pub fn answer(study: &Study, trend_finding: Option<Markup>, exports: &mut Exports) -> Markup {
    let failed_backtest = study.skipped.iter().find(|skipped| skipped.part == Part::Backtest);
    let caveats = caveats::all(study);
    html! {
        p.topic { "Groundswell report" }
        h1 { "Do a hashtag’s " (first_posts(study)) " tell whether it will take off?" }
        p.verdict { (verdict::of(study)) }
        @if let Some(backtest) = &study.backtest { p.lead { (backtest::finding(backtest)) } }
        @if let Some(skipped) = failed_backtest {
            p.lead { "Nothing could be tested forward in time: " (reason(skipped)) }
        }
        p.note {
            "AUC here is the area under the curve of precision and recall, and not under the ROC curve. A perfect "
            "ranking scores 1, and guessing scores the share of hashtags that succeed, not 0.5. "
            @if let Some(summary) = &study.summary { (basis(summary)) }
        }
        @if !caveats.is_empty() {
            ul.caveats { @for caveat in caveats { li { b { (caveat.topic) "." } " " (caveat.text) } } }
        }
        div.pair {
            @if let Some(backtest) = &study.backtest { (backtest::figure(backtest, exports)) }
            @if let Some(figure) = feature_sets::figure(study, exports) { (figure) }
        }
        div.findings {
            @if let Some(finding) = feature_sets::finding(study) {
                (card("#feature-sets", "The paper’s protocol", finding))
            }
            @if let Some(findings) = &study.beyond_speed {
                (card("#beyond-speed", "Conductance", beyond_speed::finding(study, findings)))
            }
            @for (letter, topic) in [('K', "Communities"), ('U', "Your columns")] {
                @let gains = added_groups::gains(study, letter);
                @if !gains.is_empty() { (card("#feature-sets", topic, html! { (gains.join(" ")) })) }
            }
            @if let Some(gain) = &study.information_gain {
                (card("#information-gain", "The best single feature", information::finding(gain)))
            }
            @if let Some(finding) = trend_finding { (card("#trend-skill", "Trends", finding)) }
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
