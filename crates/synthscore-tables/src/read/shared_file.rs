//! One file that several threads read, each from a place of its own.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

pub struct SharedFile(BufReader<Place>);

#[derive(Clone)]
struct Place {
    file: Arc<Mutex<File>>,
    allowance: Arc<AtomicU64>,
    at: u64,
    length: u64,
}

impl SharedFile {
    /// Reading fails once it has used up `allowance`, in bytes.
    pub fn new(file: File, allowance: Arc<AtomicU64>) -> io::Result<Self> {
        let length = file.metadata()?.len();
        Ok(Self(BufReader::new(Place { file: Arc::new(file.into()), allowance, at: 0, length })))
    }
}

impl Clone for SharedFile {
    fn clone(&self) -> Self {
        let place = self.0.get_ref();
        Self(BufReader::new(Place { at: place.at - self.0.buffer().len() as u64, ..place.clone() }))
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for SharedFile {
    /// Keeps the buffer where it can, since the next member of an archive is mostly in it.
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let here = self.0.stream_position()?;
        let there = self.0.get_ref().target(to, here)?;
        self.0.seek_relative(there.wrapping_sub(here) as i64)?;
        Ok(there)
    }
}

impl Place {
    fn target(&self, to: SeekFrom, here: u64) -> io::Result<u64> {
        let there = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::End(step) => self.length.checked_add_signed(step),
            SeekFrom::Current(step) => here.checked_add_signed(step),
        };
        there.filter(|&at| at < 1 << 62).ok_or_else(|| io::ErrorKind::InvalidInput.into())
    }
}

impl Read for Place {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.at))?;
        let read = file.read(buffer)?;
        self.at += read as u64;
        let left = self.allowance.load(Relaxed).saturating_sub(read as u64);
        self.allowance.store(left, Relaxed);
        if left == 0 { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(read) }
    }
}

impl Seek for Place {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.at = self.target(to, self.at)?;
        Ok(self.at)
    }
}
