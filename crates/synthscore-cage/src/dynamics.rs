//! Langevin dynamics, as a way to reach other shapes. Units are ångströms, picoseconds and daltons.

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use synthscore_chem::geometry::{Atom, Bend, Stretch, Terms, Vec3};

use super::field::ForceField;
use super::point::{Point, to_position};

/// It is stable only on `softened` terms.
const TIME_STEP: f32 = 0.005;
/// In kcal/mol/Å², about a quarter of a real bond's.
const SOFT_BOND: f64 = 100.0;
/// Heavy hydrogens vibrate slowly enough for the time step. No minimum depends on a mass.
const LIGHTEST_MASS: f64 = 6.0;
/// Per picosecond.
const FRICTION: f32 = 2.0;
/// Steps between kicks from the heat bath. At this friction, kicking at every step would only
/// cost random numbers.
const BATH_INTERVAL: usize = 20;
/// One kcal/mol in Da Å²/ps².
const KCAL: f32 = 418.4;
/// In kcal/mol/K.
const BOLTZMANN: f32 = 0.001_987_2;

/// The terms with weak springs for bonds, whose slower vibrations allow a longer time step.
pub fn softened(terms: &Terms) -> Terms {
    let mut terms = terms.clone();
    for bond in &mut terms.stretches {
        *bond = Stretch { k: SOFT_BOND, cubic: 0.0, ..*bond };
    }
    for bend in &mut terms.bends {
        *bend = Bend { coupling: [0.0; 2], ..*bend };
    }
    terms
}

pub struct Dynamics {
    points: Vec<Point>,
    velocities: Vec<Point>,
    gradient: Vec<Point>,
    /// The acceleration of each atom under a unit force.
    mobilities: Vec<f32>,
    /// In kelvin.
    pub temperature: f32,
    /// A force on every atom towards the centre, in kcal/mol/Å.
    pub squeeze: f32,
    random: Pcg64Mcg,
    steps: usize,
}

impl Dynamics {
    pub fn new(atoms: &[Atom], points: &[Point], temperature: f32, seed: u64) -> Self {
        let zeros = vec![[0.0; 4]; points.len()];
        let mut dynamics = Self {
            points: points.to_vec(),
            velocities: zeros.clone(),
            gradient: zeros,
            mobilities: atoms.iter().map(|a| KCAL / a.mass().max(LIGHTEST_MASS) as f32).collect(),
            temperature,
            squeeze: 0.0,
            random: Pcg64Mcg::seed_from_u64(seed),
            steps: 0,
        };
        dynamics.kick(0.0);
        dynamics
    }

    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// One leapfrog step.
    pub fn step(&mut self, field: &mut ForceField) {
        field.gradient(&self.points, &mut self.gradient);
        let forces = self.gradient.iter().zip(&self.mobilities);
        let motion = self.points.iter_mut().zip(&mut self.velocities);
        for ((point, velocity), (slope, mobility)) in motion.zip(forces) {
            *velocity = std::array::from_fn(|i| velocity[i] - TIME_STEP * mobility * slope[i]);
            *point = std::array::from_fn(|i| point[i] + TIME_STEP * velocity[i]);
        }
        self.steps += 1;
        if self.steps.is_multiple_of(BATH_INTERVAL) {
            self.kick(1.0 - FRICTION * TIME_STEP * BATH_INTERVAL as f32);
            // Far from the origin, single precision would lose digits.
            let middle = field.middle(&self.points);
            centre(&mut self.points, middle);
            self.pull(self.squeeze * TIME_STEP * BATH_INTERVAL as f32);
        }
    }

    /// Gives every atom this impulse towards the centre.
    fn pull(&mut self, impulse: f32) {
        let atoms = self.points.iter().zip(&self.mobilities);
        for (velocity, (point, mobility)) in self.velocities.iter_mut().zip(atoms) {
            let distance = to_position(point).length().max(1.0) as f32;
            *velocity =
                std::array::from_fn(|i| velocity[i] - impulse * mobility * point[i] / distance);
        }
    }

    /// Keeps the share `kept` of each velocity and draws the rest from the heat bath.
    fn kick(&mut self, kept: f32) {
        let heat = (1.0 - kept * kept) * BOLTZMANN * self.temperature;
        for (velocity, mobility) in self.velocities.iter_mut().zip(&self.mobilities) {
            let spread = (heat * mobility).sqrt();
            for component in &mut velocity[..3] {
                let noise: f32 = self.random.sample(StandardNormal);
                *component = kept * *component + spread * noise;
            }
        }
    }
}

fn centre(points: &mut [Point], Vec3(middle): Vec3) {
    for point in points {
        point.iter_mut().zip(middle).for_each(|(x, middle)| *x -= middle as f32);
    }
}
