//! What pymatgen's `as_dict` gives for a structure, a molecule, an entry or a composition.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::species::{Species, Tally};
use super::{Contents, Crystal, invalid, no_atoms};
use crate::diagnostic::InputError;

/// How far into an object its class is looked for.
pub const HEAD: usize = 400;
/// The ends of the names of the classes that hold one composition.
const CLASSES: [&str; 6] = ["Structure", "StructureNL", "Entry", "Molecule", "Slab", "Interface"];

#[derive(Deserialize)]
struct Object<'a> {
    #[serde(borrow)]
    sites: Option<Vec<Site<'a>>>,
    #[serde(borrow)]
    structure: Option<Box<Object<'a>>>,
    /// The entry that another wraps.
    #[serde(borrow)]
    entry: Option<Box<Object<'a>>>,
    composition: Option<BTreeMap<String, Value>>,
    entry_id: Option<Value>,
}

#[derive(Deserialize)]
struct Site<'a> {
    #[serde(borrow)]
    species: Vec<Occupant<'a>>,
}

#[derive(Deserialize)]
struct Occupant<'a> {
    #[serde(borrow)]
    element: Cow<'a, str>,
    occu: Option<f64>,
}

/// Whether JSON starts with one such object, and not with a record or a list that holds some.
pub fn starts_an_object(json: &str) -> bool {
    let Some(inside) = json[..json.floor_char_boundary(HEAD)].strip_prefix('{') else {
        return false;
    };
    // Quotes part the text, so every other piece is a string.
    let mut strings = inside.split('"').skip(1).step_by(2);
    match strings.next() {
        Some("lattice" | "sites") => true,
        Some("charge") => matches!(strings.next(), Some("lattice" | "sites")),
        Some("@module" | "@class") => {
            let mut strings = inside.split('"').skip(1).step_by(2).take(4);
            let class = strings.by_ref().find(|&key| key == "@class").and(strings.next());
            class.is_some_and(|class| CLASSES.iter().any(|end| class.ends_with(end)))
        }
        _ => false,
    }
}

/// Reads one object. Its block is its `entry_id`, if it has one.
pub fn read(text: &str) -> Crystal {
    let read = |json: &str| {
        let object: Object = serde_json::from_str(json)?;
        let block = match &object.entry_id {
            Some(Value::String(id)) => id.chars().take(200).collect(),
            Some(Value::Number(id)) => id.to_string(),
            _ => String::new(),
        };
        Ok(Crystal { block, contents: object.contents() })
    };
    read(text).or_else(|_: serde_json::Error| read(&from_python(text))).unwrap_or_else(|cause| {
        let detail = format!("this is not a pymatgen structure: {:.120}", cause.to_string());
        Crystal { block: String::new(), contents: Err(invalid(detail)) }
    })
}

/// Python writes a bare NaN into JSON, and pandas writes a dict into a CSV file as Python prints it.
fn from_python(text: &str) -> String {
    let is_printed = text.trim_start_matches(['{', ' ']).starts_with('\'');
    let json = if is_printed { text.replace('\'', "\"") } else { text.to_owned() };
    let constants = ["NaN", "nan", "-Infinity", "Infinity", "None", "True", "False"];
    let json = constants.into_iter().fold(json, |json, constant| json.replace(constant, "null"));
    json.replace('(', "[").replace(')', "]")
}

impl Object<'_> {
    fn contents(&self) -> Result<Contents, InputError> {
        let mut tally = Tally::default();
        if let Some(sites) = &self.sites {
            for occupant in sites.iter().flat_map(|site| &site.species) {
                tally.add(Species::of_symbol(&occupant.element)?, occupant.occu.unwrap_or(1.0));
            }
        } else if let Some(inner) = self.structure.as_ref().or(self.entry.as_ref()) {
            return inner.contents();
        } else {
            for (name, amount) in self.composition.as_ref().ok_or_else(no_atoms)? {
                if let Some(amount) = amount.as_f64() {
                    tally.add(Species::of_symbol(name)?, amount);
                }
            }
        }
        tally.contents(Vec::new())
    }
}
