//! Turns a row of JSON into the cells of a table, in one pass.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{DeserializeSeed, IgnoredAny, MapAccess, Visitor},
};
use serde_json::value::RawValue;
use synthscore_tables::{Cell, Column, Kind, Text};

use crate::jobs::intake::InputShape;

/// How a JSON value becomes a cell.
#[derive(Clone, Copy)]
pub enum As {
    /// A string as it is; anything else as JSON.
    Text,
    Number,
    Integer,
    Boolean,
    /// A list, joined with semicolons.
    List,
    /// The codes of a list of warnings, joined likewise.
    Codes,
}

enum Node {
    Cell(usize, As),
    Object(Vec<(&'static str, Node)>),
    /// The user's own cells, which are the first of the row.
    Own(usize),
}

/// A table's columns, and where in a row's JSON each one is found.
pub struct Columns {
    columns: Vec<Column>,
    own: usize,
    /// The columns that have one text in every row.
    constants: Vec<(usize, String)>,
    fields: Vec<(&'static str, Node)>,
}

impl Columns {
    /// Starts with the user's own columns.
    pub fn new(own: &[String]) -> Self {
        let columns =
            own.iter().map(|name| Column { name: name.clone(), kind: Kind::Text }).collect();
        Self {
            columns,
            own: own.len(),
            constants: Vec::new(),
            fields: vec![("columns", Node::Own(own.len()))],
        }
    }

    /// Starts with the columns of the tables that a job's input came from.
    pub fn of_input(input: &InputShape) -> Self {
        Self::new(input.columns.as_deref().unwrap_or_default())
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Adds a column for each path. `cage.label` is named `cage_label`.
    pub fn add(&mut self, read: As, paths: &[&'static str]) -> &mut Self {
        for path in paths {
            self.add_named(read, path, &path.replace('.', "_"));
        }
        self
    }

    pub fn add_named(&mut self, read: As, path: &'static str, name: &str) -> &mut Self {
        insert(&mut self.fields, path, Node::Cell(self.columns.len(), read));
        self.push(read, name)
    }

    /// Adds a column with the same text in every row.
    pub fn add_constant(&mut self, name: &str, text: &str) -> &mut Self {
        self.constants.push((self.columns.len(), text.to_owned()));
        self.push(As::Text, name)
    }

    fn push(&mut self, read: As, name: &str) -> &mut Self {
        let mut name = name.to_owned();
        // Readers that go by name would otherwise lose the user's column to ours.
        while self.columns[..self.own].iter().any(|own| own.name == name) {
            name.insert_str(0, "synthscore_");
        }
        let kind = match read {
            As::Text | As::List | As::Codes => Kind::Text,
            As::Number => Kind::Number,
            As::Integer => Kind::Integer,
            As::Boolean => Kind::Boolean,
        };
        self.columns.push(Column { name, kind });
        self
    }

    pub fn cells<'a>(&'a self, row: &'a str) -> serde_json::Result<Vec<Cell<'a>>> {
        let mut cells: Vec<_> = self.columns.iter().map(|_| Cell::Empty).collect();
        self.constants.iter().for_each(|(at, text)| cells[*at] = Cell::Text(text.into()));
        Fill::Fields(&self.fields, &mut cells)
            .deserialize(&mut serde_json::Deserializer::from_str(row))?;
        Ok(cells)
    }
}

fn insert(fields: &mut Vec<(&'static str, Node)>, path: &'static str, node: Node) {
    let Some((key, rest)) = path.split_once('.') else { return fields.push((path, node)) };
    if let Some((_, Node::Object(inner))) = fields.iter_mut().find(|field| field.0 == key) {
        return insert(inner, rest, node);
    }
    let mut inner = Vec::new();
    insert(&mut inner, rest, node);
    fields.push((key, Node::Object(inner)));
}

/// Fills cells from one JSON object.
enum Fill<'c, 'a> {
    Fields(&'c [(&'static str, Node)], &'c mut [Cell<'a>]),
    InOrder(&'c mut [Cell<'a>]),
}

impl<'a> DeserializeSeed<'a> for Fill<'_, 'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Fill<'_, 'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object or null")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        match self {
            Self::InOrder(cells) => {
                let mut cells = cells.iter_mut();
                while let Some((IgnoredAny, Text(text))) = map.next_entry()? {
                    if let Some(cell) = cells.next() {
                        *cell = Cell::Text(text);
                    }
                }
            }
            Self::Fields(fields, cells) => {
                while let Some(key) = map.next_key::<&str>()? {
                    match fields.iter().find(|field| field.0 == key).map(|field| &field.1) {
                        Some(&Node::Cell(at, read)) => {
                            cells[at] = cell(&mut map, read)?.unwrap_or(Cell::Empty)
                        }
                        Some(Node::Object(inner)) => {
                            map.next_value_seed(Fill::Fields(inner, cells))?
                        }
                        Some(&Node::Own(count)) => {
                            map.next_value_seed(Fill::InOrder(&mut cells[..count]))?
                        }
                        None => map.next_value::<IgnoredAny>().map(drop)?,
                    }
                }
            }
        }
        Ok(())
    }
}

fn cell<'a, M: MapAccess<'a>>(map: &mut M, read: As) -> Result<Option<Cell<'a>>, M::Error> {
    #[derive(Deserialize)]
    struct Coded<'a> {
        code: &'a str,
    }
    let joined =
        |parts: Vec<Cow<str>>| (!parts.is_empty()).then(|| Cell::Text(parts.join("; ").into()));
    Ok(match read {
        As::Text => {
            map.next_value::<Option<&RawValue>>()?.map(|json| Cell::Text(Text::or_json(json)))
        }
        As::Number => map.next_value::<Option<f64>>()?.map(Cell::Number),
        As::Integer => map.next_value::<Option<i64>>()?.map(Cell::Integer),
        As::Boolean => map.next_value::<Option<bool>>()?.map(Cell::Boolean),
        As::List => {
            joined(map.next_value::<Vec<&RawValue>>()?.into_iter().map(Text::or_json).collect())
        }
        As::Codes => joined(
            map.next_value::<Vec<Coded>>()?.iter().map(|warning| warning.code.into()).collect(),
        ),
    })
}
