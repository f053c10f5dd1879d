//! Conductance against post number.

use groundswell_study::{ConductanceCurves, HashtagCurve, Study};
use maud::html;

use super::Section;
use crate::caveats;
use crate::chart::{Series, colour_of, conductance_chart};
use crate::export::Exports;
use crate::numbers::{count, counted, score};

pub fn section(study: &Study, curves: &ConductanceCurves, exports: &mut Exports) -> Section {
    let single = |(index, curve): (usize, &HashtagCurve)| {
        let points =
            curves.posts.iter().zip(&curve.conductance).map(|(&post, &value)| (post.into(), value.into()));
        Series::new(&format!("{} ({})", curve.hashtag, count(curve.posts)), colour_of(index), points)
    };
    let chart = |title, series| conductance_chart(title, &curves.posts, series);
    let classes = vec![
        Series::of_quartiles("Viral", "red bold", &curves.posts, &curves.viral),
        Series::of_quartiles("Others", "blue bold", &curves.posts, &curves.others),
    ];
    let largest = curves.largest.iter().enumerate().map(single).collect();
    let at_the_end = (curves.posts.last(), curves.viral.last(), curves.others.last());
    let body = html! {
        p {
            "Conductance is the share of the adopters’ follower links that lead to people who have not "
            "adopted yet. It falls while a hashtag circles inside one community, and rises when it breaks "
            "out. "
            @if let (Some(posts), Some(viral), Some(others)) = at_the_end {
                "After " (counted(*posts, "post")) ", the median is " b { (score(viral.median)) }
                " for viral hashtags and " b { (score(others.median)) } " for the others."
            }
            @if caveats::sparse_graph(study).is_some() { " This graph covers too few adopters to read much into that." }
        }
        div.pair {
            (exports.chart("conductance", &chart("Viral hashtags beside the others", classes),
                "Lines are medians; bands hold the middle half of the hashtags."))
            (exports.chart("conductance-largest", &chart("The largest hashtags studied", largest),
                "In brackets, each one’s final number of posts."))
        }
    };
    Section {
        id: "conductance",
        topic: "Conductance",
        title: "Do viral hashtags break out of their community?",
        body,
    }
}
