//! The statistics on cases small enough to work by hand. benches/evaluate_check.py compares them with SciPy's.

use groundswell_model::*;
use rand::RngExt;

fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-12, "{found} is not {expected}");
}

#[test]
fn tied_scores_pass_a_cut_together() {
    // The cuts are 1 of 1, 2 of 3 and 3 of 5, each adding a third of the recall.
    let scores = [0.9, 0.5, 0.5, 0.0, -0.0];
    for labels in [[true, true, false, true, false], [true, false, true, false, true]] {
        assert_close(average_precision(&scores, &labels), (1.0 + 2.0 / 3.0 + 3.0 / 5.0) / 3.0);
        assert_eq!(
            precision_recall_curve(&scores, &labels)[1],
            Cut { score: 0.5, precision: 2.0 / 3.0, recall: 2.0 / 3.0 }
        );
    }
    assert_eq!(average_precision(&scores, &[false; 5]), 0.0);
}

#[test]
fn the_best_cut_rises_when_each_false_alarm_stands_for_many() {
    let (scores, labels) = ([0.9, 0.7, 0.5, 0.1], [true, false, true, false]);
    assert_eq!(best_cut(&scores, &labels, 1.0).unwrap().score, 0.5);
    assert_eq!(best_cut(&scores, &labels, 5.0).unwrap().score, 0.9);
}

#[test]
fn ties_share_a_rank_and_a_bin() {
    assert_eq!(ranks(&[3.0, 1.0, 3.0, 2.0]), [3.5, 1.0, 3.5, 2.0]);
    assert_close(spearman(&[3.0, 1.0, 3.0, 2.0], &[4.0, 1.0, 3.0, 2.0]).unwrap(), 0.9f64.sqrt());
    assert_eq!(spearman(&[1.0, 1.0], &[1.0, 2.0]), None);
    assert_eq!(quantile_bins(&[0.0, 0.0, 0.0, 0.0, 5.0, 6.0], 3), [1, 1, 1, 1, 2, 2]);
}

#[test]
fn information_gain_runs_from_nothing_to_the_labels_entropy() {
    let labels = [true, true, false, false];
    assert_close(information_gain(&[0, 1, 0, 1], &labels), 0.0);
    assert_close(information_gain(&[0, 0, 1, 1], &labels), 1.0);
    assert_close(information_gain(&[0, 1, 1, 2], &labels), 0.5);
}

#[test]
fn folds_and_undersampling_share_out_both_labels() {
    let labels: Vec<bool> = (0..203).map(|row| row % 9 == 0).collect();
    let folds = stratified_folds(&labels, 10, 1);
    for fold in 0..10 {
        let count = |viral| (0..203).filter(|&row| folds[row] == fold && labels[row] == viral).count();
        assert!((2..=3).contains(&count(true)) && count(false) == 18);
    }
    assert_ne!(folds, stratified_folds(&labels, 10, 2));

    let kept = "2".parse::<Undersample>().unwrap().keep(&labels, 1);
    assert_eq!((kept.len(), kept.iter().filter(|&&row| labels[row]).count()), (69, 23));
    assert_eq!("none".parse::<Undersample>().unwrap().keep(&labels, 1).len(), 203);
    assert!(["0", "-1", "nan", "inf", "half"].iter().all(|text| text.parse::<Undersample>().is_err()));
}

#[test]
fn intervals_cover_the_truth_and_pairing_narrows_them() {
    let sample = |rows: usize, seed: u64| -> (Vec<f64>, Vec<bool>) {
        let mut random = seeded(seed);
        (0..rows).map(|row| (random.random::<f64>() + 0.3 * f64::from(row % 5 == 0), row % 5 == 0)).unzip()
    };
    let (scores, labels) = sample(100_000, 0);
    let truth = average_precision(&scores, &labels);
    let covers = |&seed: &u64| {
        let (scores, labels) = sample(250, seed);
        let interval = Interval::of(&resampled_average_precision(&scores, &labels, seed));
        assert!(interval.high - interval.low < 0.3);
        (interval.low..interval.high).contains(&truth)
    };
    assert!((1..=40).filter(covers).count() >= 34);

    let (scores, labels) = sample(250, 1);
    let rounded: Vec<f64> = scores.iter().map(|score| (score * 100.0).round()).collect();
    let [exact, rounded] = [scores, rounded].map(|scores| resampled_average_precision(&scores, &labels, 1));
    let paired = Interval::of_difference(&exact, &rounded);
    assert!(paired.high - paired.low < 0.02);
}
