//! Where a hashtag's adopters are.

use groundswell_explain::Spread;
use maud::{Markup, html};

use super::time_axis::TimeAxis;
use super::words::{after_start, part_of};
use crate::chart::{COLOURS, Chart, Scale, Series, bar, colour_of};
use crate::numbers::{count, percent, share};

const MAX_LISTED: usize = 10;

pub fn finding(spread: &Spread) -> String {
    let Some(largest) = spread.geographies.first() else {
        return "Not known: none of its adopters has a geography.".into();
    };
    format!(
        "It reached {} {}. {} has {} of the adopters whose geography is known, and {} of all such users.",
        count(spread.geographies.len()),
        if spread.geographies.len() == 1 { "geography" } else { "geographies" },
        largest.name,
        part_of(largest.adopters as usize, adopters_with_geography(spread)),
        percent(largest.share_of_users),
    )
}

pub fn body(spread: &Spread) -> Markup {
    html! {
        p {
            (finding(spread))
            @if spread.geographies.is_empty() {
                " Geographies come from " code.option { "--users" } ", or from time zones and coordinates in the posts."
            } @else {
                " The geography of " (part_of(adopters_with_geography(spread), spread.adopters.len())) " of its adopters is known."
            }
        }
        @if !spread.geographies.is_empty() {
            div.pair { (largest(spread)) @if spread.adopters.len() > 1 { (over_time(spread)) } }
        }
    }
}

fn adopters_with_geography(spread: &Spread) -> usize {
    spread.geographies.iter().map(|geography| geography.adopters as usize).sum()
}

fn largest(spread: &Spread) -> Markup {
    let listed = &spread.geographies[..spread.geographies.len().min(MAX_LISTED)];
    let total = adopters_with_geography(spread);
    let shares = listed.iter().flat_map(|it| [share(it.adopters as usize, total), it.share_of_users]);
    let most = shares.fold(0.0, f64::max);
    html! {
        figure {
            h3 { "Geographies with the most adopters" }
            table.bars {
                thead { tr { th { "Geography" } th.graphic {} th { "Adopters" } th { "Reached after" } } }
                @for (index, geography) in listed.iter().enumerate() {
                    tr {
                        th.name scope="row" { bdi { (geography.name) } }
                        (bar(
                            colour_of(index),
                            share(geography.adopters as usize, total) / most,
                            Some(geography.share_of_users / most),
                        ))
                        td { (count(geography.adopters)) }
                        td { (after_start(spread, geography.reached_at)) }
                    }
                }
            }
            figcaption { "A bar would end at the dotted line if the adopters were spread as all users are." }
        }
    }
}

fn over_time(spread: &Spread) -> Markup {
    let axis = TimeAxis::new(spread.began_at(), spread.adopters[spread.adopters.len() - 1].adopted_at);
    let series = spread.geographies.iter().zip(COLOURS).map(|(geography, colour)| {
        let adopters =
            spread.adopters.iter().filter(|adopter| adopter.geography.as_ref() == Some(&geography.name));
        let times = Vec::from_iter(adopters.map(|adopter| adopter.adopted_at));
        Series::new(
            &geography.name,
            colour,
            axis.steps(times.len(), |index| (times[index], index as u32 + 1)),
        )
    });
    let chart = Chart {
        title: "When each of the largest took it up",
        x_title: &axis.title("its first post"),
        y_title: "Adopters so far",
        x: axis.scale(),
        y: Scale::posts(&[0, spread.geographies[0].adopters]),
        series: series.collect(),
    };
    chart.figure("Each line ends at the geography’s last new adopter.")
}
