//! Whether a cage keeps its shape, by the rule of Bennett et al., J. Chem. Inf. Model. 2021.

use serde::{Deserialize, Serialize};

use crate::topology::Topology;

const MAX_ALPHA: f64 = 0.035;
/// In ångströms.
const MIN_CAVITY: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[derive(strum::VariantArray, strum::IntoStaticStr, strum::EnumMessage)]
#[strum(serialize_all = "snake_case")]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Label {
    /// Every window is open, they are alike, and the cavity is over 1 Å.
    Persistent,
    /// Every window is open, but they differ or the cavity is small.
    Undetermined,
    /// There are fewer windows than the topology has.
    Collapsed,
}

impl Label {
    pub(super) fn new(alpha: Option<f64>, cavity: f64) -> Self {
        match alpha {
            None => Self::Collapsed,
            Some(alpha) if alpha < MAX_ALPHA && cavity > MIN_CAVITY => Self::Persistent,
            Some(_) => Self::Undetermined,
        }
    }
}

/// The mean difference between windows of one kind, or `None` if windows are missing.
pub fn window_difference(windows: &[f64], topology: Topology) -> Option<f64> {
    let kinds = topology.layout().windows;
    let (mut rest, mut sum) = (windows, 0.0);
    for &count in kinds {
        let (kind, smaller) = rest.split_at_checked(count)?;
        let differences: f64 =
            kind.iter().flat_map(|a| kind.iter().map(move |b| (a - b).abs())).sum();
        sum += differences / (count * (count - 1)) as f64;
        rest = smaller;
    }
    Some(sum / kinds.len() as f64)
}
