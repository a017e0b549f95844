//! A compound as it is in the bottle, with its counter-ions and solvent.

use super::charges::neutralised;
use super::graph::{Graph, NITROGEN, OXYGEN, Order, PHOSPHORUS};
use super::salts::{Role, role};
use super::structure::Structure;
use super::{Molecule, notation};

#[derive(Clone, Debug, PartialEq)]
pub struct SaltForm {
    pub smiles: String,
    /// Grams for each mole of the compound. Unknown if the charges do not balance.
    pub mass: Option<f64>,
    /// The moles of base that set one mole of the compound free.
    pub base_equivalents: f64,
}

impl Molecule {
    /// What `smiles` holds beside this compound. `None` if it is the neutral compound alone.
    pub fn salt_form(&self, smiles: &str) -> Option<SaltForm> {
        let (written, _) = notation::read(smiles, &mut Vec::new()).ok()?;
        let whole = if written.irregular { written.respelled().ok()? } else { written };
        let (mut copies, mut protons) = (0, 0);
        for piece in whole.smiles.split('.') {
            let (fragment, _) = neutralised(Structure::read(piece).ok()?).ok()?;
            // An ion that stays one is the partner of another, and frees no proton.
            protons -= charge(&fragment.graph);
            match fragment.graph.hash() == self.graph.hash() {
                true => copies += 1,
                false => protons += acidity(&fragment),
            }
        }
        // A salt that is drawn with bonds to its metal has no fragment that is the compound.
        if copies == 0 && !whole.graph.atoms.iter().any(|atom| atom.is_alkali_metal()) {
            return None;
        }
        let (copies, is_balanced) = (f64::from(copies.max(1)), charge(&whole.graph) == 0);
        let all = Self { graph: whole.graph, ..self.clone() };
        let mass = is_balanced.then(|| all.mass() / copies);
        let base_equivalents = f64::from(protons.max(0)) / copies;
        let is_plain = mass.is_some_and(|mass| (mass - self.mass()).abs() < 0.01);
        (!is_plain).then_some(SaltForm { smiles: whole.smiles, mass, base_equivalents })
    }
}

fn charge(graph: &Graph) -> i32 {
    graph.atoms.iter().map(|atom| i32::from(atom.charge)).sum()
}

/// The protons that a neutral fragment gives to an amine; for a base, -1.
fn acidity(fragment: &Structure) -> i32 {
    let graph = &fragment.graph;
    let acidic_hydroxyls = (0..graph.atoms.len()).map(|centre| {
        let oxygens = || graph.neighbours(centre).filter(|(other, _)| other.element == OXYGEN);
        let is_acid =
            oxygens().any(|(oxygen, bond)| bond.order == Order::Double || oxygen.charge < 0);
        let hydroxyls = oxygens().filter(|(oxygen, _)| is_acid && oxygen.hydrogens == 1).count();
        // No amine takes the third proton of phosphoric acid.
        if graph.atoms[centre].element == PHOSPHORUS { hydroxyls.min(2) } else { hydroxyls }
    });
    let hydroxyls = acidic_hydroxyls.sum::<usize>() as i32;
    let heavy: Vec<_> = graph.atoms.iter().filter(|atom| atom.element > 1).collect();
    match (role(fragment), &heavy[..]) {
        _ if charge(graph) != 0 => hydroxyls,
        (Role::Base, _) => -1,
        (Role::Inorganic, [atom]) if atom.element == NITROGEN => -1,
        (Role::Inorganic, [atom]) => atom.is_halogen().into(),
        (Role::Inorganic | Role::Acid, _) => hydroxyls.max(1),
        (Role::Solvent | Role::Compound, _) => 0,
    }
}

#[test]
fn a_salt_weighs_what_its_bottle_says() {
    let form = |smiles| Molecule::parse(smiles).unwrap().salt_form(smiles);
    for (smiles, mass, base) in [
        ("NCCN.Cl.Cl", 133.02, 2.0),
        ("[NH3+]CC[NH3+].[Cl-].[Cl-]", 133.02, 2.0),
        ("NCCN.O", 78.11, 0.0),
        ("NCCN.OS(=O)(=O)O", 158.18, 2.0),
        ("NCCN.NCCN.OS(=O)(=O)O", 109.14, 1.0),
        ("N[C@@H]1CCCC[C@H]1N.OC(=O)[C@H](O)[C@@H](O)C(=O)O", 264.28, 2.0),
        ("NCCN.OC(=O)C(F)(F)F.OC(=O)C(F)(F)F", 288.14, 2.0),
        ("[NH3+]CC[NH3+].F[B-](F)(F)F.F[B-](F)(F)F", 235.72, 2.0),
        ("[NH3+]CC[NH3+].[O-][N+](=O)[O-].[O-][N+](=O)[O-]", 186.12, 2.0),
        ("NCC[N+](C)(C)CCN.[Cl-]", 167.68, 0.0),
        ("NCCCCC(N)C(=O)[O-].[Na+]", 168.17, 0.0),
    ] {
        let form = form(smiles).unwrap();
        assert!((form.mass.unwrap() - mass).abs() < 0.03, "{smiles}: {form:?}");
        assert_eq!(form.base_equivalents, base, "{smiles}");
    }
    assert_eq!(form("[NH3+]CC[NH3+]").unwrap().mass, None);
    assert_eq!((form("NCCN"), form("[NH3+]CCCCC(N)C(=O)[O-]")), (None, None));
}
