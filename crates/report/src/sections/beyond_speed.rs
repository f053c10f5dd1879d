//! Whether conductance adds anything beyond speed.

use groundswell_study::{BeyondSpeed, Study};
use maud::{Markup, html};

use super::{Section, by_sign};
use crate::chart::{IntervalRow, interval_rows};
use crate::numbers::{share, signed, signed_range};

pub fn finding(findings: &BeyondSpeed) -> Markup {
    let gain = findings.gain;
    html! {
        "Once a forest knows how fast the posts are coming, conductance "
        b { (by_sign(gain.interval, ["still helps", "makes no clear difference", "makes it worse"])) }
        ": AUC changes by " (signed(gain.value)) " (paired 95% interval " (signed_range(gain.interval)) ")."
    }
}

pub fn section(study: &Study, findings: &BeyondSpeed) -> Section {
    let rows = [
        IntervalRow { name: "E + rates", style: "blue", auc: findings.speed },
        IntervalRow { name: "E + rates + C", style: "amber", auc: findings.with_conductance },
    ];
    let body = html! {
        p { (finding(findings)) }
        p {
            "Conductance’s trends divide by the time that the last few posts took, so they may help merely "
            "by revealing speed. Here both forests are given the posting rates over the same windows, and "
            "only one has conductance."
        }
        figure {
            (interval_rows("Features", &rows, share(study.viral, study.rows)))
            figcaption {
                "The dotted line is chance. Both forests met the same folds and resamples, so judge by the "
                "paired interval, not by whether these two overlap."
            }
        }
    };
    Section {
        id: "beyond-speed",
        topic: "Beyond speed",
        title: "Is conductance more than speed in disguise?",
        body,
    }
}
