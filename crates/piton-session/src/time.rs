//! The clock, and times as text.

use piton_store::Micros;

pub fn now() -> Micros {
    jiff::Timestamp::now().as_microsecond()
}

/// RFC 3339 in UTC, to the second.
pub fn timestamp(at: Micros) -> String {
    jiff::Timestamp::from_second(at / 1_000_000).unwrap_or_default().to_string()
}

/// The day in UTC.
pub fn date(at: Micros) -> String {
    timestamp(at).chars().take_while(|&character| character != 'T').collect()
}
