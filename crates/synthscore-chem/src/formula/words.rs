//! The words that bottles and papers put beside a formula.

#[rustfmt::skip]
const GREEK: &[(&str, char)] = &[
    ("alpha", 'α'), ("beta", 'β'), ("gamma", 'γ'), ("delta", 'δ'), ("epsilon", 'ε'),
    ("varepsilon", 'ε'), ("zeta", 'ζ'), ("eta", 'η'), ("theta", 'θ'), ("kappa", 'κ'),
    ("lambda", 'λ'), ("mu", 'μ'), ("rho", 'ρ'), ("sigma", 'σ'), ("tau", 'τ'), ("phi", 'φ'),
    ("chi", 'χ'), ("omega", 'ω'),
];

#[rustfmt::skip]
const PHASES: &[&str] = &[
    "amorphous", "anatase", "anhydrous", "aragonite", "bcc", "blende", "brookite", "calcite", "cis",
    "corundum", "crystalline", "cubic", "fac", "fcc", "fluorite", "garnet", "glass", "hcp",
    "hematite", "hexagonal", "ht", "layered", "lt", "magnetite", "mer", "monoclinic", "olivine",
    "orthorhombic", "perovskite", "phase", "poly", "polycrystalline", "polymorph", "pyrite",
    "pyrochlore", "quartz", "rhombohedral", "rock-salt", "rocksalt", "rutile", "spinel",
    "structure", "td", "tetragonal", "trans", "triclinic", "trigonal", "type", "wurtzite", "wz",
    "zb", "zinc-blende", "zincblende",
];

/// Purity, form and supplier. A plural counts too.
#[rustfmt::skip]
const GRADES: &[&str] = &[
    "acros", "activated", "aesar", "aladdin", "aldrich", "alfa", "analytical", "anhyd", "annealed",
    "approx",
    "assay", "basis", "battery", "bead", "black", "bulk", "calcined", "ceramic", "chip", "chunk",
    "coarse", "colloidal", "commercial", "crystal", "degussa", "dried", "dry", "dust", "electronic",
    "evonik", "extra", "film", "fine", "fisher", "flake", "foam", "foil", "fumed", "fused", "grade",
    "granular", "granule", "high", "ingot", "lump", "macklin", "merck", "mesoporous", "metal",
    "min", "optical", "p.a", "particle", "pellet",
    "phosphor", "piece", "plate", "porous", "powder",
    "precipitated", "pristine", "pure", "puriss", "purity", "purum", "reagent", "reagentplus",
    "red", "ribbon", "rod", "sheet", "shot", "sigma-aldrich", "single", "sinopharm", "sintered",
    "size", "sponge", "sputtering", "strem", "sublimed", "substrate", "target", "technical", "thin",
    "trace", "turning", "ultra", "ultrapure", "undoped", "wafer", "white", "wire", "yellow",
];

/// Grades and ways of making, which count only in capitals.
#[rustfmt::skip]
const CODES: &[&str] = &[
    "A.R.", "ACS", "ALD", "APS", "AR", "BP", "CP", "CVD", "ELI", "EP", "GR", "HIP", "HP", "HPLC",
    "LR", "NCs", "NF", "NP", "NPs", "NRs", "NSs", "NTs", "NWs", "OFHC", "PLD", "PVD", "QD", "QDs",
    "REO", "SP", "SPS", "TCI", "UHP", "USP",
];

/// Names of ordered alloys' structures.
pub const STRUCTURE_TYPES: &[&str] =
    &["A15", "B1", "B2", "B20", "C14", "C15", "D019", "D022", "D03", "L10", "L12", "L21"];

pub const STATES: &[&str] =
    &["am", "aq", "c", "cr", "g", "gas", "l", "liq", "liquid", "s", "solid"];

#[rustfmt::skip]
const HYDRATES: &[(&str, &str)] = &[
    ("hemi", "0.5"), ("mono", ""), ("sesqui", "1.5"), ("di", "2"), ("hemipenta", "2.5"),
    ("tri", "3"), ("tetra", "4"), ("penta", "5"), ("hexa", "6"), ("hepta", "7"), ("octa", "8"),
    ("nona", "9"), ("deca", "10"), ("dodeca", "12"), ("octadeca", "18"),
];

fn is_listed(list: &[&str], word: &str) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

pub fn greek_letter(name: &str) -> Option<char> {
    GREEK.iter().find(|(spelled, _)| spelled.eq_ignore_ascii_case(name)).map(|&(_, letter)| letter)
}

pub fn is_phase(word: &str) -> bool {
    let word = word.trim_end_matches(['\'', '"', '′', '″', '’']);
    let letter = word.trim_end_matches(|c: char| c.is_ascii_digit());
    // ß is a common stand-in for β.
    letter.chars().count() == 1 && letter.starts_with(|c| matches!(c, 'α'..='ω' | 'ϵ' | 'ß'))
        || greek_letter(word).is_some()
        || is_listed(PHASES, word)
}

/// Beside any formula but carbon's, these are the other half of a composite.
pub fn is_carbon(word: &str) -> bool {
    is_listed(&["diamond", "graphene", "graphite"], word)
}

/// Most minerals' names end alike. So do a few anions'.
pub fn is_mineral(word: &str) -> bool {
    let others = ["chlorite", "composite", "graphite", "nitrite", "phosphite", "fite", "phite"];
    word.len() > 5
        && word.ends_with("ite")
        && word.bytes().all(|byte| byte.is_ascii_alphabetic())
        && !others.iter().any(|other| word.to_ascii_lowercase().ends_with(other))
}

pub fn is_grade(word: &str) -> bool {
    let word = word.trim_end_matches(['.', ':']);
    let is_small =
        |size: &str| word.get(..size.len()).is_some_and(|w| w.eq_ignore_ascii_case(size));
    is_listed(GRADES, word)
        || is_listed(GRADES, word.trim_end_matches('s'))
        || (is_small("nano") || is_small("micro"))
            && word.bytes().all(|byte| byte.is_ascii_alphabetic())
            && !word.contains("composite")
}

pub fn is_code(word: &str) -> bool {
    CODES.contains(&word)
}

/// A count of nines: `4N` is 99.99%, and `3N5` is 99.95%.
pub fn is_nines(word: &str) -> bool {
    let word = word.trim_end_matches('+').as_bytes();
    matches!(word, [b'2'..=b'9', b'N'] | [b'2'..=b'9', b'N', b'1'..=b'9'])
}

/// A stacking of layers, such as `2H` or `1T'`.
pub fn is_polytype(word: &str) -> bool {
    let word = word.trim_end_matches(['\'', '"', '′', '″', '’']).as_bytes();
    matches!(
        word,
        [b'1'..=b'9', b'C' | b'H' | b'M' | b'O' | b'R' | b'T'] | [b'1'..=b'9', b'0'..=b'9', b'R']
    )
}

/// A Hermann-Mauguin symbol that no run of elements spells, such as `Pnma` or `R-3m`.
pub fn is_space_group(word: &str) -> bool {
    let Some(axes) = word.strip_prefix(['P', 'C', 'I', 'F', 'R']) else { return false };
    axes.chars().all(|c| "12346abcdemn/-".contains(c))
        && (axes.contains(['/', '-']) && axes.ends_with(char::is_alphanumeric)
            || axes.chars().skip(1).any(char::is_lowercase))
}

/// The count of water that a word such as `pentahydrate` gives, as it is written before `H2O`.
pub fn waters(word: &str) -> Option<&'static str> {
    let word = word.to_ascii_lowercase();
    let prefix = word.strip_suffix("hydrate")?;
    HYDRATES.iter().find(|hydrate| hydrate.0 == prefix).map(|hydrate| hydrate.1)
}
