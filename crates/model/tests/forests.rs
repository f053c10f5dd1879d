//! The forests learn, survive storage, and agree with the smartcore forests that they came from.

use groundswell_core::{Error, Progress};
use groundswell_model::*;
use rand::RngExt;

const PARAMETERS: ForestParameters =
    ForestParameters { trees: 60, max_depth: 20, min_leaf: 1, candidates: 2, seed: 7 };

/// Three columns on the scale of conductance's derivatives. The label follows the first, with some noise.
fn world(rows: usize, seed: u64) -> (Matrix, Vec<bool>) {
    let mut random = seeded(seed);
    let features = Matrix::from_fn(rows, 3, |_, _| f64::from(random.random_range(0..50)) * 1e-17);
    let labels = (0..rows).map(|row| features.row(row)[0] > 44.5e-17 && random.random_bool(0.9)).collect();
    (features, labels)
}

fn targets(labels: &[bool]) -> Vec<f64> {
    labels.iter().map(|&viral| viral.into()).collect()
}

#[test]
fn our_trees_predict_what_smartcores_do() {
    use smartcore::ensemble::random_forest_regressor::*;
    use smartcore::linalg::basic::matrix::DenseMatrix;

    // These trees are shallow enough to be smartcore's alone. The means of their leaves and the out-of-bag scores
    // come from our copy of its bootstrap samples, so they agree only if that copy is exact.
    let mut random = seeded(1);
    let features = Matrix::from_fn(400, 3, |_, _| random.random_range(0..50).into());
    let labels: Vec<bool> = (0..400).map(|row| features.row(row).iter().sum::<f64>() > 75.0).collect();
    let parameters = ForestParameters { trees: 50, candidates: 3, max_depth: 2, ..PARAMETERS };
    let ours = random_forest(&features, &labels, &parameters, &Progress::default()).unwrap();

    let rows: Vec<Vec<f64>> = (0..400).map(|row| features.row(row).to_vec()).collect();
    let matrix = DenseMatrix::from_2d_vec(&rows).unwrap();
    let as_ours = RandomForestRegressorParameters::default().with_n_trees(50).with_m(3).with_max_depth(3);
    let as_ours = as_ours.with_keep_samples(true).with_seed(derive_seed(parameters.seed, 0));
    let theirs = RandomForestRegressor::fit(&matrix, &targets(&labels), as_ours).unwrap();

    for (ours, theirs) in ours.forest.predict_all(&features).iter().zip(theirs.predict(&matrix).unwrap()) {
        assert!((ours - theirs).abs() < 1e-6);
    }
    for (ours, theirs) in ours.out_of_bag.iter().zip(theirs.predict_oob(&matrix).unwrap()) {
        assert!((ours.unwrap() - theirs).abs() < 1e-6);
    }
}

#[test]
fn a_split_that_draws_a_tied_column_looks_further() {
    // The first column never varies, the second hardly, and only the third tells the label.
    let features = Matrix::from_fn(200, 3, |row, column| [1, row / 190, row][column] as f64);
    let stripes: Vec<bool> = (0..200).map(|row| row / 20 % 2 == 1).collect();
    let grown = random_forest(
        &features,
        &stripes,
        &ForestParameters { candidates: 1, ..PARAMETERS },
        &Progress::default(),
    )
    .unwrap();
    for row in (10..200).step_by(20) {
        assert_eq!(grown.forest.predict(features.row(row)), f64::from(stripes[row]));
    }
    assert!(postcard::from_bytes::<Forest>(&postcard::to_stdvec(&grown.forest).unwrap()).is_ok());
}

#[test]
fn the_papers_forest_finds_a_tiny_signal_and_a_cutoff_for_it() {
    let ((features, labels), (unseen, truth)) = (world(600, 1), world(600, 2));
    let protocol = Protocol { trees: 100, ..Protocol::default() };
    let model = PaperForest::fit(&features, &labels, &protocol, &Progress::default()).unwrap();
    let scores = model.forest.predict_all(&unseen);
    assert!(average_precision(&scores, &truth) > 0.8);
    let mistakes = scores.iter().zip(&truth).filter(|&(&score, &viral)| (score >= model.cutoff) != viral);
    assert!(mistakes.count() < 25);
    assert!(model.negative_weight > 1.5 && model.probability(0.5) < 0.4);
}

#[test]
fn extra_trees_fit_a_slope_and_credit_its_column() {
    let (features, _) = world(500, 3);
    let slope: Vec<f64> = (0..500).map(|row| features.row(row)[1] * 1e17).collect();
    let forest = extra_trees(&features, &slope, &PARAMETERS, &Progress::default()).unwrap();
    let row = [f64::NAN, 45e-17, 20e-17];
    assert!((forest.predict(&row) - 45.0).abs() < 2.0);

    let contributions = forest.contributions(&row);
    let mean = slope.iter().sum::<f64>() / 500.0;
    assert!((mean + contributions.iter().sum::<f64>() - forest.predict(&row)).abs() < 1e-4);
    assert!(contributions[1] > 15.0);
}

#[test]
fn a_forest_is_the_same_on_any_number_of_threads_and_after_storage() {
    let (features, labels) = world(200, 4);
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let parameters = ForestParameters { trees: 170, ..PARAMETERS };
        pool.install(|| random_forest(&features, &labels, &parameters, &Progress::default()).unwrap())
    });
    assert_eq!(one, five);
    let stored: Forest = postcard::from_bytes(&postcard::to_stdvec(&one.forest).unwrap()).unwrap();
    assert_eq!(stored.predict(features.row(9)), one.forest.predict_all(&features)[9]);
}

#[test]
fn a_stored_tree_that_leads_nowhere_is_refused() {
    let stored = |children: u32, column: u32| {
        let leaf = (0.5f32, 0u32, 0u32, 0.0f64);
        let forest = (2usize, vec![vec![(0.5, children, column, 0.0), leaf, leaf]]);
        postcard::from_bytes::<Forest>(&postcard::to_stdvec(&forest).unwrap())
    };
    assert!(stored(1, 1).is_ok());
    assert!(stored(2, 1).is_err());
    assert!(stored(1, 2).is_err());
}

#[test]
fn odd_input_and_cancellation_are_results_and_not_panics() {
    let extremes = [f64::MIN, f64::MAX, f64::NAN, f64::INFINITY];
    let features = Matrix::from_fn(4, 1, |row, _| extremes[row]);
    let progress = Progress::default();
    let forest = extra_trees(&features, &[0.0, 1.0, 0.5, 1.0], &PARAMETERS, &progress).unwrap();
    assert_eq!(forest.predict(&[f64::NAN]), 0.5);
    assert!(random_forest(&features.select_rows(&[]), &[], &PARAMETERS, &progress).is_err());
    assert!(extra_trees(&features, &[f64::NAN; 4], &PARAMETERS, &progress).is_err());
    let grown = random_forest(&features, &[true, false, false, false], &PARAMETERS, &progress).unwrap();
    assert!(grown.forest.predict(&[f64::MIN]) > grown.forest.predict(&[f64::MAX]));
    progress.cancel();
    assert_eq!(random_forest(&features, &[false; 4], &PARAMETERS, &progress), Err(Error::Cancelled));
}
