//! The MPScore paper's way to widen a set: the same core under other functional groups.

use std::ops::Range;

use super::Molecule;
use super::graph::{CARBON, Graph, Order};
use super::groups::{Substituent, substituents};
use super::structure::Structure;

/// Amine, aldehyde, carboxylic acid, alcohol and the halides, spelled so that each can stand for
/// a terminal atom at either end of a SMILES.
const GROUPS: [&str; 8] = ["N", "C(=O)", "C(=O)(O)", "O", "F", "Cl", "Br", "I"];

impl Molecule {
    /// The canonical SMILES of this molecule with all its functional groups made amines, then
    /// aldehydes, acids, alcohols and each halide. The molecule itself is left out.
    pub fn exchange_groups(&self) -> Vec<String> {
        let Ok(own) = Structure::read(&self.smiles).and_then(|read| read.respelled()) else {
            return Vec::new();
        };
        let all: Vec<_> = substituents(&own.graph).collect();
        // Acyl halides, amides and CF3 are other groups than their parts suggest.
        let stands_alone = |group: &&Substituent| {
            all.iter().filter(|other| other.carrier == group.carrier).count() == 1
                && !is_acyl(&own.graph, group.carrier)
        };
        let mut edits = Vec::new();
        for group in all.iter().filter(stands_alone) {
            edits.push((token(&own, group.root), true));
            edits.extend(group.oxygens.iter().map(|&oxygen| (terminal(&own, oxygen), false)));
        }
        edits.sort_by_key(|(span, _)| span.start);
        let exchanged = GROUPS.iter().filter_map(|group| {
            let (mut smiles, mut done) = (String::new(), 0);
            for (span, is_root) in &edits {
                smiles.extend([&own.smiles[done..span.start], if *is_root { group } else { "" }]);
                done = span.end;
            }
            Some(Self::parse(&(smiles + &own.smiles[done..])).ok()?.canonical())
        });
        exchanged.filter(|smiles| !edits.is_empty() && *smiles != own.smiles).collect()
    }
}

fn is_acyl(graph: &Graph, carbon: usize) -> bool {
    graph.neighbours(carbon).any(|(other, bond)| {
        other.element != CARBON && matches!(bond.order, Order::Double | Order::Triple)
    })
}

/// The text of one atom.
fn token(structure: &Structure, atom: usize) -> Range<usize> {
    let start = usize::from(structure.positions[atom]);
    let length = match &structure.smiles.as_bytes()[start..] {
        [b'[', rest @ ..] => 2 + rest.iter().take_while(|&&byte| byte != b']').count(),
        [b'C', b'l', ..] | [b'B', b'r', ..] => 2,
        _ => 1,
    };
    start..start + length
}

/// The text of a terminal oxygen in canonical SMILES, with its bond and its branch's brackets.
fn terminal(structure: &Structure, oxygen: usize) -> Range<usize> {
    let (text, Range { start, end }) = (&structure.smiles, token(structure, oxygen));
    if start == 0 {
        return 0..end + usize::from(text[end..].starts_with('='));
    }
    let start = start - usize::from(text[..start].ends_with('='));
    let bracketed = usize::from(text[..start].ends_with('('));
    start - bracketed..end + bracketed
}
