//! The time zone that a point lies in.

use std::sync::LazyLock;

use tzf_rs::EmbeddedFinder;

use super::cell::{Parsed, shown};

/// Its 4 MB of borders stay untouched in the binary until a post has coordinates.
static FINDER: LazyLock<EmbeddedFinder> = LazyLock::new(EmbeddedFinder::new);

/// The IANA zones that Twitter's profiles did not call by their city.
const TWITTER_NAMES: [(&str, &str); 26] = [
    ("America/Anchorage", "Alaska"),
    ("America/Chicago", "Central Time (US & Canada)"),
    ("America/Denver", "Mountain Time (US & Canada)"),
    ("America/Detroit", "Eastern Time (US & Canada)"),
    ("America/Edmonton", "Mountain Time (US & Canada)"),
    ("America/Guatemala", "Central America"),
    ("America/Halifax", "Atlantic Time (Canada)"),
    ("America/Indiana/Indianapolis", "Indiana (East)"),
    ("America/Juneau", "Alaska"),
    ("America/Los_Angeles", "Pacific Time (US & Canada)"),
    ("America/New_York", "Eastern Time (US & Canada)"),
    ("America/Phoenix", "Arizona"),
    ("America/Regina", "Saskatchewan"),
    ("America/Sao_Paulo", "Brasilia"),
    ("America/St_Johns", "Newfoundland"),
    ("America/Toronto", "Eastern Time (US & Canada)"),
    ("America/Vancouver", "Pacific Time (US & Canada)"),
    ("America/Winnipeg", "Central Time (US & Canada)"),
    ("Africa/Johannesburg", "Pretoria"),
    ("Africa/Lagos", "West Central Africa"),
    ("Asia/Colombo", "Sri Jayawardenepura"),
    ("Asia/Dubai", "Abu Dhabi"),
    ("Asia/Kolkata", "New Delhi"),
    ("Asia/Shanghai", "Beijing"),
    ("Europe/Zurich", "Bern"),
    ("Pacific/Honolulu", "Hawaii"),
];

/// The IANA zone of a point. Devices without a fix report (0, 0), which has none.
pub(crate) fn zone_at(longitude: f64, latitude: f64) -> Option<&'static str> {
    let on_earth = longitude.abs() <= 180.0 && latitude.abs() <= 90.0;
    if !on_earth || (longitude, latitude) == (0.0, 0.0) {
        return None;
    }
    Some(FINDER.get_tz_name(longitude, latitude)).filter(|zone| !zone.is_empty())
}

/// What a Twitter profile calls a zone, so that a profile and a point give one geography.
pub(crate) fn twitter_name(zone: &str) -> String {
    match TWITTER_NAMES.iter().find(|(iana, _)| *iana == zone) {
        Some((_, name)) => (*name).to_owned(),
        None => zone.rsplit('/').next().unwrap_or(zone).replace('_', " "),
    }
}

/// An angle of at most `limit` degrees, with a decimal point or comma.
pub(crate) fn degrees(text: &[u8], limit: f64) -> Parsed<f64> {
    let angle = String::from_utf8_lossy(text).replace(',', ".").parse::<f64>().ok();
    angle
        .filter(|angle| angle.abs() <= limit)
        .ok_or_else(|| format!("{} is not a coordinate from -{limit} to {limit}", shown(text)))
}
