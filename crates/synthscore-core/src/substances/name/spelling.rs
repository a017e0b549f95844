//! A name's characters and word order, and the words around it that are not part of it.

use super::{key::starts_with_chain, stereo::Stereo};

pub(super) const GREEK: [(char, &str); 7] = [
    ('α', "alpha"),
    ('β', "beta"),
    ('γ', "gamma"),
    ('δ', "delta"),
    ('ε', "epsilon"),
    ('ψ', "psi"),
    ('ω', "omega"),
];

/// Whose name it is: a CAS Collective Index, a pharmacopoeia or a naming body.
const SOURCES: &[&str] =
    &["6ci", "7ci", "8ci", "9ci", "ban", "inn", "jan", "nf", "tn", "usan", "usp", "van"];

const GRADES: &[&str] = &[
    "absolute",
    "acs",
    "anhydrous",
    "dry",
    "extra",
    "grade",
    "hplc",
    "pure",
    "puriss",
    "reagent",
    "technical",
];

/// In lower case, with one kind of dash, prime, bracket and space, and Greek letters spelled out.
pub fn folded(name: &str) -> String {
    let mut text = String::with_capacity(name.len());
    for character in name.chars().flat_map(char::to_lowercase) {
        match character {
            'a'..='z' | '0'..='9' | '-' | ',' => text.push(character),
            '\u{2010}'..='\u{2015}' | '−' | '_' => text.push('-'),
            '′' | '’' | '‘' | '`' | '´' => text.push('\''),
            '″' | '"' | '”' => text.push_str("''"),
            '[' | '{' => text.push('('),
            ']' | '}' => text.push(')'),
            'ß' => text.push_str("beta"),
            'ᴅ' => text.push('d'),
            'ʟ' => text.push('l'),
            '®' | '™' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {}
            _ if character.is_whitespace() => {
                text.extend((!text.is_empty() && !text.ends_with(' ')).then_some(' '));
            }
            _ => match GREEK.iter().find(|letter| letter.0 == character) {
                Some((_, spelled)) => text.push_str(spelled),
                None => text.push(character),
            },
        }
    }
    if text.contains('.') {
        for (_, spelled) in GREEK {
            text = text.replace(&format!(".{spelled}."), spelled);
        }
        text = text.replace(".+-.", "±").replace(".+/-.", "±");
    }
    text.truncate(without_source(text.trim_end()).len());
    text
}

/// Without a closing note such as `(9CI)` or `[INN-Latin]`.
fn without_source(name: &str) -> &str {
    let Some((rest, note)) = name.strip_suffix([')', ']']).and_then(|n| n.rsplit_once(['(', '[']))
    else {
        return name;
    };
    let is_source = |word: &str| {
        SOURCES.contains(&word) || ["czech", "dcit", "french", "german", "iso"].contains(&word)
    };
    let note = note.to_lowercase();
    let is_note = rest.ends_with(' ') && note.split([',', ':', '/', '-']).any(is_source);
    if is_note { rest.trim_end() } else { name }
}

/// The parts of a name between its commas, but not those of `1,2-` or `N, N-`.
fn clauses(name: &str) -> Vec<&str> {
    let (mut clauses, mut start) = (Vec::new(), 0);
    for (at, _) in name.match_indices(',') {
        let before = &name[..at];
        let word = &before[before.trim_end_matches(char::is_alphabetic).len()..];
        let is_locant = word.len() < 3
            || ["cis", "trans"].contains(&word)
            || GREEK.iter().any(|letter| word.ends_with(letter.1));
        if !is_locant || before.ends_with(['-', ')']) && name[at..].starts_with(", ") {
            clauses.push(name[start..at].trim());
            start = at + 1;
        }
    }
    clauses.push(name[start..].trim());
    clauses
}

/// An index name in reading order: `phenol, 2-chloro-` is `2-chloro-phenol`, and
/// `acetic acid, ethyl ester` is `ethyl acetate`.
pub fn uninverted(name: &str) -> String {
    let clauses = clauses(name);
    let (mut stereo, mut rest) = (String::new(), String::new());
    let mut parent = clauses[0].to_owned();
    for &clause in &clauses[1..] {
        let is_prefix = clause.ends_with('-')
            || !clause.contains(' ') && ["o", "yl", "oxy"].iter().any(|end| clause.ends_with(end));
        if Stereo::split(&format!("{clause}-x")).1 == "x" {
            stereo.extend([clause, "-"]);
        } else if is_prefix {
            parent = format!("{clause}-{parent}");
        } else {
            rest.extend([" ", clause]);
        }
    }
    parent += &rest;
    let ester = parent.strip_suffix(" ester").and_then(|ester| ester.split_once("ic acid "));
    match ester.filter(|(_, alcohol)| alcohol.ends_with("yl")) {
        Some((acid, alcohol)) => {
            let stem = Stereo::split(acid).1;
            format!("{stereo}{}{alcohol} {stem}ate", &acid[..acid.len() - stem.len()])
        }
        None => stereo + &parent,
    }
}

/// `ethyl (S)-lactate` as `(S)-ethyl lactate`, where the first word has no stereochemistry itself.
pub fn with_descriptors_first(name: String) -> String {
    let achiral =
        ["methyl", "ethyl", "propyl", "isopropyl", "butyl", "benzyl", "sodium", "potassium"];
    let Some((first, second)) = name.split_once(' ') else { return name };
    if !achiral.contains(&first.strip_prefix("di").unwrap_or(first)) {
        return name;
    }
    let stem = Stereo::split(second).1;
    format!("{}{first} {stem}", &second[..second.len() - stem.len()])
}

/// A folded name without the purity and grade that a label adds, as in `toluene, anhydrous, 99.8%`.
pub fn without_grade(mut name: &str) -> &str {
    let is_edge = |character| " ,;()".contains(character);
    while let Some((rest, last)) = name.rsplit_once(' ') {
        let last = last.trim_matches(is_edge).trim_end_matches('.');
        let is_purity = last.ends_with('%') && !last.contains(char::is_alphabetic);
        if !is_purity && !GRADES.contains(&last) {
            break;
        }
        name = rest.trim_end_matches([',', ';']);
    }
    name.strip_prefix("anhydrous ").unwrap_or(name)
}

/// The parent in the folded name of a hydrohalide, a hydrate or a diamine's salt, and whether it must be a base.
pub fn without_salt(name: &str) -> Option<(&str, bool)> {
    let (parent, last) = name.rsplit_once([' ', '·', '.'])?;
    let counts = ["mono", "di", "tri", "tetra", "penta", "hexa", "hemi", "2", "3", "4"];
    let counted = counts.iter().find_map(|count| last.strip_prefix(count));
    let parent = parent.trim_end_matches([',', ' ', '·']);
    match counted.unwrap_or(last) {
        "hydrochloride" | "hydrobromide" | "hydroiodide" | "hcl" | "hbr" => Some((parent, true)),
        // A bare "hydrate" is often another compound, as chloral hydrate is.
        "hydrate" if counted.is_some() => Some((parent, false)),
        // Without a hydroxyl group, "… sulfate" cannot be an ester.
        _ if super::addition(last).is_some()
            && (parent.ends_with("diamine")
                || parent.contains("diamino") && parent.ends_with("ane"))
            && !parent.contains("hydroxy") =>
        {
            Some((parent, true))
        }
        _ => None,
    }
}

/// A name to show. The source has most of them in lower case, which loses `N-`, `(R)` and `1H`.
pub fn display(name: &str) -> String {
    let mut name = without_source(name.trim()).to_owned();
    for (letter, spelled) in GREEK {
        name = name.replace(&format!(".{spelled}."), letter.encode_utf8(&mut [0; 4]));
    }
    let (mut shown, mut rest) = (String::new(), name.as_str());
    while let Some(start) = rest.find(|character: char| character.is_ascii_alphabetic()) {
        shown += &rest[..start];
        let after = rest[start..].trim_start_matches(|next: char| next.is_ascii_alphabetic());
        let word = &rest[start..rest.len() - after.len()];
        let follows_digit = shown.ends_with(|last: char| last.is_ascii_digit());
        let is_capital = match word {
            "r" | "s" | "e" | "z" | "rs" | "sr" if after.starts_with([',', ')', '*']) => true,
            "ar" | "as" => follows_digit && after.starts_with([',', ')']),
            "d" | "l" | "dl" if after.starts_with(['-', '(']) => true,
            "h" => follows_digit,
            "n" => shown.ends_with(',') || !after.strip_prefix('-').is_some_and(starts_with_chain),
            "i" | "ii" | "iii" | "iv" | "v" | "vi" if shown.ends_with('(') => {
                after.starts_with(')')
            }
            _ => word.len() == 1 && shown.ends_with(' ') && after.len() <= 2,
        };
        let (locant, letters) = word.split_at(usize::from(matches!(word, "ar" | "as")));
        shown += locant;
        shown += &if is_capital { letters.to_ascii_uppercase() } else { letters.to_owned() };
        rest = after;
    }
    shown + rest
}
