//! Names the inputs that moved a hashtag's score the most.

use crate::wording::{MAX_DRIVERS, raised_and_lowered};

/// A cause is named only if its effect is at least this share of the largest.
const MIN_RELATIVE_EFFECT: f64 = 0.15;

/// How one input moved a score.
pub(crate) struct Effect<'a> {
    pub name: &'a str,
    /// Whether the input is above its usual value.
    pub is_high: bool,
    pub size: f64,
}

/// The combined effect of the inputs that measure one thing.
struct Cause<'a> {
    /// The phrases that those inputs share, sorted.
    phrases: [&'a str; 2],
    /// The one that fits the input with the largest effect.
    phrase: &'a str,
    size: f64,
}

/// The largest effects, as in "raised by a fast pace and many reposts; lowered by a small audience".
pub(crate) fn drivers<'a>(effects: impl Iterator<Item = Effect<'a>>) -> String {
    let mut effects: Vec<Effect> = effects.collect();
    effects.sort_by(|left, right| right.size.abs().total_cmp(&left.size.abs()));
    let mut causes: Vec<Cause> = Vec::new();
    for Effect { name, is_high, size } in effects {
        let [high, low] = phrases(name);
        let phrases = [high.min(low), high.max(low)];
        match causes.iter_mut().find(|cause| cause.phrases == phrases) {
            Some(cause) => cause.size += size,
            None => causes.push(Cause { phrases, phrase: if is_high { high } else { low }, size }),
        }
    }
    causes.sort_by(|left, right| right.size.abs().total_cmp(&left.size.abs()));
    causes.truncate(MAX_DRIVERS);

    let smallest = causes.first().map_or(0.0, |largest| largest.size.abs() * MIN_RELATIVE_EFFECT);
    let named = causes.iter().filter(|cause| cause.size.abs() > smallest);
    raised_and_lowered(&Vec::from_iter(named.map(|cause| (cause.phrase, cause.size))))
}

/// What a high and a low value of an input mean. Names are matched by their beginnings, in order.
fn phrases(name: &str) -> [&str; 2] {
    const PHRASES: &[(&[&str], [&str; 2])] = &[
        (&["pace"], ["a fast pace", "a slow pace"]),
        (&["seconds_to_threshold"], ["a long climb", "a quick climb"]),
        (&["seconds_"], ["a slow pace", "a fast pace"]),
        (&["platform_share"], ["a large share of all posts", "a small share of all posts"]),
        (&["acceleration"], ["speeding up", "slowing down"]),
        (&["burstiness"], ["posts in bursts", "evenly spaced posts"]),
        (&["adopters", "recent_new_authors"], ["many new authors", "repeating authors"]),
        (&["reposts", "recent_reposts"], ["many reposts", "few reposts"]),
        (&["mentions"], ["many mentions", "few mentions"]),
        (&["reach_growth"], ["a growing audience", "a shrinking audience"]),
        (
            &["reach", "adopter_followers", "self_initiated_followers"],
            ["a large audience", "a small audience"],
        ),
        (
            &["heavy_adopters", "most_followers", "recent_log_followers"],
            ["well-followed adopters", "little-followed adopters"],
        ),
        (&["log_followers_stdev"], ["adopters of all sizes", "adopters of like size"]),
        (&["edges", "density", "recent_log_exposures"], ["close-knit adopters", "loosely tied adopters"]),
        (
            &["self_initiated_geography"],
            ["regions that took it up unprompted", "regions that caught it from others"],
        ),
        (&["self_initiated", "recent_isolated"], ["unprompted adopters", "adopters who saw it first"]),
        (&["component_ratio", "second_to_largest"], ["separate clusters", "one main cluster"]),
        (&["largest_component"], ["one main cluster", "separate clusters"]),
        (&["geographies", "adoption_entropy", "posting_entropy"], ["a spread over regions", "few regions"]),
        (&["cross_geography"], ["ties across regions", "ties within regions"]),
        (&["intra_geography"], ["ties within regions", "ties across regions"]),
        (&["conductance_d1_stdev", "conductance_d2_stdev"], ["unsteady conductance", "steady conductance"]),
        (&["conductance_d2"], ["conductance turning up", "conductance turning down"]),
        (&["conductance_d1"], ["a high trend in conductance", "a low trend in conductance"]),
        (&["conductance"], ["an audience beyond its adopters", "an audience of its own adopters"]),
    ];
    let is_named =
        |(beginnings, _): &&(&[&str], _)| beginnings.iter().any(|beginning| name.starts_with(beginning));
    PHRASES.iter().find(is_named).map_or([name; 2], |(_, phrases)| *phrases)
}

#[cfg(test)]
mod tests {
    use groundswell_dataset::Settings;
    use groundswell_features::PAPER_COLUMNS;

    use super::*;
    use crate::virality::inputs::Inputs;

    #[test]
    fn every_input_has_words() {
        let inputs = Inputs::of_forecaster(&Settings::default());
        for name in inputs.names().chain(PAPER_COLUMNS) {
            assert_ne!(phrases(name)[0], name);
        }
    }

    #[test]
    fn related_inputs_are_named_once_and_small_effects_not_at_all() {
        let effects = [
            ("pace", true, 0.5),
            ("seconds_last_half", false, 0.4),
            ("reach", false, -0.6),
            ("mentions", true, 0.01),
        ];
        let effects = effects.into_iter().map(|(name, is_high, size)| Effect { name, is_high, size });
        assert_eq!(drivers(effects), "raised by a fast pace; lowered by a small audience");
    }
}
