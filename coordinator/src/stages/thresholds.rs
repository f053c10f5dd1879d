//! Finds an n, an M and a horizon that suit some posts.
//!
//! Every candidate is tried on the rows and labels that it would really give, by the rules of cross-validation and
//! of the backtest, so what is proposed here works.

use groundswell_cascade::{GrownHashtag, Growth};
use groundswell_core::{DAY, Micros, Result, count};
use groundswell_dataset::{Row, Settings};
use groundswell_model::{WantedSettings, backtest_positives, round_horizons};
use groundswell_study::PAPER_FOLDS;

use super::hashtag_filter::HashtagFilter;
use super::{Context, settings, words};

/// Round values of n, up to the paper's.
const ROUND_THRESHOLDS: [u32; 12] = [2, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000, 1500];

/// The shares of the rows that M may make viral, the best first.
const VIRAL_SHARES: [f64; 4] = [0.1, 0.2, 0.3, 0.5];

/// A forecast that looks further ahead than this is of little use, so it is the last resort.
const LONGEST_USEFUL_HORIZON: Micros = 30 * DAY;

/// With fewer rows than this, the paper's thresholds give way.
const MIN_ROWS_FOR_DEFAULTS: usize = 100;

/// What a proposal of settings has to meet.
struct Requirement {
    rows: usize,
    /// Below an n of 10, features have little to go on.
    lowest_n: u32,
    /// M is at least this many times n.
    growth: u64,
    /// The hashtags that take off among those that the backtest forecasts.
    positives: usize,
    longest_horizon: Micros,
}

/// The highest n that meets the first requirement wins, then the highest that meets the second, and so on.
const REQUIREMENTS: [Requirement; 5] = [
    Requirement {
        rows: 300,
        lowest_n: 10,
        growth: 2,
        positives: 20,
        longest_horizon: LONGEST_USEFUL_HORIZON,
    },
    Requirement {
        rows: 100,
        lowest_n: 10,
        growth: 2,
        positives: 10,
        longest_horizon: LONGEST_USEFUL_HORIZON,
    },
    Requirement { rows: 100, lowest_n: 10, growth: 1, positives: 10, longest_horizon: Micros::MAX },
    Requirement { rows: 0, lowest_n: 10, growth: 1, positives: 1, longest_horizon: Micros::MAX },
    Requirement { rows: 0, lowest_n: 1, growth: 1, positives: 1, longest_horizon: Micros::MAX },
];

/// Settings under which cross-validation works.
pub(super) struct Proposal {
    pub(super) predict_at: u32,
    pub(super) viral_at: u64,
    /// One under which the backtest works too, if there is any.
    pub(super) horizon: Option<Micros>,
    rows: usize,
    viral: usize,
}

/// The rows that each candidate for n would give, and their labels at each candidate for the horizon.
pub(super) struct Survey<'a> {
    filter: &'a HashtagFilter<'a>,
    thresholds: Vec<u32>,
    horizons: Vec<Micros>,
    growth: Growth,
}

impl<'a> Survey<'a> {
    /// Plays the posts. The candidates are round values, and those of `settings`.
    pub(super) fn of(
        context: &Context,
        filter: &'a HashtagFilter,
        settings: Option<&Settings>,
    ) -> Result<Self> {
        let posts = filter.posts;
        let thresholds =
            settings::rising(ROUND_THRESHOLDS.into_iter().chain(settings.map(|it| it.predict_at)));
        let round = round_horizons().map(|(length, _)| length).filter(|&it| it < posts.span.1 - posts.span.0);
        let horizons = settings::rising(round.chain(settings.map(|it| it.horizon_micros)));
        let mut growth = Growth::new(thresholds.clone(), horizons.clone(), posts.hashtags().len());
        posts.play_records(context, "trying thresholds", |records| {
            growth.apply(records);
            Ok(())
        })?;
        Ok(Self { filter, thresholds, horizons, growth })
    }

    /// The settings that `run` uses in place of its `defaults`. It is `None` if the defaults suit the data, or if no
    /// settings do. `given` holds those that the user set.
    pub(super) fn choose(&self, defaults: &Settings, given: WantedSettings) -> Option<Proposal> {
        let (rows, viral_at) = (self.rows(defaults.predict_at), defaults.viral_at);
        let is_enough = rows.len() >= MIN_ROWS_FOR_DEFAULTS || given.predict_at.is_some();
        if !is_enough || viral_rows(&rows, viral_at).is_none() {
            return self.best(given, defaults.viral_top);
        }
        if self.positives(&rows, viral_at, defaults.horizon_micros) > 0 {
            return None;
        }
        let kept =
            WantedSettings { predict_at: Some(defaults.predict_at), viral_at: Some(viral_at), ..given };
        let mut found = [kept, given].into_iter().filter_map(|wanted| self.best(wanted, defaults.viral_top));
        found.find(|proposal| proposal.horizon.is_some())
    }

    /// Settings that would suit, in words. They keep `predict_at` if the whole study can be had with it.
    pub(super) fn suggestion(&self, predict_at: Option<u32>) -> String {
        let keeping_n = self.best(WantedSettings { predict_at, ..WantedSettings::default() }, None);
        let best = keeping_n
            .filter(|it| it.horizon.is_some())
            .or_else(|| self.best(WantedSettings::default(), None));
        let Some(Proposal { predict_at, viral_at, horizon, rows, viral }) = best else {
            return format!(
                "no thresholds give {PAPER_FOLDS} viral hashtags and as many others, so a study needs more posts"
            );
        };
        format!(
            "{} would suit this data: {} rows, {} viral{}",
            words::threshold_flags(predict_at, viral_at, horizon),
            count(rows),
            count(viral),
            if horizon.is_some() { "" } else { ", though a backtest needs more posts" }
        )
    }

    /// The M of `--viral-top`.
    pub(super) fn top_share(&self, predict_at: u32, share: f64) -> u64 {
        top_share_of(&self.rows(predict_at), share)
    }

    /// The hashtags that get a row at this n, in the order in which they reach it.
    fn rows(&self, predict_at: u32) -> Vec<GrownHashtag<'_>> {
        let reaching = self.growth.reaching(self.thresholds.partition_point(|&n| n < predict_at));
        let mut rows =
            Vec::from_iter(reaching.filter(|it| self.filter.passes(it.hashtag, it.count, it.reached_at)));
        rows.sort_by_key(|row| row.reached_at);
        rows
    }

    fn best(&self, given: WantedSettings, viral_top: Option<f64>) -> Option<Proposal> {
        let thresholds = given.predict_at.map_or(ROUND_THRESHOLDS.to_vec(), |n| vec![n]);
        let all_rows = Vec::from_iter(thresholds.into_iter().rev().map(|n| (n, self.rows(n))));
        let mut candidates = Vec::new();
        for (predict_at, rows) in &all_rows {
            let viral_ats = match (given.viral_at, viral_top) {
                (Some(viral_at), _) => vec![viral_at],
                (None, Some(share)) => vec![top_share_of(rows, share)],
                (None, None) => VIRAL_SHARES.map(|share| to_two_figures(top_share_of(rows, share))).into(),
            };
            let usable = viral_ats.into_iter().filter(|&viral_at| viral_at > u64::from(*predict_at));
            candidates
                .extend(usable.filter_map(|it| Some((*predict_at, it, viral_rows(rows, it)?, &rows[..]))));
        }
        let proposal = |&(predict_at, viral_at, viral, rows): &(u32, u64, usize, &[GrownHashtag]),
                        horizon| {
            Proposal { predict_at, viral_at, horizon, rows: rows.len(), viral }
        };
        let with_backtest = REQUIREMENTS.iter().find_map(|requirement| {
            candidates.iter().find_map(|candidate @ &(n, viral_at, _, rows)| {
                let is_met = rows.len() >= requirement.rows
                    && n >= requirement.lowest_n
                    && viral_at >= requirement.growth * u64::from(n);
                let horizon = is_met.then(|| self.horizon(rows, viral_at, requirement, given.horizon))??;
                Some(proposal(candidate, Some(horizon)))
            })
        });
        with_backtest.or_else(|| Some(proposal(candidates.first()?, None)))
    }

    /// The shortest horizon that meets a requirement and within which most viral hashtags reach M. Failing that, the
    /// longest useful one, and then the shortest of the others.
    fn horizon(
        &self,
        rows: &[GrownHashtag],
        viral_at: u64,
        requirement: &Requirement,
        given: Option<Micros>,
    ) -> Option<Micros> {
        let is_round = |horizon: Micros| round_horizons().any(|(length, _)| length == horizon);
        let is_allowed = |horizon| {
            given.map_or(is_round(horizon) && horizon <= requirement.longest_horizon, |it| it == horizon)
        };
        let works =
            |horizon| is_allowed(horizon) && self.positives(rows, viral_at, horizon) >= requirement.positives;
        let workable = Vec::from_iter(self.horizons.iter().copied().enumerate().filter(|&(_, it)| works(it)));
        let useful = || workable.iter().filter(|(_, horizon)| *horizon <= LONGEST_USEFUL_HORIZON);
        let viral = viral_rows(rows, viral_at)?;
        let in_time =
            |index: usize| rows.iter().filter(|row| row.posts_at_horizon(index) >= viral_at).count();
        let chosen = useful().find(|(index, _)| 2 * in_time(*index) > viral).or(useful().next_back());
        chosen.or(workable.first()).map(|&(_, horizon)| horizon)
    }

    /// The positives that a backtest would be judged on, or 0 if there could be none.
    fn positives(&self, rows: &[GrownHashtag], viral_at: u64, horizon: Micros) -> usize {
        let index = self.horizons.partition_point(|&other| other < horizon);
        let known = rows.iter().filter(|row| self.filter.posts.covers(row.reached_at, horizon));
        backtest_positives(
            known.map(|row| (row.reached_at, row.posts_at_horizon(index) >= viral_at)),
            horizon,
        )
    }
}

/// Whether both cross-validation and the backtest work on these rows.
pub(super) fn allow_a_whole_study(rows: &[Row], settings: &Settings) -> bool {
    let outcome = |row: &Row| Some((row.reached_at?, row.posts_at_horizon? >= settings.viral_at));
    fills_folds(rows.iter().filter(|row| row.viral).count(), rows.len())
        && backtest_positives(rows.iter().filter_map(outcome), settings.horizon_micros) > 0
}

/// The post count of the row that is ranked ⌈share × rows⌉ from the top.
fn top_share_of(rows: &[GrownHashtag], share: f64) -> u64 {
    let mut sizes = Vec::from_iter(rows.iter().map(|row| row.count.posts()));
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    // In floating point, 7% of 100 comes to slightly more than 7.
    let rank = (share * sizes.len() as f64 * (1.0 - 1e-12)).ceil() as usize;
    sizes.get(rank.max(1) - 1).copied().unwrap_or(u64::MAX)
}

/// How many rows are viral, if cross-validation works with them.
fn viral_rows(rows: &[GrownHashtag], viral_at: u64) -> Option<usize> {
    Some(rows.iter().filter(|row| row.count.posts() >= viral_at).count())
        .filter(|&it| fills_folds(it, rows.len()))
}

fn fills_folds(viral: usize, rows: usize) -> bool {
    viral.min(rows - viral) >= PAPER_FOLDS as usize
}

/// Rounds down.
fn to_two_figures(number: u64) -> u64 {
    let unit = 10_u64.pow(number.max(10).ilog10() - 1);
    number / unit * unit
}
