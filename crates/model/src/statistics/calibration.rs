//! Whether probabilities came true about as often as they said.

/// Forecasts are off if the outcomes differ from them by this factor, and by more than luck explains.
const MATERIAL_FACTOR: f64 = 1.5;
/// The standard deviations that luck explains: for all forecasts together, and for the worst of several bands.
const LUCK_OF_ALL: f64 = 2.5;
const LUCK_OF_A_BAND: f64 = 3.0;
/// With fewer events than this, expected or seen, the normal approximation fails.
const FEWEST_EVENTS: f64 = 5.0;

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
    /// By how many standard deviations the outcomes differ from the forecast, or 0 if that is immaterial.
    fn deviations(&self) -> f64 {
        let (least, most) = (self.forecast.min(self.observed), self.forecast.max(self.observed));
        if most < MATERIAL_FACTOR * least || most * self.cases < FEWEST_EVENTS {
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
    let worst = bands.iter().copied().max_by(|left, right| left.deviations().total_cmp(&right.deviations()));
    worst
        .filter(|band| band.deviations() > LUCK_OF_A_BAND)
        .or((all.deviations() > LUCK_OF_ALL).then_some(all))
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
