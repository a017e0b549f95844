//! Short names that stand for a whole material.

use super::explain::error;
use super::oxidation::NUMERALS;
use super::text::Text;
use crate::diagnostic::InputCode::{AmbiguousFormula, NotACompound};
use crate::diagnostic::{InputError, Warning};

/// Names with one usual meaning.
#[rustfmt::skip]
const COMPOUNDS: &[(&str, &str)] = &[
    ("AlSi10Mg", "Al-10wt%Si-0.35wt%Mg"), ("BBO", "BaB2O4"), ("BGO", "Bi4Ge3O12"),
    ("Bi2201", "Bi2Sr2CuO6"), ("Bi2212", "Bi2Sr2CaCu2O8"), ("Bi2223", "Bi2Sr2Ca2Cu3O10"),
    ("BTO", "BaTiO3"), ("CCTO", "CaCu3Ti4O12"), ("CZTS", "Cu2ZnSnS4"), ("CZTSe", "Cu2ZnSnSe4"),
    ("DKDP", "KH2PO4"), ("FAPI", "CH(NH2)2PbI3"), ("GGG", "Gd3Ga5O12"), ("HAp", "Ca5(PO4)3OH"),
    ("KDP", "KH2PO4"), ("KTA", "KTiOAsO4"), ("KTO", "KTaO3"), ("KTP", "KTiOPO4"), ("LAO", "LaAlO3"),
    ("LBO", "LiB3O5"), ("LFP", "LiFePO4"), ("LGPS", "Li10GeP2S12"), ("LLZO", "Li7La3Zr2O12"),
    ("LPSCl", "Li6PS5Cl"), ("LSO", "Lu2SiO5"), ("LTO", "Li4Ti5O12"), ("LTP", "LiTi2(PO4)3"),
    ("LuAG", "Lu3Al5O12"), ("LVP", "Li3V2(PO4)3"), ("MAPI", "CH3NH3PbI3"),
    ("NBT", "Na0.5Bi0.5TiO3"), ("BNT", "Na0.5Bi0.5TiO3"), ("NVP", "Na3V2(PO4)3"),
    ("NVPF", "Na3V2(PO4)2F3"), ("P25", "TiO2"),
    ("PMN", "PbMg1/3Nb2/3O3"), ("SAC305", "Sn-3wt%Ag-0.5wt%Cu"),
    ("STO", "SrTiO3"), ("TEOS", "Si(OC2H5)4"), ("TGG", "Tb3Ga5O12"), ("Ti64", "Ti-6Al-4V"),
    ("Ti6Al4V", "Ti-6Al-4V"), ("Ti6Al7Nb", "Ti-6Al-7Nb"), ("TTIP", "Ti(OC3H7)4"),
    ("YAG", "Y3Al5O12"), ("YAP", "YAlO3"), ("YBCO", "YBa2Cu3O7"), ("YIG", "Y3Fe5O12"),
    ("YLF", "LiYF4"), ("Y123", "YBa2Cu3O7"), ("YBCO123", "YBa2Cu3O7"),
];

/// Names of a range of compositions, or of several compounds, and what may be meant.
#[rustfmt::skip]
const FAMILIES: &[(&str, &str)] = &[
    ("ATO", "Sn0.9Sb0.1O2"), ("AZO", "Zn0.98Al0.02O"), ("BCZT", "Ba0.85Ca0.15Zr0.1Ti0.9O3"),
    ("BSCCO", "Bi2Sr2CaCu2O8 or Bi2Sr2Ca2Cu3O10"), ("BSCF", "Ba0.5Sr0.5Co0.8Fe0.2O3"),
    ("BST", "Ba0.6Sr0.4TiO3 or Bi0.5Sb1.5Te3"), ("BZT", "BaZr0.2Ti0.8O3"),
    ("BZY", "BaZr0.8Y0.2O2.9"), ("CGO", "Ce0.9Gd0.1O1.95"),
    ("CIGS", "CuIn0.7Ga0.3Se2"), ("CIS", "CuInS2 or CuInSe2"), ("CZT", "Cd0.9Zn0.1Te"),
    ("FTO", "SnO1.95F0.05"), ("GDC", "Ce0.9Gd0.1O1.95"), ("GST", "Ge2Sb2Te5"),
    ("GZO", "Zn0.97Ga0.03O"), ("HZO", "Hf0.5Zr0.5O2"), ("IGZO", "InGaZnO4"),
    ("ITO", "In1.8Sn0.2O3"), ("IZO", "In1.8Zn0.2O2.9"), ("KNN", "K0.5Na0.5NbO3"),
    ("LAGP", "Li1.5Al0.5Ge1.5(PO4)3"), ("LATP", "Li1.3Al0.3Ti1.7(PO4)3"),
    ("LCMO", "La0.7Ca0.3MnO3"), ("LCO", "LiCoO2 or LaCoO3"), ("LiPON", "Li2.9PO3.3N0.46"),
    ("LLTO", "Li0.33La0.56TiO3"), ("LLZTO", "Li6.4La3Zr1.4Ta0.6O12"), ("LMFP", "LiMn0.6Fe0.4PO4"),
    ("LMO", "LiMn2O4 or LaMnO3"), ("LNMO", "LiNi0.5Mn1.5O4 or La2NiMnO6"),
    ("LNO", "LiNiO2, LiNbO3 or LaNiO3"), ("LSC", "La0.6Sr0.4CoO3"),
    ("LSCF", "La0.6Sr0.4Co0.2Fe0.8O3"), ("LSCO", "La1.85Sr0.15CuO4 or La0.5Sr0.5CoO3"),
    ("LSGM", "La0.9Sr0.1Ga0.8Mg0.2O2.85"), ("LSM", "La0.8Sr0.2MnO3"), ("LSMO", "La0.7Sr0.3MnO3"),
    ("LYSO", "Lu1.8Y0.2SiO5"), ("MCT", "Hg0.8Cd0.2Te"), ("NASICON", "Na3Zr2Si2PO12"),
    ("NaSICON", "Na3Zr2Si2PO12"), ("NCA", "LiNi0.8Co0.15Al0.05O2"),
    ("NCM", "LiNi0.8Co0.1Mn0.1O2"), ("NMC", "LiNi0.8Mn0.1Co0.1O2"),
    ("PLZT", "Pb0.91La0.09Zr0.65Ti0.35O3"), ("PMN-PT", "PbMg0.23Nb0.47Ti0.3O3"),
    ("PZT", "PbZr0.52Ti0.48O3"), ("SDC", "Ce0.8Sm0.2O1.9"), ("YSZ", "Zr0.85Y0.15O1.925"),
    ("SBN", "Sr0.6Ba0.4Nb2O6"), ("SS", "Fe-18Cr-8Ni"), ("SUS", "Fe-18Cr-8Ni"),
];

#[rustfmt::skip]
const POLYMERS: &[&str] = &[
    "PAN", "PDMS", "PEDOT", "PEG", "PEO", "PET", "PMMA", "PSS", "PTFE", "PVA", "PVB", "PVC", "PVDF",
    "PVP",
];

/// Whether this starts as a name that looks like any other formula does, such as `Ti6Al4V`.
#[inline]
pub fn spells_elements(text: &str) -> bool {
    let starts = [b"AlSi", b"Bi22", b"Ti64", b"Ti6A"].map(|start| u32::from_le_bytes(*start));
    text.as_bytes().first_chunk().is_some_and(|&start| starts.contains(&u32::from_le_bytes(start)))
}

fn look_up(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

/// Drops the short name that a paper gives its compound, as in `BiFeO3 (BFO)`.
pub fn strip(text: &mut Text, warnings: &mut Vec<Warning>) -> Result<(), InputError> {
    let split = text.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let Some((before, name)) = split else { return Ok(()) };
    let formula = before.trim_end();
    let is_compound =
        formula.matches(char::is_uppercase).nth(1).is_some() && !formula.contains(' ');
    let is_spaced = formula.len() < before.len();
    let letters = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    // The letters are the initials of its elements. So may those of an anion be, by chance.
    let is_anion = ["OH", "CN", "CO", "NO"].contains(&name)
        || !is_spaced && (letters.len() < 3 || letters.chars().all(|c| "CHNOS".contains(c)));
    let is_initials = letters.len() >= 2
        && !matches!(name.len() - letters.len(), 1 | 2)
        && letters.chars().all(|c| c.is_ascii_uppercase() && formula.contains(c));
    let is_listed = look_up(COMPOUNDS, name).or(look_up(FAMILIES, letters)).is_some();
    if is_compound && (is_listed || is_initials && !is_anion) {
        let detail = format!("'{name}' was taken for the compound's short name and left out");
        warnings.push(Warning::new("abbreviation", detail));
        text.keep(0..formula.len());
    } else if is_compound && is_spaced && is_code(name) {
        let detail =
            format!("({name}) could be a label or atoms: write {formula} or {formula}({name})");
        return Err(error(AmbiguousFormula, before.len(), detail));
    }
    Ok(())
}

/// Capitals and digits that are no oxidation state, and no group with oxygen in it.
fn is_code(name: &str) -> bool {
    name.len() >= 2
        && name.starts_with(char::is_uppercase)
        && name.chars().all(|c| c != 'O' && (c.is_ascii_uppercase() || c.is_ascii_digit()))
        && !NUMERALS.contains(&name)
}

pub fn expand(text: &mut Text, warnings: &mut Vec<Warning>) -> Result<(), InputError> {
    let name: &str = text;
    if let Some(formula) = look_up(COMPOUNDS, name).map(str::to_owned).or_else(|| cathode(name)) {
        warnings.push(Warning::new("abbreviation", format!("{name} was read as {formula}")));
        text.replace(0..text.len(), &formula);
        return Ok(());
    }
    let family = name.trim_matches(|c: char| c.is_ascii_digit() || " -".contains(c));
    if let Some(example) = look_up(FAMILIES, family) {
        let detail = format!(
            "{family} names more than one composition: write the formula, such as {example}"
        );
        return Err(error(AmbiguousFormula, 0, detail));
    }
    if POLYMERS.contains(&name) {
        return Err(error(NotACompound, 0, format!("{name} is the short name of a polymer")));
    }
    Ok(())
}

/// `NMC811` and `NCM523` give the tenths of each metal in the order of their letters.
fn cathode(name: &str) -> Option<String> {
    let (letters, digits) = name.split_at_checked(3)?;
    let [second, third] = match letters {
        "NMC" => ["Mn", "Co"],
        "NCM" => ["Co", "Mn"],
        _ => return None,
    };
    let digits = digits.trim_start_matches([' ', '-']).chars().map(|digit| digit.to_digit(10));
    match digits.collect::<Option<Vec<_>>>()?[..] {
        [1, 1, 1] | [3, 3, 3] => Some(format!("LiNi1/3{second}1/3{third}1/3O2")),
        [a, b, c] if a + b + c == 10 => Some(format!("LiNi0.{a}{second}0.{b}{third}0.{c}O2")),
        _ => None,
    }
}

/// Refuses a word of capitals that is a formula only because D and T are isotopes of hydrogen.
pub fn refuse_unknown(text: &str) -> Result<(), InputError> {
    let is_labelled = |word: &str| {
        word.chars().all(|letter| "HDOCNKS".contains(letter))
            || word.chars().all(|letter| "HDTO".contains(letter))
    };
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric());
    let Some(word) = words.find(|word| {
        word.len() >= 3
            && word.bytes().all(|byte| byte.is_ascii_uppercase())
            && word.contains(['D', 'T'])
            && !is_labelled(word)
    }) else {
        return Ok(());
    };
    let detail = format!(
        "{word} looks like a short name: write its formula, or H for deuterium (D) and tritium (T)"
    );
    Err(error(AmbiguousFormula, word.as_ptr().addr() - text.as_ptr().addr(), detail))
}
