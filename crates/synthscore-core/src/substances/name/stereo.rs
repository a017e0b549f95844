//! The stereodescriptors at the front of a folded name.

const RELATIVE: &[&str] = &["cis", "trans", "endo", "exo", "meso", "erythro", "threo", "rel"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stereo {
    /// Words such as `cis`, which fix no enantiomer.
    relative: String,
    /// The letters E and Z, in the order written.
    double_bonds: String,
    /// The letters R and S, in the order written.
    centres: String,
    /// D or L.
    series: Option<char>,
    /// `+` or `-`.
    rotation: Option<char>,
    pub racemic: bool,
}

impl Stereo {
    /// The descriptors, and the name that they qualify.
    pub fn split(name: &str) -> (Self, &str) {
        let (mut stereo, mut rest) = (Self::default(), name);
        while let Some((more, after)) = stereo.with_next(rest) {
            (stereo, rest) = (more, after.trim_start_matches(['-', ' ', ',']));
        }
        if rest.is_empty() { (Self::default(), name) } else { (stereo, rest) }
    }

    fn with_next<'a>(&self, text: &'a str) -> Option<(Self, &'a str)> {
        let (items, after) = match text.strip_prefix('(') {
            Some(bracketed) => bracketed.split_once(')')?,
            None => {
                let (word, after) = text.split_at(text.find(['-', ' ', '(', ','])?);
                // Without brackets, S is sulfur, Z is Cbz and E is epsilon, unless a sign follows.
                let is_signed = ["(+)", "(-)"]
                    .iter()
                    .any(|sign| after.strip_prefix('-').unwrap_or(after).starts_with(sign));
                let is_letter = word.len() == 1 && "sez".contains(word);
                let is_locant = word.starts_with(|first: char| first.is_ascii_digit());
                (!is_locant && (!is_letter || is_signed)).then_some((word, after))?
            }
        };
        let mut stereo = self.clone();
        items.split(',').try_for_each(|item| stereo.add(item.trim()))?;
        Some((stereo, after))
    }

    fn add(&mut self, item: &str) -> Option<()> {
        let mut descriptor = item.trim_start_matches(|first: char| first.is_ascii_digit());
        if descriptor.len() < item.len() {
            descriptor = descriptor.trim_start_matches(['a', 'b', '\'']);
        }
        match (item, descriptor) {
            ("±" | "+-" | "+/-" | "dl" | "rac" | "racemic", _) | (_, "rs" | "sr") => {
                self.racemic = true;
            }
            ("+" | "-", _) => {
                self.racemic |= self.rotation.take().is_some();
                self.rotation = item.chars().next().filter(|_| !self.racemic);
            }
            ("d" | "l", _) => {
                self.racemic |= self.series.take().is_some();
                self.series = item.chars().next().filter(|_| !self.racemic);
            }
            (_, "e" | "z") => self.double_bonds += descriptor,
            (_, "r" | "s") => self.centres += descriptor,
            (_, "r*" | "s*") => {
                self.centres += &descriptor[..1];
                self.racemic = true;
            }
            _ if RELATIVE.contains(&item) => {
                self.racemic |= item == "rel";
                self.relative += if item == "rel" { "" } else { item };
            }
            _ => return None,
        }
        Some(())
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether it says no more than that the compound is a racemate.
    pub fn is_only_racemic(&self) -> bool {
        *self == Self { racemic: true, ..Self::default() }
    }

    /// The labels that each name this isomer on their own, the surest first. `(S)-(+)` has two.
    pub fn labels(&self) -> Vec<String> {
        let Self { relative, double_bonds, centres, .. } = self;
        let geometry = format!("{relative}{double_bonds}");
        if self.racemic {
            let racemate = format!("{geometry}{centres}±");
            return [racemate].into_iter().chain(centres.is_empty().then_some(geometry)).collect();
        }
        let absolute = (!centres.is_empty()).then(|| format!("{double_bonds}{centres}"));
        let signs =
            self.series.iter().chain(&self.rotation).map(|sign| format!("{geometry}{sign}"));
        let labels: Vec<_> = absolute.into_iter().chain(signs).collect();
        if labels.is_empty() { vec![geometry] } else { labels }
    }

    /// Whether a structure with these CIP letters, in any order, cannot be this isomer.
    pub fn contradicts(&self, configuration: &str) -> bool {
        let differs = |written: &str, [one, other]: [char; 2]| {
            let count = |text: &str, letter| text.matches(letter).count();
            count(configuration, one) + count(configuration, other) == written.len()
                && count(configuration, one) != count(written, one)
        };
        differs(&self.double_bonds, ['e', 'z'])
            || !self.racemic && differs(&self.centres, ['r', 's'])
    }
}

/// Whether a folded name has a descriptor anywhere, other than that of a racemate.
pub fn has_descriptor(name: &str) -> bool {
    let padded = format!("{name} x");
    let breaks = padded.match_indices(['-', ' ', '(']).map(|(at, _)| at + 1);
    let is_descriptor = |at: usize| {
        let stereo = Stereo::split(&padded[at..]).0;
        // The D of "vitamin D" is not one.
        let ends_name = padded.len() - at <= "d x".len();
        !stereo.is_empty() && !stereo.is_only_racemic() && !ends_name
    };
    let is_face = |word: &str| {
        let before = |(at, _)| name[..at].trim_end_matches('a').ends_with(|c: char| c.is_numeric());
        name.match_indices(word).any(before)
    };
    let is_racemate = name.contains("d,l-");
    !is_racemate && [0].into_iter().chain(breaks).any(is_descriptor)
        || is_face("alpha")
        || is_face("beta")
}

/// A folded name that starts as `S-ibuprofen` or `E,E-farnesol` does, with those letters in brackets.
pub fn with_bracketed_letter(name: &str) -> Option<String> {
    let (letters, rest) = name.split_once(['-', ' '])?;
    let bracketed = format!("({letters})-{rest}");
    (!Stereo::split(&bracketed).0.is_empty()).then_some(bracketed)
}
