//! A block's atom sites, and how many atoms each puts in the cell.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::block::{Block, Tag, number};
use super::symmetry::{Operation, Position, is_within, multiplicity, nearest, step};
use crate::crystal::invalid;
use crate::crystal::species::{Species, implied_hydrogens};
use crate::diagnostic::InputError;
use crate::element::Elements;

/// The error of three decimals, as a fraction of an edge and at most in ångströms.
const ROUNDING: (f64, f64) = (0.0021, 0.1);
/// Likewise, how near its own image a site can be only if both are one atom.
const OVERLAP: (f64, f64) = (0.0101, 0.3);
/// Near images that would hold more than this many atoms are no split site.
const SPLIT: f64 = 1.5;
/// Refined occupancies can add up to a little over 1.
pub const FULL: f64 = 1.05;
/// The boxes along an edge of the grid that finds sites by position.
const BOXES: f64 = 48.0;
const MAX_IN_A_BOX: usize = 32;

pub struct Site<'a> {
    pub name: &'a str,
    pub species: Species,
    /// `None` for a dummy site, which only completes the formula.
    pub position: Option<Position>,
    pub occupancy: f64,
    pub stated_multiplicity: Option<f64>,
    pub attached_hydrogens: f64,
    pub implied_hydrogens: f64,
}

/// Leaves out the sites that hold no atom. `stated` are the elements of the block's formula.
pub fn read(block: &Block, stated: Elements) -> Result<Vec<Site<'_>>, InputError> {
    let types = block.texts(Tag::AtomType).filter_map(|name| Species::of_symbol(name).ok());
    let likely = stated.union(types.filter_map(Species::element).collect());
    let is_cased = |label: &str| matches!(label.as_bytes(), [b'A'..=b'Z', b'a'..=b'z', ..]);
    let has_cases = block.texts(Tag::Label).any(is_cased);
    let mut sites = Vec::with_capacity(block.rows(Tag::X));
    for row in 0..block.rows(Tag::Label).max(block.rows(Tag::Symbol)) {
        let (label, symbol) = (block.text(Tag::Label, row), block.text(Tag::Symbol, row));
        let Some(name) = label.or(symbol) else { continue };
        let value = |tag| match block.text(tag, row) {
            Some(text) => {
                number(text).filter(|number| number.abs() < 1e6).map(Some).ok_or_else(|| {
                    invalid(format!("site {name:.20} has '{text:.20}' where a number belongs"))
                })
            }
            None => Ok(None),
        };
        let is_dummy = block.text(Tag::CalcFlag, row).is_some_and(|f| super::starts_with(f, "dum"));
        let species = match symbol.map(Species::of_symbol) {
            Some(Ok(species)) => Ok(species),
            _ => Species::of_label(symbol.unwrap_or(name), likely, has_cases),
        };
        let occupancy = value(Tag::Occupancy)?.unwrap_or(1.0);
        let species = match species {
            Ok(Species::Nothing) => continue,
            _ if occupancy <= 0.0 => continue,
            Err(_) if is_dummy => continue,
            species => species?,
        };
        let position = match (value(Tag::X)?, value(Tag::Y)?, value(Tag::Z)?) {
            (Some(x), Some(y), Some(z)) if !is_dummy => Some(on_thirds([x, y, z])),
            _ => None,
        };
        let implied = [label, symbol].into_iter().flatten().map(implied_hydrogens);
        sites.push(Site {
            name,
            species,
            position,
            occupancy,
            stated_multiplicity: block.number(Tag::Multiplicity, row),
            attached_hydrogens: value(Tag::AttachedHydrogens)?.unwrap_or(0.0),
            implied_hydrogens: implied.fold(0.0, f64::max),
        });
    }
    Ok(sites)
}

/// Takes 0.33, 0.67 for the threefold axis.
fn on_thirds([x, y, z]: Position) -> Position {
    let is_third = |at: f64| [0.33, 0.66, 0.67].contains(&at.abs());
    let third = |at: f64| nearest(3.0 * at) / 3.0;
    if is_third(x) && is_third(y) { [third(x), third(y), z] } else { [x, y, z] }
}

pub struct Counted {
    /// For each site; 0 for a dummy, and for one that repeats an earlier site.
    pub multiplicities: Vec<usize>,
    /// The first site whose occupancies add up to more than a whole atom, and their sum.
    pub overfilled: Option<(usize, f64)>,
}

pub fn count(sites: &[Site], operations: &[Operation], edges: [f64; 3]) -> Counted {
    let [rounding, overlap] =
        [ROUNDING, OVERLAP].map(|(share, most)| edges.map(|edge| share.min(most / edge)));
    let mut counted = Counted { multiplicities: vec![0; sites.len()], overfilled: None };
    let mut grid = Grid::default();
    for (at, site) in sites.iter().enumerate() {
        let Some(position) = site.position else { continue };
        let mut sharing = SmallVec::<[usize; 4]>::new();
        for operation in operations {
            for other in grid.near(operation.apply(position), rounding) {
                if !sharing.contains(&other) && sharing.len() < MAX_IN_A_BOX {
                    sharing.push(other);
                }
            }
        }
        let filled = site.occupancy + sharing.iter().map(|&at| sites[at].occupancy).sum::<f64>();
        // Fe2+ and Fe3+ share a site under the very same coordinates, and within its room.
        let repeats = |&other: &usize| {
            let other = &sites[other];
            other.species == site.species
                && other.occupancy == site.occupancy
                && (other.position != site.position || filled > FULL)
        };
        if sharing.iter().any(repeats) {
            continue;
        }
        if filled > FULL {
            counted.overfilled.get_or_insert((at, filled));
        }
        grid.insert(position, rounding, at);
        let merged = multiplicity(operations, position, overlap);
        let is_split = |apart: &usize| site.occupancy * *apart as f64 <= SPLIT * merged as f64;
        let apart = (merged < operations.len() && site.occupancy < 1.0)
            .then(|| multiplicity(operations, position, rounding));
        counted.multiplicities[at] = apart.filter(is_split).unwrap_or(merged);
    }
    counted
}

/// Sites by position. Each is put in every box that it could be rounded into.
#[derive(Default)]
struct Grid(FxHashMap<u32, SmallVec<[(Position, usize); 1]>>);

impl Grid {
    fn key(position: Position) -> u32 {
        let place = |at: f64| (nearest(at * BOXES) as i64).rem_euclid(BOXES as i64) as u32;
        position.into_iter().fold(0, |key, at| key << 8 | place(at))
    }

    fn insert(&mut self, position: Position, tolerance: Position, site: usize) {
        let mut keys = SmallVec::<[u32; 8]>::new();
        for corner in 0..8 {
            let side = |axis: usize| if corner >> axis & 1 == 0 { -1.0 } else { 1.0 };
            let key = Self::key(std::array::from_fn(|i| position[i] + side(i) * tolerance[i]));
            if !keys.contains(&key) {
                keys.push(key);
                let held = self.0.entry(key).or_default();
                held.extend((held.len() < MAX_IN_A_BOX).then_some((position, site)));
            }
        }
    }

    fn near(&self, position: Position, tolerance: Position) -> impl Iterator<Item = usize> {
        let held = self.0.get(&Self::key(position)).into_iter().flatten();
        held.filter(move |(other, _)| is_within(step(position, *other), tolerance)).map(|own| own.1)
    }
}
