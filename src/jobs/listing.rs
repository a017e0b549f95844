//! Reading a job's rows back: a page at a time, or all of them as a file. Synchronous.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use synthscore_cage::Structure;
use synthscore_chem::diagnostic::InputError;
use utoipa::ToSchema;

use super::{
    JobError,
    derived::{self, Weighing},
    job::Status,
    kinds::{self, Listing, Stored, Table},
    lines::Lines,
    results::{self, Columns, Exporter, Format},
    store::{CageFilter, JobStore, Part},
};
use crate::store::wait;

const CAGES_A_CHUNK: usize = 512;
/// A page of very wide rows ends early, with a cursor.
const PAGE_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
#[derive(strum::VariantArray, strum::IntoStaticStr, strum::EnumMessage)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum StructureFormat {
    #[default]
    Mol,
    Sdf,
    Xyz,
}

enum Source {
    Chunks(Part, u64),
    /// The numbers of the cages, in order.
    Cages(Vec<u64>),
}

/// What is made of the source's rows.
enum Derived {
    /// Their order list, as one chunk, from that of all the results in this many chunks.
    Order(u64),
    WeighOut(Weighing),
}

/// A listing that is ready to be read.
pub struct Rows {
    store: JobStore,
    id: String,
    pub status: Status,
    columns: Columns,
    source: Source,
    derived: Option<Derived>,
}

pub struct Page {
    pub rows: Lines,
    pub next: Option<String>,
}

impl JobStore {
    /// Cages can be read as they finish. Anything else is whole or refused, so that a part is
    /// never taken for the whole.
    pub async fn rows(
        &self,
        id: &str,
        listing: Listing,
        filter: CageFilter,
    ) -> Result<Rows, JobError> {
        let job = self.get(id).await?;
        let spec = self.spec(id).await?;
        let options = kinds::of(&spec)?.1;
        let table = |listing| {
            let table = options.table(listing, &job, &spec);
            table.ok_or(JobError::NotFound("listing for this kind of job"))
        };
        let Table { mut rows, ready, mut columns } = table(listing)?;
        let (is_filtered, mut derived) = (filter != CageFilter::default(), None);
        if is_filtered && listing == Listing::Order {
            rows = table(Listing::Results)?.rows;
            let chunks = self.chunk_count(id, Part::Order).await?;
            derived = Some(Derived::Order(chunks));
        }
        if matches!(rows, Stored::Chunks(_)) && is_filtered {
            return Err(
                InputError::option("Only results with cages can be sorted or filtered.").into()
            );
        }
        if !ready {
            return Err(JobError::NoResults(job.status));
        }
        if let Listing::WeighOut(millimoles) = listing {
            derived = Some(Derived::WeighOut(Weighing::new(&job, millimoles)?));
            columns = Weighing::columns();
        } else if let Some(model) = &job.model {
            columns.add_constant("model", &model.id);
        }
        let source = match rows {
            Stored::Chunks(part) => Source::Chunks(part, self.chunk_count(id, part).await?),
            Stored::Cages { numbers, finished_only } => {
                Source::Cages(self.cage_numbers(id, numbers, &filter, finished_only).await?)
            }
        };
        // A deletion hides the job before it removes any row, so if it is still there, all were counted.
        self.record(id).await?;
        Ok(Rows { store: self.clone(), id: job.id, status: job.status, columns, source, derived })
    }

    /// The structure of the cage in row `row`, from 1.
    pub async fn structure(
        &self,
        id: &str,
        row: u64,
        format: StructureFormat,
    ) -> Result<String, JobError> {
        let molfile = self.molfile(id, row).await?;
        Ok(match format {
            StructureFormat::Mol => molfile,
            StructureFormat::Sdf => Structure::sdf_record(&molfile, []),
            StructureFormat::Xyz => {
                Structure::read(molfile.as_bytes())?.to_xyz(&format!("cage {row}"))
            }
        })
    }

    async fn molfile(&self, id: &str, row: u64) -> Result<String, JobError> {
        let data = self.chunk(id, Part::Structure, row.wrapping_sub(1)).await?;
        let lines = Lines::decompress(&data.ok_or(JobError::NotFound("built cage"))?)?;
        Ok(String::from_utf8_lossy(lines.bytes()).into_owned())
    }
}

impl Rows {
    fn chunk_count(&self) -> u64 {
        if matches!(self.derived, Some(Derived::Order(..))) { 1 } else { self.source_chunks() }
    }

    fn chunk(&self, number: u64) -> Result<Lines, JobError> {
        match self.derived {
            None => self.source_chunk(number),
            Some(Derived::WeighOut(weighing)) => weighing.of(&self.source_chunk(number)?),
            Some(Derived::Order(chunks)) => derived::order_of(
                (0..self.source_chunks()).map(|number| self.source_chunk(number)),
                (0..chunks).map(|number| self.store.read_chunk(&self.id, Part::Order, number)),
            ),
        }
    }

    fn source_chunks(&self) -> u64 {
        match &self.source {
            Source::Chunks(_, count) => *count,
            Source::Cages(numbers) => numbers.len().div_ceil(CAGES_A_CHUNK) as u64,
        }
    }

    fn source_chunk(&self, number: u64) -> Result<Lines, JobError> {
        let numbers = match &self.source {
            Source::Chunks(part, _) => return self.store.read_chunk(&self.id, *part, number),
            Source::Cages(numbers) => {
                numbers.chunks(CAGES_A_CHUNK).nth(number as usize).unwrap_or_default()
            }
        };
        let rows = wait(self.store.cage_rows(&self.id, numbers))?;
        let mut lines = Lines::default();
        for (pair, outcome) in rows {
            match outcome {
                Some(outcome) => lines.push_joined(&pair, &outcome),
                None => lines.push_line(&pair),
            }
        }
        Ok(lines)
    }

    /// A cursor is a chunk's number and a row within it.
    pub fn page(&self, cursor: Option<&str>, limit: usize) -> Result<Page, JobError> {
        let parse = |cursor: &str| {
            let (chunk, row) = cursor.split_once('-')?;
            Some((chunk.parse::<u64>().ok()?, row.parse::<usize>().ok()?))
        };
        let (first, mut skip) = cursor
            .map_or(Some((0, 0)), parse)
            .ok_or_else(|| InputError::option("`cursor` takes the `next` of an earlier page."))?;
        let mut rows = Lines::default();
        for number in first..self.chunk_count() {
            for (at, line) in self.chunk(number)?.iter().enumerate().skip(std::mem::take(&mut skip))
            {
                if rows.rows() == limit || rows.bytes().len() > PAGE_BYTES {
                    return Ok(Page { rows, next: Some(format!("{number}-{at}")) });
                }
                rows.push_line(line);
            }
        }
        Ok(Page { rows, next: None })
    }

    pub fn check_format(&self, format: Format) -> Result<(), InputError> {
        match (format, &self.source, &self.derived) {
            (Format::Sdf, Source::Chunks(..), _) | (Format::Sdf, _, Some(_)) => {
                Err(InputError::option("Only results with cages can be SDF."))
            }
            _ => Ok(()),
        }
    }

    /// Some formats write nothing until their end, so `check_wanted` is asked at each chunk.
    pub fn export(
        mut self,
        format: Format,
        mut out: impl Write + Send,
        check_wanted: impl Fn() -> io::Result<()>,
    ) -> Result<(), JobError> {
        self.check_format(format)?;
        let columns = std::mem::replace(&mut self.columns, Columns::new(&[]));
        let chunks = (0..self.chunk_count()).map(|number| {
            check_wanted()?;
            self.chunk(number)
        });
        if format == Format::Sdf {
            for lines in chunks {
                lines?
                    .iter()
                    .try_for_each(|line| self.write_sdf_record(&columns, line, &mut out))?;
            }
            return Ok(out.flush()?);
        }
        let mut exporter = Exporter::new(format, columns, out)?;
        for lines in chunks {
            exporter.write(&lines?)?;
        }
        Ok(exporter.finish()?)
    }

    fn write_sdf_record(
        &self,
        columns: &Columns,
        line: &str,
        out: &mut impl Write,
    ) -> Result<(), JobError> {
        #[derive(Deserialize)]
        struct Numbered {
            #[serde(alias = "rank")]
            row: u64,
            cage: Option<serde::de::IgnoredAny>,
        }
        let Numbered { row, cage: Some(_) } = serde_json::from_str(line)? else { return Ok(()) };
        let molfile = wait(self.store.molfile(&self.id, row))?;
        let fields = columns.columns().iter().zip(columns.cells(line)?);
        let fields = fields.map(|(column, cell)| (column.name.as_str(), results::text(&cell)));
        Ok(out.write_all(Structure::sdf_record(&molfile, fields).as_bytes())?)
    }
}
