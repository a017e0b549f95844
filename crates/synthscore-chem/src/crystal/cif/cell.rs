//! Counts the atoms of a block's cell, and checks them against its stated formula.

use super::block::{Block, Tag};
use super::groups::{self, Setting};
use super::sites::{self, Counted, FULL, Site};
use super::symmetry::{Operation, Position, step};
use crate::composition::Composition;
use crate::crystal::contents::written;
use crate::crystal::species::{Species, Tally};
use crate::crystal::{Contents, invalid, no_atoms};
use crate::diagnostic::{InputCode, InputError, Warning};
use crate::element::Element;
use crate::formula;

/// Those of Fm-3m in a cell of eight times the size.
const MAX_OPERATIONS: usize = 1536;
/// Sites times operations.
const MAX_IMAGES: usize = 2_000_000;
/// The most distances that are measured to choose a setting.
const MAX_DISTANCES: usize = 2_000_000;
/// In ångströms. A closer pair of images is one atom.
const SAME_ATOM: f64 = 0.05;
/// A setting that brings atoms closer than this share of the best one's distance is wrong.
const CROWDED: f64 = 0.87;

/// `None` for a block that describes no structure, such as a paper's `data_global`.
pub fn contents(block: &Block) -> Option<Result<Contents, InputError>> {
    let has_sites = block.rows(Tag::Label) + block.rows(Tag::Symbol) > 0;
    match &block.error {
        Some(error) => Some(Err(error.clone())),
        None if has_sites => Some(Cell::read(block).and_then(|cell| cell.contents())),
        None => block.text(Tag::A, 0).map(|_| Err(no_atoms())),
    }
}

struct Cell<'a> {
    block: &'a Block,
    sites: Vec<Site<'a>>,
    edges: [f64; 3],
    angles: Option<[f64; 3]>,
    stated: Option<(&'a str, Composition)>,
}

/// The cell under one setting.
struct Reading {
    setting: Setting,
    counted: Counted,
    tally: Tally,
    agrees: bool,
}

/// What counts beside the atoms that were located. A stated formula may call for any of them.
#[derive(Clone, Copy)]
enum Extras {
    Attached,
    AttachedAndDummies,
    Dummies,
    Implied,
    None,
}

impl<'a> Cell<'a> {
    fn read(block: &'a Block) -> Result<Self, InputError> {
        let mut formulas = block.texts(Tag::FormulaSum).chain(block.texts(Tag::FormulaStructural));
        let stated = formulas.next().and_then(|text| Some((text, stated_atoms(text)?)));
        let elements = stated.iter().flat_map(|(_, atoms)| atoms.amounts()).map(|atom| atom.0);
        let sites = sites::read(block, elements.collect())?;
        let edge = |tag| block.number(tag, 0).filter(|&edge| edge > 0.0).unwrap_or(10.0);
        let angles = [Tag::Alpha, Tag::Beta, Tag::Gamma].map(|tag| block.number(tag, 0));
        let angles = angles.iter().any(Option::is_some).then(|| angles.map(|a| a.unwrap_or(90.0)));
        Ok(Self { block, sites, edges: [Tag::A, Tag::B, Tag::C].map(edge), angles, stated })
    }

    fn contents(&self) -> Result<Contents, InputError> {
        let mut warnings = Vec::new();
        let reading = match listed_operations(self.block)? {
            Some(operations) => self.under_listed(operations)?,
            None => self.under_named(&mut warnings)?,
        };
        let Reading { tally, counted, agrees, .. } = reading;
        if let Some((stated, _)) = self.stated.as_ref().filter(|_| !agrees) {
            let sites = written(&tally.atoms);
            let detail = format!(
                "the file states the formula {stated:.200}, but its sites add up to {sites}, \
                 which is what was used"
            );
            warnings.push(Warning::new("formula_mismatch", detail));
        }
        if let Some((at, filled)) = counted.overfilled {
            let name = self.sites[at].name;
            let detail = format!("the occupancies at site {name:.20} add up to {filled:.2}");
            warnings.push(Warning::new("overfilled_site", detail));
        }
        let has_hydrogen = tally.atoms.amounts().iter().any(|atom| atom.0 == Element::H);
        let group = self.sites.iter().find(|site| site.implied_hydrogens > 0.0);
        if let Some(Site { name, .. }) = group.filter(|_| !has_hydrogen && self.stated.is_none()) {
            let detail = format!("site {name:.20} may carry hydrogen, but the file lists none");
            warnings.push(Warning::new("missing_hydrogen", detail));
        }
        tally.contents(warnings)
    }

    /// A list of operations outranks the group's name, unless only the name gives the formula.
    fn under_listed(&self, operations: Vec<Operation>) -> Result<Reading, InputError> {
        let count = operations.len();
        let listed = self.under(Setting { name: String::new(), operations: operations.into() })?;
        if listed.agrees || self.stated.is_none() {
            return Ok(listed);
        }
        let named = groups::settings(self.block, self.angles).into_iter();
        let larger = named.filter(|setting| setting.operations.len() > count);
        let mut readings = larger.filter_map(|setting| self.under(setting).ok());
        Ok(readings.find(|reading| reading.agrees).unwrap_or(listed))
    }

    fn under_named(&self, warnings: &mut Vec<Warning>) -> Result<Reading, InputError> {
        let settings = groups::settings(self.block, self.angles);
        if settings.is_empty() {
            let tags = [Tag::GroupName, Tag::Hall, Tag::GroupNumber];
            if let Some(name) = tags.into_iter().find_map(|tag| self.block.texts(tag).next()) {
                return Err(invalid(format!(
                    "the space group '{name:.40}' is not known: list its symmetry operations"
                )));
            }
            let operations = vec![Operation::IDENTITY].into();
            let reading = self.under(Setting { name: String::new(), operations })?;
            let detail = "the file gives no symmetry, so its sites are taken as the whole cell";
            warnings.extend((!reading.agrees).then(|| Warning::new("assumed_symmetry", detail)));
            return Ok(reading);
        }
        let readings = settings.into_iter().map(|setting| self.under(setting));
        let mut readings = readings.collect::<Result<Vec<_>, _>>()?;
        prefer(&mut readings, |reading| reading.agrees);
        prefer(&mut readings, |reading| {
            let mut counts = self.sites.iter().zip(&reading.counted.multiplicities);
            counts.all(|(site, &count)| site.stated_multiplicity == Some(count as f64))
        });
        if readings.iter().any(|other| other.tally.atoms != readings[0].tally.atoms) {
            let distances: Vec<_> = readings.iter().map(|r| self.shortest_distance(r)).collect();
            let best = distances.iter().copied().fold(0.0, f64::max);
            let mut distances = distances.into_iter();
            readings.retain(|_| distances.next().is_some_and(|own| own >= CROWDED * best));
        }
        let chosen = readings.remove(0);
        let reduced = chosen.tally.atoms.reduced();
        if let Some(other) = readings.iter().find(|other| other.tally.atoms.reduced() != reduced) {
            let detail = format!(
                "the file lists no symmetry operations, so {} was assumed; {} would give {}",
                chosen.setting.name,
                other.setting.name,
                written(&other.tally.atoms),
            );
            warnings.push(Warning::new("assumed_symmetry", detail));
        }
        Ok(chosen)
    }

    fn under(&self, setting: Setting) -> Result<Reading, InputError> {
        let operations = &*setting.operations;
        if operations.len() * self.sites.len() > MAX_IMAGES {
            let detail = format!("the sites times the symmetry operations are over {MAX_IMAGES}");
            return Err(InputError::new(InputCode::LimitExceeded, detail));
        }
        let mut counted = sites::count(&self.sites, operations, self.edges);
        // Cartesian coordinates, or none: without symmetry they make no difference.
        if self.block.rows(Tag::X) == 0 {
            if operations.len() > 1 {
                return Err(invalid("the sites have no fractional coordinates"));
            }
            counted.multiplicities.fill(1);
        }
        let agreeing = self.stated.as_ref().and_then(|(_, stated)| {
            use Extras::*;
            let extras = [Attached, AttachedAndDummies, Dummies, Implied, None];
            let mut tallies = extras.into_iter().map(|extras| self.tally(&counted, extras));
            tallies.find(|tally| agree(&tally.atoms, stated))
        });
        let agrees = agreeing.is_some();
        let tally = agreeing.unwrap_or_else(|| self.tally(&counted, Extras::Attached));
        Ok(Reading { setting, counted, tally, agrees })
    }

    fn tally(&self, counted: &Counted, extras: Extras) -> Tally {
        let mut tally = Tally::default();
        for (site, &count) in self.sites.iter().zip(&counted.multiplicities) {
            let count = match (site.position, extras) {
                (None, Extras::AttachedAndDummies | Extras::Dummies) => site.stated_multiplicity,
                _ => None,
            }
            .unwrap_or(count as f64);
            let hydrogens = match extras {
                Extras::Attached | Extras::AttachedAndDummies => site.attached_hydrogens,
                Extras::Implied => site.implied_hydrogens,
                Extras::Dummies | Extras::None => 0.0,
            };
            tally.add(site.species, count * site.occupancy);
            tally.add(Species::Atom(Element::H), count * site.occupancy * hydrogens);
        }
        tally
    }

    /// In ångströms, between two atoms that are there at once. A wrong origin crowds them.
    fn shortest_distance(&self, reading: &Reading) -> f64 {
        let operations = &*reading.setting.operations;
        if self.sites.len().pow(2) * operations.len() > MAX_DISTANCES {
            return 0.0;
        }
        let cosines = self.angles.unwrap_or([90.0; 3]).map(|angle| angle.to_radians().cos());
        let squared = |step: Position| {
            let [a, b, c] = std::array::from_fn(|axis| step[axis] * self.edges[axis]);
            let across = b * c * cosines[0] + a * c * cosines[1] + a * b * cosines[2];
            a * a + b * b + c * c + 2.0 * across
        };
        let placed = || self.sites.iter().filter_map(|site| Some((site.position?, site.occupancy)));
        let mut shortest = self.edges.into_iter().fold(f64::MAX, f64::min).powi(2);
        for (at, (position, occupancy)) in placed().enumerate() {
            for image in operations.iter().map(|operation| operation.apply(position)) {
                for (other_at, (other, more)) in placed().enumerate().take(at + 1) {
                    let distance = squared(step(image, other));
                    let is_itself = other_at == at && distance < SAME_ATOM * SAME_ATOM;
                    if occupancy + more > FULL && !is_itself {
                        shortest = shortest.min(distance);
                    }
                }
            }
        }
        shortest.max(0.0).sqrt()
    }
}

/// A word at a time where it can, since `Ca2.5 H2 O` is no hydrate and `P25` no titania.
fn stated_atoms(text: &str) -> Option<Composition> {
    let atom = |word: &str| {
        let (symbol, amount) =
            word.split_at(word.bytes().take_while(u8::is_ascii_alphabetic).count());
        let element = Element::from_symbol(if symbol == "D" { "H" } else { symbol })?;
        Some((element, if amount.is_empty() { 1.0 } else { amount.parse().ok()? }))
    };
    let by_words: Option<_> = text.split_whitespace().map(atom).collect();
    by_words.or_else(|| Some(formula::parse(text).ok()?.composition))
}

/// Keeps the good readings, if there are any.
fn prefer(readings: &mut Vec<Reading>, is_good: impl Fn(&Reading) -> bool) {
    if readings.len() > 1 && readings.iter().any(&is_good) {
        readings.retain(is_good);
    }
}

fn listed_operations(block: &Block) -> Result<Option<Vec<Operation>>, InputError> {
    let read = |tag| {
        let wrong = |text| invalid(format!("'{text:.40}' is no symmetry operation"));
        let texts = block.texts(tag).take(MAX_OPERATIONS + 1);
        texts
            .map(|text| Operation::parse(text).ok_or_else(|| wrong(text)))
            .collect::<Result<Vec<_>, _>>()
    };
    let mut operations = read(Tag::MagneticOperation)?;
    let centrings = read(Tag::MagneticCentring)?;
    if operations.is_empty() {
        operations = read(Tag::Operation)?;
    } else if !centrings.is_empty() {
        let all = operations.iter().flat_map(|one| centrings.iter().map(|by| one.shifted(by)));
        operations = all.take(MAX_OPERATIONS + 1).collect();
    }
    if operations.len() > MAX_OPERATIONS {
        let detail = format!("there are over {MAX_OPERATIONS} symmetry operations");
        return Err(InputError::new(InputCode::LimitExceeded, detail));
    }
    if operations.is_empty() {
        return Ok(None);
    }
    operations.push(Operation::IDENTITY);
    operations.sort_unstable();
    operations.dedup();
    Ok(Some(operations))
}

/// Whether the sites are a multiple of the formula, which is written to about two decimals.
fn agree(sites: &Composition, stated: &Composition) -> bool {
    let total = |atoms: &Composition| atoms.amounts().iter().map(|atom| atom.1).sum::<f64>();
    let of = |atoms: &Composition, element| {
        atoms.amounts().iter().find(|atom| atom.0 == element).map_or(0.0, |atom| atom.1)
    };
    let scale = total(stated) / total(sites);
    sites.amounts().iter().chain(stated.amounts()).all(|&(element, _)| {
        let wanted = of(stated, element);
        (of(sites, element) * scale - wanted).abs() <= 0.006 + 0.005 * wanted
    })
}
