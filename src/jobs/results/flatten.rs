//! Turns a row of JSON into the cells of a table, in one pass.

use std::{borrow::Cow, io};

use synthscore_tables::{Cell, Column, Kind, Kinds, json::Values};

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
    /// This field of each of a list of objects, joined likewise.
    Each(&'static str),
}

enum Node {
    Cell(usize, As),
    Object(Vec<(&'static str, Node)>),
    /// The user's own cells, which stand together from this one on.
    Own(usize, Vec<Kinds>),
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
    /// Starts with the user's own columns, as text.
    pub fn new(own: &[String]) -> Self {
        Self::typed(own, Vec::new())
    }

    fn typed(own: &[String], mut kinds: Vec<Kinds>) -> Self {
        kinds.resize(own.len(), Kinds::default());
        let column =
            |(name, kinds): (&String, &Kinds)| Column { name: name.clone(), kind: kinds.common() };
        let columns = own.iter().zip(&kinds).map(column).collect();
        Self {
            columns,
            own: own.len(),
            constants: Vec::new(),
            fields: vec![("columns", Node::Own(0, kinds))],
        }
    }

    /// Starts with the columns of the tables that a job's input came from.
    pub fn of_input(input: &InputShape) -> Self {
        Self::typed(input.columns.as_deref().unwrap_or_default(), input.kinds.clone())
    }

    /// Adds those columns after ours instead. One with a name of ours gets `input_` before it.
    pub fn add_input(&mut self, input: &InputShape) {
        let Self { columns, mut fields, .. } = Self::of_input(input);
        let ours = self.columns.len();
        if let Some((key, Node::Own(_, kinds))) = fields.pop() {
            self.fields[0] = (key, Node::Own(ours, kinds));
        }
        for mut column in columns {
            while self.columns[..ours].iter().any(|our| our.name == column.name) {
                column.name.insert_str(0, "input_");
            }
            self.columns.push(column);
        }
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
            As::Text | As::List | As::Codes | As::Each(_) => Kind::Text,
            As::Number => Kind::Number,
            As::Integer => Kind::Integer,
            As::Boolean => Kind::Boolean,
        };
        self.columns.push(Column { name, kind });
        self
    }

    pub fn cells<'a>(&'a self, row: &'a str) -> io::Result<Vec<Cell<'a>>> {
        self.reader().cells(row).map(<[_]>::to_vec)
    }

    /// As [`Self::cells`], but faster over many rows.
    pub fn reader(&self) -> RowReader<'_> {
        RowReader {
            columns: self,
            cells: vec![Cell::default(); self.columns.len()],
            keys: Vec::new(),
        }
    }
}

pub struct RowReader<'a> {
    columns: &'a Columns,
    cells: Vec<Cell<'a>>,
    /// The keys of the last row in order, and what each is read as. The next mostly has the same.
    keys: Vec<(&'a str, Option<&'a Node>)>,
}

impl<'a> RowReader<'a> {
    pub fn cells(&mut self, row: &'a str) -> io::Result<&[Cell<'a>]> {
        self.cells.fill_with(Cell::default);
        for (at, text) in &self.columns.constants {
            self.cells[*at] = Cell::new(Kind::Text, text);
        }
        self.fill(&mut Values::new(row))
            .ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, "a stored row is damaged"))?;
        Ok(&self.cells)
    }

    fn fill(&mut self, json: &mut Values<'a>) -> Option<()> {
        let mut at = json.eat("{").then_some(0)?;
        while json.has_more() {
            if !self.keys.get(at).is_some_and(|(key, _)| json.eat_key(key)) {
                let key = json.key()?;
                self.keys.truncate(at);
                self.keys.push((key, field(&self.columns.fields, key)));
            }
            read_value(self.keys[at].1, json, &mut self.cells)?;
            at += 1;
        }
        Some(())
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

fn field<'f>(fields: &'f [(&'static str, Node)], quoted: &str) -> Option<&'f Node> {
    let key = quoted.get(1..quoted.len() - 2)?;
    fields.iter().find(|field| field.0 == key).map(|field| &field.1)
}

#[inline(always)]
fn read_value<'a>(
    node: Option<&Node>,
    json: &mut Values<'a>,
    cells: &mut [Cell<'a>],
) -> Option<()> {
    match node {
        Some(&Node::Cell(at, read)) => cells[at] = cell(json, read)?,
        Some(Node::Object(fields)) => read_object(fields, json, cells)?,
        Some(Node::Own(first, kinds)) if json.eat("{") => {
            let mut own = cells[*first..].iter_mut().zip(kinds);
            while json.has_more() {
                let (cell, kinds) = json.key().and(own.next())?;
                *cell = json.cell(kinds)?;
            }
        }
        _ => json.raw().map(drop)?,
    }
    Some(())
}

/// Fills cells from an object inside a row, or from none if it is null.
fn read_object<'a>(
    fields: &[(&'static str, Node)],
    json: &mut Values<'a>,
    cells: &mut [Cell<'a>],
) -> Option<()> {
    if !json.eat("{") {
        return json.raw().map(drop);
    }
    while json.has_more() {
        read_value(field(fields, json.key()?), json, cells)?;
    }
    Some(())
}

#[inline(always)]
fn cell<'a>(json: &mut Values<'a>, read: As) -> Option<Cell<'a>> {
    if json.eat("null") {
        return Some(Cell::default());
    }
    Some(match read {
        As::Text => Cell::new(Kind::Text, json.text()?),
        As::Number => Cell::new(Kind::Number, json.raw()?),
        As::Integer => Cell::new(Kind::Integer, json.raw()?),
        As::Boolean => Cell::new(Kind::Boolean, json.raw()?),
        As::List => joined(json, Values::text)?,
        As::Codes => each(json, "code")?,
        As::Each(name) => each(json, name)?,
    })
}

fn each<'a>(json: &mut Values<'a>, name: &'static str) -> Option<Cell<'a>> {
    joined(json, |json| {
        let mut field = [Cell::default()];
        read_object(&[(name, Node::Cell(0, As::Text))], json, &mut field)?;
        field.into_iter().next().map(|field| field.text)
    })
}

/// A list's entries, with semicolons between them.
fn joined<'a>(
    json: &mut Values<'a>,
    entry: impl Fn(&mut Values<'a>) -> Option<Cow<'a, str>>,
) -> Option<Cell<'a>> {
    let mut cell = json.eat("[").then(Cell::default)?;
    while json.has_more() {
        match (cell.kind, entry(json)?) {
            (Kind::Empty, first) => cell = Cell::new(Kind::Text, first),
            (_, next) => cell.text.to_mut().extend(["; ", &next]),
        }
    }
    Some(cell)
}
