//! Moves among the shapes of one symmetry: close a placement, anneal, quench.

use rand::{Rng, RngExt};
use synthscore_chem::geometry::{Atom, Terms};

use super::assembly::Assembly;
use super::dynamics::{Dynamics, softened};
use super::error::{CageError, KeepGoing};
use super::field::ForceField;
use super::point::{Point, to_points};
use super::pores::cavity;
use super::quench::{Tolerance, quench};
use super::stereo::is_intact;
use super::symmetry::Symmetry;

/// An anneal lasts 3 ps. Many short ones find more than a few long ones.
const STEPS: usize = 600;
/// Where an anneal ends, in kelvin.
const COLD: f32 = 300.0;

/// The temperature and the squeeze hold for half the steps, and then fall away.
#[derive(Clone, Copy)]
pub struct Anneal {
    /// In kelvin.
    pub temperature: f32,
    /// The inward force on each atom, in kcal/mol/Å. Heat holds a cage open, so without it a short
    /// run would miss the folded shapes. The quench feels none.
    pub squeeze: f32,
}

/// A local minimum of the whole cage, with its bonds and stereochemistry intact.
#[derive(Clone)]
pub struct Shape {
    /// In kcal/mol.
    pub energy: f64,
    /// In ångströms.
    pub cavity: f64,
    pub points: Vec<Point>,
}

pub struct Explorer<'a> {
    assembly: &'a Assembly<'a>,
    symmetry: Symmetry,
    field: ForceField,
    /// The whole cage's terms, less those between pairs.
    bonded: Terms,
    /// The unit's share of them, for quenches and for dynamics.
    stiff: Terms,
    soft: Terms,
    atoms: Vec<Atom>,
    keep_going: KeepGoing<'a>,
}

impl<'a> Explorer<'a> {
    pub fn new(
        assembly: &'a Assembly,
        terms: &Terms,
        symmetry: Symmetry,
        keep_going: KeepGoing<'a>,
    ) -> Self {
        let bonded = terms.bonded();
        Self {
            assembly,
            field: ForceField::of_unit(&symmetry, terms, &assembly.stereo),
            stiff: symmetry.unit_terms(&bonded),
            soft: symmetry.unit_terms(&softened(&bonded)),
            atoms: symmetry.unit.iter().map(|&atom| assembly.graph.atoms[atom]).collect(),
            bonded,
            symmetry,
            keep_going,
        }
    }

    /// With no symmetry to keep.
    pub fn free(assembly: &'a Assembly, terms: &Terms, keep_going: KeepGoing<'a>) -> Self {
        let trivial = assembly.groups.last().expect("every cage has the trivial group");
        Self::new(assembly, terms, assembly.symmetry(trivial, [None; 2]), keep_going)
    }

    /// Places the blocks, and draws the imine bonds shut with springs of rising strength. They have
    /// no torsion barrier meanwhile, so the restraints turn each one to E from wherever it starts.
    pub fn start(&mut self, random: &mut impl Rng) -> Result<Option<Shape>, CageError> {
        let placed = self.assembly.starting_positions(random);
        let mut unit = self.symmetry.unit_of(&to_points(&placed));
        let is_imine =
            |a, b| self.assembly.imines.iter().any(|&bond| bond == [a, b] || bond == [b, a]);
        let mut open = softened(&self.bonded);
        open.torsions.retain(|torsion| !is_imine(torsion.atoms[1], torsion.atoms[2]));
        for k in [0.5, 8.0, 100.0] {
            for bond in
                open.stretches.iter_mut().filter(|bond| is_imine(bond.atoms[0], bond.atoms[1]))
            {
                bond.k = k;
            }
            self.field.set_bonds(&self.symmetry.unit_terms(&open));
            quench(&mut self.field, &mut unit, Tolerance::ROUGH, self.keep_going)?;
        }
        self.minimum(unit, Tolerance::RANKING)
    }

    /// Heats a shape, lets it cool, and quenches it.
    pub fn anneal(
        &mut self,
        from: &Shape,
        anneal: Anneal,
        random: &mut impl Rng,
    ) -> Result<Option<Shape>, CageError> {
        let Anneal { temperature, squeeze } = anneal;
        let unit = self.symmetry.unit_of(&from.points);
        // From a minimum, half the heat at once becomes potential energy.
        let mut dynamics = Dynamics::new(&self.atoms, &unit, 2.0 * temperature, random.random());
        self.field.set_bonds(&self.soft);
        for step in 0..STEPS {
            self.keep_going.check()?;
            let left = (2.0 * (1.0 - step as f32 / STEPS as f32)).min(1.0);
            dynamics.temperature = COLD + (temperature - COLD) * left;
            dynamics.squeeze = squeeze * left;
            dynamics.step(&mut self.field);
        }
        self.minimum(dynamics.points().to_vec(), Tolerance::RANKING)
    }

    pub fn relax(
        &mut self,
        points: &[Point],
        tolerance: Tolerance,
    ) -> Result<Option<Shape>, CageError> {
        self.minimum(self.symmetry.unit_of(points), tolerance)
    }

    fn minimum(
        &mut self,
        mut unit: Vec<Point>,
        tolerance: Tolerance,
    ) -> Result<Option<Shape>, CageError> {
        self.field.set_bonds(&self.stiff);
        let share = quench(&mut self.field, &mut unit, tolerance, self.keep_going)?;
        let (energy, points) = (share * self.symmetry.order as f64, self.symmetry.whole(&unit));
        let intact = is_intact(&self.bonded.stretches, &points);
        let sound = intact && energy.is_finite() && self.assembly.stereo.holds(&points);
        Ok(sound.then(|| Shape {
            energy,
            cavity: cavity(&self.assembly.structure(&points)),
            points,
        }))
    }
}
