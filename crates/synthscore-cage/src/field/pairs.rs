//! Van der Waals and electrostatic terms between all pairs of atoms, with no cut-off.

use fearless_simd::prelude::*;
use synthscore_chem::geometry::{FieldKind, Pair};

use super::lanes::{LANES, Lanes, Line, Vectors};
use crate::point::Point;

/// One atom's terms with sixteen others. A lane of zeros is a pair that is left out.
#[derive(Clone, Copy, Default)]
struct Tile {
    inverse_distance: Line,
    depth: Line,
    coulomb: Line,
}

pub struct Pairs {
    kind: FieldKind,
    /// For each atom in turn, its tiles with the atoms before it.
    tiles: Vec<Tile>,
    /// Scratch space: the positions and gradient of each sixteen atoms, an axis to a line.
    columns: Vec<([Line; 3], [Line; 3])>,
    /// Which atoms each column holds. Lanes past the last atom repeat it.
    members: Vec<[u16; LANES]>,
}

impl Pairs {
    pub fn new(kind: FieldKind, atoms: usize, pairs: &[Pair]) -> Self {
        let mut starts = vec![0];
        for atom in 0..atoms {
            starts.push(starts[atom] + atom.div_ceil(LANES));
        }
        let mut tiles = vec![Tile::default(); starts[atoms]];
        for pair in pairs {
            let [a, b] = pair.atoms.map(|atom| atom as usize);
            let (row, column) = (a.max(b), a.min(b));
            let (tile, lane) = (&mut tiles[starts[row] + column / LANES], column % LANES);
            tile.inverse_distance.0[lane] = pair.distance.recip();
            tile.depth.0[lane] = pair.depth;
            tile.coulomb.0[lane] = pair.coulomb;
        }
        let members: Vec<_> = (0..atoms)
            .step_by(LANES)
            .map(|first| std::array::from_fn(|lane| (first + lane).min(atoms - 1) as u16))
            .collect();
        Self { kind, tiles, columns: vec![Default::default(); members.len()], members }
    }

    /// Adds to `gradient` and returns the energy.
    #[inline(always)]
    pub fn apply<S: Simd>(&mut self, simd: S, points: &[Point], gradient: &mut [Point]) -> f64 {
        for (column, members) in self.columns.iter_mut().zip(&self.members) {
            Vectors::gather(simd, points, members).store(&mut column.0);
            column.1 = Default::default();
        }
        let energy = match self.kind {
            FieldKind::Mmff94 => self.rows::<S, true>(simd, points, gradient),
            FieldKind::Uff => self.rows::<S, false>(simd, points, gradient),
        };
        for (column, members) in self.columns.iter().zip(&self.members) {
            Vectors::load(simd, &column.1).scatter(simd, gradient, members);
        }
        energy
    }

    #[inline(always)]
    fn rows<S: Simd, const BUFFERED: bool>(
        &mut self,
        simd: S,
        points: &[Point],
        gradient: &mut [Point],
    ) -> f64 {
        let (mut total, mut tiles) = (0.0, &self.tiles[..]);
        for (atom, (&point, slope)) in points.iter().zip(gradient).enumerate() {
            let (row, rest) = tiles.split_at(atom.div_ceil(LANES));
            tiles = rest;
            let position = Vectors::splat(simd, point);
            let mut row_energy = Lanes::splat(simd, 0.0);
            let mut row_pull = Vectors([row_energy; 3]);
            for (tile, (others, slopes)) in row.iter().zip(&mut self.columns) {
                let offset = Vectors::load(simd, others) - position;
                // The floor keeps atoms that overlap, or an atom and itself, finite.
                let squared = offset.dot(offset).max(0.09);
                let (energy, pull) =
                    if BUFFERED { buffered(tile, squared) } else { lennard_jones(tile, squared) };
                row_energy += energy;
                row_pull = offset.mul_add(pull, row_pull);
                offset.mul_add(pull, Vectors::load(simd, slopes)).store(slopes);
            }
            let [x, y, z, energy] = row_pull.sum_with(row_energy);
            *slope = [slope[0] - x, slope[1] - y, slope[2] - z, 0.0];
            total += f64::from(energy);
        }
        total
    }
}

/// MMFF94's buffered 14-7 and Coulomb terms: the energy, and its slope over the distance.
#[inline(always)]
fn buffered<S: Simd>(tile: &Tile, squared: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let simd = squared.token();
    let inverse_distance = tile.inverse_distance.load(simd);
    let r = squared.sqrt();
    let p = r * inverse_distance;
    let p3 = p * p * p;
    let p6 = p3 * p3;
    // Each of these is a denominator, and one division inverts all four.
    let (near, far, charged) = (p + 0.07, p6.mul_add(p, 0.12), r + 0.05);
    let (well_product, charge_product) = (near * far, charged * r);
    let inverse = (well_product * charge_product).recip();
    let (over_well, over_charge) = (inverse * charge_product, inverse * well_product);
    let (over_near, over_far) = (over_well * far, over_well * near);
    let (over_charged, over_r) = (over_charge * r, over_charge * charged);

    let near3 = over_near * over_near * over_near;
    let scale = tile.depth.load(simd) * over_near * (near3 * near3);
    let shape = over_far.mul_add(1.12 * BUFFER_7, -2.0 * BUFFER_7);
    let steepness = (p6 * over_far).mul_add(over_far * (1.12 * BUFFER_7), over_near * shape);
    let coulomb = tile.coulomb.load(simd) * over_charged;
    let slope = (scale * steepness).mul_sub(inverse_distance * -7.0, coulomb * over_charged);
    (scale.mul_add(shape, coulomb), slope * over_r)
}

/// 1.07 to the seventh power.
const BUFFER_7: f32 = 1.605_781_5;

/// UFF's 12-6 term: the energy, and its slope over the distance.
#[inline(always)]
fn lennard_jones<S: Simd>(tile: &Tile, squared: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let simd = squared.token();
    let inverse_distance = tile.inverse_distance.load(simd);
    let scale = inverse_distance * inverse_distance;
    let over_p2 = (squared * scale).max(1e-3).recip();
    let over_p6 = over_p2 * over_p2 * over_p2;
    let attraction = tile.depth.load(simd) * over_p6;
    (attraction * (over_p6 - 2.0), attraction * over_p6.mul_add(-12.0, 12.0) * (over_p2 * scale))
}
