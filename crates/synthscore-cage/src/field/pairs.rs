//! Van der Waals and electrostatic terms between all pairs of atoms, with no cut-off.

use fearless_simd::prelude::*;
use synthscore_chem::geometry::{FieldKind, Pair};

use super::lanes::{LANES, Lanes, Line, Vectors};
use crate::point::Point;

/// One atom's terms with sixteen others, as `constants` gives them. A lane of zeros is a pair that
/// is left out.
type Tile = [Line; 4];

pub struct Pairs {
    kind: FieldKind,
    /// For each atom in turn, its tiles with the atoms before it.
    tiles: Vec<Tile>,
    /// Each atom that has tiles, and how many.
    rows: Vec<(usize, usize)>,
    /// Scratch space: the positions and gradient of each sixteen atoms, an axis to a line.
    columns: Vec<([Line; 3], [Line; 3])>,
    /// Which atoms each column holds. Lanes past the last atom repeat it.
    members: Vec<[u16; LANES]>,
}

impl Pairs {
    pub fn new(kind: FieldKind, atoms: usize, pairs: &[Pair]) -> Self {
        let mut lengths = vec![0; atoms];
        for &Pair { atoms: [a, b], .. } in pairs {
            let length = &mut lengths[a.max(b) as usize];
            *length = (a.min(b) as usize / LANES + 1).max(*length);
        }
        let mut starts = vec![0];
        for atom in 0..atoms {
            starts.push(starts[atom] + lengths[atom]);
        }
        let rows = lengths.into_iter().enumerate().filter(|row| row.1 > 0).collect();
        let mut tiles = vec![Tile::default(); starts[atoms]];
        for pair in pairs {
            let [a, b] = pair.atoms.map(|atom| atom as usize);
            let (row, column) = (a.max(b), a.min(b));
            let (tile, lane) = (&mut tiles[starts[row] + column / LANES], column % LANES);
            for (line, constant) in tile.iter_mut().zip(constants(kind, pair)) {
                line.0[lane] = constant;
            }
        }
        let members: Vec<_> = (0..atoms)
            .step_by(LANES)
            .map(|first| std::array::from_fn(|lane| (first + lane).min(atoms - 1) as u16))
            .collect();
        Self { kind, tiles, rows, columns: vec![Default::default(); members.len()], members }
    }

    /// Adds to `gradient`. It returns the energy if `ENERGY` is set, and otherwise zero.
    #[inline(always)]
    pub fn apply<S: Simd, const ENERGY: bool>(
        &mut self,
        simd: S,
        points: &[Point],
        gradient: &mut [Point],
    ) -> f64 {
        for (column, members) in self.columns.iter_mut().zip(&self.members) {
            Vectors::gather(simd, points, members).store(&mut column.0);
            column.1 = Default::default();
        }
        let energy = match self.kind {
            FieldKind::Mmff94 => self.rows::<S, true, ENERGY>(simd, points, gradient),
            FieldKind::Uff => self.rows::<S, false, ENERGY>(simd, points, gradient),
        };
        for (column, members) in self.columns.iter().zip(&self.members) {
            Vectors::load(simd, &column.1).scatter(simd, gradient, members);
        }
        energy
    }

    #[inline(always)]
    fn rows<S: Simd, const BUFFERED: bool, const ENERGY: bool>(
        &mut self,
        simd: S,
        points: &[Point],
        gradient: &mut [Point],
    ) -> f64 {
        let (mut total, mut tiles) = (0.0, &self.tiles[..]);
        for &(atom, length) in &self.rows {
            let (point, slope) = (points[atom], &mut gradient[atom]);
            let (row, rest) = tiles.split_at(length);
            tiles = rest;
            let position = Vectors::splat(simd, point);
            let mut row_energy = Lanes::splat(simd, 0.0);
            let mut row_pull = Vectors([row_energy; 3]);
            for (tile, (others, slopes)) in row.iter().zip(&mut self.columns) {
                let offset = position - Vectors::load(simd, others);
                // The floor keeps atoms that overlap, or an atom and itself, finite.
                let squared = offset.dot(offset).max(0.09);
                let (energy, pull) =
                    if BUFFERED { buffered(tile, squared) } else { lennard_jones(tile, squared) };
                if ENERGY {
                    row_energy += energy;
                }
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

/// MMFF94's buffers: on the distance, on its seventh power, and between charges (Å).
const DELTA: f32 = 0.07;
const GAMMA: f32 = 0.12;
const CHARGE_BUFFER: f32 = 0.05;

/// All that does not depend on the distance is multiplied out once, since the kernels are bound by
/// their multiplications.
fn constants(kind: FieldKind, &Pair { distance, depth, coulomb, .. }: &Pair) -> [f32; 4] {
    let seventh = |x: f32| (x * x * x) * (x * x * x) * x;
    match kind {
        FieldKind::Mmff94 => {
            let strength = 7.0 * depth * seventh((1.0 + DELTA) * distance) * (1.0 + GAMMA) / GAMMA;
            [DELTA * distance, GAMMA * seventh(distance), strength, coulomb]
        }
        FieldKind::Uff => [(distance * distance).recip(), depth, 0.0, 0.0],
    }
}

/// MMFF94's buffered 14-7 and Coulomb terms: the energy, and the force over the distance.
#[inline(always)]
fn buffered<S: Simd>(tile: &Tile, squared: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let simd = squared.token();
    let [near_buffer, far_buffer, strength, charges] = tile;
    let (r, r6) = (squared.sqrt(), squared * squared * squared);
    // Each of these is a denominator, and one division inverts two.
    let (near, far) = (r + near_buffer.load(simd), r6.mul_add(r, far_buffer.load(simd)));
    let over_well = (near * far).recip();
    let (over_near, over_far) = (over_well * far, over_well * near);
    let over_near2 = over_near * over_near;
    let scale = (strength.load(simd) * over_near) * over_near2 * (over_near2 * over_near2);
    let repulsion = far_buffer.load(simd) * over_far;
    let shape = repulsion - 2.0 * GAMMA / (1.0 + GAMMA);
    let steepness = (r6 * over_far).mul_add(repulsion, over_near * shape);

    let charged = r + CHARGE_BUFFER;
    let over_charge = (charged * r).recip();
    let (over_charged, over_r) = (over_charge * r, over_charge * charged);
    let coulomb = charges.load(simd) * over_charged;
    let force = scale.mul_add(steepness, coulomb * over_charged);
    ((scale * shape).mul_add(1.0 / 7.0, coulomb), force * over_r)
}

/// UFF's 12-6 term: the energy, and the force over the distance.
#[inline(always)]
fn lennard_jones<S: Simd>(tile: &Tile, squared: Lanes<S>) -> (Lanes<S>, Lanes<S>) {
    let simd = squared.token();
    let scale = tile[0].load(simd);
    let over_p2 = (squared * scale).max(1e-3).recip();
    let over_p6 = over_p2 * over_p2 * over_p2;
    let attraction = tile[1].load(simd) * over_p6;
    (attraction * (over_p6 - 2.0), attraction * over_p6.mul_add(12.0, -12.0) * (over_p2 * scale))
}
