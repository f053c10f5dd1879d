//! A hashtag's forecast, as a line of JSON and as a row of predictions.csv.

use std::path::Path;

use groundswell_core::{IoContext, Micros, Result};
use jiff::Timestamp;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Forecast;

/// A hashtag that reached n, and what the model made of it then.
#[derive(Clone, Debug, PartialEq)]
pub struct Alert {
    /// The hashtag, with its `#`.
    pub hashtag: String,
    /// The time of its nth post.
    pub reached_at: Micros,
    /// Its posts so far.
    pub posts: u64,
    /// The forecast.
    pub forecast: Forecast,
}

impl Alert {
    /// A name that is the same whenever this hashtag's reaching n is told again.
    pub fn id(&self) -> String {
        format!("{:016x}", xxh3_64_with_seed(self.hashtag.as_bytes(), self.reached_at as u64))
    }

    /// The time of its nth post, in RFC 3339.
    pub fn reached_at_text(&self) -> String {
        Timestamp::from_microsecond(self.reached_at).map(|time| time.to_string()).unwrap_or_default()
    }
}

/// Writes predictions.csv.
pub fn write_predictions(alerts: &[Alert], path: &Path) -> Result<()> {
    let write = || {
        let mut out = csv::Writer::from_path(path)?;
        let sizes = ["expected_posts", "expected_low", "expected_high", "posts"];
        out.write_record([&["hashtag", "probability"][..], &sizes, &["reached_at", "drivers"]].concat())?;
        for alert @ Alert { hashtag, posts, forecast, .. } in alerts {
            let sizes = [forecast.expected_posts, forecast.expected_low, forecast.expected_high, *posts];
            out.serialize((
                hashtag,
                forecast.probability,
                sizes,
                alert.reached_at_text(),
                &forecast.drivers,
            ))?;
        }
        out.flush()
    };
    write().at(path)
}
