//! A hashtag's conductance, beside that of the viral hashtags and of the others.

use groundswell_dataset::{Row, Summary};
use groundswell_study::Quartiles;

/// A graph that has less than this share of the adopters says little about them.
const MIN_SHARE_IN_GRAPH: f64 = 0.25;
/// Fewer hashtags than this have no median worth drawing.
const MIN_PEERS: usize = 5;

/// A hashtag's conductance.
pub struct Conductance {
    /// Its value after each post.
    pub by_post: Vec<f64>,
    /// How many adopters the graph has.
    pub adopters_in_graph: usize,
    /// Its first posts beside those of other hashtags, if enough of those reached n.
    pub comparison: Option<Comparison>,
}

/// Why a hashtag has no conductance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoConductance {
    /// There is no graph.
    NoGraph,
    /// The graph is made from posts, and this hashtag's own early posts are among them.
    GraphLooksAhead,
    /// The graph has only this many of its adopters.
    TooFewInGraph(usize),
    /// None of its adopters has a follower.
    NoFollowers,
}

/// The conductance of other hashtags, up to post n or to this one's last.
pub struct Comparison {
    /// The post numbers, rising from 1.
    pub posts: Vec<u32>,
    /// The viral hashtags, if there are enough.
    pub viral: Option<Peers>,
    /// The others, if there are enough.
    pub others: Option<Peers>,
}

/// Some hashtags that one is compared with. It is never among them.
pub struct Peers {
    /// How many they are.
    pub count: usize,
    /// Their conductance at each of [`Comparison::posts`].
    pub quartiles: Vec<Quartiles>,
    /// How many of them lie below the hashtag at the last of those.
    pub below: usize,
    /// How many lie above it.
    pub above: usize,
}

impl Conductance {
    /// Compares a hashtag's conductance after each post with that of an extraction's rows, unless the graph has too
    /// few of its `adopters` to tell.
    pub fn new(
        hashtag: &str,
        by_post: Vec<f64>,
        [adopters_in_graph, adopters]: [usize; 2],
        rows: &[Row],
        summary: &Summary,
    ) -> Result<Self, NoConductance> {
        if (adopters_in_graph as f64) < MIN_SHARE_IN_GRAPH * adopters as f64 {
            return Err(NoConductance::TooFewInGraph(adopters_in_graph));
        }
        let posts = summary.curve_posts.iter().copied().take_while(|&post| post as usize <= by_post.len());
        let posts = Vec::from_iter(posts);
        let peers = |viral: bool| {
            let rows = Vec::from_iter(rows.iter().filter(|row| row.viral == viral && row.hashtag != hashtag));
            // Rows keep their conductance in single precision, and equal values must compare as equal.
            let own = by_post[*posts.last()? as usize - 1] as f32;
            let at_the_end = || rows.iter().map(|row| row.conductance[posts.len() - 1]);
            (rows.len() >= MIN_PEERS && posts.len() > 1).then(|| Peers {
                count: rows.len(),
                quartiles: (0..posts.len()).map(|point| Quartiles::of_conductance(&rows, point)).collect(),
                below: at_the_end().filter(|&other| other < own).count(),
                above: at_the_end().filter(|&other| other > own).count(),
            })
        };
        let (viral, others) = (peers(true), peers(false));
        let comparison = (viral.is_some() || others.is_some()).then_some(Comparison { posts, viral, others });
        Ok(Self { by_post, adopters_in_graph, comparison })
    }
}
