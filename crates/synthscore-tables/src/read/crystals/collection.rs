//! A zip file of crystal files. Small ones are read several at a time, and large ones as they go.

use std::collections::VecDeque;
use std::io::Read;
use std::ops::Range;

use rayon::prelude::*;
use synthscore_chem::crystal::{Crystal, Format};
use synthscore_chem::diagnostic::{InputCode, InputError, Warning};

use super::members::{decoded, head, is_ignored, may_be_a_table, unpacked};
use super::{Structures, failed, fill, is_crystal_file};
use crate::read::archive::{self, Archive};
use crate::read::lines::{CHUNK, Lines};
use crate::read::source::{Content, Source};
use crate::read::{ReadOptions, Records, Subject, TableReader, listed, too_large, unreadable};
use crate::row::Row;

/// The files that are read together, and the most bytes and structures that each may then have.
const BATCH: usize = 256;
const SMALL_BYTES: usize = 1 << 20;
const SMALL_ROWS: usize = 128;
/// How many files are looked into, if none is named like a crystal file.
const SNIFFED: usize = 64;
const NAMED_IN_WARNING: usize = 13;

pub struct Collection {
    archive: Archive,
    unread: Range<usize>,
    waiting: VecDeque<(String, Member)>,
    current: Option<(String, Box<dyn Iterator<Item = Crystal> + Send>)>,
    rows: u64,
    expanded: u64,
    max_bytes: u64,
    /// The first files that hold no structure, and how many do not.
    skipped: Vec<String>,
    skipped_count: usize,
}

enum Member {
    Read(Vec<Crystal>),
    /// To be read as it goes: the file with this number.
    Large(usize),
    Other,
}

impl Collection {
    pub fn is_in(archive: &mut Archive) -> bool {
        let is_wanted = |&at: &usize| !is_ignored(&archive::name(archive, at));
        let wanted: Vec<_> = (0..archive.len()).filter(is_wanted).collect();
        wanted.iter().any(|&at| Format::named(&archive::name(archive, at)).is_some())
            || wanted.iter().take(SNIFFED).any(|&at| {
                let head = archive.by_index(at).ok().and_then(|member| head(member).ok());
                // A zipped table on its own keeps its columns.
                head.is_some_and(|head| match wanted.len() {
                    1 => is_crystal_file(&head),
                    _ => Format::of(&head).is_some() || may_be_a_table(&head),
                })
            })
    }

    pub fn open(archive: Archive, max_bytes: u64) -> Result<Self, InputError> {
        let sizes = (0..archive.len()).filter_map(|at| {
            Format::named(&archive::name(&archive, at))?;
            Some(archive.by_index_data(at).ok()?.size())
        });
        if sizes.fold(0, u64::saturating_add) > max_bytes {
            return Err(too_large(max_bytes));
        }
        Ok(Self {
            unread: 0..archive.len(),
            archive,
            waiting: VecDeque::new(),
            current: None,
            rows: 0,
            expanded: 0,
            max_bytes,
            skipped: Vec::new(),
            skipped_count: 0,
        })
    }

    /// A header's size can be false, and a gzipped file expands again.
    fn count_bytes(&mut self, bytes: u64) -> Result<(), InputError> {
        self.expanded += bytes;
        if self.expanded > self.max_bytes { Err(too_large(self.max_bytes)) } else { Ok(()) }
    }

    fn read_batch(&mut self) -> Result<(), InputError> {
        let batch: Vec<_> = self.unread.by_ref().take(BATCH).collect();
        let read = |archive: &mut Archive, at| {
            let name = archive::name(archive, at);
            let mut bytes = 0;
            let member =
                (!is_ignored(&name)).then(|| read_small(archive, at, &name, &mut bytes))?;
            Some((name, member.unwrap_or_else(|error| Member::Read(vec![failed(error)])), bytes))
        };
        let members = batch.into_par_iter().map_init(|| self.archive.clone(), read);
        for (name, member, bytes) in members.flatten_iter().collect::<Vec<_>>() {
            self.count_bytes(bytes as u64)?;
            self.waiting.push_back((name, member));
        }
        Ok(())
    }

    /// `None` if the file holds no structures after all.
    fn open_large(
        &mut self,
        at: usize,
        name: &str,
    ) -> Result<Option<Box<dyn Iterator<Item = Crystal> + Send>>, InputError> {
        let left = self.max_bytes - self.expanded;
        let mut counted = 0;
        let member = self.archive.by_index(at).map_err(unreadable)?;
        let bytes = Counting(unpacked(member).map_err(unreadable)?, &mut counted);
        let file = archive::spool(bytes, left, unreadable);
        self.count_bytes(counted)?;
        // It may not expand once more.
        let (file, options) = (file?, ReadOptions::new(Subject::Formula, counted));
        let copy = file.try_clone().map_err(unreadable)?;
        let Content::Text(source) = Source::open(copy, &options)? else { return Ok(None) };
        if let Some(structures) = Structures::open(source.lines()?, name)? {
            return Ok(Some(Box::new(structures)));
        }
        Ok(TableReader::open(file, &options).ok().map(|table| Box::new(rows_of(table)) as _))
    }

    fn skip(&mut self, name: String) {
        self.skipped.extend((self.skipped_count < NAMED_IN_WARNING).then_some(name));
        self.skipped_count += 1;
    }
}

impl Records for Collection {
    fn next(&mut self, row: &mut Row) -> Result<bool, InputError> {
        loop {
            if let Some((name, structures)) = &mut self.current
                && let Some(crystal) = structures.next()
            {
                self.rows += 1;
                fill(row, self.rows, name, crystal);
                return Ok(true);
            }
            self.current = None;
            match self.waiting.pop_front() {
                None if self.unread.is_empty() => return Ok(false),
                None => self.read_batch()?,
                Some((name, Member::Other)) => self.skip(name),
                Some((name, Member::Read(all))) => {
                    self.current = Some((name, Box::new(all.into_iter())));
                }
                Some((name, Member::Large(at))) => match self.open_large(at, &name) {
                    Ok(Some(structures)) => self.current = Some((name, structures)),
                    Ok(None) => self.skip(name),
                    Err(_) if self.expanded > self.max_bytes => {
                        return Err(too_large(self.max_bytes));
                    }
                    Err(error) => {
                        self.waiting.push_front((name, Member::Read(vec![failed(error)])))
                    }
                },
            }
        }
    }

    fn warnings(&self) -> Vec<Warning> {
        let names = listed(self.skipped.iter().map(String::as_str));
        let detail = format!("left out as no crystal files ({}): {names}", self.skipped_count);
        Vec::from_iter((self.skipped_count > 0).then(|| Warning::new("skipped_files", detail)))
    }
}

/// Sets `read` to the number of bytes that it unpacked.
fn read_small(
    archive: &mut Archive,
    at: usize,
    name: &str,
    read: &mut usize,
) -> Result<Member, InputError> {
    let is_named = Format::named(name).is_some();
    let member = match archive.by_index(at) {
        Ok(member) => member,
        Err(cause) if is_named => return Err(unreadable(cause)),
        Err(_) => return Ok(Member::Other),
    };
    // `pack` leaves the cause here for a file that it could not open.
    if member.size() == 0 && !member.comment().is_empty() && is_named {
        return Err(unreadable(member.comment()));
    }
    let mut bytes = Vec::with_capacity((member.size() as usize).min(SMALL_BYTES) + 1);
    let outcome = unpacked(member).and_then(|mut member| {
        member.by_ref().take(CHUNK as u64).read_to_end(&mut bytes)?;
        let is_wanted = |bytes: &[u8]| Format::of(&decoded(bytes.to_vec())).is_some();
        if bytes.len() == CHUNK && (is_named || is_wanted(&bytes)) {
            member.take((SMALL_BYTES - CHUNK) as u64).read_to_end(&mut bytes)?;
        }
        Ok(())
    });
    *read = bytes.len();
    let text = decoded(bytes);
    let is_table = !is_named && may_be_a_table(&text);
    let large = |read: &mut usize| {
        // It is counted when it is unpacked again.
        *read = 0;
        Member::Large(at)
    };
    let Some(structures) = Structures::open(Lines::of(text), name)? else {
        return Ok(if is_table { large(read) } else { Member::Other });
    };
    outcome.map_err(unreadable)?;
    if *read == SMALL_BYTES {
        return Ok(large(read));
    }
    let all: Vec<_> = structures.take(SMALL_ROWS + 1).collect();
    Ok(if all.len() > SMALL_ROWS { large(read) } else { Member::Read(all) })
}

/// The rows of a table among the files, each named by its id or its line.
fn rows_of(mut table: TableReader) -> impl Iterator<Item = Crystal> {
    let (mut row, mut has_failed) = (Row::default(), false);
    std::iter::from_fn(move || {
        match if has_failed { Ok(false) } else { table.read_row(&mut row) } {
            Ok(true) => {}
            Ok(false) => return None,
            Err(error) => {
                has_failed = true;
                return Some(failed(InputError { code: InputCode::InvalidTable, ..error }));
            }
        }
        let layout = table.layout();
        let block = layout.id.map_or_else(|| row.line.to_string(), |at| row.cells[at].to_owned());
        let (formula, warnings) = (row.cells[layout.input].to_owned(), row.warnings.clone());
        let contents = synthscore_chem::crystal::Contents { formula, warnings };
        Some(Crystal { block, contents: row.error.take().map_or(Ok(contents), Err) })
    })
}

struct Counting<'a, R>(R, &'a mut u64);

impl<R: Read> Read for Counting<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer).inspect(|&read| *self.1 += read as u64)
    }
}
