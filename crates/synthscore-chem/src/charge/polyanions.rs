//! Anions with bonds between their own atoms, and the cations that each is known with.

use serde::{Deserialize, Serialize};

use super::{is_metal, states::State};
use crate::{
    composition::Reduced,
    element::{Element, Elements},
};

const ALKALI: Elements = Elements::ALKALI_METALS;
/// Only large cations hold superoxide and polyhalide ions.
const LARGE: Elements = Elements::of("K Rb Cs Fr");
const PEROXIDE_FORMERS: Elements =
    Elements::of("H Mg Zn Cd Hg").union(ALKALI).union(Elements::ALKALINE_EARTHS);
/// Metals whose chalcogenides hold no pairs.
const NO_PAIRS: Elements = Elements::of("Be Al Ga In Tl Sn Pb Bi Hg");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Polyanion {
    Peroxide,
    Superoxide,
    Ozonide,
    Azide,
    /// N₂ with a charge of 2 or 4.
    Pernitride,
    /// Pairs or chains of sulfur, selenium or tellurium.
    Polychalcogenide,
    Polyhalide,
}

/// The ions beside the anion.
struct Partners<'a> {
    composition: &'a Reduced,
    states: &'a [State],
    anion: Element,
    /// The cations, where ammonium and organic ones count as caesium, which is as large.
    cations: Elements,
}

impl<'a> Partners<'a> {
    fn new(composition: &'a Reduced, states: &'a [State], anion: Element) -> Self {
        let mut partners = Self { composition, states, anion, cations: Elements::default() };
        partners.cations = partners.ions().filter(|ion| ion.1 > 0).map(|ion| ion.0).collect();
        let [hydrogen, nitrogen] =
            [Element::H, Element::N].map(|e| u64::from(composition.count(e)));
        if partners.charge(Element::N) == Some(-3) && hydrogen >= 4 * nitrogen {
            let others = partners.cations.without(const { Elements::of("H C") });
            partners.cations = others.union(const { Elements::of("Cs") });
        }
        partners
    }

    fn ions(&self) -> impl Iterator<Item = (Element, i8, f64)> {
        let ions = self.composition.counts().iter().zip(self.states);
        let ions = ions.map(|(slot, state)| (slot.0, state.charge, f64::from(slot.1)));
        ions.filter(|ion| ion.0 != self.anion)
    }

    fn charge(&self, element: Element) -> Option<i8> {
        self.ions().find(|ion| ion.0 == element).map(|ion| ion.1)
    }

    /// Whether the only cation outside `usual` is one of `centres`. If so, its count.
    fn centre(&self, usual: Elements, centres: &[(&str, i8)]) -> Option<f64> {
        let rest = self.cations.without(usual);
        let (element, charge, count) = self.ions().find(|ion| rest.contains(ion.0))?;
        (rest.count() == 1 && centres.contains(&(element.symbol(), charge))).then_some(count)
    }
}

impl Polyanion {
    /// The polyanion, if any, in which the element in `slot` has the mean state `mean`.
    pub(super) fn find(
        composition: &Reduced,
        states: &[State],
        slot: usize,
        mean: f64,
    ) -> Option<Self> {
        let (anion, count) = composition.counts()[slot];
        let partners = Partners::new(composition, states, anion);
        let cations = partners.cations;
        if mean == 0.0 && !Elements::HALOGENS.contains(anion) {
            return None;
        }
        let are_metals = || partners.ions().all(|ion| ion.1 < 0 || is_metal(ion.0));
        match anion {
            Element::O => of_oxygen(&partners, mean, count.into()),
            Element::N if is(mean, -1.0 / 3.0) => {
                let is_low = partners.ions().all(|ion| (1..=3).contains(&ion.1));
                (is_low && (are_metals() || cations == const { Elements::of("H") }))
                    .then_some(Self::Azide)
            }
            Element::N => {
                const HOSTS: Elements =
                    Elements::of("Li Pd Pt Ir Os").union(Elements::ALKALINE_EARTHS);
                ((is(mean, -1.0) || is(mean, -2.0)) && cations.is_subset(HOSTS))
                    .then_some(Self::Pernitride)
            }
            _ if Elements::CHALCOGENS.contains(anion) => {
                // Chains run to six atoms, and only the most electropositive metals hold them.
                const BASES: Elements = ALKALI.union(Elements::of("H Sr Ba"));
                let is_low = partners.ions().all(|ion| ion.1 <= 5);
                let has_pairs = mean <= -1.0 + 1e-9
                    && is_low
                    && (cations.intersects(BASES) || are_metals() && !cations.intersects(NO_PAIRS));
                let has_chains = mean <= -1.0 / 3.0 + 1e-9 && cations.is_subset(BASES);
                (has_pairs || has_chains).then_some(Self::Polychalcogenide)
            }
            _ => of_halogen(&partners, mean, count.into()).then_some(Self::Polyhalide),
        }
    }

    /// On the scale of a state's rarity.
    pub(super) fn rarity(self) -> f32 {
        match self {
            Self::Peroxide | Self::Superoxide | Self::Ozonide => 3.5,
            Self::Polychalcogenide => 2.5,
            Self::Azide | Self::Pernitride | Self::Polyhalide => 2.0,
        }
    }
}

fn is(value: f64, wanted: f64) -> bool {
    (value - wanted).abs() < 1e-6
}

fn of_oxygen(partners: &Partners, mean: f64, oxygen: f64) -> Option<Polyanion> {
    let cations = partners.cations;
    if partners.ions().any(|ion| ion.1 < 0 && ion.0 != Element::N) {
        return None;
    }
    if cations.is_subset(ALKALI) && mean > -1.0 + 1e-6 {
        // Rb2O3 holds peroxide and superoxide together.
        let is_superoxide = is(mean, -0.5) || is(mean, -2.0 / 3.0) && cations.is_subset(LARGE);
        let is_ozonide = is(mean, -1.0 / 3.0) && !cations.contains(const { Element::named("Li") });
        return is_superoxide
            .then_some(Polyanion::Superoxide)
            .or(is_ozonide.then_some(Polyanion::Ozonide));
    }
    // The atoms of oxygen that are in peroxide groups.
    let paired = (mean + 2.0) * oxygen;
    let hydrogen = f64::from(partners.composition.count(Element::H));
    let is_all = is(mean, -1.0);
    let is_salt = cations.intersects(PEROXIDE_FORMERS.without(const { Elements::of("H") }));
    let centre = |centres: &[(&str, i8)]| {
        partners.centre(ALKALI.union(const { Elements::of("H") }), centres)
    };
    let fits = if mean > -1.0 + 1e-6 {
        false
    } else if cations.is_subset(PEROXIDE_FORMERS) {
        // Na2O2, and its hydrates.
        is_all || is_salt && is(oxygen - paired, hydrogen / 2.0)
    } else if let Some(count) = centre(&[("S", 6), ("P", 5), ("C", 4), ("B", 3), ("U", 6)]) {
        // K2S2O8 has one bridge for two centres. The others hold H2O2 or HOO, as perborates do.
        let is_bridged = is(paired, count)
            && (is_salt || hydrogen > 0.0)
            && !cations.intersects(const { Elements::of("B U") });
        let is_whole = is(paired / count, (paired / count).round());
        is_bridged || is_whole && paired <= 2.0 * hydrogen && paired <= 3.0 * count
    } else {
        // K3CrO8 and K2MoO8.
        let count = centre(&[("V", 5), ("Nb", 5), ("Ta", 5), ("Cr", 5), ("Mo", 6), ("W", 6)]);
        is_all && is_salt && count.is_some_and(|count| is(oxygen, 8.0 * count))
    };
    fits.then_some(Polyanion::Peroxide)
}

/// I₃⁻, Br₃⁻ and their like. Those of two halogens, as in KICl4, balance without this.
fn of_halogen(partners: &Partners, mean: f64, count: f64) -> bool {
    let (mut charge, mut atoms) = (-mean * count, count);
    for (_, own, count) in partners.ions().filter(|ion| Elements::HALOGENS.contains(ion.0)) {
        (charge, atoms) = (charge - f64::from(own) * count, atoms + count);
    }
    let cations = partners.cations.without(Elements::HALOGENS);
    let is_one_of = |sizes: &[f64]| sizes.iter().any(|&size| is(atoms, size * charge));
    match partners.anion.symbol() {
        _ if charge <= 0.0 || !cations.is_subset(LARGE.union(const { Elements::of("Tl") })) => {
            false
        }
        "I" => is_one_of(&[3.0]) || is_one_of(&[4.0]) && cations == const { Elements::of("Cs") },
        "Br" => is_one_of(&[3.0]),
        _ => false,
    }
}
