use super::{sketch::distance_to_bond, *};

const CAGED: [(&str, &str); 16] = [
    ("triptycene", "c1ccc2c(c1)C1c3ccccc3C2c2ccccc12"),
    ("2,6,14-triaminotriptycene", "Nc1ccc2c(c1)C1c3cc(N)ccc3C2c2ccc(N)cc12"),
    ("1,8,13-triformyltriptycene", "O=Cc1cccc2c1C1c3c(C=O)cccc3C2c2cccc(C=O)c12"),
    ("9,10-diaminotriptycene", "NC12c3ccccc3C(N)(c3ccccc13)c1ccccc21"),
    ("pentiptycene", "c1ccc2c(c1)C1c3ccccc3C2c2cc3C4c5ccccc5C(c5ccccc45)c3cc12"),
    ("adamantane-1,3-diamine", "NC12CC3CC(C1)CC(N)(C3)C2"),
    ("1,3,5-triformyladamantane", "O=CC12CC3(C=O)CC(C1)CC(C=O)(C3)C2"),
    ("diamantane", "C1C2CC3C4CC5CC(C14)C2C3C5"),
    ("bicyclo[2.2.2]octane-1,4-diamine", "NC12CCC(N)(CC1)CC2"),
    ("bicyclo[1.1.1]pentane-1,3-diamine", "NC12CC(N)(C1)C2"),
    ("cubane", "C12C3C4C1C1C2C3C41"),
    ("diaminocubane", "NC12C3C4C1C1C2C3C41N"),
    ("dodecahedrane", "C12C3C4C5C1C1C6C2C2C3C3C4C4C5C1C1C6C2C3C41"),
    ("camphor", "CC1(C)[C@@H]2CC[C@@]1(C)C(=O)C2"),
    ("[2.2.2]cryptand", "C1COCCN2CCOCCOCCN(CCO1)CCOCCOCC2"),
    ("hexaphenylethane", "c1ccc(cc1)C(c1ccccc1)(c1ccccc1)C(c1ccccc1)(c1ccccc1)c1ccccc1"),
];

/// RDKit's layout, and ours.
fn layouts(smiles: &str) -> [Sketch; 2] {
    let (flat, skeleton) = Molecule::parse(smiles).unwrap().flat_layout().unwrap();
    let mut untangled = flat.clone();
    perspective::untangle(&mut untangled, &skeleton);
    [flat, untangled]
}

#[test]
fn no_atom_of_a_cage_lies_on_another_or_on_a_bond() {
    for (name, smiles) in CAGED {
        let [_, sketch] = layouts(smiles);
        for (atom, &point) in sketch.points.iter().enumerate() {
            for &other in &sketch.points[..atom] {
                assert!((point - other).length() > 0.45, "{name}: atom {atom} is on another");
            }
            for &bond in sketch.bonds.iter().filter(|bond| !bond.contains(&atom)) {
                let distance = distance_to_bond(point, sketch.ends(bond));
                assert!(distance > 0.25, "{name}: atom {atom} is {distance} from {bond:?}");
            }
        }
        for [from, to] in sketch.bonds.iter().map(|&bond| sketch.ends(bond)) {
            assert!((0.5..1.7).contains(&(to - from).length()), "{name} has a distorted bond");
        }
    }
}

#[test]
fn a_clear_layout_is_kept() {
    for smiles in ["O=Cc1cc(C=O)cc(C=O)c1", "N[C@@H]1CCCC[C@H]1N", "c1ccc2ccccc2c1", "C", "N#CC#N"]
    {
        let [flat, drawn] = layouts(smiles);
        assert_eq!(flat.points, drawn.points, "{smiles}");
    }
}

#[test]
fn a_cages_enantiomers_get_opposite_wedges() {
    let [one, other] = ["CC1(C)[C@@H]2CC[C@@]1(C)C(=O)C2", "CC1(C)[C@H]2CC[C@]1(C)C(=O)C2"]
        .map(|smiles| Molecule::parse(smiles).unwrap().svg(&[]).unwrap());
    assert_ne!(one, other);
}

#[test]
fn the_farther_of_two_crossing_bonds_is_broken() {
    let cubane = Molecule::parse("C12C3C4C1C1C2C3C41").unwrap().svg(&[]).unwrap();
    assert_eq!(cubane.matches("stroke=\"white\"").count(), 2);
}

#[test]
fn double_bonds_keep_their_geometry() {
    for smiles in
        ["C/C=C1/CC2CCC1(C)C2(C)C", "C/C=C1\\CC2CCC1(C)C2(C)C", "C1/C=C/CCC23CCC(CCC1)(CC2)CC3"]
    {
        let [flat, drawn] = layouts(smiles);
        assert!(!flat.trans.is_empty(), "{smiles}");
        assert!(flat.cis.iter().all(|&path| drawn.is_cis(path)), "{smiles}");
        assert!(!flat.trans.iter().any(|&path| drawn.is_cis(path)), "{smiles}");
    }
}
