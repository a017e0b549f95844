//! The block of a CXSMILES: what it says of stereochemistry is read, and what would make the
//! SMILES more than one compound is refused.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::graph::Order;
use super::isomers::{Group, StereoGroups, chirality_mark};
use super::structure::Structure;
use super::syntax::{self, Written};
use crate::diagnostic::{InputCode, InputError, Warning};

/// A double bond in a smaller ring can only be cis.
const LARGEST_RIGID_RING: usize = 7;

/// Each field's name, and the number that starts each of its items.
type Fields<'a> = BTreeMap<&'a str, Vec<usize>>;

fn indefinite(what: &str) -> InputError {
    let detail = format!("its CXSMILES block marks {what}, so this is not one compound as drawn");
    InputError::new(InputCode::NotACompound, detail)
}

/// The structure less the stereochemistry that `block` leaves open, and its groups of centres.
pub fn read(
    block: &str,
    structure: Structure,
    warnings: &mut Vec<Warning>,
) -> Result<(Structure, Option<StereoGroups>), InputError> {
    let written = syntax::read(&structure.smiles)?;
    let fields = fields(block)?;
    check(&fields, &structure, &written)?;
    let (opened, is_read) = opened(&fields, &structure.smiles, &written);
    let structure = if opened == structure.smiles { structure } else { Structure::read(&opened)? };

    let is_group = |name: &str| name.starts_with(['&', 'o']);
    let groups = fields.iter().filter(|field| is_group(field.0));
    let mut groups: Vec<_> = groups
        .map(|(name, atoms)| Group { is_mixture: name.starts_with('&'), centres: atoms.clone() })
        .collect();
    // On its own, `r` says that the drawing gives only how the centres lie to each other.
    if fields.contains_key("r") && groups.is_empty() && !fields.contains_key("a") {
        groups.push(Group { is_mixture: true, centres: (0..written.positions.len()).collect() });
    }
    let detail = if !groups.is_empty() {
        Some("its stereochemistry is marked as racemic or relative; it was scored as drawn")
    } else {
        (!is_read).then_some(
            "its CXSMILES block differs from its SMILES on stereochemistry; the SMILES was scored",
        )
    };
    warnings.extend(detail.map(|detail| Warning::new("stereo_as_drawn", detail)));
    let groups = StereoGroups::new(&structure, groups);
    Ok((structure, groups))
}

fn fields(block: &str) -> Result<Fields<'_>, InputError> {
    let mut fields = Fields::new();
    for (index, part) in block.split('$').enumerate() {
        if index % 2 == 1 {
            if !part.starts_with("_AV:") && part.bytes().any(|byte| byte != b';') {
                return Err(indefinite("atoms as placeholders"));
            }
            continue;
        }
        let mut name = None;
        for mut item in part.split(',') {
            // Anything else is a coordinate, or the rest of a list.
            if item.starts_with(|c: char| c.is_alphabetic() || "&^@(".contains(c)) {
                let (field, first) = item.split_once(':').unwrap_or((item, ""));
                (name, item) = ((!field.starts_with(['@', '('])).then_some(field), first);
            }
            if let Some(name) = name {
                let number = item.split('.').next().and_then(|number| number.parse::<usize>().ok());
                fields.entry(name).or_default().extend(number);
            }
        }
    }
    Ok(fields)
}

fn check(fields: &Fields, structure: &Structure, written: &Written) -> Result<(), InputError> {
    let is_radical = || (0..structure.graph.atoms.len()).any(|at| structure.graph.is_radical(at));
    for (name, numbers) in fields {
        let (count, what) = match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "&" | "o" | "a" | "w" | "wU" | "wD" => (written.positions.len(), "atom"),
            "c" | "t" | "ctu" => (written.graph.bonds.len(), "bond"),
            "r" | "f" | "lp" | "LP" | "atomProp" => continue,
            "^" if is_radical() => continue,
            "^" => return Err(indefinite("a radical that the SMILES does not show")),
            "Sg" | "LN" => return Err(indefinite("a repeating unit")),
            "m" => return Err(indefinite("a bond with no fixed position")),
            other => {
                return Err(indefinite(&format!("a feature ('{other:.20}') that is not read")));
            }
        };
        if let Some(number) = numbers.iter().find(|&&number| number >= count) {
            let detail = format!("its CXSMILES block names {what} {number}, which is not there");
            return Err(InputError::new(InputCode::InvalidSmiles, detail));
        }
    }
    Ok(())
}

/// The SMILES without the marks that wavy and crossed bonds undo, and whether it then says all
/// that the block does.
fn opened(fields: &Fields, smiles: &str, written: &Written) -> (String, bool) {
    let Written { graph, positions, .. } = written;
    let listed = |name| fields.get(name).into_iter().flatten().copied();
    let double_bonds = |atom| {
        graph
            .links(atom)
            .map(|link| link.1)
            .filter(|&bond| graph.bonds[bond].order == Order::Double)
    };
    let open: BTreeSet<_> = listed("w").flat_map(double_bonds).chain(listed("ctu")).collect();
    let ends = |bond: usize| graph.bonds[bond].ends.map(usize::from);
    let slashes_at =
        |atom| graph.links(atom).filter(|link| slashes(smiles, written, link.1).next().is_some());
    let is_marked = |bond| ends(bond).iter().all(|&end| slashes_at(end).next().is_some());

    let (mut edits, mut is_read) = (BTreeMap::new(), true);
    for bond in open.iter().copied().filter(|&bond| is_marked(bond)) {
        // A slash between two double bonds belongs to both.
        let is_needed = |other| double_bonds(other).any(|b| !open.contains(&b) && is_marked(b));
        let free =
            ends(bond).into_iter().filter(|&end| !slashes_at(end).any(|link| is_needed(link.0)));
        let marks: Vec<_> = free.flat_map(slashes_at).collect();
        is_read &= !marks.is_empty();
        let marks = marks.into_iter().flat_map(|link| slashes(smiles, written, link.1));
        edits.extend(marks.map(|span| (span.start, (span, ""))));
    }
    for position in listed("w").map(|atom| positions[atom]) {
        let Some(mark) = chirality_mark(smiles, position) else { continue };
        let start = usize::from(position);
        let plain = ["]", "H]"].into_iter().find(|end| smiles[mark.end..].starts_with(end));
        edits.insert(
            start,
            match plain.filter(|_| &smiles[start..mark.start] == "[C") {
                Some(end) => (start..mark.end + end.len(), "C"),
                None => (mark, ""),
            },
        );
    }
    let is_rigid = |bond| graph.smallest_ring(bond, LARGEST_RIGID_RING).is_some();
    is_read &= listed("c").chain(listed("t")).all(|bond| is_marked(bond) || is_rigid(bond));
    is_read &=
        listed("wU").chain(listed("wD")).all(|at| chirality_mark(smiles, positions[at]).is_some());

    let mut opened = smiles.to_owned();
    edits.into_values().rev().for_each(|(span, with)| opened.replace_range(span, with));
    (opened, is_read)
}

/// Where a bond is written as `/` or `\`. That of a ring may be written at both its ends.
fn slashes(smiles: &str, written: &Written, bond: usize) -> impl Iterator<Item = Range<usize>> {
    let ring = written.ring_bonds.iter().find(|ring| usize::from(ring.bond) == bond);
    let second = written.positions[usize::from(written.graph.bonds[bond].ends[1])];
    let ends = ring.map_or([second; 2], |ring| ring.labels).map(usize::from);
    let spans = ends.map(|end| smiles[..end].trim_end_matches(['/', '\\']).len()..end);
    spans.into_iter().filter(|span| !span.is_empty())
}

#[cfg(test)]
mod tests {
    use crate::molecule::Molecule;

    fn parse(input: &str) -> Molecule {
        Molecule::parse(input).unwrap_or_else(|error| panic!("{input}: {error}"))
    }

    #[test]
    fn wavy_and_crossed_bonds_leave_stereochemistry_open() {
        for (input, scored, warning) in [
            ("C[C@@H](N)CN |w:1.0|", "CC(N)CN", ""),
            ("C[C@@H](N)[C@H](O)F |w:3.2|", "C[C@@H](N)C(O)F", ""),
            ("C[S@](=O)CN |w:1.0|", "C[S](=O)CN", ""),
            ("NC/C=C/CN |ctu:2|", "NCC=CCN", ""),
            ("NC/C=C/CN |w:2.1|", "NCC=CCN", ""),
            ("C/C=C/C=C/N |ctu:1|", "CC=C/C=C/N", ""),
            ("C/C=C/C=C/C=C/N |ctu:3|", "C/C=C/C=C/C=C/N", "stereo_as_drawn"),
            ("C1CC=CCC1 |c:2|", "C1CC=CCC1", ""),
            ("C1CCC=CCCC1 |t:3|", "C1CCC=CCCC1", "stereo_as_drawn"),
            ("C[C@@H](N)CN |(0,1,;-1,0,;2,2,;3,1,;4,0,),wU:1.0,a:1,r|", "C[C@@H](N)CN", ""),
        ] {
            let molecule = parse(input);
            let codes: String = molecule.warnings().iter().map(|warning| &*warning.code).collect();
            assert_eq!((molecule.smiles(), &*codes), (scored, warning), "{input}");
        }
        assert!(Molecule::parse("NCCN |&1:4|").unwrap_err().detail.contains("atom 4"));
    }

    #[test]
    fn substances_are_equal_just_if_they_hold_the_same_isomers() {
        let substances: [&[&str]; 6] = [
            &["N[C@@H]1CCCC[C@H]1N", "N[C@@H]1CCCC[C@H]1N |a:1,6|"],
            &[
                "N[C@@H]1CCCC[C@H]1N |&1:1,6|",
                "N[C@H]1CCCC[C@@H]1N |&3:6,1,r|",
                "N[C@@H]1CCCC[C@H]1N |r|",
                "Cl.[NH3+][C@@H]1CCCC[C@H]1N.[Cl-] |&1:2,7|",
                "[NH2:1][C@@H]1CCCC[C@H]1N |&1:1,6|",
            ],
            &["N[C@@H]1CCCC[C@H]1N |o1:1,6|", "N[C@H]1CCCC[C@@H]1N |o2:1,6|"],
            &["N[C@@H]1CCCC[C@H]1N |&1:1,&2:6|"],
            // The mirror image of the cis isomer is itself.
            &["N[C@@H]1CCCC[C@@H]1N", "N[C@@H]1CCCC[C@@H]1N |&1:1,6|"],
            &["NC1CCCCC1N"],
        ];
        let key = |molecule: Molecule| (molecule.identity(), molecule.stereo_hash());
        for (index, spellings) in substances.iter().enumerate() {
            let first = key(parse(spellings[0]));
            for spelling in *spellings {
                assert_eq!(key(parse(spelling)), first, "{spelling}");
                assert_eq!(key(parse(&parse(spelling).cx_smiles())), first, "{spelling}");
            }
            assert!(substances[..index].iter().all(|other| parse(other[0]).identity() != first.0));
        }
        assert_eq!(parse("O.C[C@@H](N)CN |&1:2|").cx_smiles(), "C[C@@H](N)CN |&1:1|");
    }
}
