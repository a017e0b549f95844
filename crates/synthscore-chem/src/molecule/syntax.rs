//! SMILES syntax: the graph as it is written, or the first fault with its position.
//!
//! chematic's parser lets malformed strings through and cannot say where an atom was written.

use chematic_core::Element;
use smallvec::SmallVec;

use super::graph::{Atom, Graph, HYDROGEN, NITROGEN, Order};
use super::limits::{self, MAX_BRANCH_DEPTH, MAX_HEAVY_ATOMS};
use crate::diagnostic::{InputCode, InputError};

/// A SMILES as written: valences unchecked, and no hydrogens yet on atoms outside brackets.
pub struct Written {
    pub graph: Graph,
    /// Where each atom starts in the text.
    pub positions: Vec<u16>,
    pub ring_bonds: SmallVec<[RingBond; 8]>,
    pub dots: usize,
    /// A dot inside a branch or an open ring, so that the dots do not separate the fragments.
    pub tangled: bool,
    pub mapped: bool,
    /// Notation that only the strict route reads.
    pub unusual: bool,
}

pub struct RingBond {
    pub bond: u16,
    /// Where its label is written at each of its ends.
    pub labels: [u16; 2],
}

pub fn invalid(position: usize, detail: impl Into<String>) -> InputError {
    InputError::new(InputCode::InvalidSmiles, detail).at(position)
}

#[derive(Clone, Copy, PartialEq)]
enum Symbol {
    Plain(Order),
    /// `/` or `\`, and `->` or `<-`: the two ends of a ring bond write these in opposite ways.
    Directed(Order, bool),
}

struct OpenRing {
    label: u32,
    atom: usize,
    symbol: Option<Symbol>,
    position: usize,
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    written: Written,
    /// The atom that the next one binds to.
    previous: Option<usize>,
    /// A bond symbol that waits for its second atom, and its position.
    pending: Option<(Symbol, usize)>,
    /// The atom and position of each open bracket.
    branches: SmallVec<[(usize, usize); 8]>,
    rings: SmallVec<[OpenRing; 8]>,
}

pub fn read(text: &str) -> Result<Written, InputError> {
    let written = Written {
        graph: Graph::with_capacity(text.len()),
        positions: Vec::with_capacity(text.len()),
        ring_bonds: SmallVec::new(),
        dots: 0,
        tangled: false,
        mapped: false,
        unusual: false,
    };
    let (branches, rings) = Default::default();
    let mut reader =
        Reader { text, at: 0, written, previous: None, pending: None, branches, rings };
    while reader.at < text.len() {
        reader.token()?;
    }
    reader.finish()
}

impl Reader<'_> {
    #[inline]
    fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        self.at += usize::from(found);
        found
    }

    fn number(&mut self, most_digits: usize) -> Option<u32> {
        let (start, mut value) = (self.at, 0);
        while self.at - start < most_digits && self.peek().is_ascii_digit() {
            value = value * 10 + u32::from(self.peek() - b'0');
            self.at += 1;
        }
        (self.at > start).then_some(value)
    }

    #[inline]
    fn token(&mut self) -> Result<(), InputError> {
        let (start, byte) = (self.at, self.peek());
        self.at += 1;
        let element = match byte {
            b'C' if self.eat(b'l') => 17,
            b'B' if self.eat(b'r') => 35,
            b'B' | b'b' => 5,
            b'C' | b'c' => 6,
            b'N' | b'n' => 7,
            b'O' | b'o' => 8,
            b'F' => 9,
            b'P' | b'p' => 15,
            b'S' | b's' => 16,
            b'I' => 53,
            b'[' => {
                let atom = self.bracket_atom(start)?;
                self.atom(atom, start);
                return Ok(());
            }
            _ => return self.punctuation(byte, start),
        };
        self.atom(Atom { element, aromatic: byte.is_ascii_lowercase(), ..Atom::default() }, start);
        Ok(())
    }

    #[inline]
    fn punctuation(&mut self, byte: u8, start: usize) -> Result<(), InputError> {
        match byte {
            b'(' => {
                let atom = self.last_atom(start)?;
                if self.branches.len() == MAX_BRANCH_DEPTH {
                    return Err(limits::exceeded(MAX_BRANCH_DEPTH, "levels of branches").at(start));
                }
                self.branches.push((atom, start));
                if matches!(self.peek(), b'(' | b')' | b'.' | b'%' | b'0'..=b'9') {
                    return Err(invalid(self.at, "a branch must start with a bond or an atom"));
                }
            }
            b')' => {
                self.last_atom(start)?;
                let open = self.branches.pop();
                self.previous = Some(open.ok_or_else(|| invalid(start, "')' closes no branch"))?.0);
            }
            b'.' => {
                self.last_atom(start)?;
                self.previous = None;
                self.written.dots += 1;
                self.written.tangled |= !self.branches.is_empty() || !self.rings.is_empty();
            }
            b'0'..=b'9' => self.ring_bond((byte - b'0').into(), start)?,
            b'%' => {
                let label = match self.eat(b'(') {
                    true => self.number(5).filter(|_| self.eat(b')')),
                    false => self.number(2).filter(|_| self.at == start + 3),
                };
                let malformed = || invalid(start, "'%' needs a ring label such as %12 or %(123)");
                self.ring_bond(label.ok_or_else(malformed)?, start)?;
            }
            _ => {
                let symbol = self.bond_symbol(byte).ok_or_else(|| self.unexpected(start))?;
                self.last_atom(start)?;
                self.pending = Some((symbol, start));
            }
        }
        Ok(())
    }

    fn bond_symbol(&mut self, byte: u8) -> Option<Symbol> {
        Some(match byte {
            b'-' if self.eat(b'>') => Symbol::Directed(Order::Dative, true),
            b'<' if self.eat(b'-') => Symbol::Directed(Order::Dative, false),
            b'-' => Symbol::Plain(Order::Single),
            b'=' => Symbol::Plain(Order::Double),
            b'#' => Symbol::Plain(Order::Triple),
            b'$' => Symbol::Plain(Order::Quadruple),
            b':' => Symbol::Plain(Order::Aromatic),
            b'/' => Symbol::Directed(Order::Single, true),
            b'\\' => {
                // A backslash that was escaped once too often has only one reading.
                self.eat(b'\\');
                Symbol::Directed(Order::Single, false)
            }
            _ => return None,
        })
    }

    /// The atom before the token at `position`, which may not follow a bond symbol.
    #[inline]
    fn last_atom(&self, position: usize) -> Result<usize, InputError> {
        match (self.previous, self.pending) {
            (Some(atom), None) => Ok(atom),
            (_, Some((_, bond))) => Err(invalid(bond, "this bond has no atom after it")),
            (None, None) => Err(invalid(position, "an atom is missing here")),
        }
    }

    #[inline]
    fn atom(&mut self, atom: Atom, position: usize) {
        let index = self.written.graph.add_atom(atom);
        self.written.positions.push(position as u16);
        let symbol = self.pending.take().map(|(symbol, _)| symbol);
        if let Some(previous) = self.previous.replace(index) {
            self.bond(previous, index, symbol);
        }
    }

    #[inline]
    fn bond(&mut self, from: usize, to: usize, symbol: Option<Symbol>) {
        let graph = &mut self.written.graph;
        let aromatic = graph.atoms[from].aromatic & graph.atoms[to].aromatic;
        let order = match symbol {
            None if aromatic => Order::Aromatic,
            None => Order::Single,
            Some(Symbol::Plain(order)) => {
                self.written.unusual |= order > Order::Triple;
                order
            }
            Some(Symbol::Directed(order, _)) => {
                self.written.unusual |= aromatic || order == Order::Dative;
                order
            }
        };
        graph.add_bond(from, to, order);
    }

    fn ring_bond(&mut self, label: u32, position: usize) -> Result<(), InputError> {
        let (symbol, start) = self.pending.take().unzip();
        let atom = self.last_atom(position)?;
        if self.text.as_bytes()[start.unwrap_or(position) - 1] == b'(' {
            return Err(invalid(position, "a branch needs an atom before a ring label"));
        }
        let Some(open) = self.rings.iter().position(|ring| ring.label == label) else {
            self.rings.push(OpenRing { label, atom, symbol, position });
            return Ok(());
        };
        let open = self.rings.remove(open);
        let fault = |cause| Err(invalid(position, format!("ring {label} {cause}")));
        if open.atom == atom {
            return fault("binds an atom to itself");
        }
        if self.written.graph.links(atom).any(|(other, _)| other == open.atom) {
            return fault("binds two atoms that are already bound");
        }
        let from_opening = symbol.map(|symbol| match symbol {
            Symbol::Directed(order, forward) => Symbol::Directed(order, !forward),
            plain => plain,
        });
        if open.symbol.zip(from_opening).is_some_and(|(first, second)| first != second) {
            return fault("has different bonds at its two ends");
        }
        let (bond, labels) = (self.written.graph.bonds.len() as u16, [open.position, position]);
        self.written.ring_bonds.push(RingBond { bond, labels: labels.map(|at| at as u16) });
        self.bond(open.atom, atom, open.symbol.or(symbol));
        Ok(())
    }

    fn bracket_atom(&mut self, start: usize) -> Result<Atom, InputError> {
        let isotope = self.number(3).unwrap_or(0) as u16;
        let aromatic = self.peek().is_ascii_lowercase();
        let element = self.element()?;
        self.chirality();
        let hydrogens = if self.eat(b'H') { self.number(1).unwrap_or(1) as u8 } else { 0 };
        let charge = self.charge();
        if self.eat(b':') {
            self.written.mapped = true;
            self.number(4).ok_or_else(|| invalid(self.at, "':' needs an atom map number"))?;
        }
        if self.eat(b']') {
            return Ok(Atom { element, charge, hydrogens, aromatic, isotope, in_ring: false });
        }
        Err(match self.text[self.at..].chars().next() {
            Some(found) if self.text[self.at..].contains(']') => {
                invalid(self.at, format!("{found:?} cannot stand here in a bracket atom"))
            }
            _ => invalid(start, "'[' is never closed"),
        })
    }

    fn element(&mut self) -> Result<u8, InputError> {
        let (start, first) = (self.at, self.peek());
        if !first.is_ascii_alphabetic() {
            return Err(match first {
                b'*' => self.unexpected(start),
                _ => invalid(start, "a bracket atom needs an element symbol here"),
            });
        }
        self.at += 1;
        self.at += usize::from(self.peek().is_ascii_lowercase());
        let symbol = &self.text[start..self.at];
        let element = match symbol {
            "C" | "c" => Some(6),
            "b" => Some(5),
            "n" => Some(7),
            "o" => Some(8),
            "si" => Some(14),
            "p" => Some(15),
            "s" => Some(16),
            "as" => Some(33),
            "se" => Some(34),
            "te" => Some(52),
            _ => Element::from_symbol(symbol).map(Element::atomic_number),
        };
        element.ok_or_else(|| match symbol {
            "D" | "T" => invalid(start, "write deuterium as [2H] and tritium as [3H]"),
            _ => invalid(start, format!("'{symbol}' is not an element")),
        })
    }

    fn chirality(&mut self) {
        if !self.eat(b'@') || self.eat(b'@') {
            return;
        }
        if let Some("TH" | "AL" | "SP" | "TB" | "OH") = self.text.get(self.at..self.at + 2) {
            self.at += 2;
            self.number(2);
            self.written.unusual = true;
        }
    }

    fn charge(&mut self) -> i8 {
        let sign = self.peek();
        if !matches!(sign, b'+' | b'-') {
            return 0;
        }
        self.at += 1;
        let size = if self.eat(sign) { 2 } else { self.number(1).unwrap_or(1) as i8 };
        if sign == b'+' { size } else { -size }
    }

    #[cold]
    fn unexpected(&self, position: usize) -> InputError {
        let indefinite = |detail| InputError::new(InputCode::NotACompound, detail).at(position);
        match self.text[position..].chars().next().unwrap_or_default() {
            '*' => indefinite("'*' stands for any group, so this is not one compound"),
            '~' => indefinite("'~' stands for any bond, so this is not one compound"),
            '>' => indefinite("this is a reaction; send one of its molecules"),
            'H' => invalid(position, "SMILES leaves hydrogens out: write NCCN, not H2NCH2CH2NH2"),
            '@' | '+' => invalid(position, "charges and stereo marks go in brackets, as in [NH4+]"),
            found if found.is_ascii_alphabetic() => invalid(
                position,
                format!("{found:?} starts no atom; metals and rarer elements go in brackets"),
            ),
            found => invalid(position, format!("{found:?} has no meaning here in SMILES")),
        }
    }

    fn finish(mut self) -> Result<Written, InputError> {
        self.last_atom(self.text.len())?;
        if let Some(&(_, position)) = self.branches.last() {
            return Err(invalid(position, "'(' is never closed"));
        }
        if let Some(ring) = self.rings.first() {
            return Err(invalid(ring.position, format!("ring {} is never closed", ring.label)));
        }
        let graph = &mut self.written.graph;
        if graph.atoms.iter().filter(|atom| atom.element != HYDROGEN).count() > MAX_HEAVY_ATOMS {
            return Err(limits::exceeded(MAX_HEAVY_ATOMS, "heavy atoms"));
        }
        if !self.written.ring_bonds.is_empty() {
            graph.mark_rings();
        }
        if let Some(atom) = graph.atoms.iter().position(|atom| atom.aromatic && !atom.in_ring) {
            let detail = "a lower-case atom is aromatic, but this one is in no ring";
            return Err(invalid(self.written.positions[atom].into(), detail));
        }
        if let Some(atom) = (0..graph.atoms.len()).find(|&atom| is_overbound(graph, atom)) {
            let detail = "this aromatic atom has more bonds than its valence and charge allow";
            return Err(invalid(self.written.positions[atom].into(), detail));
        }
        Ok(self.written)
    }
}

/// A lower-case atom whose bonds fit none of its valences. RDKit refuses it; chematic does not.
fn is_overbound(graph: &Graph, index: usize) -> bool {
    let atom = &graph.atoms[index];
    if !atom.aromatic {
        return false;
    }
    let (valence, valences) = (graph.valence(index), atom.valences());
    // Five-valent nitrogen is the old way to write an N-oxide.
    let fits = |valence: usize| {
        valences.iter().any(|&full| usize::from(full) == valence)
            || (atom.element, atom.charge, valence) == (NITROGEN, 0, 5)
    };
    let may_gain_a_bond = || graph.neighbours(index).any(|(_, bond)| bond.order == Order::Aromatic);
    valences.first().is_some_and(|&lowest| valence > lowest.into())
        && !(fits(valence) || fits(valence + 1) && may_gain_a_bond())
}
