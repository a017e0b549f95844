//! From a salt, solvate or ion as it is sold to the neutral compound that is scored.

use super::charges::neutralised;
use super::graph::{CARBON, Graph, NITROGEN, OXYGEN, Order, SULFUR};
use super::salts::{Role, role};
use super::strict;
use super::structure::Structure;
use crate::diagnostic::{InputCode, InputError, Warning};

struct Fragment<'a> {
    written: &'a str,
    neutral: Structure,
    was_ion: bool,
    role: Role,
}

pub fn standardise(
    mut structure: Structure,
    warnings: &mut Vec<Warning>,
) -> Result<Structure, InputError> {
    if structure.irregular || bound_ions(&structure.graph).next().is_some() {
        structure = ionised(structure.respelled()?)?;
    }
    let (compound, was_ion) = if structure.dotted {
        desalted(&structure.smiles, warnings)?
    } else {
        neutralised(structure)?
    };
    if was_ion {
        let detail = "protons were added or removed to make it neutral";
        warnings.push(Warning::new("neutralised", detail));
    }
    Ok(compound)
}

/// Alkali metals drawn as bound to their anion, as in `CC(=O)O[Na]`.
fn bound_ions(graph: &Graph) -> impl Iterator<Item = usize> {
    (0..graph.atoms.len()).filter(|&index| {
        let atom = &graph.atoms[index];
        atom.is_alkali_metal()
            && (atom.charge, graph.connections(index), graph.degree(index)) == (0, 1, 1)
            && graph.neighbours(index).all(|(anion, bond)| {
                bond.order == Order::Single
                    && (matches!(anion.element, NITROGEN | OXYGEN | SULFUR) || anion.is_halogen())
            })
    })
}

/// Redraws bound alkali metals as fragments of their own, beside the free acid.
fn ionised(structure: Structure) -> Result<Structure, InputError> {
    let ions: Vec<_> = bound_ions(&structure.graph).map(|ion| (ion, "[H]".to_owned())).collect();
    let Some(&(first, _)) = ions.first() else { return Ok(structure) };
    let metal = strict::symbol(structure.graph.atoms[first].element);
    Structure::read(&format!("{}.[{metal}+]", structure.edited(&ions)?.respelled()?.smiles))
}

/// The one compound among the fragments, and whether it was an ion.
fn desalted(smiles: &str, warnings: &mut Vec<Warning>) -> Result<(Structure, bool), InputError> {
    let mut pieces: Vec<_> = smiles.split('.').collect();
    pieces.sort_unstable();
    pieces.dedup();
    let fragments = pieces.into_iter().map(|written| {
        let (neutral, was_ion) = neutralised(Structure::read(written)?)?;
        Ok(Fragment { written, role: role(&neutral), neutral, was_ion })
    });
    let mut rest = fragments.collect::<Result<Vec<_>, InputError>>()?;
    rest.sort_by_key(|fragment| fragment.role);
    let mut compound = rest.pop().expect("splitting gives at least one piece");
    let (rivals, removed): (Vec<_>, Vec<_>) =
        rest.iter().partition(|other| other.role == compound.role);
    let identity = |fragment: &Fragment| strict::canonical(&fragment.neutral.smiles);
    if !rivals.is_empty() {
        let own = identity(&compound)?;
        if let Some(rival) = rivals.iter().find(|rival| identity(rival).ok().as_ref() != Some(&own))
        {
            return Err(mixture(&compound, rival));
        }
        compound.was_ion |= rivals.iter().any(|rival| rival.was_ion);
    }
    if let Some(stranger) = removed.iter().find(|other| !goes_with(other, &compound)) {
        return Err(mixture(&compound, stranger));
    }
    let detail = match removed.iter().map(|other| other.written).collect::<Vec<_>>() {
        names if names.is_empty() => "one of several copies of the compound was kept".to_owned(),
        names => format!("removed as counter-ion or solvent: {}", names.join(", ")),
    };
    warnings.push(Warning::new("desalted", detail));
    Ok((compound.neutral, compound.was_ion))
}

/// Whether `other` can be the counter-ion or solvent of `compound`.
fn goes_with(other: &Fragment, compound: &Fragment) -> bool {
    let graph = &compound.neutral.graph;
    let any_atom = |test: &dyn Fn(usize) -> bool| (0..graph.atoms.len()).any(test);
    let is = |atom: usize, element: u8, charge: i8| {
        (graph.atoms[atom].element, graph.atoms[atom].charge.signum()) == (element, charge)
    };
    match other.role {
        Role::Acid => {
            any_atom(&|atom| is(atom, NITROGEN, 0) || graph.atoms[atom].charge > 0)
                || compound.was_ion
        }
        Role::Base => {
            let ionic = compound.was_ion && !compound.written.contains('+');
            let anion = graph.atoms.iter().map(|atom| i32::from(atom.charge)).sum::<i32>() < 0;
            ionic || anion || any_atom(&|atom| is_oxoacid(graph, atom))
        }
        // Ferrocene and butyllithium are not salts of their hydrocarbons.
        _ if other.neutral.graph.atoms[0].is_metal() => !any_atom(&|atom| {
            is(atom, CARBON, -1) && graph.neighbours(atom).all(|(next, _)| next.charge <= 0)
        }),
        _ => true,
    }
}

/// The centre of a carboxylic, sulfonic or phosphonic acid.
fn is_oxoacid(graph: &Graph, atom: usize) -> bool {
    let oxygens = || graph.neighbours(atom).filter(|(other, _)| other.element == OXYGEN);
    oxygens().any(|(oxygen, _)| oxygen.hydrogens == 1)
        && oxygens().any(|(_, bond)| bond.order == Order::Double)
}

fn mixture(compound: &Fragment, other: &Fragment) -> InputError {
    let (first, second) = (compound.written, other.written);
    let (code, cause) = if compound.role == Role::Inorganic {
        (InputCode::NotACompound, "are inorganic, so there is no molecule to score; send a formula")
    } else if other.role == Role::Inorganic {
        (InputCode::NotACompound, "make an organometallic compound, whose metal is no counter-ion")
    } else {
        (InputCode::Mixture, "are a mixture, not a compound with its counter-ion or solvent")
    };
    InputError::new(code, format!("{first:.80} and {second:.80} {cause}"))
}
