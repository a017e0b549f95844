//! One input row's role and difficulty, or the reason that it is left out.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use synthscore_chem::{
    diagnostic::{InputCode, InputError, Warning},
    molecule::Molecule,
};

use super::{Exclude, Screening, rows::ReportRow, stock::Shelf, to_json};
use crate::{
    scoring::{isolated, item::Item},
    substances::{Cas, Identified, Index},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Amine,
    Aldehyde,
}

/// What the report says of one input row.
#[derive(Default, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Assessment {
    /// The structure after standardising, if the row could be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub smiles: Option<String>,
    /// Whether that structure is on a chemical inventory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub listed: Option<bool>,
    /// The substance that was named or, for a SMILES, the one with this structure; null if none.
    pub name: Option<String>,
    /// Its CAS Registry Number.
    pub cas: Option<String>,
    /// Null for a row that was left out.
    pub role: Option<Role>,
    /// The given difficulty, or else the model's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difficulty: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub easy: Option<bool>,
    pub warnings: Vec<Warning>,
    /// Why the row was left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<InputError>,
}

/// A row that can pair, with all that merging and selecting need of it.
#[derive(Serialize, Deserialize)]
pub struct Candidate {
    pub row: u64,
    pub id: Option<Box<RawValue>>,
    pub role: Role,
    pub smiles: String,
    pub graph_hash: u64,
    #[serde(default)]
    pub listed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cas: Option<Cas>,
    /// One for each of the screening's models.
    pub difficulties: Vec<f64>,
    pub mass: f64,
    pub elements: Vec<(std::borrow::Cow<'static, str>, u32)>,
}

impl Screening<'_> {
    /// A row's line of the report, as JSON, and the row as a candidate unless it is left out.
    pub fn assess(&self, item: &Item) -> (String, Option<Candidate>) {
        let (assessment, candidate) = self.assessment(item);
        (to_json(&ReportRow { echo: item.echo(), assessment }), candidate)
    }

    /// The same for many rows, on all cores.
    pub fn assess_all(&self, items: &[Item]) -> Vec<(String, Option<Candidate>)> {
        items.par_iter().with_max_len(32).map(|item| self.assess(item)).collect()
    }

    fn assessment(&self, item: &Item) -> (Assessment, Option<Candidate>) {
        let mut assessment = Assessment::default();
        let candidate = isolated(|| {
            let identified = item.molecule()?;
            assessment.smiles = Some(identified.molecule.cx_smiles().into_owned());
            assessment.listed = Some(identified.listed);
            (assessment.name, assessment.cas) = (identified.name(), identified.cas());
            assessment.warnings = identified.warnings().collect();
            self.candidate(item, &identified, &mut assessment.warnings)
        });
        match candidate {
            Ok(candidate) => {
                assessment.role = Some(candidate.role);
                assessment.difficulty = Some(candidate.difficulties[0]);
                assessment.easy = Some(candidate.difficulties[0] < self.models[0].threshold);
                (assessment, Some(candidate))
            }
            Err(error) => (Assessment { error: Some(error), ..assessment }, None),
        }
    }

    fn candidate(
        &self,
        item: &Item,
        identified: &Identified,
        warnings: &mut Vec<Warning>,
    ) -> Result<Candidate, InputError> {
        let Identified { molecule, listed, substance, .. } = identified;
        let role = self.role(molecule)?;
        let stock = self.options.in_stock.as_deref().unwrap_or_default();
        let is_in_stock = || self.shelf.get_or_init(|| Shelf::new(stock)).holds(item.id, molecule);
        if self.options.listed_only == Some(true) && !listed && !is_in_stock() {
            let detail = "It is on no chemical inventory, and not in `in_stock`.";
            return Err(InputError::new(InputCode::Excluded, detail));
        }
        // A pair shows the free base and its mass, so it goes by that name where there is one.
        let is_salt = molecule.warnings().iter().any(|warning| warning.code == "desalted");
        let parent = is_salt.then(|| Index::built_in().by_structure(molecule).1).flatten();
        let (elements, mass) = (molecule.element_counts(), molecule.mass());
        if let Some(exclude) = &self.options.exclude {
            self.check_exclusions(exclude, molecule, &elements, mass)?;
        }
        // The report shows the first model's difficulty, and so that model's warning.
        let (first, outside) = item
            .difficulty
            .map_or_else(|| self.weights[0].predict(molecule), |given| (given, None));
        warnings.extend(outside);
        let others = (self.weights[1..].iter())
            .map(|model| item.difficulty.unwrap_or_else(|| model.difficulty(molecule)));
        Ok(Candidate {
            row: item.row.unwrap_or_default(),
            id: item.id.map(ToOwned::to_owned),
            role,
            smiles: molecule.cx_smiles().into_owned(),
            graph_hash: molecule.graph_hash(),
            listed: *listed,
            cas: parent.or(*substance).map(|substance| substance.cas()),
            difficulties: [first].into_iter().chain(others).collect(),
            mass,
            elements: elements.into_iter().map(|(symbol, count)| (symbol.into(), count)).collect(),
        })
    }

    fn role(&self, molecule: &Molecule) -> Result<Role, InputError> {
        let groups = molecule.groups();
        let aromatic = self.options.aromatic_amines == Some(true);
        let amines = groups.amines + if aromatic { groups.aromatic_amines } else { 0 };
        let mut detail = match (amines, groups.aldehydes) {
            (amines, 0) if amines == self.amine_groups => return Ok(Role::Amine),
            (0, aldehydes) if aldehydes == self.aldehyde_groups => return Ok(Role::Aldehyde),
            (1.., 1..) => "It has both amine and aldehyde groups, so it reacts with itself.".into(),
            (amines, aldehydes) => format!(
                "It has {amines} primary amine and {aldehydes} aldehyde groups; \
                 this pairing needs {} of the first or {} of the second.",
                self.amine_groups, self.aldehyde_groups
            ),
        };
        if !aromatic && groups.aromatic_amines > 0 {
            detail += " Aromatic amines count only with `aromatic_amines`.";
        }
        Err(InputError::new(InputCode::WrongRole, detail))
    }

    fn check_exclusions(
        &self,
        exclude: &Exclude,
        molecule: &Molecule,
        elements: &[(&str, u32)],
        mass: f64,
    ) -> Result<(), InputError> {
        let present = |symbol: &&String| elements.iter().any(|element| element.0 == *symbol);
        let reason = if let Some(symbol) = exclude.elements.iter().flatten().find(present) {
            format!("It contains {symbol}.")
        } else if exclude.min_mass.is_some_and(|lightest| mass < lightest) {
            format!("Its mass, {mass:.2}, is under `min_mass`.")
        } else if exclude.max_mass.is_some_and(|heaviest| mass > heaviest) {
            format!("Its mass, {mass:.2}, is over `max_mass`.")
        } else if let Some(at) = molecule.first_match(&self.patterns)? {
            format!("It matches {}.", exclude.smarts.as_deref().unwrap_or_default()[at])
        } else {
            return Ok(());
        };
        Err(InputError::new(InputCode::Excluded, reason))
    }
}
