//! Neutralising a fragment by moving protons.

use super::graph::{Graph, NITROGEN, OXYGEN, PHOSPHORUS, SULFUR};
use super::strict::symbol;
use super::structure::Structure;
use crate::diagnostic::InputError;

/// The fragment with its acids and bases neutral, and whether that changed it.
pub fn neutralised(mut fragment: Structure) -> Result<(Structure, bool), InputError> {
    if sites(&fragment.graph).is_empty() {
        return Ok((fragment, false));
    }
    if fragment.positions.len() != fragment.graph.atoms.len() {
        fragment = fragment.respelled()?;
    }
    let edits =
        sites(&fragment.graph).into_iter().map(|site| (site, neutral_text(&fragment, site)));
    Ok((fragment.edited(&edits.collect::<Vec<_>>())?, true))
}

/// The atoms that gain or lose a proton.
fn sites(graph: &Graph) -> Vec<usize> {
    let charge = |atom: usize| i32::from(graph.atoms[atom].charge);
    let charged = (0..graph.atoms.len()).filter(|&atom| charge(atom) != 0);
    let (mut sites, fixed): (Vec<_>, Vec<_>) =
        charged.partition(|&atom| trades_a_proton(graph, atom));
    // A betaine keeps the charges that balance its fixed ones. With more of them than it needs,
    // which to keep would depend on the spelling, so none is kept.
    let fixed: i32 = fixed.into_iter().map(charge).sum();
    let balances = |atom: usize| charge(atom) * fixed < 0;
    if sites.iter().filter(|&&atom| balances(atom)).count() <= fixed.unsigned_abs() as usize {
        sites.retain(|&atom| !balances(atom));
    }
    sites
}

fn trades_a_proton(graph: &Graph, index: usize) -> bool {
    let atom = &graph.atoms[index];
    let able = match (atom.element, atom.charge) {
        (NITROGEN | OXYGEN | PHOSPHORUS | SULFUR, 1) => atom.hydrogens > 0,
        (NITROGEN | OXYGEN | SULFUR, -1) => true,
        (_, charge) => charge == -1 && atom.is_halogen() && graph.degree(index) == 0,
    };
    // Nitro groups, N-oxides and azides are drawn with opposite charges side by side.
    let paired =
        graph.neighbours(index).any(|(other, _)| other.charge.signum() == -atom.charge.signum());
    able && !paired && !graph.is_radical(index)
}

fn neutral_text(fragment: &Structure, index: usize) -> String {
    let atom = &fragment.graph.atoms[index];
    let written = &fragment.smiles[usize::from(fragment.positions[index])..];
    let lower_case =
        written.chars().find(char::is_ascii_alphabetic).is_some_and(char::is_lowercase);
    let symbol =
        if lower_case { symbol(atom.element).to_lowercase() } else { symbol(atom.element).into() };
    match (atom.isotope, atom.hydrogens as i8 - atom.charge) {
        (0, 1) if lower_case => format!("[{symbol}H]"),
        (0, _) => symbol,
        (isotope, hydrogens) => format!("[{isotope}{symbol}H{hydrogens}]"),
    }
}
