//! What suppliers sell, which the papers take for granted.

use synthscore_chem::{
    charge::{is_metal, usual_charges},
    composition::Reduced,
    element::{Element, Elements},
    formula,
};

use crate::recipe::precursor::Precursor;

/// The water of crystallisation of the usual bottle. The mined recipes leave it out.
#[rustfmt::skip]
const HYDRATES: &[(u8, &[&str])] = &[
    (1, &["LiOH", "Ca(CH3COO)2", "Cu(CH3COO)2"]),
    (2, &["LiCH3COO", "Zn(CH3COO)2", "Cd(CH3COO)2", "UO2(CH3COO)2", "FeC2O4", "MnC2O4", "CoC2O4",
          "NiC2O4", "ZrO(NO3)2", "Pd(NO3)2"]),
    (3, &["Cu(NO3)2", "Pb(CH3COO)2"]),
    (4, &["Ca(NO3)2", "Mn(NO3)2", "Cd(NO3)2", "Mg(CH3COO)2", "Mn(CH3COO)2", "Co(CH3COO)2",
          "Ni(CH3COO)2", "Y(CH3COO)3", "(NH4)6Mo7O24"]),
    (5, &["Bi(NO3)3", "Zr(NO3)4", "Dy(NO3)3", "Ho(NO3)3", "Er(NO3)3", "Tm(NO3)3", "Yb(NO3)3",
          "(MgCO3)4Mg(OH)2", "(NH4)10W12O41"]),
    (6, &["Mg(NO3)2", "Co(NO3)2", "Ni(NO3)2", "Zn(NO3)2", "Y(NO3)3", "La(NO3)3", "Ce(NO3)3",
          "Pr(NO3)3", "Nd(NO3)3", "Sm(NO3)3", "Eu(NO3)3", "Gd(NO3)3", "Tb(NO3)3", "Lu(NO3)3",
          "UO2(NO3)2"]),
    (8, &["Ba(OH)2", "Sr(OH)2"]),
    (9, &["Al(NO3)3", "Cr(NO3)3", "Fe(NO3)3"]),
];

pub fn hydrate(precursor: &Precursor) -> Option<String> {
    let reduced = precursor.composition.reduced();
    let is_it =
        |text: &&str| formula::parse(text).is_ok_and(|own| own.composition.reduced() == reduced);
    let (water, _) = HYDRATES.iter().find(|own| own.1.iter().any(is_it))?;
    let water = if *water == 1 { String::new() } else { water.to_string() };
    Some(format!("{}·{water}H2O", precursor.formula))
}

/// The elements, the ammonium halides, and each metal's simple binary compounds. They give a
/// recipe to targets of which no paper has a relative.
pub fn standard(is_known: &dyn Fn(&Reduced) -> bool) -> Vec<Precursor> {
    const ANIONS: [(&str, u32); 9] = [
        ("O", 2),
        ("S", 2),
        ("Se", 2),
        ("Te", 2),
        ("F", 1),
        ("Cl", 1),
        ("Br", 1),
        ("I", 1),
        ("N", 3),
    ];
    const METALLOIDS: Elements = Elements::of("Ge As Sb");
    const NITRIDE_FORMERS: Elements =
        Elements::of("Li Be Mg Ca Sr Ba Al Ga Ge Ti Zr Hf V Cr").union(Elements::RARE_EARTHS);
    /// Their tetrahalides are gases or fuming liquids.
    const FUMING: Elements = Elements::of("Ti V Ge Sn Pb");
    const UNSOLD: Elements = Elements::of("Po At Rn Fr Ra Ac Pa");
    let mut formulas: Vec<String> =
        ["NH4F", "NH4Cl", "NH4Br", "NH4I", "I2"].map(String::from).into();
    for element in Element::all().filter(|&own| !UNSOLD.contains(own) && own.symbol() != "I") {
        formulas.push(element.to_string());
        let charges =
            usual_charges(element).filter(|_| is_metal(element) || METALLOIDS.contains(element));
        for (place, charge) in charges.filter_map(|charge| u32::try_from(charge).ok()).enumerate() {
            for (anion, anion_charge) in ANIONS {
                let compound = Reduced::from_counts([
                    (element, anion_charge),
                    (Element::named(anion), charge),
                ]);
                // The list of made compounds has gaps among these.
                let is_sure = place == 0 && Elements::RARE_EARTHS.contains(element);
                let is_sold = match anion {
                    "O" => place == 0,
                    "N" => place == 0 && NITRIDE_FORMERS.contains(element),
                    _ if anion_charge == 1 => {
                        charge < 4 || charge == 4 && place == 0 && !FUMING.contains(element)
                    }
                    _ => place == 0 && charge <= 4 || charge <= 2,
                };
                formulas.extend(
                    (is_sold && (is_sure || is_known(&compound))).then(|| compound.to_string()),
                );
            }
        }
    }
    formulas.iter().flat_map(|text| Precursor::parse(text)).filter(|own| !own.is_gas()).collect()
}
