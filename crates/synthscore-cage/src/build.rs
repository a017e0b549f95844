//! From two SMILES to a labelled cage.

use serde::{Deserialize, Serialize};
use synthscore_chem::diagnostic::{InputCode, InputError, Warning};
use synthscore_chem::geometry::FieldKind;
use synthscore_chem::molecule::Molecule;

use super::assembly::Assembly;
use super::block::{BuildingBlock, Role};
use super::error::{CageError, KeepGoing};
use super::formula::formula_and_mass;
use super::pores::{self, Label};
use super::search::{Effort, search};
use super::structure::Structure;
use super::topology::{Blocks, Topology};

/// The most atoms that a cage may have, hydrogens included.
pub const MAX_CAGE_ATOMS: u32 = 2_000;

/// The precursors are SMILES as users type them.
#[derive(Clone, Copy, Debug)]
pub struct CageRequest<'a> {
    pub aldehyde: &'a str,
    pub amine: &'a str,
    /// `None` takes [`Topology::default_for`] the precursors.
    pub topology: Option<Topology>,
    pub effort: Effort,
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cage {
    pub report: CageReport,
    pub structure: Structure,
}

/// A cage in its lowest-energy shape. Lengths are in ångströms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CageReport {
    pub label: Label,
    /// The largest sphere at the centre of mass that touches no atom. It is negative where the
    /// centre lies inside an atom.
    pub cavity_diameter: f64,
    pub max_diameter: f64,
    /// Window diameters, largest first.
    pub windows: Vec<f64>,
    /// The mean difference between windows, over `max_diameter`. Null for a collapsed cage.
    pub alpha: Option<f64>,
    /// In kcal/mol. It compares only with other shapes of the same cage.
    pub energy: f64,
    pub formula: String,
    /// In g/mol.
    pub mass: f64,
    pub topology: Topology,
    pub force_field: FieldKind,
    /// False if the search gained 1 kcal/mol or more in its last fifth.
    pub converged: bool,
    pub isomer: Isomer,
    pub warnings: Vec<Warning>,
}

/// Which of the cages that two precursors can form was built.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Isomer {
    /// The aldehyde's SMILES, with all its stereochemistry marked.
    pub aldehyde: String,
    /// The amine's SMILES, with all its stereochemistry marked.
    pub amine: String,
    /// One entry a linker. `A1-B3` bonds its first group to group 1 of the block on vertex A, and
    /// its second to group 3 of the block on vertex B. Groups count in the order of these SMILES.
    pub arrangement: String,
}

/// Builds a cage, searches for its shape and measures it. `keep_going` is called at every step of
/// the search, so it should be cheap.
pub fn build(request: &CageRequest, keep_going: &dyn Fn() -> bool) -> Result<Cage, CageError> {
    let keep_going = KeepGoing(keep_going);
    let aldehyde = Molecule::parse(request.aldehyde).map_err(in_precursor(Role::Aldehyde))?;
    let amine =
        Molecule::parse(request.amine).map_err(in_precursor(Role::Amine { aromatic: false }))?;
    let (topology, blocks, amine_role) = fit(request.topology, &aldehyde, &amine)?;
    check_size(&aldehyde, &amine, blocks)?;
    let (formula, mass) = formula_and_mass(
        &aldehyde.element_counts(),
        aldehyde.mass(),
        &amine.element_counts(),
        amine.mass(),
        blocks,
    );

    let as_read = [aldehyde.warnings(), amine.warnings()].concat();
    let block =
        |molecule, role| BuildingBlock::new(molecule, role, keep_going).map_err(in_precursor(role));
    let (aldehyde, amine) = (block(&aldehyde, Role::Aldehyde)?, block(&amine, amine_role)?);
    let assembly = Assembly::new(topology, &aldehyde, &amine);
    let outcome = search(&assembly, request.effort, request.seed, keep_going)?;
    let arrangement = assembly.arrangement.join(" ");
    let structure = Structure::centred(assembly.graph, &outcome.positions);
    let pores = pores::measure(&structure)?;

    let mut warnings: Vec<_> =
        choices(&aldehyde, Role::Aldehyde).chain(choices(&amine, amine_role)).collect();
    if outcome.kind == FieldKind::Uff {
        let detail = "MMFF94 does not cover this cage, so it was modelled with the cruder UFF";
        warnings.push(Warning::new("uff", detail));
    }
    warnings.extend(as_read);
    let report = CageReport {
        label: pores.label(topology),
        cavity_diameter: pores.pore_diameter,
        max_diameter: pores.max_diameter,
        alpha: pores.alpha(topology),
        windows: pores.windows,
        energy: outcome.energy,
        formula,
        mass,
        topology,
        force_field: outcome.kind,
        converged: outcome.converged,
        isomer: Isomer { aldehyde: aldehyde.smiles, amine: amine.smiles, arrangement },
        warnings,
    };
    Ok(Cage { report, structure })
}

/// Names the precursor that an error is about.
fn in_precursor<E: Into<CageError>>(role: Role) -> impl Fn(E) -> CageError {
    move |error| match error.into() {
        CageError::Input(error) => {
            InputError { detail: format!("The {}: {}", role.name(), error.detail), ..error }.into()
        }
        stopped => stopped,
    }
}

/// Aromatic amines react only where the aliphatic ones alone do not fit.
fn fit(
    wanted: Option<Topology>,
    aldehyde: &Molecule,
    amine: &Molecule,
) -> Result<(Topology, Blocks, Role), InputError> {
    let (aldehydes, groups) = (aldehyde.groups().aldehydes, amine.groups());
    let amines = groups.amines + groups.aromatic_amines;
    let fitted =
        [(groups.amines, false), (amines, true)].into_iter().find_map(|(count, aromatic)| {
            let topology = wanted.or(Topology::default_for(aldehydes, count))?;
            Some((topology, topology.blocks(aldehydes, count)?, Role::Amine { aromatic }))
        });
    fitted.ok_or_else(|| {
        let need = match wanted {
            _ if aldehydes == 0 && groups.aldehydes > 0 => {
                "Are the two the wrong way round?".into()
            }
            Some(Topology::Tri4Tri4) => "Tri4Tri4 needs three of each.".into(),
            Some(topology) => format!("{topology} needs three of one and two of the other."),
            None => "A cage needs three of one, and two or three of the other.".into(),
        };
        let detail =
            format!("The aldehyde has {aldehydes} CHO and the amine {amines} NH2 groups. {need}");
        InputError::new(InputCode::WrongRole, detail)
    })
}

fn check_size(aldehyde: &Molecule, amine: &Molecule, blocks: Blocks) -> Result<(), InputError> {
    let size = |block: &Molecule| block.element_counts().iter().map(|entry| entry.1).sum::<u32>();
    let atoms = blocks.aldehydes * size(aldehyde) + blocks.amines * size(amine) - 3 * blocks.imines;
    if atoms > MAX_CAGE_ATOMS {
        let detail = format!("The cage would have {atoms} atoms; the limit is {MAX_CAGE_ATOMS}.");
        return Err(InputError::new(InputCode::LimitExceeded, detail));
    }
    Ok(())
}

/// What had to be chosen because a precursor's SMILES does not settle it.
fn choices(block: &BuildingBlock, role: Role) -> impl Iterator<Item = Warning> {
    let (name, smiles) = (role.name(), &block.smiles);
    let stereo = block.was_open.then(|| {
        let detail = format!("the {name}'s stereochemistry was left open; {smiles} was built");
        Warning::new("stereo_chosen", detail)
    });
    let arrangement = (!block.is_symmetric).then(|| {
        let detail = format!("the {name} can lie more than one way round; one way was built");
        Warning::new("arrangement_chosen", detail)
    });
    stereo.into_iter().chain(arrangement)
}
