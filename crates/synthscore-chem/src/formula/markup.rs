//! Turns Unicode typography, LaTeX and HTML into the plain text that the grammar reads.
//!
//! In that text every hydrate dot is `*`, and a superscript stands between two `^`.

use unicode_normalization::UnicodeNormalization;

/// LaTeX commands and HTML tags that only set a style.
const STYLES: &[&str] = &[
    "b",
    "bf",
    "ce",
    "ch",
    "chem",
    "em",
    "emph",
    "ensuremath",
    "i",
    "it",
    "left",
    "mathbf",
    "mathit",
    "mathrm",
    "mathsf",
    "mbox",
    "right",
    "rm",
    "strong",
    "text",
    "textbf",
    "textit",
    "textrm",
];

pub struct Plain {
    pub text: String,
    /// For each byte of `text`, and for its end, the character of the input that it came from.
    positions: Vec<usize>,
}

impl Plain {
    pub fn position(&self, byte: usize) -> usize {
        self.positions[byte.min(self.text.len())]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Base,
    Sub,
    Super,
}

/// What a closing brace ends.
enum Brace {
    Bracket,
    Style,
    Script,
    Numerator,
}

struct Cleaner {
    input: Vec<char>,
    /// The character being read, and the one after what has been read.
    at: usize,
    next: usize,
    plain: Plain,
    braces: Vec<Brace>,
    /// The level that markup has set, and that of the last character written.
    level: Level,
    written: Level,
}

pub fn remove(input: &str) -> Plain {
    let mut cleaner = Cleaner {
        input: input.chars().collect(),
        at: 0,
        next: 0,
        plain: Plain { text: String::new(), positions: Vec::new() },
        braces: Vec::new(),
        level: Level::Base,
        written: Level::Base,
    };
    while let Some(&character) = cleaner.input.get(cleaner.next) {
        cleaner.at = cleaner.next;
        cleaner.next += 1;
        cleaner.markup(character);
    }
    if cleaner.written == Level::Super {
        cleaner.push('^');
    }
    cleaner.plain.positions.push(cleaner.input.len());
    cleaner.plain
}

impl Cleaner {
    fn markup(&mut self, character: char) {
        match character {
            '$' => {}
            '\\' => self.command(),
            '<' => self.tag(),
            '&' => self.entity(),
            '_' => self.script(Level::Sub),
            '^' => self.script(Level::Super),
            '{' if self.eat('}') => {}
            '{' => {
                self.braces.push(Brace::Bracket);
                self.character('{');
            }
            '}' => match self.braces.pop() {
                Some(Brace::Style) => {}
                Some(Brace::Script) => self.level = Level::Base,
                Some(Brace::Numerator) => {
                    self.character('/');
                    self.open(Brace::Style);
                }
                Some(Brace::Bracket) | None => self.character('}'),
            },
            _ => self.character(character),
        }
    }

    fn command(&mut self) {
        let name = self.take_while(char::is_ascii_alphabetic);
        match name.as_str() {
            "" => match self.input.get(self.next).copied() {
                Some(',' | ';' | ':' | '!' | ' ' | '(' | ')') => self.next += 1,
                Some(brace @ ('{' | '}')) => {
                    self.next += 1;
                    self.character(brace);
                }
                _ => self.character('\\'),
            },
            "textsubscript" => self.script(Level::Sub),
            "textsuperscript" => self.script(Level::Super),
            "frac" | "tfrac" => self.open(Brace::Numerator),
            name if STYLES.contains(&name) => self.open(Brace::Style),
            name => self.named(name, '\\'),
        }
    }

    fn tag(&mut self) {
        let closes = self.eat('/');
        let name = self.take_while(char::is_ascii_alphabetic).to_ascii_lowercase();
        match (name.as_str(), self.eat('>')) {
            ("sub" | "inf" | "sup", true) if closes => self.level = Level::Base,
            ("sub" | "inf", true) => self.level = Level::Sub,
            ("sup", true) => self.level = Level::Super,
            (name, true) if STYLES.contains(&name) => {}
            _ => self.character('<'),
        }
    }

    fn entity(&mut self) {
        let name = self.take_while(|&c| c.is_ascii_alphanumeric() || c == '#');
        let code = match name.strip_prefix("#x") {
            Some(hex) => u32::from_str_radix(hex, 16).ok(),
            None => name.strip_prefix('#').and_then(|decimal| decimal.parse().ok()),
        };
        match (self.eat(';'), code.and_then(char::from_u32)) {
            (true, Some(character)) => self.character(character),
            (true, None) => self.named(&name, '&'),
            (false, _) => self.character('&'),
        }
    }

    /// Writes the character that LaTeX or HTML calls `name`, or `unknown` for the grammar to refuse.
    fn named(&mut self, name: &str, unknown: char) {
        self.character(match name {
            "cdot" | "bullet" | "times" | "middot" | "sdot" | "bull" => '*',
            "nbsp" | "thinsp" => ' ',
            "minus" | "ndash" => '-',
            "pm" | "plusmn" => '±',
            _ => super::phase::greek_letter(name).unwrap_or(unknown),
        });
    }

    fn script(&mut self, level: Level) {
        if self.eat('{') {
            self.braces.push(Brace::Script);
            self.level = level;
            return;
        }
        let signed = level == Level::Super;
        let script = self.take_while(|&c| c.is_ascii_digit() || signed && "+-−".contains(c));
        if script.is_empty()
            && (signed || !matches!(self.input.get(self.next), Some('(' | 'a'..='z')))
        {
            return self.push(self.input[self.at]);
        }
        // Without braces nothing marks the end of a subscript, so it is no different from `Mo2C`.
        self.level = if signed { level } else { Level::Base };
        script.chars().for_each(|character| self.character(character));
        self.level = Level::Base;
        if signed {
            self.eat('^');
        }
    }

    fn character(&mut self, character: char) {
        let level = match character {
            '²' | '³' | '¹' | '⁰' | '⁴'..='⁻' => Level::Super,
            '₀'..='₉' => Level::Sub,
            _ => self.level,
        };
        match character {
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' => {}
            '\u{2060}' | '\u{feff}' => {}
            '·' | '•' | '∙' | '・' | '･' | '⋅' | '‧' | '∗' | '×' | '●' | '\u{387}' => {
                self.put('*', level)
            }
            '‐'..='―' | '−' | '⁻' | '₋' => self.put('-', level),
            '⁄' | '∕' => self.put('/', level),
            '【' | '〔' => self.put('[', level),
            '】' | '〕' => self.put(']', level),
            '¼'..='¾' | '⅐'..='⅞' => self.fraction(character),
            _ if character == '~' || character.is_whitespace() => self.put(' ', level),
            // Of the compatibility forms only these keep their meaning: ① is no 1, and ㎎ no Mg.
            '²' | '³' | '¹' | 'µ' | '⁰'..='ₜ' | 'Ⅰ'..='Ⅷ' | '！'..='｝' | '𝐀'..='𝟿' =>
            {
                character.nfkc().for_each(|plain| self.put(plain, level));
            }
            _ => self.put(character, level),
        }
    }

    /// Writes ½ as `1/2`, and the mixed number of `·2½H2O` as `2.5`.
    fn fraction(&mut self, character: char) {
        let fraction: String = character.nfkc().map(|c| if c == '⁄' { '/' } else { c }).collect();
        let text = &self.plain.text;
        let before = text.trim_end_matches(|c: char| c.is_ascii_digit());
        let after_digit = before.len() < text.len();
        let decimals = match character {
            '¼' => Some(".25"),
            '½' => Some(".5"),
            '¾' => Some(".75"),
            _ => None,
        };
        let written = match decimals {
            Some(decimals) if after_digit && before.trim_end().ends_with('*') => decimals.into(),
            _ if after_digit => format!(" {fraction}"),
            _ => fraction,
        };
        written.chars().for_each(|plain| self.put(plain, self.level));
    }

    fn put(&mut self, character: char, level: Level) {
        if (level == Level::Super) != (self.written == Level::Super) {
            self.push('^');
        }
        // Keeps the 4 and the 5 of `CuSO₄5H₂O` apart.
        let after_digit = self.plain.text.ends_with(|c: char| c.is_ascii_digit());
        if level != self.written
            && level != Level::Super
            && after_digit
            && character.is_ascii_digit()
        {
            self.push(' ');
        }
        self.written = level;
        self.push(character);
    }

    fn push(&mut self, character: char) {
        self.plain.text.push(character);
        self.plain.positions.resize(self.plain.text.len(), self.at);
    }

    fn open(&mut self, brace: Brace) {
        if self.eat('{') {
            self.braces.push(brace);
        }
    }

    fn eat(&mut self, character: char) -> bool {
        let found = self.input.get(self.next) == Some(&character);
        self.next += usize::from(found);
        found
    }

    fn take_while(&mut self, wanted: impl Fn(&char) -> bool) -> String {
        let taken: String = self.input[self.next..].iter().copied().take_while(wanted).collect();
        self.next += taken.chars().count();
        taken
    }
}
