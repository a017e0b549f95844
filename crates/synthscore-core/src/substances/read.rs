//! From a SMILES, a name or a CAS number to a molecule, with what the index knows of it.

use serde::{Deserialize, Serialize};
use synthscore_chem::{
    diagnostic::{InputCode, InputError, Warning},
    molecule::Molecule,
};

use super::{
    cas::{Cas, CasError},
    file::flag,
    index::{Index, Substance},
    resolve::Fit,
};

/// What an input is, when it is not a formula or a SMILES.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Identifier {
    Name,
    Cas,
    /// A SMILES if it reads as one, else a CAS number, else a name.
    Any,
}

pub struct Identified<'a> {
    pub molecule: Molecule,
    /// Whether the structure is on a chemical inventory.
    pub listed: bool,
    /// The substance that was named, salt and all; for a SMILES, the one that is `molecule`.
    pub substance: Option<Substance<'a>>,
    /// What to watch in the way that a name or number was read.
    remarks: Vec<Warning>,
}

impl Identified<'_> {
    pub fn warnings(&self) -> impl Iterator<Item = Warning> {
        self.remarks.iter().chain(self.molecule.warnings()).cloned()
    }

    pub fn name(&self) -> Option<String> {
        self.substance.and_then(Substance::name)
    }

    pub fn cas(&self) -> Option<String> {
        self.substance.map(|substance| substance.cas().to_string())
    }

    fn with(mut self, code: &'static str, detail: String) -> Self {
        self.remarks.push(Warning::new(code, detail));
        self
    }
}

type Reading<'a> = Result<Identified<'a>, InputError>;

impl Index<'_> {
    /// Reads `input` as a SMILES, unless `by` says otherwise. `name` is a name that came with a CAS
    /// number: it stands in for a number that is missing or unknown, and checks one that is known.
    pub fn read(&self, input: &str, by: Option<Identifier>, name: Option<&str>) -> Reading<'_> {
        let name = name.filter(|name| !name.trim().is_empty());
        match (by, name) {
            (None, _) => self.read_smiles(input),
            (Some(Identifier::Any), _) => self.read_any(input),
            (Some(Identifier::Name), _) => self.read_name(input),
            (Some(Identifier::Cas), None) => self.read_cas(input),
            (Some(Identifier::Cas), Some(name)) => self.read_both(input, name),
        }
    }

    pub fn identify(&self, molecule: Molecule) -> Identified<'_> {
        let (listed, substance) = self.by_structure(&molecule);
        Identified { molecule, listed, substance, remarks: Vec::new() }
    }

    fn read_smiles(&self, input: &str) -> Reading<'_> {
        let molecule = Molecule::parse(input).map_err(|mut error| {
            if error.code == InputCode::InvalidSmiles {
                if input.contains('-') && Cas::parse(input).is_ok() {
                    error.detail += "; send a CAS number as `cas`";
                } else if is_wordy(input) && self.by_name(input).is_ok() {
                    error.detail += "; send a name as `name`";
                }
            }
            error
        })?;
        Ok(self.identify(molecule))
    }

    fn read_any(&self, input: &str) -> Reading<'_> {
        let molecule = Molecule::parse(input);
        // "N methylaniline" also reads as ammonia, with a name after it.
        let is_whole = |molecule: &Molecule| {
            molecule.warnings().iter().all(|warning| warning.code != "text_ignored")
        };
        if molecule.as_ref().is_ok_and(is_whole) {
            let found = self.identify(molecule?);
            // NBS is a SMILES, though not the one that its sender has in mind.
            let is_short =
                input.len() <= 4 && !input.contains(|letter: char| letter.is_lowercase());
            return Ok(match is_short.then(|| self.by_name(input).ok()).flatten() {
                Some((other, _)) => found.with(
                    "read_as_smiles",
                    format!("it was read as a SMILES; as a name it means {}", other.described()),
                ),
                None => found,
            });
        }
        match (self.read_name(input), molecule) {
            (Err(error), Ok(molecule)) if error.code == InputCode::UnknownName => {
                Ok(self.identify(molecule))
            }
            (Err(error), Err(fault))
                if [InputCode::UnknownName, InputCode::EmptyInput].contains(&error.code)
                    && !is_wordy(input)
                    && Cas::parse(input) == Err(CasError::Malformed) =>
            {
                Err(fault)
            }
            (named, _) => named,
        }
    }

    fn read_name(&self, input: &str) -> Reading<'_> {
        if input.trim().is_empty() {
            return Err(InputError::new(InputCode::EmptyInput, "the name is empty"));
        }
        if has_cas_shape(input) {
            return self.read_cas(input);
        }
        let (substance, fit) = self.by_name(input)?;
        let (found, described) = (self.read_substance(substance)?, || substance.described());
        Ok(match fit {
            Fit::Exact => found,
            Fit::StereoAssumed => found.with(
                "stereo_assumed",
                format!("the name gives no stereochemistry, and was read as {}", described()),
            ),
            Fit::StereoMissing => Identified { substance: None, remarks: Vec::new(), ..found }.with(
                "stereo_missing",
                format!(
                    "the index lacks this stereoisomer, so {} was scored without stereochemistry",
                    described()
                ),
            ),
            Fit::SaltOfIt => {
                let parent = self.identify(Molecule::parse(&found.molecule.cx_smiles())?);
                Identified { remarks: found.remarks, ..parent }
            }
            Fit::ItsParent if found.warnings().any(|warning| warning.code == "desalted") => found,
            Fit::ItsParent => found
                .with("desalted", "the salt or hydrate in the name was left out".to_owned()),
        })
    }

    fn read_cas(&self, input: &str) -> Reading<'_> {
        let unknown = |detail| Err(InputError::new(InputCode::UnknownName, detail));
        match Cas::parse(input).map(|cas| self.by_cas(cas)) {
            Ok(Some(substance)) => self.read_substance(substance),
            Ok(None) => unknown(
                "the index of carbon compounds in commerce does not have this CAS number; \
                 send a SMILES",
            ),
            Err(CasError::CheckDigit) => {
                unknown("the check digit of this CAS number is wrong, so it is mistyped")
            }
            Err(CasError::Malformed) if input.trim().is_empty() => {
                Err(InputError::new(InputCode::EmptyInput, "the CAS number is empty"))
            }
            Err(CasError::Malformed) => unknown("this is not a CAS number, such as 50-78-2"),
        }
    }

    fn read_both(&self, cas: &str, name: &str) -> Reading<'_> {
        let unusable = [InputCode::UnknownName, InputCode::EmptyInput];
        match (self.read_cas(cas), self.read_name(name)) {
            (Ok(found), Ok(named))
                if found.molecule.constitution_hash() != named.molecule.constitution_hash() =>
            {
                let other = named.molecule.smiles();
                let detail = format!("the CAS number was used, but the name means {other}");
                Ok(found.with("name_mismatch", detail))
            }
            (Err(error), named) if error.code == InputCode::EmptyInput => named,
            (Err(error), Ok(named)) if unusable.contains(&error.code) => {
                Ok(named.with("cas_ignored", format!("the name was used, because {error}")))
            }
            (Err(error), Err(other)) if unusable.contains(&error.code) => {
                let detail = format!("{error}. As for `{name:.80}`: {other}");
                Err(InputError { detail, ..other })
            }
            (found, _) => found,
        }
    }

    fn read_substance<'a>(&'a self, substance: Substance<'a>) -> Reading<'a> {
        let refusal = |code, cause: &str| {
            InputError::new(code, format!("{} cannot be scored: {cause}", substance.described()))
        };
        if substance.has(flag::POLYMER) {
            let cause = "it is a polymer or a reaction product, with no one structure";
            return Err(refusal(InputCode::NotACompound, cause));
        }
        let (mut smiles, is_racemic) = (substance.smiles(), substance.has(flag::RACEMIC));
        if is_racemic && smiles.contains('@') {
            // The index draws one enantiomer. This keeps the two substances apart in a screening.
            smiles += " |r|";
        }
        let molecule =
            Molecule::parse(&smiles).map_err(|error| refusal(error.code, &error.detail))?;
        let is_unmarked = substance.has(flag::STEREO_NAME) && !substance.has(flag::MARKED);
        let checks = [
            (
                substance.has(flag::CONTRADICTED),
                "stereo_doubtful",
                "its name and its structure in the index are of different stereoisomers",
            ),
            (
                substance.has(flag::UNSPECIFIED) && !is_racemic || is_unmarked,
                "stereo_missing",
                "the index lacks some or all of its stereochemistry, so it was scored without",
            ),
            (
                substance.has(flag::ONE_ISOMER),
                "one_isomer",
                "its name leaves positions open, and it was scored as one of the isomers",
            ),
        ];
        let remarks = checks.into_iter().filter(|check| check.0);
        Ok(Identified {
            molecule,
            listed: substance.has(flag::LISTED),
            substance: Some(substance),
            remarks: remarks.map(|(_, code, detail)| Warning::new(code, detail)).collect(),
        })
    }
}

fn has_cas_shape(input: &str) -> bool {
    !input.bytes().all(|byte| byte.is_ascii_digit())
        && Cas::parse(input) != Err(CasError::Malformed)
}

/// Whether a text looks more like a name than like a faulty SMILES, by its letters outside brackets.
fn is_wordy(input: &str) -> bool {
    let outside = input.split('[').map(|piece| piece.rsplit(']').next().unwrap_or(piece));
    let mut words = outside.flat_map(|text| text.split(|next: char| !next.is_ascii_alphabetic()));
    !input.starts_with("InChI=")
        && words
            .any(|word| word.len() >= 3 && word.contains(|letter| "aeiuyAEUDMT".contains(letter)))
}
