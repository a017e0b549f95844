//! Turns Unicode typography, LaTeX and HTML into the plain text that the grammar reads.
//!
//! In that text every hydrate dot is `*`, and a superscript stands between two `^`.

use unicode_normalization::UnicodeNormalization;

use super::text::Text;
use super::words;

/// LaTeX commands and HTML tags that only set a style.
#[rustfmt::skip]
const STYLES: &[&str] = &[
    "b", "bf", "bm", "boldsymbol", "ce", "ch", "chem", "em", "emph", "ensuremath", "hbox", "i", "it",
    "left", "mathbf", "mathit", "mathrm", "mathsf", "mbox", "operatorname", "right", "rm", "sf",
    "strong", "text", "textbf", "textit", "textnormal", "textrm", "textsf", "textup",
];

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
    text: Text,
    /// In LaTeX a bare brace only groups. Anywhere else it is a bracket.
    is_latex: bool,
    braces: Vec<Brace>,
    /// The level that markup has set, and that of the last character written.
    level: Level,
    written: Level,
}

pub fn remove(input: &str) -> Text {
    let mut cleaner = Cleaner {
        input: input.chars().collect(),
        at: 0,
        next: 0,
        text: Text::new(input.chars().count()),
        is_latex: input.contains(['\\', '$', '_']) || input.contains("^{"),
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
    cleaner.text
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
            '{' if self.is_latex => self.braces.push(Brace::Style),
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
        if !name.is_empty() {
            self.take_while(|&c| c == ' ');
        }
        match name.as_str() {
            "" => match self.input.get(self.next).copied() {
                Some(',' | ';' | ':' | '!' | ' ' | '(' | ')') => self.next += 1,
                Some(escaped @ ('{' | '}' | '%')) => {
                    self.next += 1;
                    self.character(escaped);
                }
                _ => self.character('\\'),
            },
            "textsubscript" | "sb" => self.script(Level::Sub),
            "textsuperscript" | "sp" => self.script(Level::Super),
            "frac" | "tfrac" => self.open(Brace::Numerator),
            name if STYLES.contains(&name) => self.open(Brace::Style),
            name => {
                // `\textdelta` and `\updelta` are `\delta` in another font.
                let plain = name.strip_prefix("text").or(name.strip_prefix("up"));
                self.named(plain.unwrap_or(name), '\\');
            }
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
            "cdot" | "cdotp" | "periodcentered" | "bullet" | "times" | "middot" | "sdot"
            | "bull" => '*',
            "nbsp" | "thinsp" | "thinspace" | "quad" => ' ',
            "minus" | "ndash" | "endash" => '-',
            "pm" | "plusmn" => '±',
            "ge" | "geq" => '≥',
            "gt" => '>',
            "lt" => '<',
            "prime" => '′',
            _ => words::greek_letter(name).unwrap_or(unknown),
        });
    }

    fn script(&mut self, level: Level) {
        // Keeps the 2 and the 3 of `{Mg(OH)_2}_3` apart.
        let follows_group = matches!(self.input[..self.at], [.., before, '}'] if before != '{');
        if level == Level::Sub && follows_group && self.text.ends_with(char::is_numeric) {
            self.text.push(' ', self.at);
        }
        if self.eat('{') {
            self.braces.push(Brace::Script);
            self.level = level;
            return;
        }
        let signed = level == Level::Super;
        let script = self.take_while(|&c| c.is_ascii_digit() || signed && "+-−".contains(c));
        if script.is_empty()
            && (signed || !matches!(self.input.get(self.next), Some('(' | '\\' | 'δ' | 'a'..='z')))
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
            // LaTeX writes a dash as two hyphens.
            '-' if self.text.ends_with('-') && self.is_latex => {}
            '‐'..='―' | '−' | '⁻' | '₋' => self.put('-', level),
            'ⁱ' | 'ⁿ' | 'ᵗ' | 'ˢ' | 'ᴵ' | 'ⱽ' => {
                character.nfkc().for_each(|plain| self.put(plain, Level::Super))
            }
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
        let text = &self.text;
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
        let after_digit = self.text.ends_with(|c: char| c.is_ascii_digit());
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
        self.text.push(character, self.at);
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
