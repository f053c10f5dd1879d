//! `{today}` and `{yesterday}` in arguments, for a nightly job in an image that has no shell.

use std::ffi::OsString;

use jiff::{SignedDuration, Timestamp};

/// The name of the Kubernetes Job that a CronJob made, which ends in the minute that it was due. Days count
/// from then, so a pod that is retried after midnight asks for the same files as the first one did.
const SCHEDULED_JOB: &str = "GROUNDSWELL_SCHEDULED_JOB";

/// This process's arguments, with the days filled in as UTC dates.
pub(crate) fn arguments() -> impl Iterator<Item = OsString> {
    let now =
        std::env::var(SCHEDULED_JOB).ok().and_then(|name| due_time(&name)).unwrap_or_else(Timestamp::now);
    std::env::args_os().map(move |argument| match argument.into_string() {
        Ok(text) => fill_in(&text, now).into(),
        Err(bytes) => bytes,
    })
}

/// When a CronJob's Job was due. A Job that was started by hand has no such time in its name.
fn due_time(job_name: &str) -> Option<Timestamp> {
    let (_, minutes) = job_name.rsplit_once('-')?;
    // From the year 2017 on. A date such as 20270102, read as minutes, lies before that.
    let minutes: i64 = minutes.parse().ok().filter(|minutes| (25_000_000..100_000_000).contains(minutes))?;
    Timestamp::from_second(minutes * 60).ok()
}

fn fill_in(text: &str, now: Timestamp) -> String {
    let day = |moment: Timestamp| moment.strftime("%F").to_string();
    text.replace("{today}", &day(now)).replace("{yesterday}", &day(now - SignedDuration::from_hours(24)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_count_from_when_the_job_was_due() {
        let due = due_time("groundswell-nightly-29013270").unwrap();
        assert_eq!(due.to_string(), "2025-03-01T02:30:00Z");
        assert_eq!(fill_in("s3://b/{yesterday}/{today}{x}", due), "s3://b/2025-02-28/2025-03-01{x}");
        for by_hand in ["again", "again-2", "again-20270102"] {
            assert_eq!(due_time(by_hand), None);
        }
    }
}
