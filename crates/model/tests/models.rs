//! Models and backtests on made-up rows whose law is known.

use groundswell_core::{Error, Progress, SECOND};
use groundswell_dataset::{Dataset, Row, Settings, Summary};
use groundswell_model::{AnyModel, Forecast, Model, ModelKind, TrainOptions, backtest, seeded, train};
use rand::RngExt;

const HOUR: i64 = 3600 * SECOND;
const N: u64 = 50;
const EXTRA: &str = "pace reach_growth pace_slow pace_4 pace_16 pace_64 seconds_last_half seconds_last_quarter \
    platform_share platform_share_last_half platform_share_last_quarter most_followers reach reach_16 \
    acceleration burstiness recent_new_authors recent_reposts recent_log_followers log_followers_stdev \
    recent_isolated recent_log_exposures";

/// A hashtag an hour. ForestParameters follows pace, and `reach_growth` as much as `hidden` says; all else is noise.
fn world(rows: i64, hidden: f64, viral_at: u64, seed: u64) -> Dataset {
    let mut random = seeded(seed);
    let extra_columns: Vec<String> = EXTRA.split_whitespace().map(String::from).collect();
    let row = |number: i64| {
        let mut features: Vec<f64> = (0..29 + extra_columns.len()).map(|_| random.random()).collect();
        let speed: f64 = random.random_range(-1.0..1.0);
        features[29] = N as f64 / (1.0 + (-speed).exp());
        let growth = 4.0 + speed + hidden * (features[30] - 0.5) + random.random_range(-0.7..0.7);
        let posts = N + growth.exp() as u64;
        Row {
            hashtag: format!("#tag{number:05}"),
            posts,
            viral: posts >= viral_at,
            features,
            reached_at: Some(number * HOUR),
            posts_at_horizon: Some(posts),
            viral_at: (posts >= viral_at).then_some((number + 3) * HOUR),
            ..Row::default()
        }
    };
    let settings =
        Settings { predict_at: N as u32, viral_at, horizon_micros: 10 * HOUR, ..Settings::default() };
    let mut summary = Summary { settings, ..Summary::default() };
    summary.posts.last_micros = (rows + 10) * HOUR;
    Dataset { rows: (0..rows).map(row).collect(), extra_columns, summary: Some(summary) }
}

fn trained(dataset: &Dataset, model: Option<ModelKind>) -> Result<Model, Error> {
    train(dataset, &TrainOptions { model, ..TrainOptions::default() }, &Progress::default())
}

fn forecasts(model: &Model, dataset: &Dataset) -> Result<Vec<Forecast>, Error> {
    let columns: Vec<&str> = dataset.column_names().collect();
    dataset.rows.iter().map(|row| model.forecast(&columns, &row.features)).collect()
}

#[test]
fn where_nothing_can_be_learned_the_ranking_is_that_of_pace() {
    let result = backtest(&world(300, 0.0, 160, 1), 0, &Progress::default()).unwrap();
    assert!(result.steps.iter().all(|step| step.correction_weight == 0.0), "{result:?}");
    assert_eq!(result.forecaster.auc, result.pace.auc);
    assert!(result.pace.auc > 2.0 * result.chance);
}

#[test]
fn a_cause_beyond_pace_is_found_and_named() {
    let dataset = world(500, 4.0, 200, 2);
    let result = backtest(&dataset, 0, &Progress::default()).unwrap();
    assert!(result.gain_over_pace.low > 0.1, "{result:?}");
    assert_eq!(result.forecaster.lead.unwrap().median_seconds, 3.0 * 3600.0);
    assert_eq!(result.calibration.iter().map(|bin| bin.rows).sum::<usize>(), result.rows);

    let all = forecasts(&trained(&dataset, None).unwrap(), &dataset).unwrap();
    let best = all.iter().max_by(|left, right| left.probability.total_cmp(&right.probability)).unwrap();
    assert!(best.drivers.starts_with("raised by") && best.drivers.contains("a growing audience"), "{best:?}");
}

#[test]
fn probabilities_and_intervals_hold_on_new_rows() {
    let unseen = world(2000, 2.0, 170, 4);
    let all = forecasts(&trained(&world(1000, 2.0, 170, 3), None).unwrap(), &unseen).unwrap();
    let pairs = || all.iter().zip(&unseen.rows);
    let covered = pairs().filter(|(said, row)| (said.expected_low..=said.expected_high).contains(&row.posts));
    assert!((1500..1750).contains(&covered.count()));
    for likely in [false, true] {
        let half = || pairs().filter(|(said, _)| (said.probability > 0.3) == likely);
        let miss: f64 = half().map(|(said, row)| said.probability - f64::from(row.viral)).sum();
        assert!(miss.abs() < 0.07 * half().count() as f64, "{miss}");
    }
}

#[test]
fn a_step_sees_no_outcome_that_was_still_open() {
    let dataset = world(300, 4.0, 200, 5);
    let first = backtest(&dataset, 0, &Progress::default()).unwrap().steps.remove(0);
    let mut altered = dataset.clone();
    let open = first.cut_micros - 10 * HOUR + 1..=first.cut_micros;
    for row in altered.rows.iter_mut().filter(|row| open.contains(&row.reached_at.unwrap())) {
        row.posts_at_horizon = Some(1_000_000);
    }
    assert_ne!(altered, dataset);
    assert_eq!(backtest(&altered, 0, &Progress::default()).unwrap().steps[0], first);
}

#[test]
fn a_saved_model_scores_the_same_and_a_damaged_one_is_refused() {
    let (dataset, folder) = (world(200, 4.0, 200, 6), tempfile::tempdir().unwrap());
    let path = folder.path().join("model.gsm");
    for kind in [ModelKind::Forecaster, ModelKind::Paper] {
        let model = trained(&dataset, Some(kind)).unwrap();
        AnyModel::Virality(model.clone().into()).save(&path).unwrap();
        let AnyModel::Virality(loaded) = AnyModel::load(&path).unwrap() else { panic!("another kind") };
        assert_eq!(forecasts(&loaded, &dataset).unwrap(), forecasts(&model, &dataset).unwrap());

        let mut file = std::fs::read(&path).unwrap();
        file[100] ^= 1;
        let refusal = AnyModel::from_bytes(&file, "model.gsm").unwrap_err();
        assert!(matches!(refusal, Error::BadInput(why) if why.contains("damaged")));
    }
}

#[test]
fn missing_inputs_are_named() {
    let mut dataset = world(100, 0.0, 130, 7);
    let model = trained(&dataset, None).unwrap();
    dataset.extra_columns.retain(|name| name != "reach" && name != "pace_4");
    assert!(forecasts(&model, &dataset).unwrap_err().to_string().ends_with("missing: pace_4, reach"));
}

#[test]
fn with_too_few_positives_the_suggested_threshold_works() {
    let mut dataset = world(200, 0.0, 160, 8);
    dataset.rows.iter_mut().for_each(|row| row.posts_at_horizon = Some(N + (row.posts - N) / 4));
    assert!(matches!(trained(&dataset, Some(ModelKind::Forecaster)), Err(Error::BadInput(_))));
    let fallback = trained(&dataset, None).unwrap();
    assert_eq!(fallback.kind(), ModelKind::Paper);

    let why = backtest(&dataset, 0, &Progress::default()).unwrap_err().to_string();
    let (_, suggested) = why.rsplit_once("--viral-at ").unwrap();
    assert!(fallback.describe().contains(&format!("--viral-at {suggested}")));
    dataset.summary.as_mut().unwrap().settings.viral_at = suggested.parse().unwrap();
    assert!(backtest(&dataset, 0, &Progress::default()).is_ok());
}

#[test]
fn a_horizon_longer_than_the_data_gets_a_shorter_one() {
    let mut dataset = world(200, 0.0, 160, 9);
    dataset.summary.as_mut().unwrap().settings.horizon_micros = 1000 * HOUR;
    dataset.rows.iter_mut().for_each(|row| row.posts_at_horizon = None);
    let why = backtest(&dataset, 0, &Progress::default()).unwrap_err().to_string();
    assert!(why.ends_with("use --horizon 3d --viral-at 160"), "{why}");
}

#[test]
fn a_lone_csv_trains_the_papers_forest() {
    let dataset = Dataset { summary: None, ..world(100, 0.0, 130, 10) };
    assert!(trained(&dataset, None).unwrap().describe().contains("not the forecaster: a lone CSV"));
}
