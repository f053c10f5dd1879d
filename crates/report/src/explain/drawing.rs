//! The drawing of who exposed whom. Adopters stand in order of adoption, which spreads them evenly however bursty
//! their times are. Like a chart it is placed in percentages, so it fills any width.

use groundswell_explain::{Evidence, Spread};
use maud::{Markup, html};

use super::layout::{Node, layout_nodes, linked};
use crate::chart::{Scale, colour_of};
use crate::numbers::{count, counted};

/// The size of a leader's badge, in percent of the drawing on a phone.
const BADGE_WIDTH: f64 = 7.0;
const BADGE_HEIGHT: f64 = 4.5;
/// With no more dots than this, the drawing is lower and its dots are larger.
const FEW_NODES: usize = 60;

struct Dot {
    x: f64,
    y: f64,
    /// The index of the nearest leader up its chain of exposures, itself included.
    branch: Option<usize>,
    is_leader: bool,
}

/// `leaders` are the ranks of the adopters who get a badge and a colour.
pub fn drawing(spread: &Spread, leaders: &[usize]) -> Markup {
    let (nodes, scale) = (layout_nodes(spread), Scale::posts(&[1, spread.adopters.len() as u32]));
    let dots = place(&nodes, leaders, &scale);
    let colour = |dot: &Dot| dot.branch.map_or("grey", colour_of);
    let at = |place: f64| format!("{place:.2}%");
    let evidence = |node: &Node| spread.adopters[node.rank].exposure.map(|exposure| exposure.evidence);
    // Lines are dashed only to tell the weaker evidence from the stronger.
    let has = |wanted: fn(Evidence) -> bool| nodes.iter().filter_map(evidence).any(wanted);
    let is_mixed = has(|it| it == Evidence::Follow) && has(|it| it != Evidence::Follow);
    let is_sparse = nodes.len() <= FEW_NODES;
    html! {
        figure {
            h3 { "The paths from adopter to adopter" }
            div.plot.exposures.sparse[is_sparse] { svg role="img" aria-label="Who exposed whom, in order of adoption" {
                @for (tick, label) in &scale.ticks {
                    @let x = at(scale.place(*tick));
                    line.grid x1=(x) x2=(x) y1="0" y2="100%" {}
                    text x=(x) y="100%" dy="1.7em" text-anchor="middle" { (label) }
                }
                svg viewBox="0 0 100 100" preserveAspectRatio="none" {
                    @for (node, to) in nodes.iter().zip(&dots) {
                        @if let Some(from) = node.parent.map(|parent| &dots[parent]) {
                            path.(colour(from)).weak[is_mixed && evidence(node) == Some(Evidence::Follow)] d=(curve(from, to)) {}
                        }
                    }
                }
                @for (node, dot) in nodes.iter().zip(&dots).filter(|(_, dot)| !dot.is_leader) {
                    @let adopter = &spread.adopters[node.rank];
                    circle.(colour(dot)) cx=(at(dot.x)) cy=(at(dot.y)) r=(radius(adopter.exposed, is_sparse)) {
                        title { (adopter.name()) ", who exposed " (count(adopter.exposed)) }
                    }
                }
                @for (leader, dot) in dots.iter().filter_map(|dot| Some((dot.branch.filter(|_| dot.is_leader)?, dot))) {
                    g.leader.(colour(dot)) {
                        circle cx=(at(dot.x)) cy=(at(dot.y)) r="9" {}
                        text x=(at(dot.x)) y=(at(dot.y)) dy="0.35em" text-anchor="middle" { (leader + 1) }
                    }
                }
            } }
            p.x-title { "Adopter number, in order of first post" }
            figcaption {
                "Each dot is an adopter, joined to the earlier one whom they are traced to"
                @if is_mixed { " by a repost or a mention (solid) or by a follow (dotted)" }
                ". Larger dots exposed more. Numbers are those of the table below, and colours mark who is "
                "downstream of each. " (left_out(spread, nodes.len()))
            }
        }
    }
}

fn place(nodes: &[Node], leaders: &[usize], scale: &Scale) -> Vec<Dot> {
    let mut dots: Vec<Dot> = Vec::new();
    for node in nodes {
        let leader = leaders.iter().position(|&rank| rank == node.rank);
        let (x, wanted) = (scale.place(node.rank as f64 + 1.0), 100.0 * node.height);
        let y = if leader.is_some() { free_height(x, wanted, &dots) } else { wanted };
        let branch = leader.or(node.parent.and_then(|parent| dots[parent].branch));
        dots.push(Dot { x, y, branch, is_leader: leader.is_some() });
    }
    dots
}

/// The height nearest to `wanted` at which a badge overlaps none of those placed so far.
fn free_height(x: f64, wanted: f64, placed: &[Dot]) -> f64 {
    let is_free = |&y: &f64| {
        let overlaps = |other: &Dot| (other.x - x).abs() < BADGE_WIDTH && (other.y - y).abs() < BADGE_HEIGHT;
        (0.0..=100.0).contains(&y) && !placed.iter().any(|dot| dot.is_leader && overlaps(dot))
    };
    let mut nearby = (0..100).flat_map(|shift| [wanted + f64::from(shift), wanted - f64::from(shift)]);
    nearby.find(is_free).unwrap_or(wanted)
}

/// An SVG path that leaves the earlier adopter steeply, and arrives level.
fn curve(from: &Dot, to: &Dot) -> String {
    let bend = from.x + (to.x - from.x) / 5.0;
    format!("M{:.2} {:.2}Q{bend:.2} {y:.2} {:.2} {y:.2}", from.x, from.y, to.x, y = to.y)
}

fn radius(exposed: u32, is_sparse: bool) -> String {
    let least = if is_sparse { 3.0 } else { 1.7 };
    format!("{:.1}", (least + 0.6 * f64::from(exposed).ln_1p()).min(6.0))
}

/// Says which adopters the drawing leaves out.
fn left_out(spread: &Spread, drawn: usize) -> String {
    let linked = linked(spread).len();
    let sample = (drawn < linked).then(|| {
        format!(
            "Of the {} with a link, {} are drawn: those who exposed the most, an even sample of the rest, and the \
             chains that led to them. ",
            counted(linked, "adopter"),
            count(drawn)
        )
    });
    let alone = spread.adopters.len() - linked;
    let alone = (alone > 0).then(|| format!("Not drawn: {} without any link.", counted(alone, "adopter")));
    sample.into_iter().chain(alone).collect()
}
