//! Converts smartcore's trees to ours.
//!
//! Its nodes are private, so we serialise its forest and read the bytes back into types of the same shape.
//! It also goes on splitting rows that share one target; such subtrees shrink to a leaf here.

use groundswell_core::Result;
use serde::{Deserialize, Serialize};

use super::parameters::cannot_grow;
use super::trees::{Node, Tree};

#[derive(Deserialize)]
struct SmartForest {
    trees: Option<Vec<SmartTree>>,
    _columns: Option<usize>,
    _bags: Option<Vec<Vec<bool>>>,
}

#[derive(Deserialize)]
struct SmartTree {
    nodes: Vec<SmartNode>,
    _parameters: Option<SmartParameters>,
    _depth: u16,
    _root_mass: f64,
}

/// Depth, rows in a leaf, rows in a split, seed and splitter.
type SmartParameters = (Option<u16>, usize, usize, Option<u64>, u32);

#[derive(Deserialize)]
struct SmartNode {
    mean: f64,
    column: u32,
    threshold: Option<f64>,
    _score: Option<f64>,
    at_or_below: Option<usize>,
    above: Option<usize>,
}

/// The trees of a smartcore forest.
pub(crate) fn convert_trees(forest: &impl Serialize) -> Result<Vec<Tree>> {
    let bytes = postcard::to_stdvec(forest).map_err(cannot_grow)?;
    let forest: Option<SmartForest> = postcard::from_bytes(&bytes).map_err(cannot_grow)?;
    let trees =
        forest.and_then(|forest| forest.trees).ok_or_else(|| cannot_grow("smartcore gave no trees"))?;
    Ok(trees.iter().map(|tree| compact(&tree.nodes)).collect())
}

/// Lists the nodes breadth first, without the subtrees whose leaves all predict the same.
fn compact(theirs: &[SmartNode]) -> Tree {
    // Children come after their parent, so a backward pass meets them first.
    let mut is_constant = vec![true; theirs.len()];
    for (at, node) in theirs.iter().enumerate().rev() {
        let mut children = node.at_or_below.into_iter().chain(node.above);
        is_constant[at] = children.all(|child| is_constant[child] && theirs[child].mean == node.mean);
    }

    let mut queue = vec![0];
    let mut ours = Vec::new();
    while let Some(&at) = queue.get(ours.len()) {
        let leaf = Node::leaf(theirs[at].mean);
        ours.push(match theirs[at] {
            SmartNode {
                column,
                threshold: Some(threshold),
                at_or_below: Some(left),
                above: Some(right),
                ..
            } if !is_constant[at] => {
                let children = queue.len() as u32;
                queue.extend([left, right]);
                Node { children, column, threshold, ..leaf }
            }
            _ => leaf,
        });
    }

    Tree(ours)
}
