//! A Morgan environment as a chemist can read it: its atoms, and a SMARTS pattern.

use std::fmt::Write;

use super::graph::{Graph, HYDROGEN, Order};
use super::morgan::Environment;
use super::strict::symbol;

/// How many bonds an environment reaches from its `atom`.
fn reach(environment: &Environment) -> usize {
    usize::from(environment.radius).saturating_sub(environment.on_hydrogen.into())
}

pub fn atoms(graph: &Graph, environment: &Environment) -> Vec<usize> {
    graph.within(environment.atom.into(), reach(environment))
}

/// The pattern starts at the centre. `classes` orders its branches.
pub fn smarts(graph: &Graph, classes: &[u64], environment: &Environment) -> String {
    if environment.on_hydrogen && environment.radius == 0 {
        return "[#1]".into();
    }
    let centre = usize::from(environment.atom);
    // Only the bonds of these atoms are inside.
    let inner = reach(environment).checked_sub(1).map(|reach| graph.within(centre, reach));
    let mut writer = Writer {
        graph,
        classes,
        inner: inner.unwrap_or_default(),
        visited: Vec::new(),
        crossed: Vec::new(),
        text: if environment.on_hydrogen { "[#1]".into() } else { String::new() },
        closures: Vec::new(),
        rings: 0,
    };
    writer.visit(centre);
    let Writer { mut text, mut closures, .. } = writer;
    closures.sort_by_key(|closure| closure.0);
    closures.iter().rev().for_each(|(at, label)| text.insert_str(*at, label));
    text
}

struct Writer<'a> {
    graph: &'a Graph,
    classes: &'a [u64],
    inner: Vec<usize>,
    /// Each atom written so far, and where its ring labels go.
    visited: Vec<(usize, usize)>,
    crossed: Vec<usize>,
    text: String,
    closures: Vec<(usize, String)>,
    rings: usize,
}

impl Writer<'_> {
    fn visit(&mut self, atom: usize) {
        self.write_atom(atom);
        let own_end = self.text.len();
        self.visited.push((atom, own_end));
        let inside = |other: usize| self.inner.contains(&atom) || self.inner.contains(&other);
        let mut links: Vec<_> = self.graph.links(atom).filter(|link| inside(link.0)).collect();
        links.sort_by_key(|&(other, bond)| (self.graph.bonds[bond].order, self.classes[other]));
        let mut last_branch = None;
        for (other, bond) in links {
            if self.crossed.contains(&bond) {
                continue;
            }
            self.crossed.push(bond);
            let sign = match self.graph.bonds[bond].order {
                Order::Single | Order::Aromatic => "",
                Order::Double => "=",
                Order::Triple => "#",
                Order::Quadruple | Order::Dative => "~",
            };
            if let Some(&(_, other_end)) = self.visited.iter().find(|seen| seen.0 == other) {
                self.rings += 1;
                let label = match self.rings {
                    ..10 => format!("{sign}{}", self.rings),
                    10..100 => format!("{sign}%{}", self.rings),
                    _ => format!("{sign}%({})", self.rings),
                };
                self.closures.extend([(other_end, label.clone()), (own_end, label)]);
            } else {
                last_branch = Some(self.text.len());
                self.text.extend(["(", sign]);
                self.visit(other);
                self.text.push(')');
            }
        }
        // The last branch needs no brackets.
        if let Some(start) = last_branch {
            self.text.pop();
            self.text.remove(start);
            let places = self.closures.iter_mut().map(|closure| &mut closure.0);
            let places = places.chain(self.visited.iter_mut().map(|seen| &mut seen.1));
            places.filter(|at| **at > start).for_each(|at| *at -= 1);
        }
    }

    fn write_atom(&mut self, index: usize) {
        let atom = &self.graph.atoms[index];
        self.text.push('[');
        if atom.isotope != 0 {
            self.text += &atom.isotope.to_string();
        }
        match atom.element {
            HYDROGEN => self.text += "#1",
            element if atom.aromatic => self.text += &symbol(element).to_lowercase(),
            element => self.text += symbol(element),
        }
        let _ = match self.graph.total_hydrogens(index) {
            1 => write!(self.text, "H"),
            0 if atom.is_halogen() || atom.element == HYDROGEN => Ok(()),
            hydrogens => write!(self.text, "H{hydrogens}"),
        };
        if atom.charge != 0 {
            let _ = write!(self.text, "{:+}", atom.charge);
        }
        self.text += if atom.in_ring && !atom.aromatic { ";R]" } else { "]" };
    }
}
