//! One row of a batch, a job or a file, before it is scored.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use synthscore_chem::{
    crystal::{self, Contents, Format, pymatgen},
    diagnostic::{InputCode, InputError, Warning},
};
use synthscore_tables::Text;

pub use crate::substances::Identifier;
use crate::substances::{Identified, Index};

/// Spares nearly every formula the look for a crystal file.
const SHORTEST_CRYSTAL: usize = 24;

/// Jobs store their input in this form, so a field may be added but never renamed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Item<'a> {
    /// Its place in a job, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<u64>,
    /// The formula, SMILES, name or CAS number; in a cages job, the aldehyde.
    #[serde(borrow)]
    pub input: Cow<'a, str>,
    /// What `input` is, unless it is a formula or a SMILES.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<Identifier>,
    /// A table row's name, for when its CAS number is missing or unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallback_name: Option<String>,
    /// A JSON string or number, echoed to the letter.
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub id: Option<&'a RawValue>,
    /// The cells of a table's row, as an object in the order of its columns.
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    pub columns: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difficulty: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amine: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topology: Option<String>,
    /// Why the row could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<InputError>,
    /// What reading the row gave cause for. They come first among its answer's warnings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
}

/// The part of a result that says which input it answers.
#[derive(Serialize)]
pub struct Echo<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<u64>,
    pub input: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<&'a RawValue>,
}

/// A list in a request's body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum List {
    Formulas,
    Smiles,
    Precursors,
    Pairs,
}

impl List {
    pub fn key(self) -> &'static str {
        match self {
            Self::Formulas => "formulas",
            Self::Smiles => "smiles",
            Self::Precursors => "precursors",
            Self::Pairs => "pairs",
        }
    }

    /// The fields that can hold an item's input, the surest first, and what each holds.
    pub fn inputs(self) -> &'static [(&'static str, Option<Identifier>)] {
        match self {
            Self::Formulas => &[("formula", None)],
            Self::Smiles | Self::Precursors => &[
                ("smiles", None),
                ("cas", Some(Identifier::Cas)),
                ("name", Some(Identifier::Name)),
                ("molecule", Some(Identifier::Any)),
            ],
            Self::Pairs => &[("aldehyde", None)],
        }
    }

    /// The usual field of an item's input.
    pub fn field(self) -> &'static str {
        self.inputs()[0].0
    }
}

/// An item as an object. Other fields are the caller's own, and pass unread.
#[derive(Deserialize)]
struct Object<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    formula: Option<&'a RawValue>,
    #[serde(borrow)]
    smiles: Option<&'a RawValue>,
    #[serde(borrow)]
    cas: Option<&'a RawValue>,
    #[serde(borrow)]
    name: Option<&'a RawValue>,
    #[serde(borrow)]
    molecule: Option<&'a RawValue>,
    #[serde(borrow)]
    aldehyde: Option<&'a RawValue>,
    #[serde(borrow)]
    amine: Option<&'a RawValue>,
    #[serde(borrow)]
    topology: Option<&'a RawValue>,
    #[serde(borrow)]
    difficulty: Option<&'a RawValue>,
}

fn invalid(detail: impl Into<String>) -> InputError {
    InputError::new(InputCode::InvalidRow, detail)
}

pub fn check_id(id: &RawValue) -> Result<&RawValue, InputError> {
    match id.get().as_bytes() {
        [b'"' | b'-' | b'0'..=b'9', ..] => Ok(id),
        _ => Err(invalid("An `id` is a string or a number.")),
    }
}

fn is_pymatgens(json: &str) -> bool {
    pymatgen::starts_an_object(json) && Format::of(json).is_some()
}

fn text<'a>(json: Option<&'a RawValue>, field: &str) -> Result<Cow<'a, str>, InputError> {
    json.and_then(Text::of).ok_or_else(|| invalid(format!("The item needs `{field}` as a string.")))
}

impl<'a> Item<'a> {
    pub fn new(input: impl Into<Cow<'a, str>>) -> Self {
        Self { input: input.into(), ..Self::default() }
    }

    /// Reads one element of `list`. An element of the wrong shape is an item with an error.
    pub fn from_json(json: &'a RawValue, list: List) -> Self {
        let mut item = Self::default();
        item.error = item.fill(json, list).err();
        item.count_atoms(list)
    }

    /// As [`Self::from_json`], for an element that is a string.
    pub fn from_text(text: &'a str, list: List) -> Self {
        Self::new(text).count_atoms(list)
    }

    /// In place of the text of a crystal file, puts the formula of its cell.
    #[inline]
    fn count_atoms(mut self, list: List) -> Self {
        let may_be_a_file = list == List::Formulas && self.input.len() > SHORTEST_CRYSTAL;
        if may_be_a_file && Format::of(&self.input).is_some() {
            match crystal::read_one(&std::mem::take(&mut self.input)) {
                Ok(Contents { formula, warnings }) => {
                    (self.input, self.warnings) = (formula.into(), warnings);
                }
                Err(error) => self.error = Some(error),
            }
        }
        self
    }

    fn fill(&mut self, json: &'a RawValue, list: List) -> Result<(), InputError> {
        if !json.get().starts_with('{') {
            self.input = text(Some(json), list.field())?;
            return match list {
                List::Pairs => Err(invalid("A pair is an object with `aldehyde` and `amine`.")),
                _ => Ok(()),
            };
        }
        let object: Object = serde_json::from_str(json.get())
            .map_err(|cause| invalid(format!("The item cannot be read: {cause}.")))?;
        self.id = object.id.map(check_id).transpose()?;
        if list == List::Formulas && object.formula.is_none() && is_pymatgens(json.get()) {
            self.input = json.get().into();
            return Ok(());
        }
        let inputs: &[_] = match list {
            List::Formulas => &[object.formula],
            List::Smiles | List::Precursors => {
                &[object.smiles, object.cas, object.name, object.molecule]
            }
            List::Pairs => &[object.aldehyde],
        };
        let given = inputs.iter().position(Option::is_some).unwrap_or(0);
        let (field, by) = list.inputs()[given];
        (self.input, self.by) = (text(inputs[given], field)?, by);
        if by == Some(Identifier::Cas) {
            self.fallback_name = object.name.and_then(Text::of).map(Cow::into_owned);
        }
        if let (List::Precursors, Some(given)) = (list, object.difficulty) {
            self.set_difficulty(given.get().parse().ok(), given.get())?;
        }
        if list == List::Pairs {
            self.amine = Some(text(object.amine, "amine")?.into_owned());
            if object.topology.is_some() {
                self.topology = Some(text(object.topology, "topology")?.into_owned());
            }
        }
        Ok(())
    }

    pub fn set_difficulty(&mut self, number: Option<f64>, typed: &str) -> Result<(), InputError> {
        let number = number.filter(|number| (0.0..=1.0).contains(number)).ok_or_else(|| {
            invalid(format!("A given difficulty is a number from 0 to 1, not {typed:.40}."))
        })?;
        // -0 would sort before 0.
        self.difficulty = Some(number.abs());
        Ok(())
    }

    /// The molecule that the input stands for, with what the built-in index knows of it.
    pub fn molecule(&self) -> Result<Identified<'static>, InputError> {
        self.error.clone().map_or(Ok(()), Err)?;
        Index::built_in().read(&self.input, self.by, self.fallback_name.as_deref())
    }

    pub fn echo(&self) -> Echo<'_> {
        Echo { row: self.row, input: &self.input, id: self.id, columns: self.columns }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(json: &str, list: List) -> Item<'_> {
        Item::from_json(serde_json::from_str(json).unwrap(), list)
    }

    #[test]
    fn ids_are_echoed_to_the_letter() {
        let item = read(r#"{"formula": "NaCl", "id": 1.10e1, "note": [1]}"#, List::Formulas);
        assert_eq!((&*item.input, item.id.unwrap().get(), item.error), ("NaCl", "1.10e1", None));
    }

    #[test]
    fn a_crystal_stands_for_the_contents_of_its_cell() {
        for json in [
            r#"{"id": 1, "formula": "data_a\nloop_ _atom_site_label\nNa1 Cl1"}"#,
            r#"{"sites": [{"species": [{"element": "Na"}, {"element": "Cl"}]}]}"#,
        ] {
            let item = read(json, List::Formulas);
            assert_eq!((&*item.input, item.error), ("NaCl", None));
        }
    }

    #[test]
    fn a_structure_outranks_a_number_and_a_number_a_name() {
        for (json, input, by, name) in [
            (r#"{"name": "mine", "cas": 5, "smiles": "CCO"}"#, "CCO", None, None),
            (r#"{"name": "x", "cas": "64-17-5"}"#, "64-17-5", Some(Identifier::Cas), Some("x")),
            (r#"{"name": "x", "smiles": null}"#, "x", Some(Identifier::Name), None),
        ] {
            let item = read(json, List::Smiles);
            assert_eq!((&*item.input, item.by, item.fallback_name.as_deref()), (input, by, name));
        }
    }

    #[test]
    fn an_item_of_the_wrong_shape_keeps_its_id_and_gets_an_error() {
        for json in [
            r#"{"id": "a"}"#,
            r#"{"id": "a", "smiles": 5}"#,
            r#"{"id": "a", "smiles": "C", "difficulty": 2}"#,
        ] {
            let item = read(json, List::Precursors);
            assert_eq!(item.id.unwrap().get(), r#""a""#);
            assert_eq!(item.error.unwrap().code, InputCode::InvalidRow);
        }
        for json in [
            "null",
            "7",
            r#"["C"]"#,
            r#"{"smiles": "C", "id": {}}"#,
            r#"{"smiles": "C", "id": false}"#,
        ] {
            assert!(read(json, List::Smiles).error.is_some(), "{json}");
        }
    }
}
