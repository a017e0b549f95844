//! From two SMILES to a labelled cage.

use synthscore_chem::diagnostic::{InputCode, InputError, Warning};
use synthscore_chem::geometry::FieldKind;
use synthscore_chem::molecule::Molecule;

use super::assembly::Assembly;
use super::block::{BuildingBlock, Role};
use super::comparison::{self, Candidate};
use super::effort::Effort;
use super::error::{CageError, KeepGoing};
use super::formula::formula_and_mass;
use super::isomer::{canonical_hand, mirror_image, settled};
use super::model::model;
use super::pores;
use super::report::{Cage, CageReport, Isomer};
use super::symmetry::IDENTITY;
use super::topology::{Blocks, Topology, TopologyChoice};

/// The most atoms that a cage may have, hydrogens included.
pub const MAX_CAGE_ATOMS: u32 = 2_000;

/// The precursors are SMILES as users type them.
#[derive(Clone, Copy, Debug)]
pub struct CageRequest<'a> {
    pub aldehyde: &'a str,
    pub amine: &'a str,
    /// `None` takes [`Topology::default_for`] the precursors.
    pub topology: Option<TopologyChoice>,
    pub effort: Effort,
    pub seed: u64,
}

/// Builds a cage, searches for its shape and measures it. `keep_going` is called at every step of
/// the search, so it should be cheap.
pub fn build(request: &CageRequest, keep_going: &dyn Fn() -> bool) -> Result<Cage, CageError> {
    let keep_going = KeepGoing(keep_going);
    let aldehyde = Molecule::parse(request.aldehyde).map_err(in_precursor(Role::Aldehyde))?;
    let amine =
        Molecule::parse(request.amine).map_err(in_precursor(Role::Amine { aromatic: false }))?;
    let (fitting, amine_role) = fit(request.topology, &aldehyde, &amine)?;
    check_size(&aldehyde, &amine, fitting[0].1)?;
    let precursors = Precursors::new([aldehyde, amine], [Role::Aldehyde, amine_role], keep_going)?;

    let mut candidates = Vec::new();
    for (topology, blocks) in fitting {
        let built = match precursors.join(topology, blocks, request, keep_going) {
            Err(CageError::Stopped) => return Err(CageError::Stopped),
            Err(CageError::Input(error)) => Err(error),
            Ok(built) => Ok(built),
        };
        candidates.push(Candidate { topology, formula: precursors.formula(blocks).0, built });
    }
    if request.topology == Some(TopologyChoice::Auto) {
        return Ok(comparison::preferred(candidates)?);
    }
    Ok(candidates.remove(0).built?.0)
}

/// The aldehyde and the amine, ready to be joined in any topology.
struct Precursors {
    molecules: [Molecule; 2],
    /// A pair and its mirror image have the same blocks, and so share one search.
    blocks: [BuildingBlock; 2],
    /// Whether the blocks are the mirror images of what was asked for.
    is_mirrored: bool,
    /// What was asked for, with all its stereochemistry marked.
    smiles: [String; 2],
    warnings: Vec<Warning>,
}

impl Precursors {
    fn new(
        molecules: [Molecule; 2],
        roles: [Role; 2],
        keep_going: KeepGoing,
    ) -> Result<Self, CageError> {
        // Starting from the canonical SMILES makes every spelling give the same cage.
        let (given, mirrored_first) =
            canonical_hand(molecules.each_ref().map(Molecule::canonical))?;
        let settle =
            |side: usize| settled(&given[side], keep_going).map_err(in_precursor(roles[side]));
        let marked = [settle(0)?, settle(1)?];
        let was_open = [0, 1].map(|side| marked[side] != given[side]);
        let (searched, mirrored_again) = canonical_hand(marked)?;
        let block = |side: usize| {
            BuildingBlock::new(&searched[side], roles[side], keep_going)
                .map_err(in_precursor(roles[side]))
        };
        let (blocks, is_mirrored) = ([block(0)?, block(1)?], mirrored_first != mirrored_again);
        let smiles =
            searched.map(|smiles| if is_mirrored { mirror_image(&smiles) } else { smiles });
        let choices = |side: usize| {
            choices(&blocks[side], roles[side], was_open[side].then_some(&smiles[side]))
        };
        let warnings = choices(0).chain(choices(1)).collect();
        Ok(Self { molecules, blocks, is_mirrored, smiles, warnings })
    }

    fn formula(&self, blocks: Blocks) -> (String, f64) {
        let [aldehyde, amine] = &self.molecules;
        let counts = [aldehyde.element_counts(), amine.element_counts()];
        formula_and_mass(&counts[0], aldehyde.mass(), &counts[1], amine.mass(), blocks)
    }

    /// The cage, and its energy in solvent.
    fn join(
        &self,
        topology: Topology,
        blocks: Blocks,
        request: &CageRequest,
        keep_going: KeepGoing,
    ) -> Result<(Cage, f64), CageError> {
        check_size(&self.molecules[0], &self.molecules[1], blocks)?;
        let assembly = Assembly::new(topology, &self.blocks[0], &self.blocks[1]);
        let outcome = model(&assembly, request.effort, request.seed, keep_going)?;
        let arrangement = assembly.arrangement.join(" ");
        let structure = assembly.structure(&outcome.finding.shape.points);
        let voted = pores::measure(&structure)?;
        let (mut structure, pores) = pores::turned_to_show(structure, voted, topology);
        if self.is_mirrored {
            // Windows depend a little on where the rays fall, so both hands report one measurement.
            let mirrored = structure.along(IDENTITY.map(|axis| -axis));
            structure = pores::turned_to_show(mirrored, pores.clone(), topology).0;
        }

        let mut warnings = self.warnings.clone();
        if outcome.kind == FieldKind::Uff {
            let detail = "MMFF94 does not cover this cage, so it was modelled with the cruder UFF";
            warnings.push(Warning::new("uff", detail));
        }
        warnings.extend(self.molecules.iter().flat_map(Molecule::warnings).cloned());
        let ((formula, mass), [aldehyde, amine]) = (self.formula(blocks), self.smiles.clone());
        let report = CageReport {
            label: pores.label(topology),
            cavity_diameter: pores.pore_diameter,
            cavity_spread: outcome.finding.cavity_spread,
            max_diameter: pores.max_diameter,
            alpha: pores.alpha(topology),
            windows: pores.windows,
            energy: outcome.energy,
            formula,
            mass,
            topology,
            force_field: outcome.kind,
            converged: outcome.finding.converged,
            isomer: Isomer { aldehyde, amine, arrangement },
            alternatives: Vec::new(),
            warnings,
        };
        Ok((Cage { report, structure }, outcome.energy_in_solvent))
    }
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

/// The topologies to build, at least one and the smallest first. Aromatic amines react only where
/// the aliphatic ones alone do not fit.
fn fit(
    wanted: Option<TopologyChoice>,
    aldehyde: &Molecule,
    amine: &Molecule,
) -> Result<(Vec<(Topology, Blocks)>, Role), InputError> {
    let (aldehydes, groups) = (aldehyde.groups().aldehydes, amine.groups());
    let amines = groups.amines + groups.aromatic_amines;
    let fitted =
        [(groups.amines, false), (amines, true)].into_iter().find_map(|(count, aromatic)| {
            let topologies = match wanted {
                None => vec![Topology::default_for(aldehydes, count)?],
                Some(TopologyChoice::Named(topology)) => vec![topology],
                Some(TopologyChoice::Auto) => Topology::ALL.into(),
            };
            let with_blocks =
                |topology: Topology| Some((topology, topology.blocks(aldehydes, count)?));
            let fitting: Vec<_> = topologies.into_iter().filter_map(with_blocks).collect();
            (!fitting.is_empty()).then_some((fitting, Role::Amine { aromatic }))
        });
    fitted.ok_or_else(|| {
        let need = match wanted.and_then(TopologyChoice::named) {
            _ if aldehydes == 0 && groups.aldehydes > 0 => {
                "Are the two the wrong way round?".into()
            }
            Some(Topology::Tri4Tri4) => "Tri4Tri4 needs three of each.".into(),
            Some(topology) => {
                let [more, fewer] =
                    topology.layout().groups().map(|n| ["two", "three", "four"][n - 2]);
                format!("{topology} needs {more} of one and {fewer} of the other.")
            }
            None => "A cage needs three or four of one, and two or three of the other.".into(),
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
fn choices(
    block: &BuildingBlock,
    role: Role,
    settled: Option<&String>,
) -> impl Iterator<Item = Warning> + use<> {
    let name = role.name();
    let stereo = settled.map(|smiles| {
        let detail = format!("the {name}'s stereochemistry was left open; {smiles} was built");
        Warning::new("stereo_chosen", detail)
    });
    let arrangement = (!block.is_symmetric).then(|| {
        let detail = format!("the {name} can lie more than one way round; one way was built");
        Warning::new("arrangement_chosen", detail)
    });
    stereo.into_iter().chain(arrangement)
}
