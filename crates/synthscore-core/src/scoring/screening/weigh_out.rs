//! What to weigh out for one cage: each precursor as it is supplied, and the base that a salt needs.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use synthscore_cage::{Topology, formula_and_mass};
use synthscore_chem::{
    diagnostic::{InputCode, InputError, Warning},
    molecule::Molecule,
};
use synthscore_tables::Text;

use super::bottles::supplied;
use crate::{scoring::item::Item, substances::Supplied};

pub const DEFAULT_MILLIMOLES: f64 = 0.1;
const MAX_MILLIMOLES: f64 = 1e6;
const TRIETHYLAMINE: (&str, f64) = ("triethylamine", 101.193);

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct WeighOut {
    /// The result's `rank`, or its `row` in a cages job.
    pub rank: u64,
    pub topology: Topology,
    pub cage_formula: String,
    pub cage_mmol: f64,
    /// At full yield.
    pub cage_mg: f64,
    pub amine: Portion,
    pub aldehyde: Portion,
    /// Null unless a precursor is a salt of an acid.
    pub base: Option<Base>,
    pub warnings: Vec<Warning>,
}

/// A precursor as it is supplied, with any counter-ion or water.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Portion {
    pub smiles: String,
    #[serde(default)]
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<serde_json::Value>))]
    pub ids: Vec<Box<RawValue>>,
    pub name: Option<String>,
    pub cas: Option<String>,
    /// Grams for each mole of the precursor. Null for an ion whose counter-ion is not given.
    pub mass: Option<f64>,
    #[serde(default)]
    pub mmol: f64,
    pub mg: Option<f64>,
    #[serde(skip_serializing)]
    #[cfg_attr(feature = "openapi", schema(ignore))]
    supplied: Option<Supplied>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Base {
    pub name: &'static str,
    /// One for each proton that the salts bring.
    pub mmol: f64,
    pub mg: f64,
}

#[derive(Deserialize)]
struct ResultRow<'a> {
    #[serde(alias = "row")]
    rank: u64,
    #[serde(borrow)]
    amine: &'a RawValue,
    #[serde(borrow)]
    aldehyde: &'a RawValue,
    cage: Option<Built>,
}

#[derive(Deserialize)]
struct Built {
    topology: Topology,
}

pub fn check_millimoles(millimoles: f64) -> Result<(), InputError> {
    let detail = format!("`millimoles` is over 0, up to {MAX_MILLIMOLES}.");
    super::options::ensure(millimoles > 0.0 && millimoles <= MAX_MILLIMOLES, detail)
}

/// To five figures, which is more than a balance gives.
fn rounded(value: f64) -> f64 {
    format!("{value:.4e}").parse().unwrap_or(value)
}

fn unreadable(cause: serde_json::Error) -> InputError {
    InputError::new(InputCode::InvalidRow, format!("This is not a row of results: {cause}."))
}

impl Portion {
    /// A screening's row holds an object, and that of a cages job the SMILES as it was typed.
    fn read(json: &RawValue) -> Result<(Self, Molecule), InputError> {
        let portion = match Text::of(json) {
            None => serde_json::from_str(json.get()).map_err(unreadable)?,
            Some(typed) => {
                let item = Item::new(typed);
                let found = item.molecule()?;
                Self {
                    smiles: found.molecule.cx_smiles().into_owned(),
                    ids: Vec::new(),
                    name: found.name(),
                    cas: found.cas(),
                    mass: None,
                    mmol: 0.0,
                    mg: None,
                    supplied: supplied(&item, false),
                }
            }
        };
        Molecule::parse(&portion.smiles).map(|molecule| (portion, molecule))
    }

    /// Fills in the amounts, and gives the millimoles of base that they need.
    fn weigh(&mut self, free_mass: f64, mmol: f64, warnings: &mut Vec<Warning>) -> f64 {
        let (mut mass, mut base) = (Some(free_mass), 0.0);
        if let Some(salt) = self.supplied.take() {
            (self.smiles, self.name, self.cas) = (salt.smiles, salt.name, salt.cas);
            (mass, base) = (salt.mass, salt.base_equivalents * mmol);
            warnings.extend(salt.warnings);
        }
        (self.mass, self.mg) = (mass.map(rounded), mass.map(|mass| rounded(mass * mmol)));
        self.mmol = rounded(mmol);
        base
    }
}

/// For `millimoles` of the cage in one row of results, given as JSON. `topology` stands in for that
/// of a cage that has not been built; with neither, there is nothing to weigh.
pub fn weigh_out(
    row: &str,
    topology: Option<Topology>,
    millimoles: f64,
) -> Result<Option<WeighOut>, InputError> {
    check_millimoles(millimoles)?;
    let row: ResultRow = serde_json::from_str(row).map_err(unreadable)?;
    let Some(topology) = row.cage.map(|cage| cage.topology).or(topology) else { return Ok(None) };
    let (mut amine, free_amine) = Portion::read(row.amine)?;
    let (mut aldehyde, free_aldehyde) = Portion::read(row.aldehyde)?;
    // As in building, aromatic amines react only where the others alone do not fit.
    let (aldehydes, groups) = (free_aldehyde.groups().aldehydes, free_amine.groups());
    let counts = [groups.amines, groups.amines + groups.aromatic_amines];
    let blocks = counts.into_iter().find_map(|amines| topology.blocks(aldehydes, amines));
    let blocks = blocks.ok_or_else(|| InputError::option("The topology does not fit the pair."))?;
    let (cage_formula, cage_mass) = formula_and_mass(
        &free_aldehyde.element_counts(),
        free_aldehyde.mass(),
        &free_amine.element_counts(),
        free_amine.mass(),
        blocks,
    );
    let (mut warnings, mmol) = (Vec::new(), |copies| f64::from(copies) * millimoles);
    let base = amine.weigh(free_amine.mass(), mmol(blocks.amines), &mut warnings)
        + aldehyde.weigh(free_aldehyde.mass(), mmol(blocks.aldehydes), &mut warnings);
    let (name, base_mass) = TRIETHYLAMINE;
    Ok(Some(WeighOut {
        rank: row.rank,
        topology,
        cage_formula,
        cage_mmol: millimoles,
        cage_mg: rounded(cage_mass * millimoles),
        amine,
        aldehyde,
        base: (base > 0.0).then(|| Base {
            name,
            mmol: rounded(base),
            mg: rounded(base * base_mass),
        }),
        warnings,
    }))
}
