//! Raised and lowered text in a cell. Without its level, the footnote of TiO₂¹ would be an amount.

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};

const PLAIN: &str = "0123456789+-−–=()abcdefghijklmnoprstuvwxyzIV";
const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴵⱽ";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Level {
    #[default]
    Base,
    Sub,
    Super,
}

/// A cell's text, in runs of one level.
#[derive(Default)]
pub struct Runs {
    runs: Vec<(Level, String)>,
    bytes: usize,
}

impl Runs {
    pub fn push(&mut self, level: Level, text: &str) {
        self.bytes += text.len();
        match self.runs.last_mut() {
            _ if text.is_empty() => {}
            Some((last, run)) if *last == level => run.push_str(text),
            _ => self.runs.push((level, text.to_owned())),
        }
    }

    /// Adds an XML event's text, if it has any.
    pub fn push_xml(&mut self, level: Level, event: &Event) {
        match event {
            Event::Text(text) => self.push(level, &text.xml10_content()),
            Event::CData(text) => self.push(level, &text.xml10_content()),
            Event::GeneralRef(name) => match name.resolve_char_ref() {
                Ok(Some(character)) => self.push(level, character.encode_utf8(&mut [0; 4])),
                _ => self.push(level, resolve_xml_entity(name).unwrap_or("\u{fffd}")),
            },
            _ => {}
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Superscripts become Unicode's. A subscript is an amount, as plain digits are, so it is kept
    /// only where a digit follows it: CuSO₄5H2O.
    pub fn join(self) -> String {
        let mut text = String::new();
        let raised = |plain: char| PLAIN.chars().zip(RAISED.chars()).find(|pair| pair.0 == plain);
        let lowered = |plain: char| plain.to_digit(10).and_then(|n| char::from_u32('₀' as u32 + n));
        let before_digit = |at: usize| match self.runs.get(at + 1) {
            Some((Level::Base, next)) => next.starts_with(|c: char| c.is_ascii_digit()),
            _ => false,
        };
        for (at, (level, run)) in self.runs.iter().enumerate() {
            match level {
                Level::Super if run.chars().any(|c| c.is_alphanumeric() && raised(c).is_none()) => {
                    text.extend(["^{", run, "}"]);
                }
                Level::Super => {
                    text.extend(run.chars().map(|c| raised(c).map_or(c, |pair| pair.1)))
                }
                Level::Sub if before_digit(at) => {
                    text.extend(run.chars().map(|c| lowered(c).unwrap_or(c)));
                }
                _ => text.push_str(run),
            }
        }
        text
    }
}

/// The value of an element's attribute, by its name with any prefix that it is written with.
pub fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let mut attributes = element.attributes();
    let found = attributes.with_checks(false).flatten().find(|found| found.key.0 == name)?;
    Some(quick_xml::escape::unescape(&found.value).ok()?.into_owned())
}
