//! Dates and times: between a cell's ISO 8601 text and the counts that files store.

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time};

use crate::cell::{Cell, Kind};

pub const SECOND: i128 = 1_000_000_000;
pub const DAY: i128 = 86_400 * SECOND;
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// The cell for nanoseconds since 1970, or since midnight, or of a duration.
pub fn cell(kind: Kind, nanos: i128) -> Option<Cell<'static>> {
    let span = SignedDuration::new((nanos / SECOND).try_into().ok()?, (nanos % SECOND) as i32);
    let moment = || EPOCH.checked_add(span).ok();
    let text = match kind {
        Kind::Date => moment()?.date().to_string(),
        Kind::Timestamp { utc, .. } => format!("{}{}", moment()?, if utc { "Z" } else { "" }),
        Kind::Time { .. } => Time::midnight().checked_add(span).ok()?.to_string(),
        _ => span.to_string(),
    };
    Some(Cell::new(kind, text))
}

/// The inverse of [`cell`].
pub fn nanos(kind: Kind, text: &str) -> Option<i128> {
    let span = match kind {
        Kind::Time { .. } => Time::midnight().duration_until(text.parse().ok()?),
        Kind::Duration => text.parse().ok()?,
        _ => EPOCH.duration_until(text.trim_end_matches('Z').parse().ok()?),
    };
    Some(span.as_nanos())
}

/// A spreadsheet stores a date as its midnight.
pub fn spreadsheet_moment(text: &str) -> Option<Cell<'static>> {
    let nanos = nanos(Kind::LOCAL_TIMESTAMP, text)?;
    cell(if nanos % DAY == 0 { Kind::Date } else { Kind::LOCAL_TIMESTAMP }, nanos)
}

/// A time of day where it can be one, and else a duration.
pub fn spreadsheet_time(nanos: i128) -> Option<Cell<'static>> {
    cell(Kind::Time { nanos: false }, nanos).or_else(|| cell(Kind::Duration, nanos))
}
