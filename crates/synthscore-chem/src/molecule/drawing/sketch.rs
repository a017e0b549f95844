//! A flat layout, a measure of how hard it is to read, and the small moves that make it easier.
//! Lengths are in bonds.

use std::f64::consts::TAU;

use crate::geometry::Vec3;

/// Atoms, and an atom and a bond, that are nearer than this crowd each other.
const ATOM_ROOM: f64 = 0.8;
const BOND_ROOM: f64 = 0.45;
/// A carbon has no label, so between two bonds in line it cannot be seen. The cosine of 155°.
const STRAIGHT: f64 = -0.9;
/// Clutter under this is left alone. One crossing of two bonds is over it.
pub const TIDY: f64 = 0.25;
const CROSSING: f64 = 0.35;
/// No overlap is as bad as a drawing of another compound.
const WRONG_ISOMER: f64 = 1e6;
const SWING_ANGLES: u32 = 24;
/// Bounds the time on large molecules: how many atoms a molecule's swings may move in all.
const SWING_BUDGET: usize = 1_000;

#[derive(Clone)]
pub struct Sketch {
    /// With z = 0.
    pub points: Vec<Vec3>,
    pub bonds: Vec<[usize; 2]>,
    /// The unlabelled carbons with two single bonds, each between its neighbours.
    pub corners: Vec<[usize; 3]>,
    /// The paths across stereo double bonds whose ends must stay on one side, and on opposite sides.
    pub cis: Vec<[usize; 4]>,
    pub trans: Vec<[usize; 4]>,
}

/// How far `value` falls short of `least`, as a share of it, squared.
fn shortfall(value: f64, least: f64) -> f64 {
    (1.0 - value / least).max(0.0).powi(2)
}

pub fn distance_to_bond(point: Vec3, [from, to]: [Vec3; 2]) -> f64 {
    let along = (point - from).dot(to - from) / (to - from).length_squared().max(1e-9);
    (point - from - (to - from) * along.clamp(0.0, 1.0)).length()
}

/// The share of the way along each of two bonds at which they cross.
pub fn crossing([a, b]: [Vec3; 2], [c, d]: [Vec3; 2]) -> Option<[f64; 2]> {
    let area = |u: Vec3, v: Vec3| u.cross(v).0[2];
    let shares = [d - c, b - a].map(|other| area(c - a, other) / area(b - a, d - c));
    shares.iter().all(|share| (1e-6..1.0 - 1e-6).contains(share)).then_some(shares)
}

/// The unit vector at this angle.
pub fn heading(angle: f64) -> Vec3 {
    Vec3([angle.cos(), angle.sin(), 0.0])
}

pub fn angle_of(Vec3([x, y, _]): Vec3) -> f64 {
    y.atan2(x)
}

impl Sketch {
    pub fn ends(&self, bond: [usize; 2]) -> [Vec3; 2] {
        bond.map(|atom| self.points[atom])
    }

    /// These atoms and the bonds between them, numbered in the order given.
    pub fn part(&self, atoms: &[usize]) -> Self {
        fn within<const N: usize>(atoms: &[usize], groups: &[[usize; N]]) -> Vec<[usize; N]> {
            let place = |atom| atoms.iter().position(|&own| own == atom);
            let places = groups.iter().map(|group| group.map(place));
            places
                .filter_map(|group| Vec::from_iter(group.into_iter().flatten()).try_into().ok())
                .collect()
        }
        Self {
            points: atoms.iter().map(|&atom| self.points[atom]).collect(),
            bonds: within(atoms, &self.bonds),
            corners: within(atoms, &self.corners),
            cis: within(atoms, &self.cis),
            trans: within(atoms, &self.trans),
        }
    }

    pub fn clutter(&self) -> f64 {
        self.clutter_at(&Vec::from_iter(0..self.points.len()))
    }

    /// The part of the clutter in which any of these atoms has a share.
    fn clutter_at(&self, atoms: &[usize]) -> f64 {
        let mut is_own = vec![false; self.points.len()];
        atoms.iter().for_each(|&atom| is_own[atom] = true);
        let touches = |group: &[usize]| group.iter().any(|&atom| is_own[atom]);
        let on_bond = |atom: usize, bond: [usize; 2]| match bond.contains(&atom) {
            true => 0.0,
            false => {
                4.0 * shortfall(distance_to_bond(self.points[atom], self.ends(bond)), BOND_ROOM)
            }
        };
        let mut sum = 0.0;
        for &atom in atoms {
            for other in (0..self.points.len()).filter(|&other| !is_own[other] || other > atom) {
                sum +=
                    8.0 * shortfall((self.points[atom] - self.points[other]).length(), ATOM_ROOM);
            }
            sum += self.bonds.iter().map(|&bond| on_bond(atom, bond)).sum::<f64>();
        }
        for &bond in self.bonds.iter().filter(|bond| touches(&bond[..])) {
            let [from, to] = self.ends(bond);
            sum += ((to - from).length() - 1.0).powi(2);
            let others = (0..self.points.len()).filter(|&atom| !is_own[atom]);
            sum += others.map(|atom| on_bond(atom, bond)).sum::<f64>();
            let others = self.bonds.iter().filter(|&&other| !touches(&other) || other > bond);
            let crossed = others.filter(|&&other| crossing([from, to], self.ends(other)).is_some());
            sum += CROSSING * crossed.count() as f64;
        }
        for corner in self.corners.iter().filter(|corner| touches(&corner[..])) {
            let [a, centre, b] = corner.map(|atom| self.points[atom]);
            let [a, b] = [a, b].map(|end| (end - centre).unit().unwrap_or_default());
            sum += 0.6 * shortfall(1.0 + a.dot(b), 1.0 + STRAIGHT);
        }
        let flipped = (self.cis.iter().filter(|&&path| !self.is_cis(path)))
            .chain(self.trans.iter().filter(|&&path| self.is_cis(path)));
        sum + WRONG_ISOMER * flipped.filter(|path| touches(&path[..])).count() as f64
    }

    pub fn is_cis(&self, path: [usize; 4]) -> bool {
        Vec3::dihedral_cosine(path.map(|atom| self.points[atom])) > 0.0
    }

    /// Moves single atoms a little, where that clears more than it distorts.
    pub fn nudge(&mut self, atoms: &[usize]) {
        let home = self.points.clone();
        for step in [0.2, 0.2, 0.1, 0.1, 0.05, 0.05] {
            for &atom in atoms {
                let start = self.points[atom];
                let steps = (0..8).map(|at| start + heading(TAU * f64::from(at) / 8.0) * step);
                let best = least_by([start].into_iter().chain(steps), |&place| {
                    self.points[atom] = place;
                    self.clutter_at(&[atom]) + (place - home[atom]).length_squared()
                });
                self.points[atom] = best.unwrap_or(start);
            }
        }
    }

    /// The atoms that bonds lead to from `root`, itself first, without passing through `anchor`.
    pub fn branch(&self, anchor: usize, root: usize) -> Vec<usize> {
        reached(root, self.bonds.iter().copied().filter(|bond| !bond.contains(&anchor)))
    }

    /// Puts a branch's first atom at `root`, and turns the rest about it, after mirroring them in
    /// the line at the angle `mirror`.
    pub fn place(&mut self, branch: &[usize], root: Vec3, turn: f64, mirror: Option<f64>) {
        let old_root = self.points[branch[0]];
        for &atom in branch {
            let offset = self.points[atom] - old_root;
            let angle = mirror.map_or(angle_of(offset), |line| 2.0 * line - angle_of(offset));
            self.points[atom] = root + heading(angle + turn) * offset.length();
        }
    }

    /// Flips and swings the branches that are in the way. `hinges` are the bonds outside rings.
    pub fn swing_branches(&mut self, hinges: &[[usize; 2]]) {
        let sides = hinges.iter().filter_map(|&[a, b]| {
            let sides = [(a, self.branch(a, b)), (b, self.branch(b, a))];
            sides.into_iter().min_by_key(|(_, branch)| branch.len())
        });
        let mut sides: Vec<_> = sides.collect();
        sides.sort_by_key(|(_, branch)| std::cmp::Reverse(branch.len()));
        let mut budget = SWING_BUDGET;
        for (anchor, branch) in sides.iter().chain(&sides) {
            if branch.len() <= budget
                && self.clutter_at(branch) - self.part(branch).clutter() > TIDY
            {
                budget -= branch.len();
                self.swing(*anchor, branch);
            }
        }
    }

    fn swing(&mut self, anchor: usize, branch: &[usize]) {
        let (start, pivot) = (self.points.clone(), self.points[anchor]);
        let line = angle_of(start[branch[0]] - pivot);
        let turns = (0..SWING_ANGLES).map(|at| TAU * f64::from(at) / f64::from(SWING_ANGLES));
        let moves = turns.flat_map(|turn| [(turn, None), (turn, Some(line))]);
        let moves =
            moves.flat_map(|(turn, mirror)| [1.0, 1.4].map(|length| (turn, mirror, length)));
        let make = |sketch: &mut Self, (turn, mirror, length): (f64, Option<f64>, f64)| {
            sketch.points.clone_from(&start);
            sketch.place(branch, pivot + heading(line + turn) * length, turn, mirror);
        };
        let best = least_by(moves, |&choice| {
            make(self, choice);
            self.clutter_at(branch) + 0.3 * (1.0 - choice.0.cos())
        });
        make(self, best.unwrap_or((0.0, None, 1.0)));
    }

    /// The atoms that still lie on another atom, or on a bond.
    pub fn hidden_atoms(&self) -> Vec<usize> {
        let is_hidden = |&atom: &usize| {
            let mut bonds = self.bonds.iter().filter(|bond| !bond.contains(&atom));
            bonds
                .any(|&bond| distance_to_bond(self.points[atom], self.ends(bond)) < BOND_ROOM * 0.7)
        };
        (0..self.points.len()).filter(is_hidden).collect()
    }
}

/// The first of the choices that cost the least.
pub fn least_by<T>(
    choices: impl IntoIterator<Item = T>,
    mut cost: impl FnMut(&T) -> f64,
) -> Option<T> {
    let costed = choices.into_iter().map(|choice| (cost(&choice), choice));
    costed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}

/// The atoms that these bonds lead to from `start`, the nearest first.
pub fn reached(start: usize, bonds: impl Iterator<Item = [usize; 2]> + Clone) -> Vec<usize> {
    let (mut atoms, mut next) = (vec![start], 0);
    while let Some(&atom) = atoms.get(next) {
        for other in bonds.clone().filter(|bond| bond.contains(&atom)).flatten() {
            if !atoms.contains(&other) {
                atoms.push(other);
            }
        }
        next += 1;
    }
    atoms
}
