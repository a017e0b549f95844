//! One chemist's answer on one structure, and the pools that questions come from.

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use utoipa::ToSchema;

const MAX_NAME_CHARACTERS: usize = 100;

/// The name of a labeller or a pool: 1 to 100 characters, with spaces tidied.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct Name(String);

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        let name: String = typed.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect();
        let fits = (1..=MAX_NAME_CHARACTERS).contains(&name.chars().count())
            && !name.contains(char::is_control);
        fits.then_some(Self(name))
            .ok_or_else(|| format!("a name is 1 to {MAX_NAME_CHARACTERS} printable characters"))
    }
}

impl Name {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Equal for `Ada` and `ada`, who are one labeller.
    pub fn folded(&self) -> String {
        self.0.to_lowercase()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, sqlx::Type)]
#[serde(rename_all = "lowercase")]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub enum Answer {
    Yes,
    No,
    /// Not asked again, and not trained on.
    Unsure,
}

impl Answer {
    pub fn easy(self) -> Option<bool> {
        (self != Self::Unsure).then_some(self == Self::Yes)
    }
}

#[derive(Deserialize, ToSchema)]
pub struct NewLabel {
    pub labeller: Name,
    #[schema(example = "NCCN")]
    pub smiles: String,
    pub answer: Answer,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Label {
    pub id: String,
    pub labeller: String,
    /// Standardised and canonical.
    pub smiles: String,
    pub answer: Answer,
    /// The answer as `train` and `evaluate` read it; null for `unsure`.
    pub easy: Option<bool>,
    #[schema(format = DateTime)]
    pub created_at: String,
}

impl Label {
    /// As `Name::folded`.
    pub fn person(&self) -> String {
        Name(self.labeller.clone()).folded()
    }
}

#[derive(Serialize, ToSchema)]
pub struct LabelPool {
    pub id: String,
    pub name: String,
    /// Distinct structures.
    pub molecules: u64,
    #[schema(format = DateTime)]
    pub created_at: String,
}
