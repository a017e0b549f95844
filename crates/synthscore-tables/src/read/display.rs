//! A workbook cell's text as the spreadsheet shows it, from its number format (ECMA-376, 18.8.31).

use calamine::{DataRef, ExcelDateTime, NumberFormat};

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
/// Excel's own limit on a format code.
const MAX_CODE: usize = 255;

/// A character of a format code.
#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Code(char),
    Literal(char),
}

pub fn text(value: &DataRef, format: Option<&NumberFormat>) -> String {
    let format = format.filter(|format| format.format_code.len() <= MAX_CODE);
    let code = format.map_or("General", |format| &format.format_code);
    match value {
        DataRef::Empty => String::new(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::Bool(flag) => flag.to_string().to_uppercase(),
        DataRef::Error(error) => error.to_string(),
        DataRef::Int(integer) => number(*integer as f64, code),
        DataRef::Float(float) => number(*float, code),
        // From 1900 to 9999; a spreadsheet shows no other date.
        DataRef::DateTime(moment) if !(0.0..2_958_466.0).contains(&moment.as_f64()) => {
            general(moment.as_f64())
        }
        DataRef::DateTime(duration) if duration.is_duration() => {
            let seconds = (duration.as_f64() * 86_400.0).round() as u64;
            format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
        }
        DataRef::DateTime(moment) => match format.and_then(|format| format.format_id) {
            // These follow the reader's locale, which the file does not record.
            None | Some(14 | 27..=36 | 50..=58) => date(moment, "yyyy-mm-dd"),
            Some(22) => date(moment, "yyyy-mm-dd hh:mm"),
            Some(_) if code.contains("ddd") => date(moment, "yyyy-mm-dd"),
            Some(_) => date(moment, code),
        },
    }
}

/// The sections of a code: for positive numbers, negative ones and zero.
fn sections(code: &str) -> Vec<Vec<Mark>> {
    let (mut marks, mut characters) = (Vec::new(), code.chars());
    while let Some(character) = characters.next() {
        match character {
            '"' => marks.extend(characters.by_ref().take_while(|&c| c != '"').map(Mark::Literal)),
            '\\' => marks.extend(characters.next().map(Mark::Literal)),
            // Padding.
            '_' | '*' => drop(characters.next()),
            // A colour, a locale, or a currency as in [$€-407].
            '[' => {
                let inside: String = characters.by_ref().take_while(|&c| c != ']').collect();
                let currency = inside.strip_prefix('$').unwrap_or("").chars();
                marks.extend(currency.take_while(|&c| c != '-').map(Mark::Literal));
            }
            _ => marks.push(Mark::Code(character)),
        }
    }
    marks.split(|&mark| mark == Mark::Code(';')).map(<[Mark]>::to_vec).collect()
}

/// A spreadsheet keeps fifteen digits, so it shows 0.1 + 0.2 as 0.3.
fn general(value: f64) -> String {
    let value =
        if value.fract() == 0.0 { value } else { format!("{value:.14e}").parse().unwrap_or(value) };
    match value == 0.0 || (1e-9..1e21).contains(&value.abs()) {
        true => value.to_string(),
        false => format!("{value:E}"),
    }
}

fn number(value: f64, code: &str) -> String {
    let is_digit = |mark: &Mark| matches!(mark, Mark::Code('0' | '#' | '?'));
    if code == "General" || code.contains("[<") || code.contains("[>") || !value.is_finite() {
        return general(value);
    }
    let sections = sections(code);
    let (marks, sign) = match sections.get(1) {
        Some(negative) if value < 0.0 => (negative, ""),
        _ => (&sections[0], if value < 0.0 { "-" } else { "" }),
    };
    let has = |code| marks.contains(&Mark::Code(code));
    // Fractions, exponents and scaling to thousands are shown in full instead.
    let is_scaled = marks
        .iter()
        .rposition(is_digit)
        .is_none_or(|last| marks[last..].contains(&Mark::Code(',')));
    if is_scaled || has('/') || has('E') || has('e') {
        return general(value);
    }
    let point = marks.iter().position(|&mark| mark == Mark::Code('.')).unwrap_or(marks.len());
    let places = marks[point..].iter().filter(|mark| is_digit(mark)).count();
    // Halves round away from zero, and 2.675 is one although its double lies below.
    let size = value.abs() * if has('%') { 100.0 } else { 1.0 };
    let size = if size.fract() == 0.0 { size } else { size * (1.0 + 2.0 * f64::EPSILON) };
    let digits = format!("{size:.places$}");
    let (whole, decimals) = digits.split_once('.').unwrap_or((&digits, ""));

    // The whole part fills its places from the right, and the first place takes what is left.
    let (mut shown, mut whole) = (Vec::new(), whole.trim_start_matches('0').chars().rev());
    let first = marks[..point].iter().position(is_digit);
    let mut count = 0;
    let mut push_digit = |shown: &mut Vec<char>, digit| {
        shown.extend((has(',') && count > 0 && count % 3 == 0).then_some(','));
        shown.push(digit);
        count += 1;
    };
    if first.is_none() {
        whole.by_ref().for_each(|digit| push_digit(&mut shown, digit));
    }
    for (at, &mark) in marks[..point].iter().enumerate().rev() {
        match mark {
            Mark::Code(place @ ('0' | '#' | '?')) => {
                let own = whole.next().or((place == '0').then_some('0'));
                let rest = whole.by_ref().take(if Some(at) == first { usize::MAX } else { 0 });
                own.into_iter().chain(rest).for_each(|digit| push_digit(&mut shown, digit));
            }
            Mark::Code(',') => {}
            Mark::Code(other) | Mark::Literal(other) => shown.push(other),
        }
    }
    shown.reverse();
    let mut decimals = decimals.trim_end_matches('0').chars();
    shown.extend(marks[point..].iter().filter_map(|&mark| match mark {
        Mark::Code('0') => decimals.next().or(Some('0')),
        Mark::Code('#' | '?') => decimals.next(),
        Mark::Code(other) | Mark::Literal(other) => Some(other),
    }));
    format!("{sign}{}", String::from_iter(shown).trim())
}

fn date(moment: &ExcelDateTime, code: &str) -> String {
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    let half = if hour < 12 { "\"AM\"" } else { "\"PM\"" };
    let hour = if code.contains("AM/PM") { (hour + 11) % 12 + 1 } else { hour };
    let marks = sections(&code.replace("AM/PM", half)).swap_remove(0);
    let runs: Vec<&[Mark]> = marks.chunk_by(|one, other| one == other).collect();
    let unit = |run: &&[Mark]| match run[0] {
        Mark::Code(letter) if letter.is_ascii_alphabetic() => Some(letter.to_ascii_lowercase()),
        _ => None,
    };
    let show = |(at, run): (usize, &&[Mark])| {
        let padded = |value: u16| format!("{value:0width$}", width = run.len().min(2));
        let is_minutes = || {
            runs[..at].iter().rev().find_map(unit) == Some('h')
                || runs[at + 1..].iter().find_map(unit) == Some('s')
        };
        let name = MONTHS[usize::from(month.clamp(1, 12)) - 1];
        match (unit(run), run.len(), run[0]) {
            (Some('y'), ..=2, _) => format!("{:02}", year % 100),
            (Some('y'), ..) => year.to_string(),
            (Some('m'), 3, _) => name[..3].to_owned(),
            (Some('m'), 4.., _) => name.to_owned(),
            (Some('m'), ..) => padded(if is_minutes() { minute } else { month }.into()),
            (Some('d'), ..) => padded(day.into()),
            (Some('h'), ..) => padded(hour.into()),
            (Some('s'), ..) => padded(second.into()),
            (_, length, Mark::Code(other) | Mark::Literal(other)) => {
                other.to_string().repeat(length)
            }
        }
    };
    runs.iter().enumerate().map(show).collect()
}
