//! What a label, and the name of its column, say about the outcome.

use crate::parse_number;
use crate::read::words;

/// Words that name an outcome. `un`, `in`, `im` or `non` before a good one makes it bad.
const GOOD: &[&str] = &[
    "easy",
    "made",
    "good",
    "known",
    "success",
    "successful",
    "succeeded",
    "synthesizable",
    "synthesisable",
    "synthesized",
    "synthesised",
    "synthesizability",
    "synthesisability",
    "accessible",
    "makeable",
    "makable",
    "feasible",
    "possible",
];
const BAD: &[&str] = &[
    "hard",
    "difficult",
    "difficulty",
    "bad",
    "fail",
    "fails",
    "failed",
    "failure",
    "theoretical",
    "hypothetical",
    "decoy",
    "artificial",
];
/// These name the good outcome only where no other word names one: `can make`, but `hard to make`.
const VERBS: &[&str] = &["make", "synthesize", "synthesise"];
/// `t` is what is left of `isn't`.
const NEGATIONS: &[&str] = &[
    "not", "non", "no", "never", "cannot", "cant", "t", "isnt", "wasnt", "couldnt", "unable", "un",
];
/// Words that change no outcome's meaning.
const FILLERS: &[&str] = &[
    "is",
    "isn",
    "was",
    "wasn",
    "has",
    "hasn",
    "been",
    "be",
    "can",
    "could",
    "couldn",
    "it",
    "to",
    "able",
    "ever",
    "yet",
    "in",
    "the",
    "our",
    "lab",
    "label",
    "labels",
    "flag",
    "class",
    "binary",
    "synthesis",
    "synthetic",
    "synthetically",
    "experiment",
    "experimentally",
    "successfully",
    "actually",
    "true",
    "chemist",
    "expert",
    "compound",
    "molecule",
    "material",
    "or",
];
/// Names of a label column that do not say which way it runs.
const NEUTRAL: &[&str] = &["labels", "class", "outcome", "result", "y"];
const SETS: &[&str] = &["set", "dataset", "group", "category", "type", "example", "examples"];
/// Names that suggest the bad outcome without being a word for it.
const DOUBTFUL: &[&str] =
    &["negative", "neg", "fake", "rejected", "reject", "false", "absent", "without"];

#[derive(Clone, Copy)]
pub enum Label {
    /// `easy` or `hard`: whether it is good.
    Outcome(bool),
    /// 1 or 0, yes or no: the answer to what the header asks.
    Answer(bool),
    /// `positive` or `negative`.
    Sign(bool),
}

/// Whether a yes under a name is the good outcome.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Plain(bool),
    /// With other words, which may turn it round: `easy to decompose`.
    Qualified(bool),
    Unstated,
    Unclear,
}

fn outcome(word: &str) -> Option<bool> {
    let is_negated =
        |prefix: &&str| word.strip_prefix(prefix).is_some_and(|rest| GOOD.contains(&rest));
    let is_bad = BAD.contains(&word) || ["un", "in", "im", "non", "not"].iter().any(is_negated);
    (is_bad || GOOD.contains(&word)).then_some(!is_bad)
}

pub fn direction(name: &str) -> Direction {
    // A legend that only lists the answers changes nothing. Any other may turn them round.
    const LEGENDS: &[&str] =
        &["10", "01", "yn", "yesno", "truefalse", "1yes", "1yes0no", "0no1yes"];
    let split = name.split_once(['(', '[']);
    let name = split
        .filter(|(_, legend)| LEGENDS.contains(&&*words(legend).concat()))
        .map_or(name, |s| s.0);
    let words = words(name);
    let count = |list: &[&str]| words.iter().filter(|word| list.contains(&word.as_str())).count();
    let mut outcomes: Vec<_> = words.iter().filter_map(|word| outcome(word)).collect();
    let is_number = |word: &&String| word.parse::<u32>().is_ok();
    let known = outcomes.len() + count(VERBS) + count(NEGATIONS) + count(FILLERS);
    let is_plain = known + words.iter().filter(is_number).count() == words.len();
    outcomes.extend((outcomes.is_empty() && count(VERBS) > 0).then_some(true));
    outcomes.dedup();
    let is_negative = |word: &String| word.starts_with("un") || word.starts_with("non");
    match outcomes[..] {
        _ if name.contains('=') || count(DOUBTFUL) > 0 || count(NEGATIONS) > 1 => {
            Direction::Unclear
        }
        [good] if is_plain => Direction::Plain(good == (count(NEGATIONS) == 0)),
        [good] if count(NEGATIONS) == 0 => Direction::Qualified(good),
        [] if count(NEGATIONS) == 0 && !words.iter().any(is_negative) => Direction::Unstated,
        _ => Direction::Unclear,
    }
}

pub fn is_called_label(name: &str) -> bool {
    let words = words(name);
    words.iter().any(|word| word == "label") || NEUTRAL.contains(&words.concat().as_str())
}

pub fn is_called_set(name: &str) -> bool {
    is_called_label(name) || SETS.contains(&words(name).concat().as_str())
}

pub fn label(cell: &str) -> Option<Label> {
    match (parse_number(cell), cell.trim().to_lowercase().as_str()) {
        (Some(1.0), _) | (_, "yes" | "y" | "true" | "t") => Some(Label::Answer(true)),
        (Some(0.0 | -1.0), _) | (_, "no" | "n" | "false" | "f") => Some(Label::Answer(false)),
        (_, "positive" | "pos") => Some(Label::Sign(true)),
        (_, "negative" | "neg") => Some(Label::Sign(false)),
        // These are missing labels, and longer text is a remark.
        (Some(_), _) | (_, "unknown" | "not known") => None,
        (None, text) => match direction(text) {
            Direction::Plain(good) => Some(Label::Outcome(good)),
            _ => None,
        },
    }
}
