//! A hashtag's posts and adopters over time.

use groundswell_core::{Micros, SECOND, length_in_words, time_in_words};
use groundswell_explain::Spread;
use maud::{Markup, html};

use super::time_axis::{DAY, HOUR, MINUTE, TimeAxis};
use super::words::{length, part_of};
use crate::chart::{Chart, Scale, Series};
use crate::numbers::{count, counted};
use crate::page::tiles;

/// The lengths of time that posts may be counted in.
const BIN_LENGTHS: [Micros; 11] =
    [SECOND, 10 * SECOND, MINUTE, 10 * MINUTE, HOUR, 3 * HOUR, 12 * HOUR, DAY, 7 * DAY, 30 * DAY, 365 * DAY];
const MAX_BINS: Micros = 150;
/// The chart of the pace may leave out one in this many posts at each end, since a few outliers may lie years away.
const OUTLIERS_ONE_IN: usize = 40;

pub fn body(spread: &Spread) -> Markup {
    let posts = spread.posts.len();
    if spread.began_at() == spread.ended_at() {
        return html! { p { "All of its posts have the same time, " (time_in_words(spread.began_at())) "." } };
    }
    let (half, from) = shortest_half(spread);
    let figures = [
        (count(posts), "posts"),
        (count(spread.adopters.len()), "adopters"),
        (part_of(spread.reposts(), posts), "reposts"),
        (length(spread.ended_at() - spread.began_at()), "from first to last"),
    ];
    // Data without any repost may simply not record them.
    let figures = figures.into_iter().filter(|(_, noun)| *noun != "reposts" || spread.reposts() > 0);
    html! {
        p {
            "Its first post came at " (time_in_words(spread.began_at())) ". "
            @if half == 0 {
                "Half of its posts have the same time, " (time_in_words(from)) "."
            } @else {
                "Half of its posts came within " b { (length(half)) } " from " (time_in_words(from)) "."
            }
        }
        (tiles(&Vec::from_iter(figures)))
        div.pair { (totals(spread)) (pace(spread)) }
    }
}

/// The length and the start of the shortest time that holds half of the posts.
fn shortest_half(spread: &Spread) -> (Micros, Micros) {
    let halves = spread.posts.windows(spread.posts.len().div_ceil(2).max(2));
    halves.map(|half| (half[half.len() - 1].time - half[0].time, half[0].time)).min().unwrap_or_default()
}

fn totals(spread: &Spread) -> Markup {
    let axis = TimeAxis::new(spread.began_at(), spread.ended_at());
    let adopters = Vec::from_iter(spread.adopters_by_post());
    let curve = |total: &dyn Fn(usize) -> u32| {
        axis.steps(spread.posts.len(), |it| (spread.posts[it].time, total(it)))
    };
    let chart = Chart {
        title: "Its whole life",
        x_title: &axis.title("its first post"),
        y_title: "Total so far",
        x: axis.scale(),
        y: Scale::posts(&[0, spread.posts.len() as u32]),
        series: vec![
            Series::new("Posts", "red bold", curve(&|post| post as u32 + 1)),
            Series::new("Adopters", "blue bold", curve(&|post| adopters[post])),
        ],
    };
    chart.figure("The gap between the lines is posts by accounts that had used the hashtag before.")
}

/// The times of the first post and the last, without a few at either end that lie far from the rest.
fn main_period(spread: &Spread) -> (Micros, Micros) {
    let outliers = spread.posts.len() / OUTLIERS_ONE_IN;
    let (first, last) = (spread.posts[outliers].time, spread.posts[spread.posts.len() - 1 - outliers].time);
    let unless_far =
        |end: Micros, inner: Micros| if (end - inner).abs() > (last - first) / 2 { inner } else { end };
    (unless_far(spread.began_at(), first), unless_far(spread.ended_at(), last))
}

/// The length of the bins that the posts from `first` to `last` are counted in.
fn bin_length(spread: &Spread, first: Micros, last: Micros) -> Micros {
    // Where times are whole days, shorter bins would show gaps that are not there.
    let divides_all_times = |step: &Micros| spread.posts.iter().all(|post| (post.time - first) % step == 0);
    let resolution =
        BIN_LENGTHS.into_iter().filter(|step| *step <= DAY).rfind(divides_all_times).unwrap_or(0);
    let fits = |&step: &Micros| step >= resolution && (last - first) / step < MAX_BINS;
    BIN_LENGTHS.into_iter().find(fits).unwrap_or((last - first) / MAX_BINS + 1)
}

fn pace(spread: &Spread) -> Markup {
    let (first, last) = main_period(spread);
    let step = bin_length(spread, first, last);
    let mut counts = vec![0; ((last - first) / step + 1) as usize];
    for post in spread.posts.iter().filter(|post| post.time >= first) {
        if let Some(count) = counts.get_mut(((post.time - first) / step) as usize) {
            *count += 1;
        }
    }
    let axis = TimeAxis::new(first, first + step * counts.len() as Micros);
    let corners = (0..).zip(&counts).flat_map(|(index, &count): (Micros, &u32)| {
        [index, index + 1].map(|edge| (axis.place(first + edge * step), f64::from(count)))
    });
    let series = Series::new("", "red", corners);
    let chart = Chart {
        title: "Its pace",
        x_title: &axis.title(&time_in_words(first)),
        y_title: &format!("Posts in each {}", length_in_words(step).trim_start_matches("1 ")),
        x: axis.scale(),
        y: Scale::posts(&[0, counts.iter().copied().max().unwrap_or(1)]),
        series: vec![Series { band: series.points.iter().map(|point| (0.0, point.1)).collect(), ..series }],
    };
    chart.figure(&match spread.posts.len() - counts.iter().sum::<u32>() as usize {
        0 => "All of its posts are shown.".into(),
        left_out => format!("Not shown: {} before or after this period.", counted(left_out, "post")),
    })
}
