//! Reads labelled pairs: the MPScore authors' logs, or the results of a lab's own cage jobs.

use std::{fs::File, path::Path};

use anyhow::{Context, anyhow};
use synthscore_cage::{Label, Topology};
use synthscore_chem::molecule::Molecule;
use synthscore_tables::{ReadOptions, Row, Subject, TableReader, parse_number};

use crate::scoring::{
    scorer::choice_named,
    surrogate::{Features, Pair},
};

const MAX_BYTES: u64 = 1 << 30;

#[derive(Clone)]
pub struct Example {
    amine: Features,
    aldehyde: Features,
    /// Of the amine and the aldehyde. Stereoisomers share them.
    pub hashes: [u64; 2],
    pub label: Label,
    pub cavity: Option<f64>,
}

impl Example {
    pub fn pair(&self) -> Pair<'_> {
        Pair { amine: &self.amine, aldehyde: &self.aldehyde }
    }
}

/// The Tri4Di6 cages of diamines and trialdehydes in a table. Other rows are passed over.
pub fn read(path: &Path) -> anyhow::Result<Vec<Example>> {
    let open = |column: &str| {
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let options = ReadOptions::new(Subject::Smiles, MAX_BYTES);
        let options = ReadOptions { column: Some(column.into()), ..options };
        anyhow::Ok(TableReader::open(file, &options)?)
    };
    let mut table = open("aldehyde_smiles").or_else(|error| open("aldehyde").or(Err(error)))?;
    let columns = table.layout().columns.clone();
    let find = |names: [&str; 2]| {
        let is_named = |name: &str, column: &str| column.trim().eq_ignore_ascii_case(name);
        let found = names.iter().find_map(|name| columns.iter().position(|c| is_named(name, c)));
        found.ok_or_else(|| anyhow!("there is no column `{}` or `{}`", names[0], names[1]))
    };
    let (aldehyde, amine) = (table.layout().input, find(["amine_smiles", "amine"])?);
    let label = find(["cage_label", "label"])?;
    let cavity = find(["cage_cavity_diameter", "pore_diameter"])?;
    let topology = find(["cage_topology", "topology"]).ok();

    let example = |row: &Row| {
        let block = |column: usize, groups: u8| {
            let molecule = Molecule::parse(&row.cells[column]).ok()?;
            let features = [false, true].into_iter().map(|all| Features::new(&molecule, all));
            Some((features.into_iter().find(|it| it.groups == groups)?, molecule.graph_hash()))
        };
        let named = topology.and_then(|at| row.cells[at].parse::<Topology>().ok());
        (named.unwrap_or_default() == Topology::Tri4Di6).then_some(())?;
        let (amine, aldehyde) = (block(amine, 2)?, block(aldehyde, 3)?);
        Some(Example {
            amine: amine.0,
            aldehyde: aldehyde.0,
            hashes: [amine.1, aldehyde.1],
            label: choice_named(&row.cells[label].trim().to_lowercase())?,
            cavity: parse_number(&row.cells[cavity]).filter(|cavity| cavity.is_finite()),
        })
    };
    let (mut row, mut examples) = (Row::default(), Vec::new());
    while table.read_row(&mut row)? {
        examples.extend(row.error.is_none().then(|| example(&row)).flatten());
    }
    Ok(examples)
}
