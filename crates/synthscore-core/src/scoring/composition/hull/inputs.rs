//! What the networks read. Trained models depend on it, so a change needs a new recipe.

use synthscore_chem::composition::Reduced;

use super::diagram::Neighbours;
use crate::{
    ml::network::set::{SetBatch, SetShape},
    scoring::composition::describe::{self, describe, squash},
};

/// Of a network that predicts how far a composition lies above its neighbours.
pub const SHAPE: SetShape = SetShape {
    member_dense: describe::SHAPE.member_dense + 4,
    whole: describe::SHAPE.whole + 10,
    ..describe::SHAPE
};

/// Adds a composition to a batch, with its neighbours unless the network reads formulas alone.
pub fn push(composition: &Reduced, neighbours: Option<&Neighbours>, batch: &mut SetBatch) {
    let Some(near) = neighbours else {
        return describe(composition, |slot| composition.counts()[slot].1, batch, &[], |_, _| {});
    };
    let distance = near.distance.max(1e-9);
    let whole = [
        4.0 * distance,
        2.0 * distance.sqrt(),
        6.0 * near.misfit,
        2.0 * (near.misfit / distance).sqrt(),
        near.nearest / distance,
        near.largest_share,
        4.0 * near.hull_distance,
        near.hull_energy / 2.0,
        (3.0 * (near.energy - near.hull_energy) / distance).min(4.0),
        squash(near.in_system as f32).into(),
    ];
    // The counts are left out, so that the energy is as smooth as the fractions are.
    describe(
        composition,
        |_| 0,
        batch,
        &whole.map(|input| input as f32),
        |slot, batch| {
            let [potential, own, held] = near.by_element[slot];
            let member = [potential.clamp(-12.0, 2.0) / 3.0, 3.0 * own / distance, 6.0 * own, held];
            batch.dense(&member.map(|input| input as f32));
        },
    );
}
