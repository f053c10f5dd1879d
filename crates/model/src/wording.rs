//! The sentence in which every kind of model gives its reasons.

use groundswell_core::listed;

/// At most this many causes are named.
pub(crate) const MAX_DRIVERS: usize = 3;

/// Causes and their effects, as in "raised by a fast pace and many reposts; lowered by a small audience".
pub(crate) fn raised_and_lowered(causes: &[(&str, f64)]) -> String {
    let clause = |(verb, direction): (&str, f64)| {
        let causes = causes.iter().filter(|(_, effect)| effect * direction > 0.0);
        let named = Vec::from_iter(causes.map(|(phrase, _)| phrase));
        (!named.is_empty()).then(|| format!("{verb} by {}", listed(&named)))
    };
    let clauses = Vec::from_iter([("raised", 1.0), ("lowered", -1.0)].into_iter().filter_map(clause));
    if clauses.is_empty() { "nothing unusual".into() } else { clauses.join("; ") }
}
