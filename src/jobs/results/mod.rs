//! Reading a job's rows back: a page at a time, or all of them as a file. Synchronous.

mod columns;
mod export;
mod flatten;

use std::io::Write;

pub(super) use columns::bulk_columns;
pub use export::{Exporter, Format};
pub use flatten::{As, Columns};
use serde::{Deserialize, Serialize};
use synthscore_cage::Structure;
use synthscore_chem::diagnostic::InputError;
use utoipa::ToSchema;

use super::{
    JobError, Jobs,
    job::{JobKind, Status},
    lines::Lines,
    spec::Spec,
    store::{CageFilter, Part},
    wait,
};

const CAGES_A_CHUNK: usize = 512;
/// A page of very wide rows ends early, with a cursor.
const PAGE_BYTES: usize = 64 << 20;

/// One of the tables that a job yields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Listing {
    Results,
    /// A screening's input rows, each with its role or the reason that it was left out.
    Precursors,
    /// The distinct precursors of a screening's results.
    Order,
}

impl Listing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Results => "results",
            Self::Precursors => "precursors",
            Self::Order => "order",
        }
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    Serialize,
    Deserialize,
    ToSchema,
    strum::VariantArray,
    strum::IntoStaticStr,
    strum::EnumMessage,
)]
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

/// A listing that is ready to be read.
pub struct Rows {
    jobs: Jobs,
    id: String,
    pub status: Status,
    spec: Spec,
    listing: Listing,
    source: Source,
}

pub struct Page {
    pub rows: Lines,
    pub next: Option<String>,
}

impl Jobs {
    /// Cages can be read as they finish. Anything else is whole or refused, so that a part is
    /// never taken for the whole.
    pub async fn rows(
        &self,
        id: &str,
        listing: Listing,
        filter: CageFilter,
    ) -> Result<Rows, JobError> {
        let job = self.get(id).await?;
        let spec = self.store.spec(id).await?;
        let ready = match (job.kind, listing) {
            (JobKind::Screening, _) => job.summary.is_some(),
            (JobKind::Cages, Listing::Results) => true,
            (_, Listing::Results) => job.status == Status::Succeeded,
            _ => return Err(JobError::NotFound("listing for this kind of job")),
        };
        let of_cages = listing == Listing::Results && spec.options.cages().is_some();
        if !of_cages && filter != CageFilter::default() {
            return Err(
                InputError::option("Only results with cages can be sorted or filtered.").into()
            );
        }
        if !ready {
            return Err(JobError::NoResults(job.status));
        }
        let source = if of_cages {
            Source::Cages(self.store.cage_numbers(id, &filter, job.kind == JobKind::Cages).await?)
        } else {
            let part = match listing {
                Listing::Results => Part::Results,
                Listing::Precursors => Part::Precursors,
                Listing::Order => Part::Order,
            };
            Source::Chunks(part, self.store.chunk_count(id, part).await?)
        };
        Ok(Rows { jobs: self.clone(), id: job.id, status: job.status, spec, listing, source })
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
        let data = self.store.chunk(id, Part::Structure, row.wrapping_sub(1)).await?;
        let lines = Lines::decompress(&data.ok_or(JobError::NotFound("built cage"))?)?;
        Ok(String::from_utf8_lossy(lines.bytes()).into_owned())
    }
}

impl Rows {
    fn chunk_count(&self) -> u64 {
        match &self.source {
            Source::Chunks(_, count) => *count,
            Source::Cages(numbers) => numbers.len().div_ceil(CAGES_A_CHUNK) as u64,
        }
    }

    fn chunk(&self, number: u64) -> Result<Lines, JobError> {
        let numbers = match &self.source {
            Source::Chunks(part, _) => return self.jobs.read_chunk(&self.id, *part, number),
            Source::Cages(numbers) => {
                numbers.chunks(CAGES_A_CHUNK).nth(number as usize).unwrap_or_default()
            }
        };
        let rows = wait(self.jobs.store.cage_rows(&self.id, numbers))?;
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
        match (format, &self.source) {
            (Format::Sdf, Source::Chunks(..)) => {
                Err(InputError::option("Only results with cages can be SDF."))
            }
            _ => Ok(()),
        }
    }

    pub fn export(&self, format: Format, mut out: impl Write + Send) -> Result<(), JobError> {
        self.check_format(format)?;
        let columns = columns::of_job(&self.spec, self.listing);
        let chunks = (0..self.chunk_count()).map(|number| self.chunk(number));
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
        let molfile = wait(self.jobs.molfile(&self.id, row))?;
        let fields = columns.columns().iter().zip(columns.cells(line)?);
        let fields = fields.map(|(column, cell)| (column.name.as_str(), export::text(&cell)));
        Ok(out.write_all(Structure::sdf_record(&molfile, fields).as_bytes())?)
    }
}
