//! The sentences about groups K and U, which the page and the terminal share.

use groundswell_study::{Leak, Study};

use crate::caveats;
use crate::numbers::{COMPARISONS, by_sign, score, signed, signed_range};

/// A sentence for each set that has the group of this letter.
pub fn gains(study: &Study, letter: char) -> Vec<String> {
    const INCONCLUSIVE: &str = "on too few hashtags to judge against";
    let has_enough = caveats::too_few_rows(study).is_none();
    let sets = study.feature_sets.iter().filter(|(name, _)| name.contains(letter));
    let compared = sets.filter_map(|(name, set)| Some((name, set.compared_with.as_ref()?)));
    compared
        .map(|(name, comparison)| {
            format!(
                "{name} is {} {}: {} (paired 95% interval {}).",
                by_sign(comparison.gain.interval, if has_enough { COMPARISONS } else { [INCONCLUSIVE; 3] }),
                comparison.set,
                signed(comparison.gain.value),
                signed_range(comparison.gain.interval)
            )
        })
        .collect()
}

pub fn leak(leak: &Leak) -> String {
    format!(
        "Your column {:?} seems to give the answer away: alone it has an AUC of {}, and a rank correlation of {} \
         with final size. Unless it was known at the time of the prediction, delete it, and disregard the sets with U.",
        leak.column,
        score(leak.auc),
        signed(leak.spearman)
    )
}
