//! Wording that several sections share.

use groundswell_study::{Skipped, Study};
use maud::{Markup, html};

use crate::numbers::counted;

/// Such as "first 50 posts". A lone features.csv does not say how many.
pub(super) fn first_posts(study: &Study) -> String {
    let posts = study.summary.as_ref().map(|summary| counted(summary.settings.predict_at, "post"));
    format!("first {}", posts.as_deref().unwrap_or("posts"))
}

/// Why a part was skipped, with each option that it names kept on one line.
pub(super) fn reason(skipped: &Skipped) -> Markup {
    html! {
        @for word in skipped.reason.split_inclusive(' ') {
            @if word.starts_with("--") { span.option { (word) } } @else { (word.replace('`', "")) }
        }
        "."
    }
}
