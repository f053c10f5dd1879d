//! A hashtag's conductance, beside that of viral and other hashtags.

use groundswell_dataset::{GraphOrigin, Summary};
use groundswell_explain::{Comparison, Conductance, Explanation, NoConductance, Peers, Spread};
use maud::{Markup, html};

use super::words::{evenly, part_of};
use crate::chart::{Series, conductance_chart};
use crate::numbers::{count, counted, date, listed, score};

const CURVE_POINTS: usize = 300;

pub fn finding(spread: &Spread, explanation: &Explanation) -> String {
    let conductance = match &spread.conductance {
        Ok(conductance) => conductance,
        Err(cause) => return format!("Not known: {}.", why_no_conductance(*cause, spread, explanation)),
    };
    let Some(comparison) = &conductance.comparison else {
        let last = score(conductance.by_post[spread.posts.len() - 1]);
        return format!(
            "It ended at {last}. There is nothing to compare it with, since {}.",
            why_no_comparison(spread, explanation)
        );
    };
    let posts = comparison.posts[comparison.posts.len() - 1];
    let medians = groups(comparison).map(|(name, _, peers)| {
        format!(
            "{} for {} hashtags",
            score(peers.quartiles[peers.quartiles.len() - 1].median),
            name.to_lowercase()
        )
    });
    format!(
        "After {} it was {}. The median is {}.",
        counted(posts, "post"),
        score(conductance.by_post[posts as usize - 1]),
        listed(&Vec::from_iter(medians))
    )
}

pub fn body(spread: &Spread, explanation: &Explanation) -> Markup {
    let Ok(conductance) = &spread.conductance else {
        return html! { p { (finding(spread, explanation)) } };
    };
    html! {
        p {
            "Conductance is the share of the adopters’ follower links that lead to people who have not adopted "
            "yet. The lower it is, the more the hashtag has stayed among people who follow each other. "
            (finding(spread, explanation)) " "
            @if let Some(comparison) = &conductance.comparison { (rank_among_peers(comparison)) }
        }
        p.note {
            "The graph has " (part_of(conductance.adopters_in_graph, spread.adopters.len())) " of its adopters. "
            @if let GraphOrigin::Posts { until_micros } = explanation.summary.graph_origin {
                "It comes from the posts: whoever reposted or mentioned a user up to " (date(until_micros))
                " follows them."
            }
        }
        div.pair {
            @if let Some(comparison) = &conductance.comparison { (beside_others(spread, conductance, comparison)) }
            @if spread.posts.len() > 1 { (whole_life(spread, conductance)) }
        }
    }
}

fn why_no_comparison(spread: &Spread, explanation: &Explanation) -> String {
    let Summary { settings, curve_posts, .. } = &explanation.summary;
    // A comparison needs two points of the curve.
    let has_two_points = curve_posts.get(1).is_some_and(|&second| second as usize <= spread.posts.len());
    if has_two_points {
        format!("too few other hashtags reach {}", counted(settings.predict_at, "post"))
    } else {
        "it has too few posts".into()
    }
}

fn why_no_conductance(cause: NoConductance, spread: &Spread, explanation: &Explanation) -> String {
    let graph = if explanation.has_follows() { "the graph" } else { "the graph made from the early posts" };
    match cause {
        NoConductance::NoGraph => "no follows were given, and the early posts give no graph".into(),
        NoConductance::GraphLooksAhead => {
            "no follows were given, and the hashtag began among the early posts that stand in for them".into()
        }
        NoConductance::TooFewInGraph(known) => {
            format!("{graph} has only {} of its {}", count(known), counted(spread.adopters.len(), "adopter"))
        }
        NoConductance::NoFollowers => format!("none of its adopters has a follower in {graph}"),
    }
}

/// The groups that it is compared with, each with its name and its colour.
fn groups(comparison: &Comparison) -> impl Iterator<Item = (&'static str, &'static str, &Peers)> {
    let groups = [("Viral", "red", &comparison.viral), ("Other", "blue", &comparison.others)];
    groups.into_iter().filter_map(|(name, colour, peers)| Some((name, colour, peers.as_ref()?)))
}

/// Where it stands in each group, and whether conductance tells the groups apart at all.
fn rank_among_peers(comparison: &Comparison) -> String {
    let places = groups(comparison).map(|(name, _, &Peers { count: all, below, above, .. })| {
        let (side, others) = if below >= above { ("above", below) } else { ("below", above) };
        format!("{side} {} of the {} {} hashtags", count(others), count(all), name.to_lowercase())
    });
    let last = |peers: &Option<Peers>| peers.as_ref()?.quartiles.last().copied();
    let are_alike = last(&comparison.viral).zip(last(&comparison.others)).is_some_and(|(viral, others)| {
        (others.lower..=others.upper).contains(&viral.median)
            || (viral.lower..=viral.upper).contains(&others.median)
    });
    let caveat = " The two groups overlap widely, so here conductance says little about going viral.";
    format!("That put it {}.{}", listed(&Vec::from_iter(places)), if are_alike { caveat } else { "" })
}

fn beside_others(spread: &Spread, conductance: &Conductance, comparison: &Comparison) -> Markup {
    let of_peers = |(name, colour, peers): (&str, &str, &Peers)| {
        let name = format!("{name} hashtags ({})", count(peers.count));
        Series::of_quartiles(&name, colour, &comparison.posts, &peers.quartiles)
    };
    let mut series = Vec::from_iter(groups(comparison).map(of_peers));
    let own = comparison.posts.iter().map(|&post| (post.into(), conductance.by_post[post as usize - 1]));
    series.push(Series::new(&spread.hashtag, "ink bold", own));
    conductance_chart("Its first posts, beside other hashtags’", &comparison.posts, series)
        .figure("Coloured lines are medians; bands hold the middle half of the hashtags.")
}

fn whole_life(spread: &Spread, conductance: &Conductance) -> Markup {
    let points =
        evenly(spread.posts.len(), CURVE_POINTS).map(|post| (post as f64 + 1.0, conductance.by_post[post]));
    let series = vec![Series::new("", "ink bold", points)];
    conductance_chart("All of its posts", &[1, spread.posts.len() as u32], series).figure(
        "It tends to fall as any hashtag grows. A rise means new adopters whose followers had mostly not adopted.",
    )
}
