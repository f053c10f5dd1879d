//! Axes: a range of values, and few enough round ticks to fit a phone.

use crate::numbers::count;

const MAX_TICKS: usize = 6;

#[derive(Clone)]
pub struct Scale {
    low: f64,
    high: f64,
    is_log: bool,
    pub ticks: Vec<(f64, String)>,
}

impl Scale {
    /// From a round number at or below the values to one at or above them.
    pub fn linear(values: impl IntoIterator<Item = f64>) -> Self {
        Self::round(values, MAX_TICKS, 0.001)
    }

    /// Shares from 0 to 1, as percentages.
    pub fn percent(values: impl IntoIterator<Item = f64>) -> Self {
        let mut scale = Self::round(values, MAX_TICKS, 0.01);
        scale.ticks.iter_mut().for_each(|(share, label)| *label = format!("{:.0}%", *share * 100.0));
        scale
    }

    /// Post numbers, from exactly the first to exactly the last.
    pub fn posts(numbers: &[u32]) -> Self {
        let (low, high) = extent(numbers.iter().map(|&number| number.into()));
        let inner = Self::round([low, high], MAX_TICKS + 1, 1.0).ticks.into_iter().map(|(tick, _)| tick);
        let margin = (high - low) / 7.0;
        let inner = inner.filter(|&tick| tick > low + margin && tick < high - margin);
        let ticks = [low].into_iter().chain(inner).chain([high]).map(|tick| (tick, count(tick as u64)));
        Self { low, high, is_log: false, ticks: ticks.collect() }
    }

    /// Positive values between powers of ten.
    pub fn log(values: impl IntoIterator<Item = f64>) -> Self {
        let (low, high) = extent(values.into_iter().map(f64::log10));
        let label = |power: i32| {
            if power < 0 {
                return format!("{:.*}", power.unsigned_abs() as usize, 10f64.powi(power));
            }
            let prefix = ["", "k", "M", "G", "T", "P", "E"][power as usize / 3];
            format!("{}{prefix}", 10u32.pow(power as u32 % 3))
        };
        let first = (low.floor() as i32).clamp(-18, 19);
        let powers = first..=(high.ceil() as i32).clamp(first + 1, 20);
        Self::log_with(powers.map(|power| (10f64.powi(power), label(power))).collect())
    }

    /// Seconds on a log scale, with ticks at familiar lengths of time.
    pub fn durations(values: impl IntoIterator<Item = f64>) -> Self {
        const DAY: f64 = 86_400.0;
        const LENGTHS: [(f64, &str); 12] = [
            (1.0, "1 s"),
            (10.0, "10 s"),
            (60.0, "1 min"),
            (600.0, "10 min"),
            (3600.0, "1 hour"),
            (DAY / 4.0, "6 hours"),
            (DAY, "1 day"),
            (7.0 * DAY, "1 week"),
            (30.0 * DAY, "30 days"),
            (365.25 * DAY, "1 year"),
            (3652.5 * DAY, "10 years"),
            (36_525.0 * DAY, "100 years"),
        ];
        let (low, high) = extent(values);
        let first = LENGTHS.iter().rposition(|length| length.0 <= low).unwrap_or(0).min(LENGTHS.len() - 2);
        let high = high.max(LENGTHS[first + 1].0);
        let ticks = LENGTHS[first..].iter().filter(|length| length.0 <= high);
        Self { high, ..Self::log_with(ticks.map(|&(seconds, label)| (seconds, label.into())).collect()) }
    }

    /// Where a value lies, from 0 to 100. One outside the scale lies at its end.
    pub fn place(&self, value: f64) -> f64 {
        let [value, low, high] = [value.clamp(self.low, self.high), self.low, self.high]
            .map(|end| if self.is_log { end.ln() } else { end });
        100.0 * (value - low) / (high - low).max(f64::MIN_POSITIVE)
    }

    /// A linear scale whose step is 1, 2 or 5 times a power of ten.
    fn round(values: impl IntoIterator<Item = f64>, most_ticks: usize, least_step: f64) -> Self {
        let (low, high) = extent(values);
        // Rounding error must not push an end that lies on a tick to the next one.
        let ends = |step: f64| ((low / step + 1e-9).floor() as i64, (high / step - 1e-9).ceil() as i64);
        let mut steps = (-3..19).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(power)));
        let fits = |&step: &f64| step >= least_step && ends(step).1 - ends(step).0 < most_ticks as i64;
        let step = steps.find(fits).unwrap_or(high - low);
        let (first, last) = ends(step);
        // A single value still needs a range. It ends at the value, or begins there if that is zero.
        let first = if first < last || first == 0 { first } else { first - 1 };
        let last = last.max(first + 1);
        let decimals = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
        let label = |tick: f64| {
            if tick == 0.0 { "0".into() } else { format!("{tick:.decimals$}").replace('-', "−") }
        };
        let ticks =
            (first..=last).map(|multiple| multiple as f64 * step).map(|tick| (tick, label(tick))).collect();
        Self { low: first as f64 * step, high: last as f64 * step, is_log: false, ticks }
    }

    /// A log scale from the first of these ticks to the last, which keeps as many of them as fit.
    fn log_with(ticks: Vec<(f64, String)>) -> Self {
        let (low, high) = extent(ticks.iter().map(|tick| tick.0));
        let stride = ticks.len().div_ceil(MAX_TICKS - 1);
        Self { low, high, is_log: true, ticks: ticks.into_iter().step_by(stride).collect() }
    }
}

/// The least and the greatest of the finite values; 0 and 1 if there are none.
fn extent(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let finite = values.into_iter().filter(|value| value.is_finite()).map(|value| (value, value));
    finite.reduce(|all, next| (all.0.min(next.0), all.1.max(next.1))).unwrap_or((0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale) -> String {
        scale.ticks.into_iter().map(|tick| tick.1).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn ticks_are_round_and_few() {
        assert_eq!(labels(Scale::linear([0.0, 0.43])), "0|0.1|0.2|0.3|0.4|0.5");
        assert_eq!(labels(Scale::linear([0.93, 1.0])), "0.92|0.94|0.96|0.98|1.00");
        assert_eq!(labels(Scale::linear([-0.7, 0.6])), "−1.0|−0.5|0|0.5|1.0");
        assert_eq!(labels(Scale::posts(&[1, 1500])), "1|500|1,000|1,500");
        assert_eq!(labels(Scale::log([0.02, 4e6])), "0.01|1|100|10k|1M");
        assert_eq!(labels(Scale::durations([100.0, 5000.0])), "1 min|10 min|1 hour");
    }

    #[test]
    fn one_value_or_none_still_makes_an_axis() {
        for values in [vec![], vec![0.0], vec![1.0], vec![1e18]] {
            for scale in [Scale::durations(values.clone()), Scale::log(values.clone()), Scale::linear(values)]
            {
                assert!(scale.ticks.len() >= 2 && (0.0..=100.0).contains(&scale.place(1.0)));
            }
        }
    }
}
