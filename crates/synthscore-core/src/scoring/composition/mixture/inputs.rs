//! The inputs of the network that judges a reading. Each is continuous in the amounts.

use synthscore_chem::{charge::is_metal, element::Element};

use super::{
    exchange::Exchanges,
    ions::Charges,
    known::Known,
    layout::{EndMember, Layout, Mix},
    rules::Mixing,
    search::{MAX_ELEMENTS, slots},
    sizes::{Mismatch, atomic_radius},
};
use crate::{
    ml::network::Batch,
    scoring::composition::{
        describe::squash,
        elements::{FAMILIES, family},
    },
};

const PAIR: usize = 14;
const HOSTS: usize = 9;
const LEFTOVER: usize = 10;
const CHARGE: usize = 10;
const OVERALL: usize = 5;
pub const DENSE: usize = 3 * PAIR + HOSTS + LEFTOVER + CHARGE + OVERALL;

// The sparse inputs, block by block.
const PRESENT: usize = 0;
const MIXED: usize = PRESENT + Element::COUNT;
const VACANT: usize = MIXED + Element::COUNT;
const EXCESS: usize = VACANT + Element::COUNT;
const FAMILY_PAIRS: usize = EXCESS + Element::COUNT;
pub const SPARSE: usize = FAMILY_PAIRS + FAMILIES * (FAMILIES + 1) / 2;

pub fn push(layout: &Layout, known: &Known, exchanges: &Exchanges, batch: &mut Batch) {
    let mixing = mixing(layout, exchanges, batch);
    batch.dense(mixing.as_flattened());
    batch.dense(&hosts(layout, known));
    let leftover = leftover(layout, batch);
    batch.dense(&leftover);
    batch.dense(&charge(layout));
    let overall = overall(layout, batch);
    batch.dense(&overall);
    batch.end_row();
}

/// Rises from 0 towards 1, and is halfway at `half`.
#[inline]
fn level(amount: f32, half: f32) -> f32 {
    amount / (amount + half)
}

/// What the elements on each site make of each other, weighted by the share of the site that is
/// mixed, by the share of all atoms, and so that a dopant counts too.
fn mixing(layout: &Layout, exchanges: &Exchanges, batch: &mut Batch) -> [[f32; PAIR]; 3] {
    let mut sums = [[0.0; PAIR]; 3];
    layout.each_mix(|Mix { elements: [a, b], site, extent }| {
        let (exchange, mismatch) = (exchanges.of(a, b), Mismatch::of(a, b));
        let (ionicity, setting) = (layout.bonding.ionicity, layout.setting(site));
        let (strain, anions) = (setting.strain(mismatch), setting.holds_anions);
        let rule = setting.mixing(a, b, exchanges);
        let charges = Charges::of(a, anions).likeliest - Charges::of(b, anions).likeliest;
        let pair = [
            1.0,
            2.0 * f32::from(rule != Some(Mixing::Complete)),
            2.0 * f32::from(rule == Some(Mixing::Immiscible)),
            2.0 * exchange.unlikeness,
            squash(exchange.shared),
            2.0 / (1.0 + exchange.shared),
            (10.0 * strain).min(3.0),
            (30.0 * (strain - 0.08)).clamp(0.0, 2.0),
            (6.0 * mismatch.radii).min(3.0),
            ionicity * charges.abs().min(4.0) / 2.0,
            (a.electronegativity() - b.electronegativity()).abs(),
            (1.0 - ionicity) * 3.0 * level((mismatch.solid_heat() - 2.0).max(0.0), 8.0),
            (1.0 - ionicity) * 2.0 * level((-mismatch.heat).max(0.0), 20.0),
            f32::from(is_metal(a) != is_metal(b)),
        ];
        let weights = [extent, 2.0 * extent * layout.sites[site].share, level(extent, 0.4)];
        for (sums, weight) in sums.iter_mut().zip(weights) {
            sums.iter_mut().zip(pair).for_each(|(sum, value)| *sum += weight * value);
        }
        let (low, high) = (family(a).min(family(b)), family(a).max(family(b)));
        batch.sparse(FAMILY_PAIRS + high * (high + 1) / 2 + low, 1.5 * weights[2]);
    });
    sums
}

/// How much of the reading is made of known compounds, or of ones like them.
fn hosts(layout: &Layout, known: &Known) -> [f32; HOSTS] {
    let (mut support, mut doubt, mut kin, mut largest) = (0.0, 0.0, 0.0, 0.0f32);
    // For each element, the most of its site that one known end member accounts for.
    let mut backed = [0.0f32; MAX_ELEMENTS];
    for &EndMember { slots: chosen, share, hash, families } in &layout.end_members {
        let Some(score) = known.score_by_hash(hash) else {
            kin += share * squash(2.0 * known.kin(families));
            continue;
        };
        let most = slots(chosen).map(|slot| layout.occupancies[slot]).fold(1.0, f32::min);
        slots(chosen).for_each(|slot| backed[slot] = backed[slot].max(most));
        (support, doubt) = (support + share, doubt + share * (1.0 - score));
        largest = largest.max(most);
    }
    let unbacked = (0..layout.counts.len()).map(|slot| layout.occupancies[slot] - backed[slot]);
    let atoms: u32 = layout.host.iter().map(|site| site.1).sum();
    [
        2.0 * support,
        2.0 * level(support, 0.3),
        15.0 * doubt,
        kin,
        largest,
        2.0 * level(unbacked.sum::<f32>().max(0.0), 0.5),
        squash(atoms as f32),
        layout.sites.len() as f32 / 3.0,
        f32::from(layout.sites.len() == 1),
    ]
}

/// The vacancies, the atoms that no site has room for, and the additions.
fn leftover(layout: &Layout, batch: &mut Batch) -> [f32; LEFTOVER] {
    let (mut sums, mut largest) = ([0.0; 4], [0.0f32; 2]);
    for (at, site) in layout.sites.iter().enumerate().filter(|site| site.1.excess.abs() > 1e-5) {
        let (over, amount) = (usize::from(site.excess > 0.0), site.excess.abs());
        sums[2 * over + usize::from(layout.bonding.holds_anions(at))] += amount * site.share;
        largest[over] = largest[over].max(amount);
        for slot in slots(site.members) {
            let input = [VACANT, EXCESS][over] + layout.counts[slot].0.index();
            batch.sparse(input, 3.0 * level(amount, 0.2) * layout.occupancies[slot]);
        }
    }
    let mut bulk = 0.0;
    for slot in slots(layout.additions) {
        let (element, fraction) = (layout.counts[slot].0, layout.fractions[slot]);
        batch.sparse(EXCESS + element.index(), 3.0 * level(fraction, 0.05));
        bulk += fraction * atomic_radius(element).powi(2);
    }
    let antisites: f32 = layout.antisites.iter().map(|mix| mix.extent).sum();
    let [a, b, c, d] = sums.map(|sum| level(sum, 0.04));
    let [vacant, over] = largest.map(|amount| level(amount, 0.2));
    let (added, misfit) = (level(layout.added(), 0.05), level(layout.misfit, 0.08));
    [a, b, c, d, vacant, over, added, level(bulk, 0.1), level(antisites, 0.5), misfit]
        .map(|input| 3.0 * input)
}

/// The charge an atom that the elements' states leave over. It counts for nothing in a metal.
fn charge(layout: &Layout) -> [f32; CHARGE] {
    let ((net, anions), ionicity) = (layout.charge(), layout.bonding.ionicity);
    let [a, b, c, d] = net.surplus().map(|surplus| 3.0 * level(surplus, 0.1));
    let [high, low] = [1.0, -1.0].map(|sign| 2.0 * level((sign * net.likeliest).max(0.0), 0.2));
    let slack = level(net.usual[1] - net.usual[0], 0.3);
    [a, b, c, d, high, low, slack, 2.0 * anions, 1.0, ionicity].map(|input| ionicity * input)
}

/// What the elements are like, wherever they sit.
fn overall(layout: &Layout, batch: &mut Batch) -> [f32; OVERALL] {
    let (mut metals, mut mean, mut square, mut heat, mut purity) = (0.0, 0.0, 0.0, 0.0, 0.0);
    for (slot, &(element, _)) in layout.counts.iter().enumerate() {
        let (fraction, occupancy) = (layout.fractions[slot], layout.occupancies[slot]);
        // An element counts by its share of its site, so that an end member's shows in full.
        batch.sparse(PRESENT + element.index(), occupancy + 2.0 * fraction);
        if occupancy > 0.0 && occupancy < 1.0 {
            let mixed = level(4.0 * occupancy * (1.0 - occupancy), 0.4);
            batch.sparse(MIXED + element.index(), 1.5 * mixed);
        }
        let electronegativity = element.electronegativity() - 2.0;
        metals += fraction * f32::from(is_metal(element));
        mean += fraction * electronegativity;
        square += fraction * electronegativity * electronegativity;
        purity += fraction * fraction;
        for (other, share) in layout.counts[..slot].iter().zip(layout.fractions) {
            heat += 4.0 * fraction * share * Mismatch::of(element, other.0).heat;
        }
    }
    let heat = (1.0 - layout.bonding.ionicity) * 2.0 * heat / (heat.abs() + 15.0);
    [metals, mean, square - mean * mean, heat, 2.0 * (1.0 - purity)]
}
