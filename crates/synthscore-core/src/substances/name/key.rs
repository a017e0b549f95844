//! A name without its stereodescriptors, reduced to what makes it that name, and then to a key.

use super::spelling::GREEK;

/// How many bits of a key say where the name's brackets and spaces are.
pub const BREAK_BITS: u32 = 20;

/// Those that end in another come first.
const CHAINS: &[&str] = &[
    "docos", "eicos", "icos", "nonadec", "octadec", "heptadec", "hexadec", "pentadec", "tetradec",
    "tridec", "dodec", "undec", "dec", "non", "oct", "hept", "hex", "pent", "but", "prop", "meth",
    "eth",
];

const RINGS: &[&str] = &[
    "adamantan",
    "anthracen",
    "benzen",
    "biphenyl",
    "furan",
    "imidazol",
    "indol",
    "naphthalen",
    "piperazin",
    "piperidin",
    "pyrazin",
    "pyridin",
    "pyrimidin",
    "pyrrol",
    "pyrrolidin",
    "quinolin",
    "thiophen",
];

const SPELLINGS: [(&str, &str); 6] = [
    ("ethanoic", "acetic"),
    ("ethanoate", "acetate"),
    ("sulph", "sulf"),
    ("carboxaldehyde", "carbaldehyde"),
    ("aluminium", "aluminum"),
    ("caesium", "cesium"),
];

/// Letters run together, locants in angle brackets, and a space at each break that can change the
/// meaning: `2-(Methylamino)ethanol` is `<2> methylamino ethanol`.
#[derive(Clone, Debug, PartialEq)]
pub struct Base(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// Of the name without its breaks, in the bits above `BREAK_BITS`.
    pub hash: u64,
    /// A bit for each break, by the number of letters before it.
    pub breaks: u32,
}

impl Key {
    /// A name may leave out breaks, but not move them: "methyl phenylacetate" is not
    /// "methylphenyl acetate".
    pub fn agrees_with(self, breaks: u32) -> bool {
        [self.breaks, breaks].contains(&(self.breaks & breaks))
    }

    pub fn packed(self) -> u64 {
        self.hash << BREAK_BITS | u64::from(self.breaks)
    }

    pub fn unpacked(packed: u64) -> Self {
        Self { hash: packed >> BREAK_BITS, breaks: packed as u32 % (1 << BREAK_BITS) }
    }
}

/// Whether a word starts as the names of chains of three or more carbons do.
pub(super) fn starts_with_chain(word: &str) -> bool {
    after_chain(word).is_some()
}

fn after_chain(word: &str) -> Option<&str> {
    let mut long = CHAINS.iter().filter(|chain| !chain.ends_with("eth"));
    let amyl = word.strip_prefix("am").filter(|rest| rest.starts_with("yl"));
    amyl.or_else(|| long.find_map(|chain| word.strip_prefix(chain)))
}

/// Where the parent chain or ring that ends `text` starts.
fn parent_start(text: &str) -> Option<usize> {
    let text = text.strip_suffix('e').unwrap_or(text);
    let stem = text.strip_suffix("an").or(text.strip_suffix('a')).unwrap_or(text);
    let ring = RINGS.iter().find_map(|ring| text.strip_suffix(ring));
    let before = ring.or_else(|| CHAINS.iter().find_map(|chain| stem.strip_suffix(chain)))?;
    Some(before.strip_suffix("cyclo").unwrap_or(before).len())
}

/// Runs of letters, runs of digits and single other characters, each with the text after it.
fn tokens(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let rest = if first.is_alphabetic() {
            text.trim_start_matches(char::is_alphabetic)
        } else if first.is_numeric() {
            text.trim_start_matches(char::is_numeric)
        } else {
            &text[first.len_utf8()..]
        };
        let token = &text[..text.len() - rest.len()];
        text = rest;
        Some((token, rest))
    })
}

impl Base {
    pub(super) fn new(name: &str) -> Self {
        let name = name.replace("(-)", "(minus)").replace("(+)", "(plus)");
        let mut text = String::with_capacity(name.len() + 8);
        let mut last = "";
        for (token, rest) in tokens(&name) {
            let next = rest.trim_start_matches(['-', ' ', '.']);
            let token = match token {
                "ortho" | "meta" | "para" if rest.starts_with(['-', ' ']) => &token[..1],
                "t" if starts_with_chain(next) => "tert",
                "i" if starts_with_chain(next) => "iso",
                "hcl" => "hydrochloride",
                "hbr" => "hydrobromide",
                _ => token,
            };
            let is_word = token.starts_with(char::is_alphabetic);
            let is_locant = token.starts_with(char::is_numeric)
                || is_word && (token.len() == 1 || GREEK.iter().any(|letter| letter.1 == token))
                || "'+±".contains(token);
            if is_locant {
                push_locant(&mut text, token);
            } else if is_word {
                text += token;
            } else if "()".contains(token) || token == " " && last.ends_with("yl") {
                text.push(' ');
            }
            last = token;
        }
        for (variant, usual) in SPELLINGS {
            if text.contains(variant) {
                text = text.replace(variant, usual);
            }
        }
        Self(with_suffix_groups(text))
    }

    /// The key of this name with one of `Stereo::labels`.
    pub fn key(&self, label: &str) -> Key {
        // FNV-1a, because the index holds these hashes and they may never change.
        let add = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let mut hash = label.bytes().chain([b'|']).fold(0xcbf2_9ce4_8422_2325, add);
        let (mut breaks, mut letters, mut in_locants) = (0, 0, false);
        for byte in self.0.bytes() {
            match byte {
                b' ' => breaks |= 1 << (letters % BREAK_BITS),
                b'<' | b'>' => in_locants = byte == b'<',
                _ => letters += u32::from(!in_locants),
            }
            hash = if byte == b' ' { hash } else { add(hash, byte) };
        }
        let hash = (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> BREAK_BITS;
        Key { hash, breaks }
    }

    /// Each group of locants, with the text after it.
    fn locants(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.split('<').skip(1).filter_map(|piece| piece.split_once('>'))
    }

    /// The name that this one shares with its positional isomers: `xylene` for `o-xylene`.
    pub fn without_locants(&self) -> Option<Self> {
        let is_position = |(locants, after): (&str, &str)| {
            // "Butyl acetate" always means the 1-butyl ester, and a closing number is no position.
            let is_alkyl = after_chain(after).and_then(|rest| rest.strip_prefix("yl"));
            let is_alkyl =
                is_alkyl.is_some_and(|rest| rest.starts_with(' ') || rest.starts_with("am"));
            let is_letter = |one: &str| one.len() == 1 && one.starts_with(char::is_alphabetic);
            let is_other = |one: &str| is_letter(one) && !"omphns".contains(one);
            !is_alkyl && !after.trim().is_empty() && !locants.split(',').any(is_other)
        };
        let (start, _) = self.0.split_once('<')?;
        let words = || self.locants().fold(start.to_owned(), |text, (_, after)| text + after);
        self.locants().all(is_position).then(|| Self(words()))
    }

    /// The other ways to write the only locant of a disubstituted benzene: `p`, `4` and `1,4`.
    pub fn benzene_variants(&self, position: usize) -> Vec<Self> {
        let forms =
            [["o", "m", "p"][position - 2].into(), position.to_string(), format!("1,{position}")];
        let Some(((written, _), 1)) = self.locants().next().zip(Some(self.locants().count()))
        else {
            return Vec::new();
        };
        let is_ring_locant = forms.iter().any(|form| form == written);
        let others = forms.iter().filter(|&form| is_ring_locant && form != written);
        others
            .map(|form| Self(self.0.replace(&format!("<{written}>"), &format!("<{form}>"))))
            .collect()
    }

    /// `n-heptane` as `heptane`, and `n-octanol` as `1-octanol`.
    pub fn without_normal(&self) -> Option<Self> {
        let name = self.0.strip_prefix("<n>")?;
        match after_chain(name)? {
            "anol" | "anethiol" | "anamine" => Some(Self(format!("<1>{name}"))),
            "ane" | "anal" | "anoicacid" | "ylamine" | "yl amine" => Some(Self(name.to_owned())),
            // In "N-butyl acetamide" it stands for nitrogen.
            end if end.starts_with("yl ") && !end.contains("am") && !end.contains("imid") => {
                ["ate", "ide", "alcohol", "ether"]
                    .iter()
                    .any(|class| end.ends_with(class))
                    .then(|| Self(name.to_owned()))
            }
            _ => None,
        }
    }
}

/// Adds a locant to the group that `text` ends with, or starts a group.
fn push_locant(text: &mut String, locant: &str) {
    if text.ends_with('>') {
        text.pop();
        text.push(',');
    } else {
        text.push('<');
    }
    text.extend([locant, ">"]);
}

/// One order for the two that nomenclature allows: `propan-2-ol` becomes `2-propanol`, and
/// `1,2-diaminoethane` becomes `1,2-ethanediamine`.
fn with_suffix_groups(text: String) -> String {
    let mut ordered = String::with_capacity(text.len());
    for piece in text.split_inclusive('>') {
        let (words, locants) = piece.split_at(piece.find('<').unwrap_or(piece.len()));
        let (before, parent) = words.split_at(parent_start(words).unwrap_or(words.len()));
        ordered.extend([before, locants, parent]);
    }
    for (prefix, suffix) in [(">diamino", "diamine"), (">dihydroxy", "diol")] {
        if let Some((locants, parent)) = ordered.split_once(prefix)
            && locants.rfind('<') == Some(0)
            && !locants.contains('>')
            && parent_start(parent) == Some(0)
        {
            return format!("{locants}>{parent}{suffix}");
        }
    }
    ordered
}
