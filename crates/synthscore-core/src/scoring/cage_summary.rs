//! The figures that sum up a set of cages.

use serde::{Deserialize, Serialize};
use synthscore_cage::Label;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CageSummary {
    pub built: u64,
    pub errors: u64,
    pub persistent: u64,
    pub undetermined: u64,
    pub collapsed: u64,
    /// Of the cages that were built.
    pub persistent_share: Option<f64>,
    /// The cavity diameters of the persistent cages, in Å.
    pub cavity: Option<Spread>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Spread {
    pub min: f64,
    pub median: f64,
    pub mean: f64,
    pub max: f64,
}

impl CageSummary {
    /// Takes each cage's label and cavity, or nothing for one that failed.
    pub fn of(cages: impl Iterator<Item = Option<(Label, f64)>>) -> Self {
        let mut summary = Self::default();
        let mut cavities = Vec::new();
        for cage in cages {
            match cage {
                Some((Label::Persistent, cavity)) => cavities.push(cavity),
                Some((Label::Undetermined, _)) => summary.undetermined += 1,
                Some((Label::Collapsed, _)) => summary.collapsed += 1,
                None => summary.errors += 1,
            }
        }
        cavities.sort_by(f64::total_cmp);
        let count = cavities.len();
        summary.persistent = count as u64;
        summary.built = summary.persistent + summary.undetermined + summary.collapsed;
        summary.persistent_share = (summary.built > 0).then(|| count as f64 / summary.built as f64);
        summary.cavity = (count > 0).then(|| Spread {
            min: cavities[0],
            median: cavities[(count - 1) / 2].midpoint(cavities[count / 2]),
            mean: cavities.iter().sum::<f64>() / count as f64,
            max: cavities[count - 1],
        });
        summary
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cavities_are_those_of_the_persistent_cages() {
        let persistent = [9.0, 2.0, 4.0, 3.0].map(|cavity| Some((Label::Persistent, cavity)));
        let summary =
            CageSummary::of(persistent.into_iter().chain([Some((Label::Collapsed, 50.0)), None]));
        let cavity = summary.cavity.unwrap();
        assert_eq!((summary.built, summary.errors, summary.persistent_share), (5, 1, Some(0.8)));
        assert_eq!((cavity.min, cavity.median, cavity.mean, cavity.max), (2.0, 3.5, 4.5, 9.0));
    }
}
