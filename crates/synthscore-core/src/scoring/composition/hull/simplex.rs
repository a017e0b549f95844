//! The mixture of phases with the lowest energy at one composition, by the revised simplex method.
//!
//! There is one constraint an element, so the inverse of the basis is small and is kept whole.

use smallvec::{SmallVec, smallvec};

/// A phase must lower the energy by this much, in eV/atom, to enter.
const LEAST_GAIN: f64 = 1e-9;
/// Smaller pivots and shares are rounding errors.
const NOISE: f64 = 1e-11;
/// Pivots for each element. A solution takes about two.
const PIVOTS: usize = 20;

type Vector = SmallVec<[f64; 8]>;

/// The phases to mix, as sparse columns of atomic fractions. The pure elements come first.
#[derive(Default)]
pub struct Columns {
    entries: Vec<(usize, f64)>,
    /// Where each column's entries start, and where the last one's end.
    starts: Vec<usize>,
}

impl Columns {
    /// Leaves only the pure elements.
    pub fn reset(&mut self, elements: usize) {
        self.entries.clear();
        self.entries.extend((0..elements).map(|row| (row, 1.0)));
        self.starts.clear();
        self.starts.extend(0..=elements);
    }

    pub fn push(&mut self, fractions: impl Iterator<Item = (usize, f64)>) {
        self.entries.extend(fractions);
        self.starts.push(self.entries.len());
    }

    pub fn get(&self, column: usize) -> &[(usize, f64)] {
        &self.entries[self.starts[column]..self.starts[column + 1]]
    }

    fn iter(&self) -> impl Iterator<Item = &[(usize, f64)]> {
        self.starts.windows(2).map(|ends| &self.entries[ends[0]..ends[1]])
    }
}

/// A mixture of as many columns as there are elements. Some may have no share.
pub struct Mixture {
    basis: SmallVec<[usize; 8]>,
    shares: Vector,
    /// The inverse of the basis, row by row.
    inverse: SmallVec<[f64; 36]>,
}

impl Mixture {
    /// The pure elements, in these atomic fractions.
    pub fn of_elements(fractions: &[f64]) -> Self {
        let size = fractions.len();
        let mut inverse = smallvec![0.0; size * size];
        (0..size).for_each(|row| inverse[row * size + row] = 1.0);
        Self { basis: (0..size).collect(), shares: fractions.into(), inverse }
    }

    /// Each column that takes part, with its share of the atoms.
    pub fn parts(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.basis.iter().copied().zip(self.shares.iter().copied()).filter(|part| part.1 > NOISE)
    }

    /// The mean of a value that each column has.
    pub fn mean(&self, value: impl Fn(usize) -> f64) -> f64 {
        self.parts().map(|(column, share)| share * value(column)).sum()
    }

    /// Each element's chemical potential: the plane through the phases of the mixture.
    pub fn potentials(&self, costs: &[f64]) -> Vector {
        let mut potentials: Vector = smallvec![0.0; self.basis.len()];
        for (row, &column) in self.inverse.chunks_exact(self.basis.len()).zip(&self.basis) {
            potentials.iter_mut().zip(row).for_each(|(sum, entry)| *sum += costs[column] * entry);
        }
        potentials
    }

    /// Exchanges phases until none lies under the plane.
    pub fn minimise(&mut self, columns: &Columns, costs: &[f64]) {
        let pivots = PIVOTS * self.basis.len();
        // The deepest phase is the quickest way down, but can cycle. The first one cannot (Bland).
        for pivot in 0..2 * pivots {
            let potentials = self.potentials(costs);
            let plane = potentials.as_slice();
            let (mut entering, mut deepest) = (None, -LEAST_GAIN);
            for (column, (entries, cost)) in columns.iter().zip(costs).enumerate() {
                let height = entries.iter().fold(*cost, |rest, &(row, x)| rest - plane[row] * x);
                if height < deepest {
                    (entering, deepest) = (Some(column), height);
                    if pivot >= pivots {
                        break;
                    }
                }
            }
            let Some(column) = entering else { return };
            self.enter(column, columns.get(column));
        }
    }

    fn enter(&mut self, column: usize, entries: &[(usize, f64)]) {
        let size = self.basis.len();
        let weigh = |row: &[f64]| entries.iter().map(|&(at, x)| row[at] * x).sum();
        let direction: Vector = self.inverse.chunks_exact(size).map(weigh).collect();
        let room = |row: usize| self.shares[row].max(0.0) / direction[row];
        // The directions add up to 1, so one of them is positive.
        let rows = (0..size).filter(|&row| direction[row] > 1e-9);
        let first = |a: &usize, b: &usize| {
            room(*a).total_cmp(&room(*b)).then(self.basis[*a].cmp(&self.basis[*b]))
        };
        let Some(leaving) = rows.min_by(first) else { return };
        let share = room(leaving);
        let old = &self.inverse[leaving * size..][..size];
        let new: Vector = old.iter().map(|entry| entry / direction[leaving]).collect();
        for (row, inverse) in self.inverse.chunks_exact_mut(size).enumerate() {
            if row == leaving {
                inverse.copy_from_slice(&new);
                (self.basis[row], self.shares[row]) = (column, share);
            } else if direction[row] != 0.0 {
                inverse
                    .iter_mut()
                    .zip(&new)
                    .for_each(|(entry, new)| *entry -= direction[row] * new);
                self.shares[row] -= direction[row] * share;
            }
        }
    }
}
