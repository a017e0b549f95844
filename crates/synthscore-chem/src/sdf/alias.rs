//! Atoms that a drawing shows as text: `NH2` on what the file calls a carbon, or `Boc`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use chematic_core::{AtomIdx, BondOrder, Element, Molecule};

use crate::diagnostic::{InputCode, InputError};

/// A group's labels, as it is written to the right and to the left of its bond, and its SMILES,
/// which starts at that bond.
#[rustfmt::skip]
const GROUPS: &[(&str, &str)] = &[
    ("Me", "C"), ("Et C2H5", "CC"), ("nPr n-Pr", "CCC"), ("iPr i-Pr", "C(C)C"),
    ("Bu nBu n-Bu", "CCCC"), ("iBu i-Bu", "CC(C)C"), ("tBu t-Bu", "C(C)(C)C"),
    ("Ph C6H5", "C1=CC=CC=C1"), ("Bn", "CC1=CC=CC=C1"), ("Cy", "C1CCCCC1"), ("CF3 F3C", "C(F)(F)F"),
    ("CCl3 Cl3C", "C(Cl)(Cl)Cl"), ("CN NC", "C#N"), ("CHO OHC", "C=O"), ("Ac COCH3", "C(C)=O"),
    ("Piv", "C(=O)C(C)(C)C"), ("Boc BOC", "C(=O)OC(C)(C)C"), ("Cbz", "C(=O)OCC1=CC=CC=C1"),
    ("Fmoc", "C(=O)OCC1C2=CC=CC=C2C2=CC=CC=C21"), ("CONH2 H2NOC", "C(N)=O"),
    ("NO2 O2N", "[N+](=O)[O-]"), ("N3", "N=[N+]=[N-]"), ("NMe2 Me2N", "N(C)C"),
    ("NEt2 Et2N", "N(CC)CC"), ("SO3H HO3S", "S(=O)(=O)O"), ("Ms", "S(C)(=O)=O"),
    ("Tf", "S(=O)(=O)C(F)(F)F"), ("Ts", "S(=O)(=O)C1=CC=C(C)C=C1"), ("TMS", "[Si](C)(C)C"),
    ("TBS TBDMS", "[Si](C)(C)C(C)(C)C"), ("B(OH)2 (HO)2B", "B(O)O"),
];

/// What may stand between the bond and a group: to its right, to its left, and in SMILES.
#[rustfmt::skip]
const LINKS: &[(&str, &str, &str)] = &[
    ("O", "O", "O"), ("S", "S", "S"), ("NH", "HN", "N"), ("CH2", "H2C", "C"),
    ("CO2", "O2C", "C(=O)O"), ("COO", "OOC", "C(=O)O"),
];

pub enum Label {
    /// One atom, with its hydrogens and its charge where the label gives them.
    Atom { hydrogens: Option<u8>, charge: Option<i8> },
    /// The label's text, and its SMILES.
    Group(String, String),
}

/// The labelled atoms, counted from 0.
pub type Labels = Vec<(usize, Label)>;

fn unknown(label: &str) -> InputError {
    let detail = format!("the group '{label:.20}' is only a label: draw its atoms");
    InputError::new(InputCode::NotACompound, detail)
}

/// Gives each labelled atom another element, before stereochemistry is read: a centre between two
/// carbons that are labelled differently would otherwise not count as one.
pub fn redraw<'a>(
    table: &'a str,
    is_v3000: bool,
    aliases: &[(usize, String)],
) -> Result<(Cow<'a, str>, Labels), InputError> {
    if aliases.is_empty() {
        return Ok((table.into(), Vec::new()));
    }
    let aliases = BTreeMap::from_iter(aliases.iter().map(|(atom, label)| (*atom, label.as_str())));
    let symbols = symbols(table, is_v3000);
    let restates = |(&atom, label): (&usize, &&str)| {
        symbols
            .get(atom)
            .is_some_and(|drawn| label.to_uppercase().starts_with(&drawn.trim().to_uppercase()))
    };
    // Files made from PDB or MOL2 give every atom its name as an alias.
    if aliases.len() == symbols.len() && aliases.iter().all(restates) {
        return Ok((table.into(), Vec::new()));
    }
    let (mut redrawn, mut done, mut labels) = (String::new(), 0, Vec::new());
    let mut distinct: Vec<String> = Vec::new();
    for (atom, text) in aliases {
        let drawn = *symbols.get(atom).ok_or_else(|| unknown(text))?;
        let (element, label) = if let Some(smiles) = group(text) {
            // Any elements will do that differ from group to group, and that nobody draws.
            let rank = distinct.iter().position(|other| *other == smiles).unwrap_or(distinct.len());
            distinct.extend((rank == distinct.len()).then(|| smiles.clone()));
            let stand_in = Element::from_atomic_number(90 + (rank % 14) as u8);
            (stand_in.ok_or_else(|| unknown(text))?, Label::Group(text.to_owned(), smiles))
        } else if is_numbering(text, drawn.trim()) {
            continue;
        } else {
            one_atom(text).ok_or_else(|| unknown(text))?
        };
        let start = drawn.as_ptr().addr() - table.as_ptr().addr();
        redrawn += &format!("{}{:<3}", &table[done..start], element.symbol());
        done = start + drawn.len();
        labels.push((atom, label));
    }
    Ok(((redrawn + &table[done..]).into(), labels))
}

/// The field of each atom's line that holds its symbol.
fn symbols(table: &str, is_v3000: bool) -> Vec<&str> {
    if is_v3000 {
        let lines = table.lines().skip_while(|line| !line.contains("BEGIN ATOM"));
        let pairs =
            lines.clone().zip(lines.skip(1)).take_while(|pair| !pair.1.contains("END ATOM"));
        let starts = pairs.filter(|(previous, _)| !previous.trim_end().ends_with('-'));
        return starts.map_while(|(_, line)| line.split_whitespace().nth(3)).collect();
    }
    let count = table.get(..3).and_then(|count| count.trim().parse().ok()).unwrap_or(0);
    table.lines().skip(1).take(count).map_while(|line| line.get(31..34)).collect()
}

/// Whether a label only numbers its atom, as `C12` and `3'` do.
fn is_numbering(label: &str, drawn: &str) -> bool {
    label.strip_prefix(drawn).unwrap_or(label).chars().all(|c| c.is_ascii_digit() || c == '\'')
}

/// The SMILES of a group's label, such as `Boc`, `NHBoc` or `MeO2C`.
fn group(label: &str) -> Option<String> {
    let listed = |label: &str| {
        GROUPS
            .iter()
            .find(|group| group.0.split(' ').any(|name| name == label))
            .map(|group| group.1)
    };
    let end = |label: &str| match label {
        "H" => Some(""),
        "CH3" | "H3C" => Some("C"),
        "OH" | "HO" => Some("O"),
        "NH2" | "H2N" => Some("N"),
        "F" => Some("F"),
        "Cl" => Some("Cl"),
        "Br" => Some("Br"),
        // `NCO` and `NCS` are bound through nitrogen on the right, and otherwise on the left.
        "NC" | "CN" => None,
        _ => listed(label),
    };
    let linked = LINKS.iter().find_map(|&(right, left, smiles)| {
        let rest =
            label.strip_prefix(right).and_then(end).or(label.strip_suffix(left).and_then(end));
        Some(format!("{smiles}{}", rest?))
    });
    listed(label).map(str::to_owned).or(linked.filter(|_| one_atom(label).is_none()))
}

/// A label of one atom: `Cl`, `NH2`, `HO`, `NH3+`.
fn one_atom(label: &str) -> Option<(Element, Label)> {
    let atom = label.trim_end_matches(['+', '-']);
    let charge = match &label[atom.len()..] {
        "" => None,
        "+" => Some(1),
        "-" => Some(-1),
        _ => return None,
    };
    let hydrides = [("H", 1), ("H2", 2), ("H3", 3), ("H4", 4)].into_iter();
    let mut readings = hydrides.flat_map(|(text, count)| {
        [atom.strip_suffix(text), atom.strip_prefix(text)].map(|symbol| (symbol, Some(count)))
    });
    // On a drawing these are aryl, propyl and any group, and no elements.
    let element = |symbol| {
        Element::from_symbol(symbol).filter(|_| !matches!(symbol, "Ar" | "Pr" | "Y" | "W" | "Am"))
    };
    let (element, hydrogens) = element(atom)
        .map(|element| (element, None))
        .or_else(|| readings.find_map(|(symbol, count)| Some((element(symbol?)?, count))))?;
    Some((element, Label::Atom { hydrogens, charge }))
}

/// Completes the atoms that [`redraw`] changed.
pub fn expand(molecule: &mut Molecule, labels: &Labels) -> Result<(), InputError> {
    for (atom, label) in labels {
        let atom = AtomIdx(*atom as u32);
        match label {
            Label::Atom { hydrogens, charge } => {
                let is_hydrogen =
                    |other: &(AtomIdx, _)| molecule.atom(other.0).element == Element::H;
                let drawn = molecule.neighbors(atom).filter(is_hydrogen).count() as u8;
                molecule.set_charge(atom, charge.unwrap_or(molecule.atom(atom).charge));
                let implicit = molecule.implicit_hydrogen_count(atom);
                if let Some(all) = hydrogens.filter(|all| all.saturating_sub(drawn) != implicit) {
                    molecule.set_hydrogen_count(atom, Some(all.saturating_sub(drawn)));
                }
            }
            Label::Group(text, smiles) => {
                graft(molecule, atom, smiles).ok_or_else(|| unknown(text))?
            }
        }
    }
    Ok(())
}

/// Makes `root`, which must hang by one single bond, the first atom of a group.
fn graft(molecule: &mut Molecule, root: AtomIdx, smiles: &str) -> Option<()> {
    let &[(_, bond)] = molecule.neighbor_slice(root) else { return None };
    if !matches!(molecule.bond(bond).order, BondOrder::Single | BondOrder::Up | BondOrder::Down) {
        return None;
    }
    let group = chematic_smiles::parse(smiles).ok()?;
    let first = group.atom(AtomIdx(0));
    molecule.set_element(root, first.element);
    molecule.set_charge(root, first.charge);
    molecule.set_hydrogen_count(root, first.hydrogen_count);
    let added = group.atoms().skip(1).map(|(_, atom)| molecule.add_atom(atom.clone()));
    let atoms: Vec<_> = [root].into_iter().chain(added).collect();
    for (_, bond) in group.bonds() {
        let [a, b] = [bond.atom1, bond.atom2].map(|end| atoms[end.0 as usize]);
        molecule.add_bond(a, b, bond.order).ok()?;
    }
    Some(())
}
