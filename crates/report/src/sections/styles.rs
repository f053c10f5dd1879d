//! The colours of feature sets and of groups, which are the same in every section.

/// The colour of a feature set tells whether it has N and C, and dashes that it has G. Groups K and U have
/// colours of their own, dashed in the larger set.
pub(super) fn set_style(name: &str) -> String {
    let has_evolution = name.split('+').any(|group| group == "E");
    let colour = match (name.contains('N'), name.contains('C')) {
        _ if !has_evolution => "grey",
        _ if name.contains('K') => "violet",
        _ if name.contains('U') => "ink",
        (false, false) => "blue",
        (true, false) => "teal",
        (false, true) => "amber",
        (true, true) => "red",
    };
    let is_dashed = if name.contains(['K', 'U']) { name.contains('C') } else { name.contains('G') };
    format!("{colour}{}", if is_dashed { " dashed" } else { "" })
}

pub(super) fn group_style(letter: char) -> &'static str {
    match letter {
        'E' => "blue",
        'N' => "teal",
        'G' | 'K' => "violet",
        'U' => "ink",
        _ => "amber",
    }
}
