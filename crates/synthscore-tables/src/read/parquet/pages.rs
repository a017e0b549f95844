//! A Parquet file's pages, inflated within the limits.
//!
//! The library allocates whatever size a page states, and inflates some codecs without any bound.
//! So it is told that the pages are not compressed, and they are inflated here.

use std::fs::File;
use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use lz4_flex::block::DecompressError;
use parquet::basic::Compression;
use parquet::bloom_filter::Sbbf;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{Length, RowGroupReader};
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;

use crate::read::{too_large, too_large_to_hold};

/// The limit on what is in memory at once: each column's dictionary and one of its pages.
const MAX_HELD: u64 = 512 << 20;
/// What the library holds for each entry of a dictionary, besides its bytes.
const ENTRY_BYTES: u64 = 32;

/// What one pass through the file has inflated.
pub struct Budget {
    max_bytes: u64,
    total: AtomicU64,
    held: AtomicU64,
}

impl Budget {
    pub fn new(max_bytes: u64) -> Self {
        Self { max_bytes, total: 0.into(), held: 0.into() }
    }

    fn left(&self) -> u64 {
        let held = MAX_HELD.saturating_sub(self.held.load(Relaxed));
        held.min(self.max_bytes.saturating_sub(self.total.load(Relaxed)))
    }

    fn spend(&self, total: u64, held: u64) -> Result<()> {
        let error = if self.total.fetch_add(total, Relaxed) + total > self.max_bytes {
            too_large(self.max_bytes)
        } else if self.held.fetch_add(held, Relaxed) + held > MAX_HELD {
            too_large_to_hold("one page of each of the Parquet file's columns", MAX_HELD)
        } else {
            return Ok(());
        };
        Err(ParquetError::External(error.into()))
    }
}

pub struct Group<'a> {
    pub file: &'a Arc<File>,
    pub metadata: &'a RowGroupMetaData,
    pub budget: &'a Arc<Budget>,
}

impl RowGroupReader for Group<'_> {
    fn metadata(&self) -> &RowGroupMetaData {
        self.metadata
    }

    fn num_columns(&self) -> usize {
        self.metadata.num_columns()
    }

    fn get_column_page_reader(&self, at: usize) -> Result<Box<dyn PageReader>> {
        let column = self.metadata.column(at);
        let (start, length) = column.byte_range();
        if start.saturating_add(length) > self.file.len() {
            return Err(ParquetError::EOF("a column runs past the end of the file".into()));
        }
        let raw =
            column.clone().into_builder().set_compression(Compression::UNCOMPRESSED).build()?;
        let rows = self.metadata.num_rows().try_into()?;
        let packed = SerializedPageReader::new(self.file.clone(), &raw, rows, None)?;
        let (codec, budget) = (column.compression(), self.budget.clone());
        Ok(Box::new(Pages { packed, codec, budget, dictionary: 0, page: 0 }))
    }

    fn get_column_bloom_filter(&self, _: usize) -> Option<&Sbbf> {
        None
    }

    fn get_row_iter(&self, projection: Option<Type>) -> Result<RowIter<'_>> {
        RowIter::from_row_group(projection, self)
    }
}

struct Pages {
    packed: SerializedPageReader<File>,
    codec: Compression,
    budget: Arc<Budget>,
    /// This column's share of what is held.
    dictionary: u64,
    page: u64,
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(mut page) = self.packed.get_next_page()? else { return Ok(None) };
        let (is_dictionary, values) = (page.is_dictionary_page(), u64::from(page.num_values()));
        self.budget.held.fetch_sub(std::mem::take(&mut self.page), Relaxed);
        // The levels at the start of a page of the second version are never compressed.
        let (bytes, plain) = match &mut page {
            Page::DataPageV2 { buf, is_compressed: false, .. } => (buf, usize::MAX),
            Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
                (buf, *def_levels_byte_len as usize + *rep_levels_byte_len as usize)
            }
            Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => (buf, 0),
        };
        if self.codec != Compression::UNCOMPRESSED && plain < bytes.len() {
            let (mut inflated, most) = (bytes[..plain].to_vec(), self.budget.left() as usize);
            if !inflate(self.codec, &bytes[plain..], most, &mut inflated)? {
                self.budget.spend(most as u64 + 1, most as u64 + 1)?;
            }
            *bytes = inflated.into();
        }
        let size = bytes.len() as u64;
        let held = size + if is_dictionary { ENTRY_BYTES * values } else { 0 };
        self.budget.spend(size.max(values), held)?;
        *if is_dictionary { &mut self.dictionary } else { &mut self.page } += held;
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.packed.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.packed.skip_next_page()
    }
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        self.budget.held.fetch_sub(self.dictionary + self.page, Relaxed);
    }
}

fn broken(cause: impl ToString) -> ParquetError {
    ParquetError::General(cause.to_string())
}

/// Adds to `out`. Gives `false` if that would be more than `most` bytes.
fn inflate(codec: Compression, mut packed: &[u8], most: usize, out: &mut Vec<u8>) -> Result<bool> {
    let (start, end) = (out.len(), out.len() + most);
    let mut read_all = |stream: &mut dyn Read| {
        stream.take((end + 1).saturating_sub(out.len()) as u64).read_to_end(out)?;
        Ok(out.len() <= end)
    };
    match codec {
        Compression::GZIP(_) => read_all(&mut flate2::read::MultiGzDecoder::new(packed)),
        Compression::BROTLI(_) => {
            read_all(&mut brotli_decompressor::Decompressor::new(packed, 4096))
        }
        Compression::ZSTD(_) => {
            while !packed.is_empty() {
                let frame = ruzstd::decoding::StreamingDecoder::new(&mut packed);
                if !read_all(&mut frame.map_err(broken)?)? {
                    return Ok(false);
                }
            }
            Ok(true)
        }
        Compression::SNAPPY => {
            let size = snap::raw::decompress_len(packed)?;
            if size <= most {
                out.resize(start + size, 0);
                snap::raw::Decoder::new().decompress(packed, &mut out[start..])?;
            }
            Ok(size <= most)
        }
        // Spark's LZ4 is Hadoop's: blocks that each follow their two sizes. Other writers' is a bare
        // block, whose first four bits count its first literals and so are not 0.
        Compression::LZ4 if packed.len() > 8 && packed[0] < 0x10 => {
            while let Some((&[.., a, b, c, d], rest)) = packed.split_first_chunk::<8>() {
                let block;
                (block, packed) = (rest
                    .split_at_checked(u32::from_be_bytes([a, b, c, d]) as usize))
                .ok_or_else(|| broken("an LZ4 block is cut off"))?;
                if !inflate(Compression::LZ4_RAW, block, end - out.len(), out)? {
                    return Ok(false);
                }
            }
            Ok(true)
        }
        Compression::LZ4 | Compression::LZ4_RAW => {
            // A bare block does not say how large it is.
            let mut size = 4 * packed.len();
            loop {
                out.resize(start + size.min(most), 0);
                match lz4_flex::block::decompress_into(packed, &mut out[start..]) {
                    Err(DecompressError::OutputTooSmall { .. }) if size >= most => {
                        return Ok(false);
                    }
                    Err(DecompressError::OutputTooSmall { .. }) => size = 2 * size + 64,
                    inflated => {
                        out.truncate(start + inflated.map_err(broken)?);
                        return Ok(true);
                    }
                }
            }
        }
        other => Err(broken(format!("its codec is {other}: use Snappy or zstd"))),
    }
}

#[test]
fn lz4_is_read_bare_or_in_hadoop_s_blocks() {
    let text = b"MgO GaN ".repeat(500);
    let block = lz4_flex::block::compress(&text);
    let sizes = [text.len(), block.len()].map(|size| (size as u32).to_be_bytes());
    let framed = [sizes.as_flattened(), &block].concat().repeat(2);
    for (packed, expected) in [(block, text.clone()), (framed, text.repeat(2))] {
        let mut out = Vec::new();
        assert!(inflate(Compression::LZ4, &packed, expected.len(), &mut out).unwrap());
        assert_eq!(out, expected);
        assert!(!inflate(Compression::LZ4, &packed, expected.len() - 1, &mut Vec::new()).unwrap());
    }
}
