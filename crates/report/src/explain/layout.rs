//! Chooses the adopters to draw, and gives each a row.
//!
//! Each tree of exposures gets a band of rows, one for each leaf, and divides it among its branches. Earlier
//! branches lie further out, on alternate sides, so lines that run forward in time do not cross.

use std::collections::BTreeSet;
use std::iter::successors;
use std::ops::Range;

use groundswell_explain::Spread;

use super::words::evenly;

/// More dots than this run together at the width of a phone.
const MAX_DRAWN: usize = 450;
/// The adopters who exposed the most are drawn before any sample of the others.
const LEADERS_DRAWN: usize = 15;
/// Of a leader's chain of exposures, no more than this is drawn.
const MAX_CHAIN_DRAWN: usize = 20;

/// An adopter in the drawing.
pub struct Node {
    pub rank: usize,
    /// The index of the node that exposed it, which is lower than its own.
    pub parent: Option<usize>,
    /// From 0 to 1.
    pub height: f64,
}

/// The adopters who exposed or were exposed.
pub fn linked(spread: &Spread) -> Vec<usize> {
    let is_linked =
        |&rank: &usize| spread.adopters[rank].exposure.is_some() || spread.adopters[rank].exposed > 0;
    (0..spread.adopters.len()).filter(is_linked).collect()
}

/// The nodes, in order of adoption.
pub fn layout_nodes(spread: &Spread) -> Vec<Node> {
    let ranks = Vec::from_iter(sample(spread));
    let parent = |&rank: &usize| ranks.binary_search(&source(spread, rank)?).ok();
    let parents = Vec::from_iter(ranks.iter().map(parent));
    let nodes = ranks.iter().zip(&parents).zip(heights(&parents));
    nodes.map(|((&rank, &parent), height)| Node { rank, parent, height }).collect()
}

fn source(spread: &Spread, rank: usize) -> Option<usize> {
    Some(spread.adopters[rank].exposure?.by as usize)
}

/// The leaders, and as large a sample of the others as fits, evenly spaced in order of adoption. Each comes with the
/// chain that led to them, so a branch's size in the drawing follows its real size.
fn sample(spread: &Spread) -> BTreeSet<usize> {
    let (linked, leaders) = (linked(spread), spread.leaders(LEADERS_DRAWN, |adopter| adopter.exposed));
    if linked.len() <= MAX_DRAWN {
        return linked.into_iter().collect();
    }
    let exposed = Vec::from_iter(linked.into_iter().filter(|&rank| source(spread, rank).is_some()));
    let with_sample = |size: usize| {
        let sampled = evenly(exposed.len(), size).map(|index| exposed[index]);
        let chain = |rank| successors(Some(rank), |&rank| source(spread, rank)).take(MAX_CHAIN_DRAWN);
        BTreeSet::from_iter(leaders.iter().copied().chain(sampled).flat_map(chain))
    };
    let mut sizes = successors(Some(MAX_DRAWN), |size| Some(size * 9 / 10).filter(|&size| size > 0));
    let fitting = sizes.find_map(|size| Some(with_sample(size)).filter(|drawn| drawn.len() <= MAX_DRAWN));
    fitting.unwrap_or_else(|| with_sample(0))
}

/// The height of each node of a forest, in which parents come before their children.
fn heights(parents: &[Option<usize>]) -> Vec<f64> {
    let bands = bands(parents);
    let all_rows = bands.iter().map(|band| band.end).max().unwrap_or(1) as f64;
    // A leaf lies in the middle of its row, and a parent lies level with its last child, which is the innermost.
    let mut heights = vec![None; parents.len()];
    for (node, &parent) in parents.iter().enumerate().rev() {
        let height = *heights[node].get_or_insert((bands[node].start as f64 + 0.5) / all_rows);
        if let Some(parent) = parent {
            heights[parent].get_or_insert(height);
        }
    }
    heights.into_iter().flatten().collect()
}

/// The rows of each node's subtree, one for each leaf.
fn bands(parents: &[Option<usize>]) -> Vec<Range<usize>> {
    let mut leaves = vec![0; parents.len()];
    for (node, &parent) in parents.iter().enumerate().rev() {
        leaves[node] = leaves[node].max(1);
        if let Some(parent) = parent {
            leaves[parent] += leaves[node];
        }
    }
    let mut bands: Vec<Range<usize>> = Vec::new();
    // The part of each node's band that its children have not taken yet.
    let mut free: Vec<Range<usize>> = Vec::new();
    let mut all_rows = 0;
    for (&parent, rows) in parents.iter().zip(leaves) {
        let start = match parent {
            None => all_rows,
            Some(parent) => take_rows(&bands[parent], &mut free[parent], rows),
        };
        all_rows = all_rows.max(start + rows);
        bands.push(start..start + rows);
        free.push(start..start + rows);
    }
    bands
}

/// Takes rows from the side of a band that has given fewer so far, and returns the first of them.
fn take_rows(band: &Range<usize>, free: &mut Range<usize>, rows: usize) -> usize {
    if free.start - band.start <= band.end - free.end {
        free.start += rows;
        free.start - rows
    } else {
        free.end -= rows;
        free.end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn earlier_branches_lie_further_out() {
        let parents = [None, Some(0), Some(0), Some(1), None, Some(0), Some(1), Some(4)];
        let rows = heights(&parents).into_iter().map(|height| (height * 5.0) as usize);
        assert_eq!(Vec::from_iter(rows), [2, 1, 3, 0, 4, 2, 1, 4]);
    }
}
