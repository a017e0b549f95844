//! Balances a reaction: the moles of each precursor, and the gases given off or taken up.

use smallvec::SmallVec;
use synthscore_chem::element::Element;

use super::{
    answer::{Atmosphere, significant},
    precursor::{Kind, Precursor},
    target::{Class, MAX_ELEMENTS, Target, VOLATILE},
};

/// Less than this share of the target's atoms is rounding.
const NOISE: f64 = 1e-11;
/// The oxygen that a compound with other anions may shed, as a share of its atoms: enough for a
/// dopant that comes as an oxide.
const STRAY_OXYGEN: f64 = 0.015;

/// Moles given off for a mole of the target. What is taken up is negative.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gases {
    pub co2: f64,
    pub co: f64,
    /// No gas, but what is left of organic salts without air.
    pub carbon: f64,
    pub nh3: f64,
    pub no2: f64,
    pub n2: f64,
    pub h2o: f64,
    pub h2: f64,
    pub o2: f64,
}

#[derive(Clone, Debug)]
pub struct Reaction {
    /// Of each precursor, for a mole of the target.
    pub moles: SmallVec<[f64; 8]>,
    pub gases: Gases,
}

/// Linear equations in the moles, kept in reduced row echelon form.
struct Equations {
    unknowns: usize,
    /// A pivot's column, and its row with the right-hand side last.
    rows: SmallVec<[(usize, [f64; MAX_ELEMENTS + 1]); 8]>,
}

impl Equations {
    /// Adds an equation unless the others settle it. False if they settle it otherwise.
    fn add(&mut self, coefficients: impl Iterator<Item = f64>, total: f64) -> bool {
        let (mut row, last) = ([0.0; MAX_ELEMENTS + 1], self.unknowns);
        row.iter_mut().zip(coefficients.chain([total])).for_each(|(cell, value)| *cell = value);
        for (pivot, known) in &self.rows {
            let factor = row[*pivot];
            (0..=last).for_each(|at| row[at] -= factor * known[at]);
        }
        let pivot = (0..last).max_by(|&a, &b| row[a].abs().total_cmp(&row[b].abs()));
        let Some(pivot) = pivot.filter(|&pivot| row[pivot].abs() > 1e-9) else {
            return row[last].abs() <= 1e-9 * total;
        };
        row = row.map(|cell| cell / row[pivot]);
        for (_, known) in &mut self.rows {
            let factor = known[pivot];
            (0..=last).for_each(|at| known[at] -= factor * row[at]);
        }
        self.rows.push((pivot, row));
        true
    }

    fn solution(mut self) -> Option<SmallVec<[f64; 8]>> {
        self.rows.sort_unstable_by_key(|row| row.0);
        let values = self.rows.iter().map(|row| row.1[self.unknowns]);
        (self.rows.len() == self.unknowns).then(|| values.collect())
    }
}

/// The oxygen that a precursor has left once the elements that the target lacks have gone.
fn oxygen_left(precursor: &Precursor, target: &Target) -> f64 {
    let leaving = |element| match target.elements.contains(element) {
        true => 0.0,
        false => 1.0,
    };
    let hydrogen = precursor.amount(Element::H) - 3.0 * precursor.ammonium * leaving(Element::N);
    precursor.amount(Element::O)
        - 2.0 * precursor.amount(Element::C) * leaving(Element::C)
        - 2.0 * precursor.nitrate * leaving(Element::N)
        - hydrogen / 2.0 * leaving(Element::H)
}

impl Reaction {
    /// `None` unless there is just one way, which uses every precursor and is sound chemistry.
    pub fn balance(target: &Target, precursors: &[&Precursor]) -> Option<Self> {
        let foreign = |precursor: &&Precursor| {
            !precursor.elements.without(VOLATILE).is_subset(target.elements)
        };
        if precursors.len() > MAX_ELEMENTS || precursors.iter().any(foreign) {
            return None;
        }
        let mut equations = Equations { unknowns: precursors.len(), rows: SmallVec::new() };
        let column = |element| precursors.iter().map(move |precursor| precursor.amount(element));
        for &(element, amount) in target.composition.amounts() {
            if !VOLATILE.contains(element) && !equations.add(column(element), amount) {
                return None;
            }
        }
        // These settle what is still open, as between Fe and Fe2O3. Else gases make up the rest.
        for element in [Element::C, Element::N, Element::H] {
            if target.elements.contains(element) {
                equations.add(column(element), target.amount(element));
            }
        }
        let oxygen = precursors.iter().map(|precursor| oxygen_left(precursor, target));
        equations.add(oxygen, target.amount(Element::O));
        let moles = equations.solution()?;
        let least =
            target.composition.amounts().iter().fold(f64::MAX, |least, own| least.min(own.1));
        let mut reaction = Self { moles, gases: Gases::default() };
        let is_used = |moles: &f64| *moles > 1e-6 * least;
        reaction.gases =
            reaction.moles.iter().all(is_used).then(|| reaction.vent(target, precursors))??;
        Some(reaction)
    }

    /// The sum over the precursors, by their moles.
    pub fn total(&self, precursors: &[&Precursor], each: impl Fn(&Precursor) -> f64) -> f64 {
        precursors.iter().zip(&self.moles).map(|(precursor, moles)| moles * each(precursor)).sum()
    }

    /// The gases that carry what the precursors have more or less of than the target.
    fn vent(&self, target: &Target, precursors: &[&Precursor]) -> Option<Gases> {
        let denoised = |moles: f64| if moles.abs() < NOISE * target.atoms { 0.0 } else { moles };
        let [carbon, nitrogen, hydrogen, oxygen] = [Element::C, Element::N, Element::H, Element::O]
            .map(|element| {
                denoised(self.total(precursors, |own| own.amount(element)) - target.amount(element))
            });
        let (is_oxide, stray) = (target.class.is_oxide(), STRAY_OXYGEN * target.atoms);
        let mut gases = Gases { co2: carbon, ..Gases::default() };
        if nitrogen > 0.0 {
            gases.nh3 = nitrogen.min(self.total(precursors, |own| own.ammonium));
            gases.no2 = (nitrogen - gases.nh3).min(self.total(precursors, |own| own.nitrate));
        }
        let oxygen = denoised(oxygen - 2.0 * (gases.co2 + gases.no2));
        let is_ammonolysis = nitrogen < 0.0 && oxygen - hydrogen.max(0.0) / 2.0 > stray;
        if is_ammonolysis {
            // Ammonia brings the nitrogen, and enough hydrogen to take all the oxygen away.
            gases.nh3 = nitrogen.min((hydrogen - 2.0 * oxygen) / 3.0);
        }
        gases.n2 = denoised(nitrogen - gases.nh3 - gases.no2) / 2.0;
        let hydrogen = denoised(hydrogen - 3.0 * gases.nh3);
        gases.h2o = match is_oxide {
            true => hydrogen / 2.0,
            false => (hydrogen / 2.0).min(oxygen).max(0.0),
        };
        gases.h2 = denoised(hydrogen / 2.0 - gases.h2o);
        gases.o2 = denoised(oxygen - gases.h2o) / 2.0;
        let oxygen_is_sound = match target.class {
            _ if is_oxide => true,
            Class::MixedAnion => (-stray..=2.0 * stray).contains(&(2.0 * gases.o2)),
            _ => (0.0..=stray).contains(&(2.0 * gases.o2)),
        };
        // No furnace makes a nitrate out of nitrogen, or a carbide out of carbon dioxide.
        let uptake_is_sound =
            if is_oxide { nitrogen >= 0.0 || !needs_nitrate(target) } else { carbon >= 0.0 };
        // Nobody heats a metal with an ammonium salt.
        let is_fuming = gases.nh3 > 0.0 && gases.h2 > 0.0 && target.class == Class::Halide;
        (oxygen_is_sound && uptake_is_sound && !is_fuming).then_some(gases)
    }

    /// The oxygen atoms that the metals give up, or take up if negative. Burning organic matter
    /// hides that.
    pub fn reduction(&self, precursors: &[&Precursor]) -> Option<f64> {
        let is_fuel = |precursor: &&Precursor| precursor.kind == Kind::Organic;
        let from_anions = self.total(precursors, |own| own.nitrate / 2.0 - own.oxalate);
        (!precursors.iter().any(is_fuel)).then_some(2.0 * self.gases.o2 - from_anions)
    }

    /// Without air nothing burns: oxalates leave carbon monoxide, and organic salts carbon.
    /// Hydrogen takes oxygen away as water.
    pub fn under(mut self, atmosphere: Atmosphere, precursors: &[&Precursor]) -> Self {
        let oxalate = self.total(precursors, |own| own.oxalate);
        let organic = self
            .total(precursors, |own| f64::from(own.kind == Kind::Organic) * own.amount(Element::C));
        let gases = &mut self.gases;
        if !matches!(atmosphere, Atmosphere::Air | Atmosphere::O2) {
            // Each takes back up to `most` moles of a burnt gas, which spares this much O2 a mole.
            let mut unburn = |burnt: &mut f64, most: f64, spared: f64| {
                let moles = most.min(*burnt).min(-gases.o2 / spared).max(0.0);
                (*burnt, gases.o2) = (*burnt - moles, gases.o2 + spared * moles);
                moles
            };
            gases.co = unburn(&mut gases.co2, oxalate, 0.5);
            gases.carbon = unburn(&mut gases.co2, organic, 1.0);
            gases.co += unburn(&mut gases.co2, f64::MAX, 0.5);
            gases.h2 += unburn(&mut gases.h2o, f64::MAX, 0.5);
        }
        if atmosphere == Atmosphere::Reducing && gases.o2 > 0.0 {
            (gases.h2, gases.h2o) = (gases.h2 - 2.0 * gases.o2, gases.h2o + 2.0 * gases.o2);
            gases.o2 = 0.0;
        }
        self
    }

    /// As in `BaCO3 + TiO2 → BaTiO3 + CO2`. The target is so many units of `product`, and
    /// the equation is for one.
    pub fn equation(&self, precursors: &[&Precursor], product: (f64, &str)) -> String {
        let Gases { carbon, co2, co, nh3, no2, n2, h2o, h2, o2 } = self.gases;
        let names = ["C", "CO2", "CO", "NH3", "NO2", "N2", "H2O", "H2", "O2"];
        let gases = [carbon, co2, co, nh3, no2, n2, h2o, h2, o2].into_iter().zip(names);
        let least = NOISE * self.moles.iter().sum::<f64>();
        let side = |terms: &mut dyn Iterator<Item = (f64, &str)>| {
            let term = |(moles, formula): (f64, &str)| match significant(moles / product.0, 6) {
                1.0 => formula.to_owned(),
                moles => format!("{moles} {formula}"),
            };
            terms.map(term).collect::<Vec<_>>().join(" + ")
        };
        let weighed = self.moles.iter().copied().zip(precursors.iter().map(|own| &*own.formula));
        let taken_up = gases.clone().filter(|gas| gas.0 < -least).map(|gas| (-gas.0, gas.1));
        let given_off = gases.filter(|gas| gas.0 > least);
        let left = side(&mut weighed.chain(taken_up));
        format!("{left} → {}", side(&mut [product].into_iter().chain(given_off)))
    }
}

/// Whether an oxide has more nitrogen than a dopant's worth, so that it is a nitrate or an
/// ammonium salt.
fn needs_nitrate(target: &Target) -> bool {
    target.amount(Element::N) > STRAY_OXYGEN * target.atoms
}
