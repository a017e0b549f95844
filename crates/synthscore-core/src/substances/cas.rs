//! CAS Registry Numbers.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::name::folded;

/// A number whose check digit holds, kept without that digit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cas(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CasError {
    Malformed,
    CheckDigit,
}

impl Cas {
    /// Reads `50-78-2`, also as `CAS 50-78-2`, `[50-78-2]`, `000050-78-2` or `50782`.
    pub fn parse(text: &str) -> Result<Self, CasError> {
        let text = folded(text);
        let is_filler = |character| " .:#-[]()'".contains(character);
        let mut number = text.trim_matches(is_filler);
        if let Some(rest) = number.strip_prefix("cas") {
            let rest = rest.trim_start_matches(is_filler);
            let label =
                ["number", "no", "nr", "rn"].iter().find_map(|word| rest.strip_prefix(word));
            number = label.unwrap_or(rest).trim_start_matches(is_filler);
        }
        let parts: Vec<_> = number.split('-').map(str::trim).collect();
        let is_shaped = match parts[..] {
            [_] => true,
            [first, second, check] => first.len() >= 2 && second.len() == 2 && check.len() == 1,
            _ => false,
        };
        let digits = parts.concat();
        let is_numeric = digits.bytes().all(|byte| byte.is_ascii_digit());
        let whole = digits.parse::<u64>().ok().filter(|_| is_shaped && is_numeric);
        let whole = whole.filter(|whole| (10_000..10_000_000_000).contains(whole));
        let whole = whole.ok_or(CasError::Malformed)?;
        let cas = Self((whole / 10) as u32);
        if u64::from(cas.check_digit()) == whole % 10 { Ok(cas) } else { Err(CasError::CheckDigit) }
    }

    /// The digits weighted 1, 2, 3 and so on from the right, modulo 10.
    fn check_digit(self) -> u32 {
        (0..9).map(|place| (place + 1) * (self.0 / 10u32.pow(place) % 10)).sum::<u32>() % 10
    }
}

impl fmt::Display for Cas {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}-{:02}-{}", self.0 / 100, self.0 % 100, self.check_digit())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_as_people_write_it() {
        for text in ["50-78-2", " 50–78–2 ", "CAS No. 50-78-2", "[50-78-2]", "000050-78-2", "50782"]
        {
            assert_eq!(Cas::parse(text).unwrap().to_string(), "50-78-2", "{text}");
        }
        assert_eq!(Cas::parse("1256483-00-7").unwrap().to_string(), "1256483-00-7");
    }

    #[test]
    fn a_wrong_digit_or_shape_is_refused() {
        assert_eq!(Cas::parse("50-78-3"), Err(CasError::CheckDigit));
        assert_eq!(Cas::parse("50-87-2"), Err(CasError::CheckDigit));
        for text in ["", "50-78", "5-078-2", "1950-07-08", "+50782", "0-00-0", "99999999999999"] {
            assert_eq!(Cas::parse(text), Err(CasError::Malformed), "{text}");
        }
    }
}
