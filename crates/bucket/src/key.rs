//! Keys with an empty part, such as `logs//day-1.csv`. S3 allows them, and scripts that join paths make them.
//!
//! object_store can ask for such a key but refuses to parse one, which fails a whole listing. So a listing's empty
//! parts are filled with a marker before object_store reads it, and the marker is taken out again afterwards.

use object_store::path::{Path, PathPart};

/// One of Unicode's noncharacters, which are set aside for a program's own use.
const MARKER: &str = "\u{fdd0}";

/// The key that some text spells, without a slash at its end. No part may be `.` or `..`, or hold a control character.
pub(crate) fn parse(text: &str) -> Option<Path> {
    let text = text.strip_suffix('/').unwrap_or(text);
    let key =
        text.split('/').try_fold(Path::default(), |key, part| Some(key.join(PathPart::parse(part).ok()?)))?;
    // Empty parts at the start would be lost.
    (key.as_ref() == text).then_some(key)
}

/// A listing's XML with a marker in each empty part of its keys.
pub(crate) fn mark_empty_parts(listing: &str) -> String {
    let filled = format!("/{MARKER}/");
    let mark = |element: &str| match element.split_once("<Key>") {
        // Matches do not overlap, so three slashes take a second pass.
        Some((before, key)) => format!("{before}<Key>{}", key.replace("//", &filled).replace("//", &filled)),
        None => element.to_owned(),
    };
    listing.split_inclusive("</Key>").map(mark).collect()
}

/// The key that a marked one stands for.
pub(crate) fn unmark(listed: &Path) -> Path {
    listed.parts().fold(Path::default(), |key, part| {
        key.join(if part.as_ref() == MARKER { PathPart::default() } else { part })
    })
}
