//! Mending the ways in which databases misdraw a compound. Users' own SMILES are never mended.

use super::Structure;
use crate::molecule::{
    Molecule,
    graph::{CARBON, NITROGEN, OXYGEN, Order},
};

impl Molecule {
    /// `smiles` with each imidic acid, C(O)=N, redrawn as its amide. A structure that has been
    /// through an InChI comes back in the first form.
    pub fn with_amides(smiles: &str) -> Option<String> {
        let Structure { graph, positions, .. } = Structure::read(smiles).ok()?;
        if positions.len() != graph.atoms.len() {
            return None;
        }
        let is_bare = |atom: usize| smiles.as_bytes()[usize::from(positions[atom])] != b'[';
        // A bond in a chain is written just before its later atom.
        let find = |carbon: usize, element: u8, order: Order, hydrogens: &[u8]| {
            let (other, _) = graph.links(carbon).find(|&(other, bond)| {
                let atom = &graph.atoms[other];
                (atom.element, graph.bonds[bond].order) == (element, order)
                    && hydrogens.contains(&atom.hydrogens)
                    && is_bare(other)
            })?;
            Some(usize::from(positions[other.max(carbon)]))
        };
        let mut edits = Vec::new();
        for carbon in (0..graph.atoms.len()).filter(|&atom| graph.atoms[atom].element == CARBON) {
            if let Some(imine) = find(carbon, NITROGEN, Order::Double, &[0, 1])
                && let Some(hydroxyl) = find(carbon, OXYGEN, Order::Single, &[1])
                && smiles[..imine].ends_with('=')
            {
                let mark = usize::from(smiles[..hydroxyl].ends_with(['/', '\\']));
                edits.extend([(imine - 1..imine, ""), (hydroxyl - mark..hydroxyl, "=")]);
            }
        }
        edits.sort_by_key(|(span, _)| std::cmp::Reverse(span.start));
        let mut amide = smiles.to_owned();
        edits.into_iter().for_each(|(span, text)| amide.replace_range(span, text));
        let hash = |smiles| Molecule::parse(smiles).ok().map(|molecule| molecule.neighbour_hash());
        let is_tautomer = amide != smiles && hash(&amide) == hash(smiles);
        is_tautomer.then_some(amide)
    }

    /// `smiles` with the hydrogens that PubChem leaves off boranes, silanes, germanes and stannanes.
    pub fn with_hydrides(smiles: &str) -> Option<String> {
        let Structure { graph, positions, dotted, .. } = Structure::read(smiles).ok()?;
        if dotted || positions.len() != graph.atoms.len() {
            return None;
        }
        let mut hydride = smiles.to_owned();
        let atoms = positions.iter().enumerate().rev();
        for (atom, &position) in atoms.filter(|&(atom, _)| !graph.atoms[atom].aromatic) {
            for (bare, valence) in [("[B]", 3), ("[Si]", 4), ("[Ge]", 4), ("[Sn]", 4)] {
                let (start, bonds) = (usize::from(position), graph.valence(atom));
                if smiles[start..].starts_with(bare) && (1..valence).contains(&bonds) {
                    let hydrogens = ["H", "H2", "H3"][valence - bonds - 1];
                    hydride.insert_str(start + bare.len() - 1, hydrogens);
                }
            }
        }
        (hydride != smiles).then_some(hydride)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_imidic_acid_is_redrawn_as_its_amide() {
        assert_eq!(Molecule::with_amides("N=C(O)c1ccccc1").unwrap(), "NC(=O)c1ccccc1");
        assert_eq!(Molecule::with_amides("OC1=Nc2ccccc2OC1").unwrap(), "O=C1Nc2ccccc2OC1");
        assert_eq!(Molecule::with_amides("COC(C)=N"), None);
    }

    #[test]
    fn a_silane_gets_its_hydrogens_back() {
        assert_eq!(Molecule::with_hydrides("C[Si](C)O[Si]C").unwrap(), "C[SiH](C)O[SiH2]C");
        assert_eq!(Molecule::with_hydrides("C[Si](C)(C)Cl"), None);
    }
}
