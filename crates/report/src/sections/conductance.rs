//! Conductance against post number.

use groundswell_study::{ConductanceCurves, HashtagCurve, Quartiles, Study};
use maud::html;

use super::Section;
use crate::caveats;
use crate::chart::{Chart, Scale, Series};
use crate::export::Exports;
use crate::numbers::{count, counted, score};

const COLOURS: [&str; 6] = ["red", "blue", "teal", "amber", "violet", "grey"];

pub fn section(study: &Study, curves: &ConductanceCurves, exports: &mut Exports) -> Section {
    let posts = || curves.posts.iter().map(|&post| f64::from(post));
    let spread = |name: &str, style: &str, quartiles: &[Quartiles]| Series {
        band: quartiles.iter().map(|quartiles| (quartiles.lower, quartiles.upper)).collect(),
        ..Series::new(name, style, posts().zip(quartiles.iter().map(|quartiles| quartiles.median)))
    };
    let single = |(curve, colour): (&HashtagCurve, &str)| {
        let name = format!("{} ({})", curve.hashtag, count(curve.posts));
        Series::new(&name, colour, posts().zip(curve.conductance.iter().map(|&value| value.into())))
    };
    let chart = |title, series: Vec<Series>| Chart {
        title,
        x_title: "Post number",
        y_title: "Conductance",
        x: Scale::posts(&curves.posts),
        y: Scale::linear(series.iter().flat_map(Series::heights)),
        series,
    };
    let classes =
        vec![spread("Viral", "red bold", &curves.viral), spread("Others", "blue bold", &curves.others)];
    let largest = curves.largest.iter().zip(COLOURS).map(single).collect();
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
