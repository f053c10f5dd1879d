//! The study finds what was planted, finds nothing where nothing was, and says what it cannot do.
#![allow(clippy::unwrap_used)]

mod world;

use groundswell_core::{Error, Progress};
use groundswell_dataset::{Dataset, community_columns};
use groundswell_features::Group;
use groundswell_model::{average_precision, seeded};
use groundswell_study::{Options, Part, Study, Undersample, evaluate};
use rand::RngExt;
use rand::seq::SliceRandom;

use world::{CONDUCTANCE, add_column, quick, world};

fn study(dataset: &Dataset, only: &[Part]) -> Study {
    evaluate(dataset, &Options { only: only.into(), ..quick() }, &Progress::default()).unwrap()
}

fn complaint(dataset: &Dataset, options: &Options) -> String {
    match evaluate(dataset, options, &Progress::default()) {
        Err(Error::BadInput(message)) => message,
        other => panic!("expected bad input, got {other:?}"),
    }
}

#[test]
fn every_part_points_at_the_planted_feature() {
    let study = study(&world(400), &[]);
    assert_eq!(study.skipped, []);
    let names = ["Random", "E1", "E", "E+N", "E+G", "E+C", "E+N+G", "E+G+C", "E+N+C", "E+N+G+C"];
    assert!(study.feature_sets.keys().eq(names));
    for (name, set) in &study.feature_sets {
        assert!(
            if name.contains('C') { set.auc > 0.75 && set.f_measure > 0.7 } else { set.auc < 0.35 },
            "{name}"
        );
        assert!(set.auc_interval.low <= set.auc && set.auc <= set.auc_interval.high, "{name}");
        assert!(set.f_measure <= set.best_f_measure + 0.03, "{name}");
    }
    assert!(study.feature_sets["E+C"].gain_over_e.unwrap().interval.low > 0.4);
    assert!(study.beyond_speed.unwrap().gain.interval.low > 0.4);

    let gain = study.information_gain.unwrap();
    assert_eq!(gain.features.keys().next().unwrap(), "conductance");
    assert!(gain.features[0].direction.unwrap() > 0.5 && gain.features[0].bits < gain.label_bits);
    assert!(gain.features.values().filter(|feature| feature.bits > gain.chance_bits).count() <= 2);

    let curves = study.conductance.unwrap();
    assert!(curves.viral[2].lower > curves.others[2].upper && curves.largest[0].posts > 250);
    assert!(study.backtest.is_some());
}

#[test]
fn added_groups_get_sets_of_their_own_and_change_no_other() {
    let (mut dataset, mut random) = (world(300), seeded(2));
    // With repeats, an interval includes the variation of the folds and forests, which is large for so few rows.
    let options =
        Options { only: vec![Part::FeatureSets, Part::InformationGain], repeats: Some(3), ..quick() };
    let study = |dataset: &Dataset| evaluate(dataset, &options, &Progress::default()).unwrap();
    let before = study(&dataset);
    for name in community_columns() {
        add_column(&mut dataset, &name, |row| row.features[CONDUCTANCE]);
    }
    add_column(&mut dataset, "noise", |_| random.random());
    add_column(&mut dataset, "blank", |_| f64::NAN);
    let after = study(&dataset);

    assert!(after.feature_sets.iter().take(10).eq(&before.feature_sets));
    assert_eq!(after.paper_set().unwrap().0, "E+N+G+C");
    let compared = |name: &str| after.feature_sets[name].compared_with.clone().unwrap();
    let added = after.feature_sets.keys().skip(10).map(|name| format!("{name} {}", compared(name).set));
    assert!(added.eq(["E+K E+G", "E+N+K+C E+N+G+C", "E+U E", "E+N+G+C+U E+N+G+C"]));
    let (planted, noise) = (compared("E+K").gain, compared("E+U").gain);
    assert!(planted.interval.low > 0.4 && noise.interval.low < 0.0, "{planted:?} {noise:?}");
    let gain = after.information_gain.unwrap();
    assert_eq!([gain.features["community_geographies"].group, gain.features["noise"].group], ['K', 'U']);
    assert!(after.user_columns == ["noise"] && after.leaks.is_empty());
}

#[test]
fn columns_that_know_the_outcome_are_leaks_and_a_merely_good_one_is_not() {
    let (mut dataset, mut random) = (world(300), seeded(2));
    add_column(&mut dataset, "good", |row| row.features[CONDUCTANCE]);
    dataset.rows.iter_mut().for_each(|row| row.features[CONDUCTANCE] += random.random::<f64>() / 4.0);
    add_column(&mut dataset, "rank", |row| -(row.posts as f64));
    add_column(&mut dataset, "peak_time", |row| row.viral_at.map_or(f64::NAN, |time| time as f64));
    assert!(study(&dataset, &[Part::Data]).leaks.iter().map(|leak| &leak.column).eq(["rank", "peak_time"]));
}

#[test]
fn few_rows_get_repeats_whose_first_is_the_papers_protocol() {
    let dataset = world(150);
    let run = |repeats, seed| {
        let options = Options { only: vec![Part::FeatureSets], repeats, seed, trees: Some(10), ..quick() };
        evaluate(&dataset, &options, &Progress::default()).unwrap()
    };
    let (once, repeated) = (run(Some(1), 0), run(None, 0));
    let (set, scores) = (&repeated.feature_sets["E+N+C"], repeated.out_of_fold.as_ref().unwrap());
    assert_eq!((repeated.protocol.repeats, set.auc_by_repeat[0]), (3, once.feature_sets["E+N+C"].auc));
    assert_ne!(scores.folds[0], scores.folds[1]);
    let aucs = Vec::from_iter(scores.by_set["E+N+C"].iter().map(|it| average_precision(it, &scores.viral)));
    assert_eq!((&aucs, aucs.iter().sum::<f64>() / 3.0), (&set.auc_by_repeat, set.auc));

    let width = |study: &Study| -> f64 {
        study.feature_sets.values().map(|set| set.auc_interval.high - set.auc_interval.low).sum()
    };
    assert!(width(&repeated) > width(&once));
    let many = Options { only: vec![Part::Data], ..Options::default() };
    assert_eq!(evaluate(&world(2000), &many, &Progress::default()).unwrap().protocol.repeats, 1);
}

#[test]
fn the_sweep_keeps_to_the_hashtags_that_span_it() {
    let dataset = world(400);
    let study = study(&dataset, &[Part::Thresholds, Part::Correlation]);
    assert!(study.feature_sets.is_empty() && study.backtest.is_none() && study.skipped.is_empty());
    let (sweep, correlations) = (study.thresholds.unwrap(), study.correlation.unwrap());

    // Only a few hashtags reach 200 posts, and all of them are viral.
    assert_eq!((&sweep.thresholds[..], &correlations.thresholds[..]), (&[10, 20, 40][..], &[10, 20, 40][..]));
    assert_eq!(sweep.rows, dataset.rows.iter().filter(|row| row.posts >= 40).count());
    assert!(sweep.auc["E+C"].is_sorted() && sweep.auc["E+C"][0] + 0.1 < sweep.auc["E+C"][2]);
    let spearman: Vec<f64> =
        correlations.features["conductance"].spearman.iter().map(|at| at.unwrap().value).collect();
    assert!(spearman.is_sorted() && spearman[0] < 0.7 && spearman[2] > 0.95);
}

#[test]
fn with_shuffled_labels_auc_falls_to_the_share_of_viral_rows() {
    let mut dataset = world(1500);
    let mut labels: Vec<bool> = dataset.rows.iter().map(|row| row.viral).collect();
    labels.shuffle(&mut seeded(5));
    dataset.rows.iter_mut().zip(labels).for_each(|(row, viral)| row.viral = viral);
    let study = study(&dataset, &[Part::FeatureSets]);
    for (name, set) in &study.feature_sets {
        assert!((set.auc - study.viral as f64 / 1500.0).abs() < 0.04, "{name}: {}", set.auc);
    }
}

#[test]
fn conductance_that_only_repeats_speed_adds_nothing_to_it() {
    let mut dataset = world(400);
    let rates = ["rate_20", "rate_50", "rate_100", "rate_250"].map(|name| dataset.column(name).unwrap());
    for row in &mut dataset.rows {
        for rate in rates {
            row.features[rate] = row.features[CONDUCTANCE];
        }
    }
    let findings = study(&dataset, &[Part::BeyondSpeed]).beyond_speed.unwrap();
    assert!(findings.speed.value > 0.75 && findings.gain.interval.low < 0.0, "{findings:?}");
}

#[test]
fn metrics_are_the_same_on_any_number_of_threads_and_read_back() {
    let dataset = world(120);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        serde_json::to_string(&pool.install(|| study(&dataset, &[]))).unwrap()
    });
    assert_eq!(one, three);
    assert_eq!(serde_json::to_string(&serde_json::from_str::<Study>(&one).unwrap()).unwrap(), one);
    assert!(one.contains(r#""feature_sets":{"Random":{"auc":"#));
}

#[test]
fn a_lone_table_without_geography_names_what_it_skips() {
    let mut dataset = Dataset { summary: None, extra_columns: Vec::new(), ..world(100) };
    dataset.rows.iter_mut().for_each(|row| row.features[Group::Geography.columns()].fill(f64::NAN));
    let study = study(&dataset, &[]);
    assert!(study.feature_sets.keys().eq(["Random", "E1", "E", "E+N", "E+C", "E+N+C"]));
    assert_eq!(study.information_gain.unwrap().features.len(), 22);
    let skipped = study.skipped.iter().map(|skipped| skipped.part.to_string());
    assert!(skipped.eq(["backtest", "correlation", "thresholds", "conductance", "beyond-speed"]));
}

#[test]
fn too_few_of_either_label_suggests_a_threshold_that_works() {
    for (viral_at, kind) in [(1000, "viral"), (0, "non-viral")] {
        let mut dataset = world(100);
        dataset.rows.iter_mut().for_each(|row| row.viral = row.posts >= viral_at);
        let message = complaint(&dataset, &quick());
        assert!(message.starts_with(&format!("too few {kind} hashtags for 4 folds: 0 of 100")), "{message}");

        let suggested: u64 =
            message.split("--viral-at ").nth(1).unwrap().split(',').next().unwrap().parse().unwrap();
        dataset.rows.iter_mut().for_each(|row| row.viral = row.posts >= suggested);
        assert!((9..=11).contains(&study(&dataset, &[Part::FeatureSets]).viral));
    }
    assert!(complaint(&world(5), &quick()).contains("lower --predict-at"));
    assert!(complaint(&world(0), &quick()).contains("no hashtags"));
}

#[test]
fn options_are_checked_and_wengs_protocol_keeps_every_row() {
    let mut dataset = world(50);
    assert!(complaint(&dataset, &Options { folds: Some(1), ..quick() }).contains("--folds is 1"));
    assert!(complaint(&dataset, &Options { repeats: Some(0), ..quick() }).contains("--repeats is 0"));
    assert!(complaint(&dataset, &Options { trees: Some(0), ..quick() }).contains("--trees is 0"));
    let negative = Options { undersample: Some(Undersample::Ratio(-1.0)), ..quick() };
    assert!(complaint(&dataset, &negative).contains("cannot undersample"));
    for (part, name) in Part::ALL.into_iter().zip(Part::NAMES) {
        assert_eq!((name.parse(), serde_json::to_value(part).unwrap()), (Ok(part), name.into()));
    }
    assert!("everything".parse::<Part>().unwrap_err().to_string().contains("feature-sets"));

    assert_eq!(study(&dataset, &[Part::Data]).protocol.undersample, Undersample::Ratio(4.5));
    dataset.summary.as_mut().unwrap().settings.weng_protocol = true;
    assert_eq!(study(&dataset, &[Part::Data]).protocol.undersample, Undersample::None);
}
