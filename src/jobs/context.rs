//! What a step may see and do while it runs.

use std::{
    cell::Cell,
    time::{Duration, Instant},
};

use rayon::prelude::*;
use synthscore_core::scoring::registry::Registry;
use tokio_util::sync::CancellationToken;

use super::{
    JobError,
    lines::Lines,
    record::Step,
    spec::Spec,
    store::{Chunk, JobStore, Part},
};
use crate::{settings::Settings, store::wait};

/// The most rows in a chunk that a step writes.
pub const OUTPUT_ROWS: usize = 2048;
/// A writer compresses this many chunks at once, on all cores.
const HELD_CHUNKS: usize = 8;
/// How often running work asks the store whether it has been cancelled.
const CANCEL_POLL: Duration = Duration::from_millis(200);

pub struct Context<'a> {
    pub store: &'a JobStore,
    pub settings: &'a Settings,
    pub stopping: &'a CancellationToken,
    pub step: &'a Step,
    pub spec: &'a Spec,
    /// Holds the models that the job is pinned to.
    pub registry: Registry,
}

impl Context<'_> {
    /// Fails once the step is no longer wanted. Long steps ask now and then.
    pub fn check_wanted(&self) -> Result<(), JobError> {
        let wanted = wait(self.store.record(&self.step.job))?.wants(self.step);
        if wanted && !self.stopping.is_cancelled() { Ok(()) } else { Err(JobError::Stopped) }
    }

    /// Whether the step is still wanted. It is cheap to call often, from the step's own thread.
    pub fn keep_going(&self) -> impl Fn() -> bool {
        let last_asked = Cell::new(Instant::now());
        move || {
            if last_asked.get().elapsed() < CANCEL_POLL {
                return true;
            }
            last_asked.set(Instant::now());
            !matches!(self.check_wanted(), Err(JobError::Stopped | JobError::NotFound(_)))
        }
    }

    pub fn read(&self, part: Part, number: u64) -> Result<Lines, JobError> {
        self.store.read_chunk(&self.step.job, part, number)
    }

    /// The chunks of a part that has one for each chunk of input.
    pub fn read_all(&self, part: Part) -> impl Iterator<Item = Result<Lines, JobError>> {
        (0..self.spec.input.chunks).map(move |number| self.read(part, number))
    }

    pub fn writer(&self, part: Part) -> PartWriter<'_> {
        PartWriter { context: self, part, number: 0, full: Vec::new(), lines: Lines::default() }
    }
}

/// Writes a whole part from within one step, in bounded memory. A small part goes in with the
/// step's completion, in one transaction.
pub struct PartWriter<'a> {
    context: &'a Context<'a>,
    part: Part,
    /// That of the first chunk in `full`.
    number: u64,
    full: Vec<Lines>,
    lines: Lines,
}

impl PartWriter<'_> {
    /// Where the next row goes.
    pub fn lines(&mut self) -> Result<&mut Lines, JobError> {
        if self.lines.is_full(OUTPUT_ROWS) {
            self.full.push(std::mem::take(&mut self.lines));
        }
        if self.full.len() == HELD_CHUNKS {
            self.context.check_wanted()?;
            for chunk in self.compress() {
                wait(self.context.store.write_chunk(&self.context.step.job, &chunk))?;
            }
        }
        Ok(&mut self.lines)
    }

    fn compress(&mut self) -> Vec<Chunk> {
        let (part, first) = (self.part, self.number);
        self.number += self.full.len() as u64;
        let full = self.full.par_drain(..).enumerate();
        full.map(|(at, lines)| Chunk::new(part, first + at as u64, &lines)).collect()
    }

    /// The last chunks, which go in with the step's completion.
    pub fn finish(mut self) -> Vec<Chunk> {
        self.full.push(std::mem::take(&mut self.lines));
        self.compress()
    }

    /// Writes `rows`, and finishes.
    pub fn write_all(mut self, rows: impl Iterator<Item = String>) -> Result<Vec<Chunk>, JobError> {
        for row in rows {
            self.lines()?.push_line(&row);
        }
        Ok(self.finish())
    }
}
