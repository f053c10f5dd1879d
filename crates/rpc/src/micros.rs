//! Protobuf's times to and from microseconds, which is how Groundswell counts them.

use prost_types::{Duration, Timestamp};

const IN_A_SECOND: i64 = 1_000_000;

/// A length of time in microseconds, or the most that can be counted.
pub fn of_duration(Duration { seconds, nanos }: Duration) -> i64 {
    seconds.saturating_mul(IN_A_SECOND).saturating_add(i64::from(nanos) / 1000)
}

/// A moment in microseconds since 1970.
pub fn of_timestamp(Timestamp { seconds, nanos }: Timestamp) -> i64 {
    of_duration(Duration { seconds, nanos })
}

/// The time by the clock, in microseconds since 1970.
pub fn now() -> i64 {
    of_timestamp(std::time::SystemTime::now().into())
}

/// The moment that many microseconds after 1970.
pub fn to_timestamp(micros: i64) -> Timestamp {
    Timestamp { seconds: micros.div_euclid(IN_A_SECOND), nanos: micros.rem_euclid(IN_A_SECOND) as i32 * 1000 }
}

/// A length of time, which is not negative, from its microseconds.
pub fn to_duration(micros: i64) -> Duration {
    let Timestamp { seconds, nanos } = to_timestamp(micros);
    Duration { seconds, nanos }
}
