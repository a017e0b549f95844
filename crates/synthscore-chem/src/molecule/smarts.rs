//! Substructure patterns.

use chematic_smarts::{
    MatchOutcome, QueryMolecule, RdkitParityConfig, SmartsError, has_match_rdkit_parity_bounded,
    parse_smarts,
};

use crate::diagnostic::{InputCode, InputError};

const MAX_CHARACTERS: usize = 1_000;
/// Of the search for one match.
const MAX_STEPS: u64 = 200_000;

#[derive(Clone, Debug)]
pub struct Smarts(QueryMolecule);

impl Smarts {
    pub fn parse(input: &str) -> Result<Self, InputError> {
        let pattern = input.trim();
        if pattern.is_empty() {
            return Err(InputError::new(InputCode::EmptyInput, "the SMARTS is empty"));
        }
        if pattern.len() > MAX_CHARACTERS {
            let detail = format!("a SMARTS may have at most {MAX_CHARACTERS} characters");
            return Err(InputError::new(InputCode::LimitExceeded, detail));
        }
        parse_smarts(pattern).map(Self).map_err(|cause| {
            let error =
                InputError::new(InputCode::InvalidOption, format!("invalid SMARTS: {cause}"));
            match cause {
                SmartsError::UnexpectedChar(_, at)
                | SmartsError::UnclosedBracket(at)
                | SmartsError::UnclosedBranch(at) => {
                    error.at(at + input.chars().take_while(|blank| blank.is_whitespace()).count())
                }
                _ => error,
            }
        })
    }

    pub(super) fn is_in(&self, molecule: &chematic_core::Molecule) -> Result<bool, InputError> {
        let mut config = RdkitParityConfig::default();
        config.base.max_visit_budget = Some(MAX_STEPS);
        let cause = match has_match_rdkit_parity_bounded(&self.0, molecule, &config) {
            Ok(MatchOutcome::Found) => return Ok(true),
            Ok(MatchOutcome::NotFound) => return Ok(false),
            Ok(MatchOutcome::BudgetExhausted) => format!("it takes over {MAX_STEPS} steps"),
            Err(cause) => cause.to_string(),
        };
        let detail = format!("the search for a SMARTS pattern did not finish: {cause}");
        Err(InputError::new(InputCode::LimitExceeded, detail))
    }
}
