//! Whether probabilities came true about as often as they said.

/// Calibration has failed if outcomes differ from forecasts by at least this factor, and significantly.
const MIN_RATIO: f64 = 1.5;
/// The z-score from which that is significant: for all forecasts together, and for the worst of several bands.
const SIGNIFICANT_Z_OVERALL: f64 = 2.5;
const SIGNIFICANT_Z_IN_BAND: f64 = 3.0;
/// With fewer events than this, expected or seen, the normal approximation fails.
const MIN_EVENTS: f64 = 5.0;

/// Forecasts of about the same probability.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ForecastBand {
    /// How many independent forecasts it holds.
    pub cases: f64,
    /// The mean of their probabilities.
    pub forecast: f64,
    /// The share of them that came true.
    pub observed: f64,
}

impl ForecastBand {
    /// By how many standard deviations the outcomes differ from the forecast, or 0 if the difference is small.
    fn z_score(&self) -> f64 {
        let (least, most) = (self.forecast.min(self.observed), self.forecast.max(self.observed));
        if most < MIN_RATIO * least || most * self.cases < MIN_EVENTS {
            return 0.0;
        }
        (most - least) / (self.forecast * (1.0 - self.forecast) / self.cases).sqrt()
    }
}

/// The band that is furthest from its forecast, or else all of them as one, if calibration has failed.
pub fn miscalibrated(bands: &[ForecastBand]) -> Option<ForecastBand> {
    let cases: f64 = bands.iter().map(|band| band.cases).sum();
    let mean = |of: fn(&ForecastBand) -> f64| bands.iter().map(|band| band.cases * of(band) / cases).sum();
    let all =
        ForecastBand { cases, forecast: mean(|band| band.forecast), observed: mean(|band| band.observed) };
    let worst = bands.iter().copied().max_by(|left, right| left.z_score().total_cmp(&right.z_score()));
    worst
        .filter(|band| band.z_score() > SIGNIFICANT_Z_IN_BAND)
        .or((all.z_score() > SIGNIFICANT_Z_OVERALL).then_some(all))
}

/// The probability that has these log-odds.
#[inline]
pub(crate) fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_large_and_certain_difference_is_a_failure() {
        let band = |cases, forecast, observed| ForecastBand { cases, forecast, observed };
        let (good, bad) = (band(1000.0, 0.1, 0.11), band(40.0, 0.95, 0.45));
        assert_eq!(miscalibrated(&[good, bad]), Some(bad));
        assert_eq!(miscalibrated(&[good, band(10.0, 0.01, 0.1), band(1e6, 0.2, 0.25)]), None);
        assert_eq!(miscalibrated(&[band(100.0, 0.1, 0.04); 4]).map(|all| all.cases), Some(400.0));
        assert_eq!(miscalibrated(&[]), None);
    }
}
