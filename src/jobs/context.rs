//! What a step may see and do while it runs.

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

    pub fn read(&self, part: Part, number: u64) -> Result<Lines, JobError> {
        self.store.read_chunk(&self.step.job, part, number)
    }

    /// The chunks of a part that has one for each chunk of input.
    pub fn read_all(&self, part: Part) -> impl Iterator<Item = Result<Lines, JobError>> {
        (0..self.spec.input.chunks).map(move |number| self.read(part, number))
    }

    pub fn writer(&self, part: Part) -> PartWriter<'_> {
        PartWriter { context: self, part, number: 0, lines: Lines::default() }
    }
}

/// Writes a whole part from within one step, in bounded memory.
pub struct PartWriter<'a> {
    context: &'a Context<'a>,
    part: Part,
    number: u64,
    lines: Lines,
}

impl PartWriter<'_> {
    /// Where the next row goes.
    pub fn lines(&mut self) -> Result<&mut Lines, JobError> {
        if self.lines.is_full(OUTPUT_ROWS) {
            self.context.check_wanted()?;
            let full = Chunk::new(self.part, self.number, &std::mem::take(&mut self.lines));
            wait(self.context.store.write_chunk(&self.context.step.job, &full))?;
            self.number += 1;
        }
        Ok(&mut self.lines)
    }

    /// The last chunk, which goes in with the step's completion.
    pub fn finish(self) -> Chunk {
        Chunk::new(self.part, self.number, &self.lines)
    }
}
