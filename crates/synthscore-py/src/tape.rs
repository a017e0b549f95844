//! Answers as Python objects, with the very names and values of their JSON.
//!
//! A worker records an answer on a [`Tape`], without the GIL and without spelling its numbers. A
//! [`Builder`] then only has to allocate the objects.

use std::io;

use pyo3::{
    IntoPyObjectExt,
    prelude::*,
    types::{PyDict, PyFloat, PyList, PyString},
};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::ser::{CharEscape, Formatter};

#[derive(Clone, Copy)]
enum Token {
    None,
    Bool(bool),
    Integer(i64),
    Unsigned(u64),
    Float(f64),
    /// The next so many bytes of the tape's text.
    Text(usize),
    /// Likewise, a value that is JSON already.
    Json(usize),
    List,
    Dict,
    End,
}

#[derive(Default)]
pub struct Tape {
    tokens: Vec<Token>,
    text: String,
    /// Where the open string starts, if one is open.
    string: Option<usize>,
}

impl Tape {
    pub fn of(value: &impl Serialize) -> Self {
        let mut tape = Self::default();
        tape.record(value);
        tape
    }

    pub fn record(&mut self, value: &impl Serialize) {
        let mut serializer = serde_json::Serializer::with_formatter(io::sink(), self);
        value.serialize(&mut serializer).expect("our answers have only string keys");
    }

    #[inline]
    fn push(&mut self, token: Token) -> io::Result<()> {
        // A number that is a key comes inside a string.
        match (self.string, token) {
            (Some(_), Token::Integer(key)) => self.text += &key.to_string(),
            (Some(_), Token::Unsigned(key)) => self.text += &key.to_string(),
            _ => self.tokens.push(token),
        }
        Ok(())
    }
}

macro_rules! tokens {
    ($($method:ident($($value:ident: $type:ty)?) => $token:expr;)*) => {$(
        #[inline]
        fn $method<W: ?Sized + io::Write>(&mut self, _: &mut W $(, $value: $type)?) -> io::Result<()> {
            self.push($token)
        }
    )*};
}

impl Formatter for &mut Tape {
    tokens! {
        write_null() => Token::None;
        write_bool(value: bool) => Token::Bool(value);
        write_i8(value: i8) => Token::Integer(value.into());
        write_i16(value: i16) => Token::Integer(value.into());
        write_i32(value: i32) => Token::Integer(value.into());
        write_i64(value: i64) => Token::Integer(value);
        write_u8(value: u8) => Token::Integer(value.into());
        write_u16(value: u16) => Token::Integer(value.into());
        write_u32(value: u32) => Token::Integer(value.into());
        write_u64(value: u64) => Token::Unsigned(value);
        write_i128(value: i128) => Token::Float(value as f64);
        write_u128(value: u128) => Token::Float(value as f64);
        write_f64(value: f64) => Token::Float(value);
        // By way of its digits, so that 0.1 stays 0.1.
        write_f32(value: f32) => Token::Float(zmij::Buffer::new().format(value).parse().unwrap_or(value.into()));
        begin_array() => Token::List;
        end_array() => Token::End;
        begin_object() => Token::Dict;
        end_object() => Token::End;
    }

    #[inline]
    fn begin_string<W: ?Sized + io::Write>(&mut self, _: &mut W) -> io::Result<()> {
        self.string = Some(self.text.len());
        Ok(())
    }

    #[inline]
    fn write_string_fragment<W: ?Sized + io::Write>(
        &mut self,
        _: &mut W,
        part: &str,
    ) -> io::Result<()> {
        self.text.push_str(part);
        Ok(())
    }

    fn write_char_escape<W: ?Sized + io::Write>(
        &mut self,
        _: &mut W,
        escape: CharEscape,
    ) -> io::Result<()> {
        self.text.push(match escape {
            CharEscape::Quote => '"',
            CharEscape::ReverseSolidus => '\\',
            CharEscape::Solidus => '/',
            CharEscape::Backspace => '\u{8}',
            CharEscape::FormFeed => '\u{c}',
            CharEscape::LineFeed => '\n',
            CharEscape::CarriageReturn => '\r',
            CharEscape::Tab => '\t',
            CharEscape::AsciiControl(byte) => byte.into(),
        });
        Ok(())
    }

    #[inline]
    fn end_string<W: ?Sized + io::Write>(&mut self, _: &mut W) -> io::Result<()> {
        let length = self.text.len() - self.string.take().unwrap_or_default();
        self.push(Token::Text(length))
    }

    fn write_raw_fragment<W: ?Sized + io::Write>(
        &mut self,
        _: &mut W,
        json: &str,
    ) -> io::Result<()> {
        // Python's own parser is slower, but holds an id of any size exactly.
        match json
            .starts_with(['{', '[', '"'])
            .then(|| serde_json::from_str::<serde_json::Value>(json))
        {
            Some(Ok(value)) => self.record(&value),
            _ => {
                self.text.push_str(json);
                self.tokens.push(Token::Json(json.len()));
            }
        }
        Ok(())
    }
}

pub struct Builder<'py> {
    py: Python<'py>,
    /// One string for each key, whose hash Python then works out once.
    keys: FxHashMap<Box<str>, Bound<'py, PyString>>,
}

struct Replay<'a> {
    tokens: std::slice::Iter<'a, Token>,
    text: &'a str,
}

impl<'a> Replay<'a> {
    fn new(tape: &'a Tape) -> Self {
        Self { tokens: tape.tokens.iter(), text: &tape.text }
    }

    fn text(&mut self, length: usize) -> &'a str {
        let text;
        (text, self.text) = self.text.split_at(length);
        text
    }
}

/// New rows hold no garbage, and looking for some would take longer than making them.
fn without_collection<T>(_: Python, build: impl FnOnce() -> T) -> T {
    // SAFETY: both calls need only the GIL, which is held.
    let was_enabled = unsafe { pyo3::ffi::PyGC_Disable() } == 1;
    let built = build();
    if was_enabled {
        unsafe { pyo3::ffi::PyGC_Enable() };
    }
    built
}

impl<'py> Builder<'py> {
    pub fn new(py: Python<'py>) -> Self {
        Self { py, keys: FxHashMap::default() }
    }

    pub fn one(&mut self, tape: &Tape) -> PyResult<Bound<'py, PyAny>> {
        let value = without_collection(self.py, || self.next(&mut Replay::new(tape)))?;
        Ok(value.unwrap_or_else(|| self.py.None().into_bound(self.py)))
    }

    /// Adds each value on the tape to `list`.
    pub fn append(&mut self, tape: &Tape, list: &Bound<'py, PyList>) -> PyResult<()> {
        without_collection(self.py, || self.fill(&mut Replay::new(tape), list))
    }

    fn fill(&mut self, replay: &mut Replay, list: &Bound<'py, PyList>) -> PyResult<()> {
        while let Some(value) = self.next(replay)? {
            list.append(value)?;
        }
        Ok(())
    }

    /// `None` at the end of a list, a dict or the tape.
    fn next(&mut self, replay: &mut Replay) -> PyResult<Option<Bound<'py, PyAny>>> {
        let py = self.py;
        Ok(Some(match replay.tokens.next().copied().unwrap_or(Token::End) {
            Token::End => return Ok(None),
            Token::None => py.None().into_bound(py),
            Token::Bool(value) => value.into_bound_py_any(py)?,
            Token::Integer(value) => value.into_bound_py_any(py)?,
            Token::Unsigned(value) => value.into_bound_py_any(py)?,
            Token::Float(value) => PyFloat::new(py, value).into_any(),
            Token::Text(length) => PyString::new(py, replay.text(length)).into_any(),
            Token::Json(length) => {
                py.import("json")?.call_method1("loads", (replay.text(length),))?
            }
            Token::List => {
                let list = PyList::empty(py);
                self.fill(replay, &list)?;
                list.into_any()
            }
            Token::Dict => {
                let dict = PyDict::new(py);
                while let Some(&Token::Text(length)) = replay.tokens.next() {
                    let (key, value) = (replay.text(length), self.next(replay)?);
                    match self.keys.get(key) {
                        Some(key) => dict.set_item(key, value)?,
                        None => {
                            let interned = PyString::intern(py, key);
                            dict.set_item(&interned, value)?;
                            self.keys.insert(key.into(), interned);
                        }
                    }
                }
                dict.into_any()
            }
        }))
    }
}
