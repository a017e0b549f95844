//! Which stereoisomer of a precursor is built.

use synthscore_chem::diagnostic::InputError;
use synthscore_chem::geometry::{Embedder, Vec3};
use synthscore_chem::molecule::{GroupKind, Molecule};

use super::block::conformers;
use super::error::{CageError, KeepGoing};

/// Open centres fall either way in each conformer, so it takes many to meet every isomer.
const CONFORMERS: usize = 32;

/// The SMILES with every tetrahedral centre inverted, and its atoms in the same order.
pub fn mirror_image(smiles: &str) -> String {
    let (mut mirrored, mut rest) = (String::new(), smiles);
    while let Some((before, after)) = rest.split_once('@') {
        rest = after.trim_start_matches('@');
        // A class, as in `@SP1`, is no plain mark.
        let stays_single = rest.len() < after.len() || rest.starts_with(['T', 'A', 'S', 'O']);
        mirrored.extend([before, if stays_single { "@" } else { "@@" }]);
    }
    mirrored + rest
}

/// Of a pair of canonical SMILES and its mirror image, the one that is searched, and whether that
/// is the mirror image.
pub fn canonical_hand(pair: [String; 2]) -> Result<([String; 2], bool), InputError> {
    let [first, second] = pair.each_ref().map(|smiles| canonical(&mirror_image(smiles)));
    let mirrored = [first?, second?];
    Ok(if mirrored < pair { (mirrored, true) } else { (pair, false) })
}

fn canonical(smiles: &str) -> Result<String, InputError> {
    Ok(Molecule::parse(smiles)?.canonical())
}

/// A canonical SMILES with what it leaves open settled as a chemist would mean it: a 1,2-diamine
/// is the trans or (R,R) isomer, and the rest is as in the lowest conformer.
pub fn settled(smiles: &str, keep_going: KeepGoing) -> Result<String, CageError> {
    let embedder = Embedder::new(smiles)?;
    if !embedder.may_be_open() {
        return Ok(smiles.into());
    }
    let diamines = vicinal_diamines(&Molecule::parse(smiles)?, &embedder);
    let hands = |conformer: &[Vec3]| -> Vec<[bool; 2]> {
        let is_r = |centre: [usize; 4]| Vec3::volume(centre.map(|atom| conformer[atom])) < 0.0;
        diamines.iter().map(|centres| centres.map(is_r)).collect()
    };
    let most = if embedder.centres().len() > 1 { CONFORMERS } else { 2 };
    let conformers = conformers(&embedder, most, keep_going)?;
    let meso = |conformer: &&Vec<Vec3>| hands(conformer).iter().filter(|[a, b]| a != b).count();
    let chosen = conformers.iter().min_by_key(meso).expect("there is a conformer");
    let isomer = embedder.isomer(chosen)?;
    let may_mirror = !smiles.contains('@') && hands(chosen).first() == Some(&[false; 2]);
    Ok(canonical(&if may_mirror { mirror_image(&isomer) } else { isomer })?)
}

/// For each two bonded stereocentres that both carry an amine: each centre, its nitrogen, the
/// other centre, and its larger substituent.
fn vicinal_diamines(molecule: &Molecule, embedder: &Embedder) -> Vec<[[usize; 4]; 2]> {
    let neighbours = embedder.graph().neighbours();
    let amines = molecule.reactive_groups().filter(|group| group.kind == GroupKind::Amine);
    let amines: Vec<_> =
        amines.filter(|group| embedder.centres().contains(&group.anchor)).collect();
    let branch_size = |root: usize, start: usize| {
        let (mut atoms, mut next) = (vec![root, start], 1);
        while let Some(&atom) = atoms.get(next) {
            let unseen: Vec<_> = neighbours[atom].iter().filter(|a| !atoms.contains(a)).collect();
            atoms.extend(unseen);
            next += 1;
        }
        atoms.len()
    };
    let centre = |own: usize, nitrogen: usize, other: usize| {
        let substituents =
            neighbours[own].iter().filter(|&&atom| atom != nitrogen && atom != other);
        Some([own, nitrogen, other, *substituents.max_by_key(|&&atom| branch_size(own, atom))?])
    };
    let pairs = amines.iter().flat_map(|a| amines.iter().map(move |b| (a, b)));
    pairs
        .filter(|(a, b)| a.anchor < b.anchor && neighbours[a.anchor].contains(&b.anchor))
        .filter_map(|(a, b)| {
            Some([centre(a.anchor, a.bonder, b.anchor)?, centre(b.anchor, b.bonder, a.anchor)?])
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn open_stereochemistry_is_that_of_the_bottle() {
        for (open, meant) in [
            ("NC1CCCCC1N", "N[C@@H]1CCCC[C@H]1N"),
            ("NC1CCCC1N", "N[C@@H]1CCC[C@H]1N"),
            ("NC1CC=CCC1N", "N[C@@H]1CC=CC[C@H]1N"),
            ("CC(N)C(C)N", "C[C@@H](N)[C@@H](C)N"),
            ("NC(c1ccccc1)C(N)c1ccccc1", "N[C@H](c1ccccc1)[C@H](N)c1ccccc1"),
            ("NC1CCCC[C@@H]1N", "N[C@H]1CCCC[C@@H]1N"),
            ("N[C@@H]1CCCC[C@@H]1N", "N[C@@H]1CCCC[C@@H]1N"),
            ("NC1CCC(N)CC1", "N[C@H]1CC[C@H](N)CC1"),
            ("NC1CC(N)CC(N)C1", "N[C@H]1C[C@@H](N)C[C@@H](N)C1"),
            ("NCC=CCN", "NC/C=C/CN"),
        ] {
            let settled = settled(&canonical(open).unwrap(), KeepGoing(&|| true)).unwrap();
            assert_eq!(settled, canonical(meant).unwrap(), "{open}");
        }
    }
}
