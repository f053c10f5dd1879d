//! A hashtag's posts and adopters over time.

use groundswell_core::{Micros, SECOND, length_in_words, time_in_words};
use groundswell_explain::Spread;
use maud::{Markup, html};

use super::words::{YEAR, evenly, length, part_of};
use crate::chart::{Chart, Scale, Series};
use crate::numbers::{count, counted};

const MINUTE: Micros = 60 * SECOND;
const HOUR: Micros = 60 * MINUTE;
const DAY: Micros = 24 * HOUR;

/// The lengths of time that posts may be counted in.
const STEPS: [Micros; 11] =
    [SECOND, 10 * SECOND, MINUTE, 10 * MINUTE, HOUR, 3 * HOUR, 12 * HOUR, DAY, 7 * DAY, 30 * DAY, 365 * DAY];
const MAX_STEPS: Micros = 150;
/// The chart of the pace may leave out one in this many posts at each end, since a few strays may lie years away.
const STRAYS_ONE_IN: usize = 40;
const CURVE_POINTS: usize = 400;

pub fn body(spread: &Spread) -> Markup {
    let posts = spread.posts.len();
    if spread.began_at() == spread.ended_at() {
        return html! { p { "All of its posts have the same time, " (time_in_words(spread.began_at())) "." } };
    }
    let (half, from) = shortest_half(spread);
    let tiles = [
        (count(posts), "posts"),
        (count(spread.adopters.len()), "adopters"),
        (part_of(spread.reposts(), posts), "reposts"),
        (length(spread.ended_at() - spread.began_at()), "from first to last"),
    ];
    // Data without any repost may simply not record them.
    let tiles = tiles.into_iter().filter(|(_, noun)| *noun != "reposts" || spread.reposts() > 0);
    html! {
        p {
            "Its first post came at " (time_in_words(spread.began_at())) ". "
            @if half == 0 {
                "Half of its posts have the same time, " (time_in_words(from)) "."
            } @else {
                "Half of its posts came within " b { (length(half)) } " from " (time_in_words(from)) "."
            }
        }
        dl.tiles { @for (figure, noun) in tiles { div { dt { (noun) } dd { (figure) } } } }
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
    let strays = spread.posts.len() / STRAYS_ONE_IN;
    let (first, last) = (spread.posts[strays].time, spread.posts[spread.posts.len() - 1 - strays].time);
    let unless_far =
        |end: Micros, inner: Micros| if (end - inner).abs() > (last - first) / 2 { inner } else { end };
    (unless_far(spread.began_at(), first), unless_far(spread.ended_at(), last))
}

fn pace(spread: &Spread) -> Markup {
    let (first, last) = main_period(spread);
    // Where times are whole days, shorter steps would show gaps that are not there.
    let is_fine_enough = |step: &Micros| spread.posts.iter().all(|post| (post.time - first) % step == 0);
    let resolution = STEPS.into_iter().filter(|step| *step <= DAY).rfind(is_fine_enough).unwrap_or(0);
    let fits = |&step: &Micros| step >= resolution && (last - first) / step < MAX_STEPS;
    let step = STEPS.into_iter().find(fits).unwrap_or((last - first) / MAX_STEPS + 1);
    let mut counts = vec![0; ((last - first) / step + 1) as usize];
    for post in spread.posts.iter().filter(|post| post.time >= first) {
        counts.get_mut(((post.time - first) / step) as usize).into_iter().for_each(|count| *count += 1);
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

/// A period, in the unit that suits its length.
pub struct TimeAxis {
    start: Micros,
    end: Micros,
    unit: (Micros, &'static str),
}

impl TimeAxis {
    pub fn new(start: Micros, end: Micros) -> Self {
        let units = [(YEAR, "Years"), (DAY, "Days"), (HOUR, "Hours"), (MINUTE, "Minutes")];
        let unit = units.into_iter().find(|(unit, _)| end - start >= 3 * unit);
        Self { start, end, unit: unit.unwrap_or((SECOND, "Seconds")) }
    }

    pub fn title(&self, start: &str) -> String {
        format!("{} since {start}", self.unit.1)
    }

    pub fn scale(&self) -> Scale {
        Scale::linear([0.0, self.place(self.end)])
    }

    /// The corners of a line that rises at each of some events, given the time and the total at each.
    pub fn steps(&self, events: usize, event: impl Fn(usize) -> (Micros, u32)) -> Vec<(f64, f64)> {
        let totals = evenly(events, CURVE_POINTS).map(event);
        let corners = totals.scan(0, |before, (time, total)| {
            Some([std::mem::replace(before, total), total].map(|total| (self.place(time), f64::from(total))))
        });
        corners.flatten().collect()
    }

    fn place(&self, time: Micros) -> f64 {
        (time - self.start) as f64 / self.unit.0 as f64
    }
}
