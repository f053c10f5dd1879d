//! How well scores put viral rows first: precision and recall at each cut, and the area under them.
//!
//! Rows with equal scores pass a cut together, as in scikit-learn, so their order never matters.

use serde::{Deserialize, Serialize};

/// The outcome of calling viral every row that scores at least `score`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cut {
    /// The lowest score called viral.
    pub score: f64,
    /// The share of rows called viral that are.
    pub precision: f64,
    /// The share of viral rows that are called so.
    pub recall: f64,
}

impl Cut {
    /// The harmonic mean of precision and recall.
    pub fn f_measure(&self) -> f64 {
        let sum = self.precision + self.recall;
        if sum == 0.0 { 0.0 } else { 2.0 * self.precision * self.recall / sum }
    }
}

/// A cut at each distinct score, highest first. It is empty without a viral row.
pub fn precision_recall_curve(scores: &[f64], labels: &[bool]) -> Vec<Cut> {
    Ranking::new(scores, labels).cuts(|_| 1.0)
}

/// The area under the precision-recall curve, which the paper calls AUC. It is 0 without a viral row.
pub fn average_precision(scores: &[f64], labels: &[bool]) -> f64 {
    Ranking::new(scores, labels).area(|_| 1)
}

/// The cut with the best F-measure when each non-viral row counts `negative_weight` times.
pub fn best_cut(scores: &[f64], labels: &[bool], negative_weight: f64) -> Option<Cut> {
    let cuts = Ranking::new(scores, labels).cuts(|row| if labels[row] { 1.0 } else { negative_weight });
    cuts.into_iter().max_by(|left, right| left.f_measure().total_cmp(&right.f_measure()))
}

/// Rows sorted once by falling score, so that many resamples can share the sort.
pub(crate) struct Ranking(Vec<Ranked>);

struct Ranked {
    score: f64,
    row: usize,
    viral: bool,
}

impl Ranking {
    pub fn new(scores: &[f64], labels: &[bool]) -> Self {
        assert_eq!(scores.len(), labels.len(), "each score needs a label");
        let mut ranked: Vec<Ranked> =
            (0..scores.len()).map(|row| Ranked { score: scores[row], row, viral: labels[row] }).collect();
        ranked.sort_by(|left, right| right.score.total_cmp(&left.score));
        Self(ranked)
    }

    /// Average precision, with each row counted `copies(row)` times.
    pub fn area(&self, copies: impl Fn(usize) -> u32) -> f64 {
        let (mut hits, mut called, mut area) = (0, 0, 0.0);
        for tied in self.ties() {
            let hits_before = hits;
            for ranked in tied {
                called += copies(ranked.row);
                hits += copies(ranked.row) * u32::from(ranked.viral);
            }
            area += f64::from(hits - hits_before) * f64::from(hits) / f64::from(called.max(1));
        }
        area / f64::from(hits.max(1))
    }

    fn ties(&self) -> impl Iterator<Item = &[Ranked]> {
        self.0.chunk_by(|left, right| left.score == right.score)
    }

    fn cuts(&self, weight: impl Fn(usize) -> f64) -> Vec<Cut> {
        let mut cuts = Vec::new();
        let (mut hits, mut called) = (0.0, 0.0);
        for tied in self.ties() {
            for ranked in tied {
                called += weight(ranked.row);
                hits += if ranked.viral { weight(ranked.row) } else { 0.0 };
            }
            cuts.push(Cut { score: tied[0].score, precision: hits / called, recall: hits });
        }
        if hits == 0.0 {
            return Vec::new();
        }
        cuts.iter_mut().for_each(|cut| cut.recall /= hits);
        cuts
    }
}
