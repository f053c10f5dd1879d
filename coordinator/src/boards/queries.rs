//! From a board's counts to the messages of the API.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;

use groundswell_cascade::Tracker;
use groundswell_core::{Error, Micros, Result};
use groundswell_features::TrendSettings;
use groundswell_model::{self as model, Live, Prediction, TrackRecord};
use groundswell_proto::v1::*;
use groundswell_rpc::micros::{to_duration, to_timestamp};

use super::state::{BoardState, Notice};
use super::view::Rankings;

/// The points of a curve, at eight to a horizon: three horizons in the list, and seven for a hashtag by itself.
const SHORT_CURVE: usize = 25;
const LONG_CURVE: usize = 57;
/// A hashtag is fading or rising when its next horizon is expected to have these shares of the posts of its last.
const FADING_BELOW: f64 = 0.7;
const RISING_ABOVE: f64 = 1.2;
/// It is also rising from this chance of taking off, or if its curve has just grown by that second share.
const RISING_CHANCE: f64 = 0.25;

pub(super) fn rankings(live: &mut Live, state: &BoardState) -> Result<Rankings> {
    let hidden = ListHiddenResponse {
        hashtags: state.hidden_hashtags.iter().map(|hashtag| format!("#{hashtag}")).collect(),
        accounts: Vec::from_iter(BTreeSet::from_iter(state.hidden_accounts.values().cloned())),
    };
    let ranking = live.present_ranking()?;
    let Some(tracker) = live.tracker() else { return Ok(Rankings { hidden, ..Rankings::default() }) };
    let trends = ranking.into_iter().map(|prediction| trend(prediction, tracker));
    let (hidden_trends, shown): (_, Vec<_>) =
        trends.partition(|it| state.hidden_hashtags.contains(&it.hashtag[1..]));
    Ok(Rankings {
        as_of: tracker.now().map(to_timestamp),
        horizon: Some(to_duration(tracker.settings().horizon)),
        trends: shown.into_iter().map(|trend| (trend, OnceLock::new())).collect(),
        record: live.served().map(|served| track_record(&served.record)).unwrap_or_default(),
        hidden_trends,
        hidden,
    })
}

/// `name` has no `#`.
pub(super) fn hashtag(
    live: &Live,
    state: &BoardState,
    rankings: &Rankings,
    name: &str,
) -> Result<GetHashtagResponse> {
    let hashtag = format!("#{name}");
    let found = live.tracker().and_then(|tracker| Some((tracker, tracker.find(name.as_bytes())?)));
    let (tracker, slot) =
        found.ok_or_else(|| Error::NotFound(format!("the board remembers no post of {hashtag}")))?;
    let forecasts = live.served().map_or(&[][..], |served| served.record.forecasts_of(name.as_bytes()));
    Ok(GetHashtagResponse {
        as_of: tracker.now().map(to_timestamp),
        horizon: Some(to_duration(tracker.settings().horizon)),
        posts: tracker.recent(slot).into(),
        trend: rankings.all_trends().find(|trend| trend.hashtag == hashtag).cloned(),
        curve: tracker.curve(slot, LONG_CURVE),
        forecasts: forecasts.iter().map(|forecast| past_forecast(&hashtag, forecast)).collect(),
        hidden: state.hidden_hashtags.contains(name),
        hashtag,
    })
}

pub(super) fn search(
    live: &Live,
    state: &BoardState,
    rankings: &Rankings,
    query: &str,
    limit: usize,
) -> Vec<HashtagMatch> {
    let Some(tracker) = live.tracker() else { return Vec::new() };
    let names = tracker.all().filter_map(|(slot, name)| Some((slot, str::from_utf8(name).ok()?)));
    let matches = names.filter(|(_, name)| name.contains(query));
    // An exact match sorts first, and then those with the most posts.
    let mut found =
        Vec::from_iter(matches.map(|(slot, name)| (name != query, Reverse(tracker.recent(slot)), name)));
    if found.len() > limit {
        found.select_nth_unstable(limit);
        found.truncate(limit);
    }
    found.sort_unstable();
    let trends: HashMap<_, _> = rankings.all_trends().map(|trend| (&trend.hashtag[1..], trend)).collect();
    let message = |(_, Reverse(posts), name): (_, Reverse<u32>, &str)| HashtagMatch {
        hashtag: format!("#{name}"),
        posts: posts.into(),
        hidden: state.hidden_hashtags.contains(name),
        trend: trends.get(name).copied().cloned(),
    };
    found.into_iter().map(message).collect()
}

/// The settings in use, once they have been chosen.
pub(super) fn settings(live: &Live, alert_at: f64) -> Option<BoardSettings> {
    let TrendSettings { horizon, predict_at, viral_at } = *live.tracker()?.settings();
    Some(BoardSettings { horizon: Some(to_duration(horizon)), predict_at, viral_at, alert_at })
}

pub(super) fn notice(Notice { time, kind, text }: &Notice) -> BoardNotice {
    BoardNotice { time: timestamp(*time), kind: <&str>::from(kind).into(), text: text.clone() }
}

fn trend(prediction: Prediction, tracker: &Tracker) -> Trend {
    let slot = tracker.find(&prediction.hashtag.as_bytes()[1..]);
    let curve = slot.map(|slot| tracker.curve(slot, SHORT_CURVE)).unwrap_or_default();
    let phase = phase(&prediction, &curve).into();
    let Prediction { hashtag, probability, expected, posts, reached_at, drivers, trend } = prediction;
    let [expected_low, expected_posts, expected_high] = expected.map_or([None; 3], |sizes| sizes.map(Some));
    Trend {
        hashtag,
        probability,
        expected_posts,
        expected_low,
        expected_high,
        posts,
        reached_at: Some(to_timestamp(reached_at)),
        drivers,
        usual_posts: trend.map_or(0.0, |trend| trend.usual_posts),
        target: trend.map_or(0, |trend| trend.target),
        phase,
        curve,
    }
}

fn phase(&Prediction { probability, expected, posts, trend, .. }: &Prediction, curve: &[u32]) -> TrendPhase {
    let Some(trend) = trend else { return TrendPhase::Steady };
    let by_pace = || trend.pace.exp() * (1.0 + trend.target as f64) - 1.0;
    let growth = expected.map_or_else(by_pace, |[_, median, _]| median as f64) / posts as f64;
    let has_jumped =
        curve.last_chunk().is_some_and(|&[before, now]| f64::from(now) > RISING_ABOVE * f64::from(before));
    let is_surging = has_jumped || probability >= Some(RISING_CHANCE);
    match (growth < FADING_BELOW && !is_surging, posts >= trend.target) {
        (true, _) => TrendPhase::Fading,
        (false, true) => TrendPhase::TakenOff,
        (false, false) if growth > RISING_ABOVE || is_surging => TrendPhase::Rising,
        (false, false) => TrendPhase::Steady,
    }
}

fn track_record(record: &TrackRecord) -> GetTrackRecordResponse {
    let forecasts: u64 = record.bands().map(|(_, band)| band.forecasts).sum();
    let mean = |sum: f64| sum / forecasts.max(1) as f64;
    let band = |([from, to], band): ([f64; 2], model::BandTotals)| CalibrationBand {
        from,
        to,
        forecasts: band.forecasts,
        probability: band.probability / band.forecasts as f64,
        observed: band.take_offs as f64 / band.forecasts as f64,
    };
    let retraining = |it: &model::Retraining| Retraining {
        time: timestamp(it.time),
        adopted: it.is_adopted,
        moments: it.moments,
        skill: it.skills.map(|[new, _]| new),
        previous_skill: it.skills.map(|[_, old]| old),
    };
    GetTrackRecordResponse {
        forecasts,
        take_offs: record.bands().map(|(_, band)| band.take_offs).sum(),
        coverage: mean(record.covered as f64),
        error: mean(record.error),
        no_change_error: mean(record.no_change_error),
        calibration: record.bands().map(band).collect(),
        alerts: record.alerts,
        true_alerts: record.true_alerts,
        latest_alerts: record
            .latest_alerts
            .iter()
            .map(|(hashtag, alert)| past_forecast(hashtag, alert))
            .collect(),
        retrainings: record.retrainings.iter().map(retraining).collect(),
    }
}

fn past_forecast(hashtag: &str, forecast: &model::PastForecast) -> PastForecast {
    let [expected_low, expected_posts, expected_high] = forecast.expected;
    PastForecast {
        hashtag: hashtag.into(),
        time: timestamp(forecast.time),
        probability: forecast.probability,
        expected_posts,
        expected_low,
        expected_high,
        posts: forecast.posts,
        target: forecast.target,
        outcome: forecast.outcome.map(Into::into),
    }
}

fn timestamp(time: Micros) -> Option<prost_types::Timestamp> {
    Some(to_timestamp(time))
}
