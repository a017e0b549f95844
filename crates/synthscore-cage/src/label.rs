//! Whether a cage keeps its shape, by the rule of Bennett et al., J. Chem. Inf. Model. 2021.

use serde::{Deserialize, Serialize};

use super::{Pores, Topology};

const MAX_ALPHA: f64 = 0.035;
/// In ångströms.
const MIN_CAVITY: f64 = 1.0;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::VariantArray,
    strum::IntoStaticStr,
    strum::EnumMessage
)]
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

impl Pores {
    /// The mean difference between windows of one kind, over the cage's largest diameter.
    /// `None` if windows are missing.
    pub fn alpha(&self, topology: Topology) -> Option<f64> {
        let kinds = topology.layout().windows;
        let (mut rest, mut sum) = (&self.windows[..], 0.0);
        for &count in kinds {
            let (kind, smaller) = rest.split_at_checked(count)?;
            let differences: f64 =
                kind.iter().flat_map(|a| kind.iter().map(move |b| (a - b).abs())).sum();
            sum += differences / (count * (count - 1)) as f64;
            rest = smaller;
        }
        Some(sum / kinds.len() as f64 / self.max_diameter)
    }

    pub fn label(&self, topology: Topology) -> Label {
        match self.alpha(topology) {
            None => Label::Collapsed,
            Some(alpha) if alpha < MAX_ALPHA && self.pore_diameter > MIN_CAVITY => {
                Label::Persistent
            }
            Some(_) => Label::Undetermined,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pores(cavity: f64, windows: &[f64]) -> Pores {
        let windows = windows.to_vec();
        Pores { pore_diameter: cavity, pore_diameter_opt: cavity, max_diameter: 20.0, windows }
    }

    #[test]
    fn labels_follow_the_windows_and_the_cavity() {
        let label = |cavity, windows: &[f64]| pores(cavity, windows).label(Topology::Tri4Di6);
        assert_eq!(label(5.0, &[4.0, 4.0, 4.0]), Label::Collapsed);
        assert_eq!(label(5.0, &[4.0, 4.0, 4.0, 2.7, 0.5]), Label::Persistent);
        assert_eq!(label(5.0, &[4.0, 4.0, 4.0, 2.5]), Label::Undetermined);
        assert_eq!(label(0.9, &[4.0; 4]), Label::Undetermined);
    }

    #[test]
    fn kinds_of_window_are_compared_apart() {
        assert_eq!(pores(5.0, &[9.0, 8.0, 3.0, 3.0]).alpha(Topology::Tri4TwoDi6), Some(0.025));
        assert_eq!(pores(5.0, &[9.0, 9.0, 9.0, 3.0, 3.0]).alpha(Topology::Tri6Di9), Some(0.0));
    }
}
