//! An extraction's settings: their defaults and their limits.

use groundswell_core::{Error, Result, SECOND};
use groundswell_dataset::Settings;
use groundswell_model::WantedSettings;
use groundswell_proto::v1::ExtractSpec;
use groundswell_proto::v1::extract_spec::Virality;
use groundswell_rpc::micros;

const PREDICT_AT: u32 = 1_500;
const VIRAL_AT: u64 = 10_000;
const HEAVY_AT: u32 = 3_000;
/// In a study of some geographies, M is this many times n.
const LOCAL_GROWTH: u64 = 10;
const WENG_PREDICT_AT: u32 = 50;
const WENG_VIRAL_TOP: f64 = 0.1;

const HIGHEST_THRESHOLD: u32 = 100_000;
const MAX_SWEEP: usize = 32;
const MAX_HORIZON_SECONDS: i64 = 1_000 * 366 * 86_400;

/// The sweep that `run` picks, in sixths of n.
const SWEEP_SIXTHS: [u32; 5] = [2, 4, 6, 9, 12];

/// The settings that a spec asks for. What depends on the data is left for later: M under `viral_top`,
/// and a horizon of zero.
pub(super) fn of(spec: &ExtractSpec) -> Result<Settings> {
    let predict_at = spec.predict_at.unwrap_or(if spec.weng_protocol { WENG_PREDICT_AT } else { PREDICT_AT });
    let is_threshold = |posts: &u32| (1..=HIGHEST_THRESHOLD).contains(posts);

    ensure(
        spec.sweep.len() <= MAX_SWEEP && spec.sweep.iter().all(is_threshold),
        &format!("--sweep takes up to {MAX_SWEEP} thresholds, each from 1 to {HIGHEST_THRESHOLD}"),
    )?;

    let (viral_at, viral_top) = match spec.virality {
        Some(Virality::ViralAt(posts)) => (posts, None),
        Some(Virality::ViralTop(share)) => (u64::MAX, Some(share)),
        None if spec.weng_protocol => (u64::MAX, Some(WENG_VIRAL_TOP)),
        None if !spec.geographies.is_empty() => (LOCAL_GROWTH * u64::from(predict_at), None),
        None => (VIRAL_AT, None),
    };
    let horizon = wanted(spec.horizon, Some(predict_at), Some(viral_at))?.horizon;
    ensure(
        viral_top.is_none_or(|share| share > 0.0 && share < 1.0),
        "--viral-top is a share above 0% and below 100%",
    )?;

    Ok(Settings {
        predict_at,
        viral_at,
        viral_top,
        horizon_micros: horizon.unwrap_or(0),
        heavy_at: spec.heavy_at.unwrap_or(HEAVY_AT),
        keep_persistent: spec.keep_persistent || spec.weng_protocol,
        sweep: rising(spec.sweep.iter().copied()),
        geographies: spec.geographies.clone(),
        infer_geography: spec.infer_geography,
        largest_scc: spec.largest_scc,
        weng_protocol: spec.weng_protocol,
    })
}

/// The horizon, n and M that were given, if they lie within their limits.
pub(super) fn wanted(
    horizon: Option<prost_types::Duration>,
    predict_at: Option<u32>,
    viral_at: Option<u64>,
) -> Result<WantedSettings> {
    let horizon = horizon.map(micros::of_duration);
    ensure(
        predict_at.is_none_or(|n| (1..=HIGHEST_THRESHOLD).contains(&n)),
        &format!("--predict-at is from 1 to {HIGHEST_THRESHOLD}"),
    )?;
    ensure(viral_at != Some(0), "--viral-at is at least 1")?;
    ensure(
        horizon.is_none_or(|horizon| (1..MAX_HORIZON_SECONDS * SECOND).contains(&horizon)),
        "--horizon is above zero and below a thousand years",
    )?;
    Ok(WantedSettings { horizon, predict_at, viral_at })
}

/// Thresholds on both sides of n. Those above it stay below M, where there is nothing left to predict.
pub(super) fn sweep_around(Settings { predict_at, viral_at, .. }: &Settings) -> Vec<u32> {
    let thresholds = SWEEP_SIXTHS.into_iter().map(|sixths| (predict_at * sixths).div_ceil(6));
    rising(thresholds.filter(|posts| {
        posts <= predict_at || (u64::from(*posts) < *viral_at && *posts <= HIGHEST_THRESHOLD)
    }))
}

/// Sorted, and without repeats.
pub(super) fn rising<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
    values.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

fn ensure(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::BadInput(rule.into())) }
}
