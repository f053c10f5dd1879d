//! Chooses the adopters to draw, and gives each a row.
//!
//! Each tree of exposures gets a band of rows, one for each leaf, and divides it among its branches. Earlier
//! branches lie further out, on alternate sides, so lines that run forward in time do not cross.

use std::collections::BTreeSet;

use groundswell_explain::Spread;

use super::words::evenly;

/// More dots than this run together at the width of a phone.
const MAX_DRAWN: usize = 450;
/// The adopters who exposed the most are drawn before any sample of the others.
const LEADERS_DRAWN: usize = 15;
/// Of a leader's chain of exposures, no more than this is drawn.
const LONGEST_CHAIN: usize = 20;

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
pub fn lay_out(spread: &Spread) -> Vec<Node> {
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
        let chain =
            |rank| std::iter::successors(Some(rank), |&rank| source(spread, rank)).take(LONGEST_CHAIN);
        BTreeSet::from_iter(leaders.iter().copied().chain(sampled).flat_map(chain))
    };
    let mut sizes =
        std::iter::successors(Some(MAX_DRAWN), |size| Some(size * 9 / 10).filter(|&size| size > 0));
    let fitting = sizes.find_map(|size| Some(with_sample(size)).filter(|drawn| drawn.len() <= MAX_DRAWN));
    fitting.unwrap_or_else(|| with_sample(0))
}

/// The height of each node of a forest, in which parents come before their children.
fn heights(parents: &[Option<usize>]) -> Vec<f64> {
    let mut rows = vec![0; parents.len()];
    for (node, parent) in parents.iter().enumerate().rev() {
        rows[node] = rows[node].max(1);
        parent.iter().for_each(|&parent| rows[parent] += rows[node]);
    }
    // Each node's band, and the part of it that its children have not taken yet.
    let (mut bands, mut free, mut all_rows) = (Vec::new(), Vec::<std::ops::Range<usize>>::new(), 0);
    for (node, parent) in parents.iter().enumerate() {
        let start = match *parent {
            None => all_rows,
            Some(parent) => {
                let (band, free): (&std::ops::Range<usize>, _) = (&bands[parent], &mut free[parent]);
                if free.start - band.start <= band.end - free.end {
                    free.start += rows[node];
                    free.start - rows[node]
                } else {
                    free.end -= rows[node];
                    free.end
                }
            }
        };
        all_rows = all_rows.max(start + rows[node]);
        bands.push(start..start + rows[node]);
        free.push(start..start + rows[node]);
    }
    // A parent lies level with its last child, which is the innermost.
    let mut heights = vec![None; parents.len()];
    for (node, parent) in parents.iter().enumerate().rev() {
        let height = *heights[node].get_or_insert((bands[node].start as f64 + 0.5) / all_rows as f64);
        parent.iter().for_each(|&parent| heights[parent] = heights[parent].or(Some(height)));
    }
    heights.into_iter().flatten().collect()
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
