//! A cell's value: its text, and the type that its file gave it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// A type of value. Numbers are spelled as in JSON, and dates and times as in ISO 8601.
///
/// Jobs store these names, so one may be added but never renamed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Empty,
    Text,
    /// A list, an object, or a number that no other kind holds.
    Json,
    Boolean,
    Integer,
    /// A signed integer that a double may not hold exactly.
    Long,
    Unsigned,
    /// A double. It may be `inf` or `-inf`.
    Number,
    /// A float of single precision.
    Single,
    /// With this many decimal places.
    Decimal(u8),
    Date,
    /// Exact to the microsecond, or with `nanos` to the nanosecond.
    Timestamp {
        utc: bool,
        nanos: bool,
    },
    Time {
        nanos: bool,
    },
    Duration,
}

impl Kind {
    pub(crate) const LOCAL_TIMESTAMP: Self = Self::Timestamp { utc: false, nanos: false };

    pub fn is_numeric(self) -> bool {
        use Kind::{Decimal, Integer, Long, Number, Single, Unsigned};
        matches!(self, Integer | Long | Unsigned | Number | Single | Decimal(_))
    }

    /// The kind that holds the values of both without loss.
    fn with(self, other: Self) -> Self {
        use Kind::{Date, Integer, Long, Number, Single, Timestamp};
        match (self, other) {
            _ if self == other => self,
            (Integer | Long, Integer | Long) => Long,
            (Integer | Number | Single, Integer | Number | Single) => Number,
            (Date, local @ Timestamp { utc: false, .. })
            | (local @ Timestamp { utc: false, .. }, Date) => local,
            (Timestamp { utc, .. }, Timestamp { utc: also, .. }) if utc == also => {
                Timestamp { utc, nanos: true }
            }
            _ => Self::Text,
        }
    }
}

/// The kinds of value in one column. A spreadsheet's column can hold several.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Kinds(Vec<Kind>);

impl Kinds {
    #[inline]
    pub fn add(&mut self, kind: Kind) {
        if kind != Kind::Empty && !self.0.contains(&kind) {
            self.0.push(kind);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Kind> {
        self.0.iter().copied()
    }

    /// The column's type in a format that gives each column only one.
    pub fn common(&self) -> Kind {
        self.iter().reduce(Kind::with).unwrap_or(Kind::Text)
    }
}

impl From<Kind> for Kinds {
    fn from(kind: Kind) -> Self {
        Self(vec![kind])
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cell<'a> {
    pub kind: Kind,
    pub text: Cow<'a, str>,
}

impl<'a> Cell<'a> {
    #[inline]
    pub fn new(kind: Kind, text: impl Into<Cow<'a, str>>) -> Self {
        Self { kind, text: text.into() }
    }

    pub(crate) fn boolean(flag: bool) -> Self {
        Self::new(Kind::Boolean, if flag { "true" } else { "false" })
    }

    /// NaN is how pandas and others write a missing number.
    pub(crate) fn float(kind: Kind, number: impl zmij::Float) -> Self {
        match zmij::Buffer::new().format(number) {
            "NaN" => Self::default(),
            text => Self::new(kind, text.to_owned()),
        }
    }

    /// A spreadsheet has only doubles, and shows the whole ones as integers.
    pub(crate) fn spreadsheet_number(number: f64) -> Self {
        match number.fract() == 0.0 && number.abs() < 1e15 {
            true => Self::new(Kind::Integer, itoa::Buffer::new().format(number as i64).to_owned()),
            false => Self::float(Kind::Number, number),
        }
    }
}
