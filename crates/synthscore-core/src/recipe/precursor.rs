//! A starting material, and what it gives off when it is fired.

use smallvec::SmallVec;
use synthscore_chem::{
    charge::is_metal,
    composition::Composition,
    diagnostic::InputError,
    element::{Element, Elements},
    formula,
};

use super::target::{Class, Target, VOLATILE, amount, elements_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Element,
    Oxide,
    Carbonate,
    /// With the oxoacids.
    Hydroxide,
    Oxalate,
    Nitrate,
    /// Acetates, alkoxides and the like.
    Organic,
    Ammonium,
    /// A halide, sulfide, nitride or hydride of one element.
    Binary,
    /// Anything else with two elements that stay, such as BaTiO3 or LiH2PO4.
    Complex,
}

impl Kind {
    pub const COUNT: usize = 10;
}

#[derive(Clone, Debug)]
pub struct Precursor {
    pub formula: String,
    pub composition: Composition,
    pub elements: Elements,
    pub kind: Kind,
    /// How many of each ion a formula unit has.
    pub ammonium: f64,
    pub nitrate: f64,
    pub oxalate: f64,
}

/// A composition less all its hydrogen as water, for one atom of its heaviest element.
pub type Anhydride = SmallVec<[(Element, i64); 6]>;

impl Precursor {
    pub fn parse(text: &str) -> Result<Self, InputError> {
        let composition = formula::parse(text)?.composition;
        let elements = elements_of(&composition);
        let plain: String = text.chars().map(plain_digit).collect();
        // A composition forgets its groups, so each is counted as an element that nobody weighs.
        let groups = |group: &str| {
            let marked = plain.contains(group).then(|| formula::parse(&plain.replace(group, "Fr")));
            let marked = marked.and_then(Result::ok);
            marked.map_or(0.0, |marked| amount(&marked.composition, const { Element::named("Fr") }))
        };
        let (ammonium, oxalate) = (groups("NH4"), groups("C2O4"));
        let nitrogen = amount(&composition, Element::N) - ammonium;
        let is_nitrate =
            amount(&composition, Element::O) >= 2.0 * nitrogen && !elements.contains(Element::C);
        let nitrate = if is_nitrate { nitrogen } else { 0.0 };
        let has = |element| elements.contains(element);
        let (carbon, oxygen) = (amount(&composition, Element::C), amount(&composition, Element::O));
        let kind = match elements.without(VOLATILE).count() {
            _ if elements.count() == 1 => Kind::Element,
            _ if nitrate > 0.0 => Kind::Nitrate,
            0 | 1 if ammonium > 0.0 => Kind::Ammonium,
            _ if oxalate > 0.0 => Kind::Oxalate,
            _ if carbon > 0.0 && oxygen >= 3.0 * carbon && !is_wet_organic(&plain) => {
                Kind::Carbonate
            }
            _ if has(Element::C) && has(Element::H) => Kind::Organic,
            1 if has(Element::O) && has(Element::H) => Kind::Hydroxide,
            1 if has(Element::O) => Kind::Oxide,
            _ if elements.count() == 2
                && !composition.amounts().iter().all(|own| is_metal(own.0)) =>
            {
                Kind::Binary
            }
            _ => Kind::Complex,
        };
        let formula = text.trim().to_owned();
        Ok(Self { formula, composition, elements, kind, ammonium, nitrate, oxalate })
    }

    pub fn amount(&self, element: Element) -> f64 {
        amount(&self.composition, element)
    }

    /// Whether its formula spells out water of crystallisation.
    pub fn is_hydrate(&self) -> bool {
        let plain: String = self.formula.chars().map(plain_digit).collect();
        plain.ends_with("H2O") || plain.contains("(H2O)") || plain.contains("hydrate")
    }

    /// Gases and water, which are not weighed.
    pub fn is_gas(&self) -> bool {
        const GASES: [&str; 10] =
            ["H O", "N O", "N H", "C O", "C H", "S O", "S H", "F H", "Cl H", "Se H"];
        self.elements.count() == 1
            && self.elements.is_subset(const { Elements::of("H N O F Cl Br He Ne Ar Kr Xe") })
            || GASES.iter().any(|gas| Elements::of(gas) == self.elements)
    }

    fn heaviest(&self) -> f64 {
        let others = self.composition.amounts().iter();
        let others = others.filter(|own| ![Element::H, Element::O].contains(&own.0));
        others.max_by_key(|own| own.0).map_or(1.0, |own| own.1)
    }

    /// What a compound shares with its hydrates, and its water on the same scale.
    pub fn anhydride(&self) -> (Anhydride, i64) {
        let scaled = |amount: f64| (1e5 * amount / self.heaviest()).round() as i64;
        let water = self.amount(Element::H) / 2.0;
        let others = self.composition.amounts().iter();
        let others = others.filter(|own| ![Element::H, Element::O].contains(&own.0));
        let mut anhydride: Anhydride = others.map(|own| (own.0, scaled(own.1))).collect();
        anhydride.push((Element::O, scaled(self.amount(Element::O) - water)));
        anhydride.sort_unstable();
        (anhydride, scaled(water))
    }

    /// How many of `compound`'s formula units one of this bottle holds.
    pub fn units_of(&self, compound: &Self) -> f64 {
        self.heaviest() / compound.heaviest()
    }

    /// This bottle with the ions of the compound that it stands for, however it was spelt.
    pub fn standing_for(self, compound: &Self) -> Self {
        let units = self.units_of(compound);
        Self {
            kind: compound.kind,
            ammonium: units * compound.ammonium,
            nitrate: units * compound.nitrate,
            oxalate: units * compound.oxalate,
            ..self
        }
    }

    /// Whether all that it leaves behind belongs in the target, and it is not the target itself.
    pub fn fits(&self, target: &Target) -> bool {
        // Ammonia and ammonium halides can take oxygen away; sulfur and metals cannot.
        let bears_oxygen =
            !matches!(target.class, Class::Chalcogenide | Class::Hydride | Class::Metallic);
        // A nitride or a carbide does not give up its anion as a salt does. A hydride does, to a metal.
        let stays = match (self.kind, target.class) {
            (Kind::Binary, Class::Metallic) => self.elements.without(const { Elements::of("H") }),
            (Kind::Binary, _) => self.elements,
            _ if !self.elements.contains(Element::O) && self.ammonium == 0.0 => self.elements,
            _ => self.elements.without(VOLATILE),
        };
        stays.is_subset(target.elements)
            && (bears_oxygen || !self.elements.contains(Element::O))
            && !self.is(target)
    }

    pub fn is(&self, target: &Target) -> bool {
        self.elements == target.elements
            && self.composition.reduced() == target.composition.reduced()
    }
}

fn plain_digit(character: char) -> char {
    let subscript = ('₀'..='₉').position(|digit| digit == character);
    subscript.map_or(character, |digit| char::from(b'0' + digit as u8))
}

/// Water of crystallisation can give an acetate as much oxygen as a carbonate has.
fn is_wet_organic(formula: &str) -> bool {
    ["CH3", "C2H3", "OAc"].iter().any(|group| formula.contains(group))
}
