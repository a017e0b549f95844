//! What the surrogate knows of a precursor, and of a pair.

use std::f64::consts::TAU;

use synthscore_cage::Blocks;
use synthscore_chem::molecule::{GroupKind, Linker, Molecule, Strut};

const OWN: usize = 30;
const SHARED: usize = 8;
pub const WIDTH: usize = 2 * OWN + SHARED;
/// The first features describe the frame between the groups, without its substituents.
const FRAME: usize = 8;

/// In ångströms: the imine bond, and the width of a wall of carbon.
const IMINE: f64 = 1.28;
pub const WALL: f64 = 3.4;
/// Blocks are flat, so a cage's walls lie inside the sphere that its bonds would span. This is the
/// median for the persistent cages of the training data.
const FLATNESS: f64 = 0.65;

/// A precursor, described once for all its pairs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Features {
    values: [u8; OWN],
    /// From its centre to a group, in ångströms.
    arm: f32,
    /// The mean number of atoms that bend the way from one group to another.
    hinges: f32,
    rotors: f32,
    atoms: f32,
    side_atoms: f32,
    pub groups: u8,
}

fn byte(value: f64) -> u8 {
    (value + 0.5) as u8
}

impl Features {
    /// Aromatic amines count as groups only on request.
    pub fn new(molecule: &Molecule, aromatic_amines: bool) -> Self {
        let groups = molecule.reactive_groups();
        let reacting = groups.filter(|g| aromatic_amines || g.kind != GroupKind::AromaticAmine);
        Self::of(&molecule.linker(reacting))
    }

    fn of(linker: &Linker) -> Self {
        let all = |value: fn(&Strut) -> f64| linker.struts.iter().map(value);
        let mean = |value| all(value).sum::<f64>() / linker.struts.len().max(1) as f64;
        let least = |value| all(value).reduce(f64::min).unwrap_or(0.0);
        let most = |value| all(value).reduce(f64::max).unwrap_or(0.0);
        let (span, hinges, rotors) =
            (mean(|s| s.span), mean(|s| s.hinges.into()), mean(|s| s.rotors.into()));
        let values: [f64; OWN] = [
            4.0 * span,
            10.0 * (1.0 + mean(|s| s.straightness)),
            3.0 * mean(|s| s.bonds.into()),
            3.0 * rotors,
            3.0 * hinges,
            3.0 * mean(|s| s.aromatic_atoms.into()),
            3.0 * mean(|s| s.saturated_ring_atoms.into()),
            linker.smallest_ring.into(),
            2.0 * least(|s| s.span),
            2.0 * most(|s| s.span),
            20.0 * least(|s| s.span) / most(|s| s.span),
            10.0 * (1.0 + least(|s| s.straightness)),
            10.0 * (1.0 + most(|s| s.straightness)),
            least(|s| s.hinges.into()),
            most(|s| s.hinges.into()),
            20.0 * mean(|s| s.span / f64::from(s.bonds)),
            3.0 * mean(|s| s.heteroatoms.into()),
            3.0 * mean(|s| s.branches.into()),
            3.0 * mean(|s| (s.bonds - s.aromatic_atoms).into()),
            linker.distinct_groups.into(),
            linker.atoms.into(),
            linker.side_atoms.into(),
            linker.side_rotors.into(),
            linker.aromatic_atoms.into(),
            linker.polar_atoms.into(),
            linker.hydrogen_donors.into(),
            linker.anchor_degrees.into(),
            linker.anchor_crowding.into(),
            linker.ring_anchors.into(),
            linker.aromatic_anchors.into(),
        ];
        // The mean distance between the corners of a line, a triangle, and a square or tetrahedron.
        let spans_an_arm = match linker.groups {
            ..=2 => 2.0,
            3 => 3f64.sqrt(),
            _ => 1.62,
        };
        Self {
            values: values.map(byte),
            arm: (span / spans_an_arm) as f32,
            hinges: hinges as f32,
            rotors: rotors as f32,
            atoms: linker.atoms as f32,
            side_atoms: linker.side_atoms as f32,
            groups: linker.groups as u8,
        }
    }

    /// Equal for precursors that differ only in their substituents.
    pub fn frame(&self) -> u64 {
        u64::from_le_bytes(*self.values.first_chunk::<FRAME>().expect("there are more features"))
    }
}

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub amine: &'a Features,
    pub aldehyde: &'a Features,
}

impl Pair<'_> {
    /// The cage's width between the middles of its walls, in ångströms, from geometry alone.
    ///
    /// The blocks tile a sphere. Euler's formula gives the number of windows, and the rim of each
    /// is that of a cap with its share of the area.
    pub fn width(self, blocks: Blocks) -> f64 {
        let imines = f64::from(blocks.imines);
        let windows = 2.0 + imines - f64::from(blocks.amines + blocks.aldehydes);
        let radians_an_imine = TAU * (windows - 1.0).sqrt() / imines;
        let step = f64::from(self.amine.arm + self.aldehyde.arm) + IMINE;
        2.0 * FLATNESS * step / radians_an_imine
    }

    /// The atoms that bend the way from one block's groups to the next's.
    pub fn hinges(self) -> f64 {
        (self.amine.hinges + self.aldehyde.hinges).into()
    }

    /// The input of the trees.
    pub fn row(self) -> [u8; WIDTH] {
        let Self { amine, aldehyde } = self;
        let reach = amine.arm + aldehyde.arm;
        // A cage has three diamines to two trialdehydes.
        let side_atoms = 1.5 * amine.side_atoms + aldehyde.side_atoms;
        let atoms = 1.5 * amine.atoms + aldehyde.atoms;
        let shared: [f32; SHARED] = [
            4.0 * reach,
            40.0 * amine.arm / reach,
            3.0 * (amine.hinges + aldehyde.hinges),
            3.0 * (amine.rotors + aldehyde.rotors),
            side_atoms,
            atoms / 2.0,
            40.0 * side_atoms / atoms,
            20.0 * atoms / (reach * reach),
        ];
        let mut row = [0; WIDTH];
        row[..OWN].copy_from_slice(&amine.values);
        row[OWN..2 * OWN].copy_from_slice(&aldehyde.values);
        row[2 * OWN..].copy_from_slice(&shared.map(|value| byte(value.into())));
        row
    }
}
