//! One SMILES read into a sanitised graph, by the fast route where it applies.

mod identity;
mod repair;

use super::graph::Graph;
use super::{limits, plain, strict, syntax};
use crate::diagnostic::InputError;

#[derive(Clone, Debug)]
pub struct Structure {
    pub smiles: String,
    pub graph: Graph,
    /// Where each written atom starts in `smiles`. Plain hydrogens are written but not in `graph`.
    pub positions: Vec<u16>,
    pub dotted: bool,
    /// It has atom maps, dots that do not separate fragments, or an `[H]` that should have gone.
    pub irregular: bool,
}

impl Structure {
    pub fn read(smiles: &str) -> Result<Self, InputError> {
        let syntax::Written { mut graph, positions, ring_bonds, dots, tangled, mapped, unusual } =
            syntax::read(smiles)?;
        let in_brackets = |atom: usize| smiles.as_bytes()[usize::from(positions[atom])] == b'[';
        let settled = !unusual && plain::perceive(&mut graph, in_brackets).is_some();
        limits::check_rings(&graph, ring_bonds.len(), settled)?;
        let (graph, idle_hydrogen) =
            if settled { (graph, false) } else { strict::perceive(smiles, &positions)? };
        let irregular = tangled || mapped || idle_hydrogen;
        Ok(Self { smiles: smiles.to_owned(), graph, positions, dotted: dots > 0, irregular })
    }

    /// The same structure in canonical SMILES, where every written atom is an atom of the graph.
    pub fn respelled(&self) -> Result<Self, InputError> {
        let mut respelled = Self::read(&strict::canonical(&self.smiles)?)?;
        // An `[H]` outlives the stereo mark that kept it by one reading.
        if respelled.positions.len() != respelled.graph.atoms.len() {
            respelled = Self::read(&strict::canonical(&respelled.smiles)?)?;
        }
        Ok(respelled)
    }

    /// The structure with the text of some atoms, given in order, replaced.
    pub fn edited(&self, edits: &[(usize, String)]) -> Result<Self, InputError> {
        let (mut smiles, mut done) = (String::new(), 0);
        for (atom, text) in edits {
            let start = usize::from(self.positions[*atom]);
            smiles.extend([&self.smiles[done..start], text]);
            done = start + self.smiles[start..].find(']').map_or(0, |end| end + 1);
        }
        Self::read(&(smiles + &self.smiles[done..]))
    }
}
