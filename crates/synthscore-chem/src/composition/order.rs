//! The order in which chemists write elements: large cations, small cations, then anions.

use super::Reduced;
use crate::element::{Element, Elements, positions};

/// In salts and oxides, roughly by rising charge and falling size.
const IN_SALTS: [u8; Element::COUNT] = positions(
    "Rn Xe Kr Ar Ne He Fr Cs Rb K Na Li Tl Ra Ba Sr Ca La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu \
     Y Ac Th Pa U Np Pu Cu Ag Hg Cd Mg Ni Zn Be Fe Mn Co Sc Cr In Ga Al Pd Pt Au Rh Ir Ru Os Hf Zr \
     Sn Pb Ti V Nb Ta Mo W Tc Re Po Ge Bi Sb B Si As P C N H S Se Te O F Cl Br I At",
);
/// In alloys and between non-metals, roughly by group.
const IN_ALLOYS: [u8; Element::COUNT] = positions(
    "Rn Xe Kr Ar Ne He Fr Cs Rb K Na Li Ra Ba Sr Ca La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Y \
     Sc Ac Th Pa U Np Pu Mg Ti Zr Hf V Nb Ta Cr Mo W Mn Tc Re Fe Co Ni Ru Os Rh Ir Pd Pt Cu Ag Au Zn \
     Cd Hg Be Al In Ga Tl Si Ge Sn Pb B Bi Sb As P C N H Po Te Se S O At I Br Cl F",
);
const SALT_FORMERS: Elements =
    Elements::of("O").union(Elements::CHALCOGENS).union(Elements::HALOGENS);
pub const NON_METALS: Elements =
    Elements::of("H He Ne Ar Kr Xe Rn B C N Si P As").union(SALT_FORMERS);
/// Metals whose oxides are acids: H2WO4, and not WO2(OH)2.
pub const ACIDIC: Elements = Elements::of("V Mo W Re Tc Ge Sb");
const LATE_3D: Elements = Elements::of("Mn Fe Co Ni");
const TRANSITION_METALS: Elements =
    Elements::of("Ti V Cr Mn Fe Co Ni Cu Zr Nb Mo Tc Ru Rh Pd Ag Hf Ta W Re Os Ir Pt Au");

/// Positions are spread out, so that an element or an ion can go between two others.
pub type Rank = u16;
const STEP: Rank = 128;

/// Just before an element's usual position in a salt.
pub const fn before(symbol: &str) -> Rank {
    IN_SALTS[Element::named(symbol).index()] as Rank * STEP - STEP + 1
}

pub const FIRST: Rank = 0;
/// After every element.
pub const LAST: Rank = (Element::COUNT as Rank + 1) * STEP;

/// The order of one composition's elements.
pub struct Order<'a> {
    composition: &'a Reduced,
    pub elements: Elements,
    is_salt: bool,
}

impl<'a> Order<'a> {
    #[inline]
    pub fn of(composition: &'a Reduced) -> Self {
        let elements = composition.elements();
        let is_salt = elements.intersects(SALT_FORMERS)
            && (!elements.is_subset(NON_METALS) || elements.contains(Element::O));
        Self { composition, elements, is_salt }
    }

    #[inline]
    pub fn rank(&self, element: Element, count: u32) -> Rank {
        let table = if self.is_salt { &IN_SALTS } else { &IN_ALLOYS };
        let position = Rank::from(table[element.index()]);
        let moved = match self.is_salt {
            true if NON_METALS.contains(element) => self.non_metal(element, count),
            true => self.cation(element, count),
            false => self.in_alloy(element, count),
        };
        moved.map_or(position * STEP, |rank| rank + position)
    }

    fn cation(&self, element: Element, count: u32) -> Option<Rank> {
        let (elements, counts) = (self.elements, self.composition.counts());
        // CoFe2O4 and MnCo2O4.
        if counts.len() == 3 && LATE_3D.contains(element) {
            let is_more = |slot: &(Element, u32)| LATE_3D.contains(slot.0) && slot.1 > count;
            return counts.iter().any(is_more).then_some(const { before("Ni") });
        }
        if !elements.contains(Element::O) {
            return None;
        }
        let is_layered = |metals: Elements| {
            elements.intersects(metals)
                && elements.intersects(Elements::ALKALINE_EARTHS)
                && !elements.intersects(const { Elements::of("B C Si P S Ge As Nb Ta Mo W Ru Sb") })
        };
        if const { Elements::of("Hg Tl Pb Bi") }.contains(element)
            && is_layered(const { Elements::of("Cu") })
        {
            return Some(FIRST); // Bi2Sr2CaCu2O8
        }
        if Elements::RARE_EARTHS.contains(element)
            && is_layered(const { LATE_3D.union(Elements::of("Cu")) })
        {
            return Some(const { before("Ra") }); // YBa2Cu3O7
        }
        // In oxides these are large cations: PbTiO3.
        const { Elements::of("Ag Pb Bi") }.contains(element).then_some(const { before("La") })
    }

    /// Before oxygen stands what is bound to it (Na2S2O3), and after it the other anions (Y2O2S).
    fn non_metal(&self, element: Element, count: u32) -> Option<Rank> {
        let counts = self.composition.counts();
        let (count, oxygen) = (u64::from(count), u64::from(self.composition.count(Element::O)));
        let metals: u64 =
            counts.iter().filter(|slot| !NON_METALS.contains(slot.0)).map(|s| u64::from(s.1)).sum();
        // Of two anions of one family, the main one is first: CsPbI2Br.
        let after = |family: Elements, first: Rank, second: Rank| {
            let is_more =
                |slot: &(Element, u32)| family.contains(slot.0) && u64::from(slot.1) > count;
            Some(if counts.iter().any(is_more) { second } else { first })
        };
        let (bound, free) = (const { before("O") }, const { before("F") });
        match element {
            Element::H if oxygen > 0 && self.elements.is_subset(NON_METALS.union(ACIDIC)) => {
                Some(FIRST)
            }
            Element::H if oxygen > 0 => Some(const { before("B") }),
            Element::N if oxygen > 0 && metals > 0 && (oxygen < 2 * count || metals > count) => {
                Some(free)
            }
            _ if Elements::CHALCOGENS.contains(element) => {
                match metals == 0
                    || oxygen > 2 * count
                    || 2 * oxygen >= 3 * count && count >= metals
                {
                    true => Some(bound),
                    false => after(Elements::CHALCOGENS, free, const { before("Cl") }),
                }
            }
            _ if Elements::HALOGENS.contains(element) => {
                let others = self.elements.without(const { Elements::of("H O") });
                let is_alone = others.common(NON_METALS).count() == 1
                    && others.without(NON_METALS).is_subset(
                        const { Elements::ALKALI_METALS.union(Elements::ALKALINE_EARTHS) },
                    );
                let is_fluorine = element == const { Element::named("F") };
                match oxygen > 0 && is_alone && !is_fluorine && metals <= count {
                    true => Some(bound),
                    false => {
                        after(Elements::HALOGENS, const { before("I") }, const { before("At") })
                    }
                }
            }
            _ => None,
        }
    }

    fn in_alloy(&self, element: Element, count: u32) -> Option<Rank> {
        let (counts, transition) =
            (self.composition.counts(), self.elements.common(TRANSITION_METALS));
        let rest = self.elements.without(transition);
        // Alloys of many transition metals go by atomic number: NbMoTaW.
        if counts.len() > 3 && rest.is_subset(const { Elements::of("Al") }) {
            return Some(Rank::from(element.number()) * STEP);
        }
        // Heusler alloys: Cu2MnAl.
        let is_heusler = (counts.len(), self.composition.atoms(), transition.count()) == (3, 4, 2)
            && rest.is_subset(const { Elements::of("Al Ga In Si Ge Sn Sb") });
        (is_heusler && count == 2 && transition.contains(element)).then_some(FIRST)
    }
}
