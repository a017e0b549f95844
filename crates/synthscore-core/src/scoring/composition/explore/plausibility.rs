//! How likely a ratio is to be a compound, beside the others of its system.
//!
//! The score alone cannot tell, since it is high for every mixture of two real compounds too. The
//! weights follow a logistic fit of which uncomputed candidates are listed as made, in training
//! systems. Those of `computed` and the energy are set by judgement: the fit cannot see them.

use synthscore_chem::composition::Reduced;

use super::candidates::Evidence;

fn analogy(evidence: Evidence) -> f64 {
    (1000.0 * f64::from(evidence.analogy)).ln_1p()
}

fn size(composition: &Reduced) -> f64 {
    (composition.atoms() as f64).ln()
}

/// From what costs nothing to find out. It picks the candidates that are scored.
pub fn prior(composition: &Reduced, evidence: Evidence) -> f64 {
    0.8 * analogy(evidence) + 1.8 * f64::from(evidence.neutral) - size(composition)
}

/// Log-odds, up to a constant.
pub fn plausibility(composition: &Reduced, evidence: Evidence, score: f64, ehull: f64) -> f64 {
    let score = score.clamp(1e-3, 0.99);
    (score / (1.0 - score)).ln() + 0.5 * analogy(evidence) + 0.5 * f64::from(evidence.neutral)
        - size(composition)
        + 2.0 * f64::from(evidence.computed)
        - 3.0 * ehull.sqrt()
}
