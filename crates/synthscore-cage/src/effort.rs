//! How much work a build may do.

use serde::{Deserialize, Serialize};

/// How long to search for a cage's shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[derive(strum::VariantArray, strum::IntoStaticStr, strum::EnumMessage)]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    /// A first look, for sorting many pairs.
    Fast,
    /// Enough for most cages to come out the same with any seed.
    #[default]
    Standard,
    /// Three times as long, and at least as much dynamics as the paper ran.
    Paper,
}

impl Effort {
    /// The most anneals of the whole cage that the searches may spend. One of an asymmetric unit
    /// counts as its share of the cage.
    pub(super) fn anneals(self) -> f64 {
        match self {
            Self::Fast => 24.0,
            Self::Standard => 240.0,
            Self::Paper => 720.0,
        }
    }

    /// The most times that the dried cage is heated.
    pub(super) fn trials(self) -> usize {
        match self {
            Self::Fast => 20,
            Self::Standard => 160,
            Self::Paper => 480,
        }
    }
}
