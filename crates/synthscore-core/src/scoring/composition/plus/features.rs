//! The inputs of `synthnn-plus` that come from the catalogue: analogy, affinity and the host.

use synthscore_chem::{composition::Reduced, element::Element};

use super::{
    KINDS,
    catalogue::{Catalogue, EVIDENCE, sightings},
    context::{self, Counts, EXACT, SHARP_VIEWS, VIEWS},
    host::Host,
    tally::Seen,
};
use crate::{
    ml::network::set::{SetBatch, SetShape},
    scoring::composition::describe::{self, describe, squash},
};

const ANALOGY: usize = SHARP_VIEWS * EVIDENCE + (VIEWS - SHARP_VIEWS) * 2;
const AFFINITY: usize = 4;
const SITE: usize = 5;
const WHOLE: usize = 8;
/// A formula this many times the size of its host is a doped form of it, not a compound of its own.
const DOPED_SIZE: u64 = 5;
/// A nearer host, or that of a smaller formula, costs a longer search and tells the network nothing.
const HOSTED_SIZE: u64 = 3;
const HOSTED_ATOMS: u64 = 10;

// The sparse inputs that follow the formula's own, block by block.
const FILLERS: usize = describe::SHAPE.member_sparse;
const SITE_OWNER: usize = FILLERS + Element::COUNT;

pub const SHAPE: SetShape = SetShape {
    member_dense: describe::SHAPE.member_dense + ANALOGY + AFFINITY + SITE,
    member_sparse: SITE_OWNER + Element::COUNT,
    whole: describe::SHAPE.whole + WHOLE,
    outputs: KINDS,
};

/// Adds a composition to a batch. A known one is described as if it were not in the catalogue.
pub fn push(composition: &Reduced, catalogue: &Catalogue, batch: &mut SetBatch) {
    let counts = composition.counts();
    let known = catalogue.contains(counts);
    let may_have_host = composition.atoms() >= HOSTED_ATOMS;
    let host = may_have_host.then(|| Host::find(composition, HOSTED_SIZE, catalogue)).flatten();
    // Doped amounts have no analogues of their own, so they borrow the host's.
    let doped = host.as_ref().filter(|host| {
        let is_alone = |slot| catalogue.fillers(counts, slot).all(|e| e == counts[slot].0);
        composition.atoms() >= DOPED_SIZE * u64::from(host.atoms())
            && (0..counts.len()).all(is_alone)
    });
    let (frame, frame_known) = doped.map_or((counts, known), |host| (&host.sites, host.known));
    let site_of = |slot: usize| doped.map_or(Some(slot), |host| host.site(slot));
    let contexts = context::all(frame);

    let siblings = catalogue.system(frame.iter().map(|site| site.0)).total;
    let mut whole = [0.0; WHOLE];
    whole[0] = squash(3.0 * siblings.saturating_sub(frame_known.into()) as f32);
    if let Some(host) = &host {
        whole[1..].copy_from_slice(&[
            1.0,
            f32::from(host.known),
            f32::from(doped.is_some()),
            4.0 * host.substitution.sqrt(),
            4.0 * host.misfit.sqrt(),
            host.sites.len() as f32 / 3.0,
            squash(host.atoms() as f32),
        ]);
    }
    let nominal = |slot: usize| {
        let site = site_of(slot).map(|site| frame[site]);
        site.filter(|site| site.0 == counts[slot].0).map_or(0, |site| site.1)
    };
    describe(composition, nominal, batch, &whole, |slot, batch| {
        let element = counts[slot].0;
        let mut sharp = [[0.0; EVIDENCE]; SHARP_VIEWS];
        let mut broad = [[0.0; 2]; VIEWS - SHARP_VIEWS];
        if let Some(site) = site_of(slot) {
            let own = |view: usize| {
                let is_own = |at: usize| contexts[at][view] == contexts[site][view];
                if frame_known { own_fillers(frame, is_own) } else { 0 }
            };
            let seen = catalogue.tally().look_up(contexts[site].map(|at| (at, element.index())));
            for (view, evidence) in sharp.iter_mut().enumerate() {
                *evidence = catalogue.evidence(seen[view], element, own(view));
            }
            for (view, counts) in (SHARP_VIEWS..).zip(&mut broad) {
                *counts = sightings(seen[view], element, own(view)).map(squash);
            }
            push_fillers(seen[EXACT], element, batch);
        }
        batch.dense(sharp.as_flattened());
        batch.dense(broad.as_flattened());
        batch.dense(&affinity(counts, element, known, catalogue));
        match doped.zip(site_of(slot)) {
            Some((host, site)) => push_site(composition, slot, host, site, catalogue, batch),
            None => batch.dense(&[0.0; SITE]),
        }
    });
}

/// The elements of the chosen slots, as bits.
fn own_fillers(counts: &Counts, chosen: impl Fn(usize) -> bool) -> u128 {
    (0..counts.len()).filter(|&at| chosen(at)).map(|at| 1 << counts[at].0.index()).sum()
}

/// Which other elements are known in this very place.
fn push_fillers(fillers: Seen, element: Element, batch: &mut SetBatch) {
    let others = fillers.entries().map(|filler| filler.value());
    let others = others.filter(|&other| other != element.index() && other < Element::COUNT);
    let weight = (others.clone().count() as f32).sqrt().recip();
    others.for_each(|other| batch.sparse(FILLERS + other, weight));
}

/// How common an element is, and how readily it is found with the others.
fn affinity(
    counts: &Counts,
    element: Element,
    known: bool,
    catalogue: &Catalogue,
) -> [f32; AFFINITY] {
    let together = |a, b| (catalogue.together(a, b) - f32::from(known)).max(0.0);
    let alone = together(element, element);
    let (mut fewest, mut weakest, mut sum) = (alone, 3.0f32, 0.0);
    for &(other, _) in counts.iter().filter(|slot| slot.0 != element) {
        let both = together(element, other);
        let strength = squash(200.0 * both / (alone * together(other, other) + 1.0).sqrt());
        (fewest, weakest, sum) = (fewest.min(both), weakest.min(strength), sum + strength);
    }
    [squash(alone) - 3.0, squash(fewest) - 2.0, weakest, sum / counts.len() as f32]
}

/// How an element sits on its site of the host.
fn push_site(
    composition: &Reduced,
    slot: usize,
    host: &Host,
    site: usize,
    catalogue: &Catalogue,
    batch: &mut SetBatch,
) {
    let ((element, count), (owner, size)) = (composition.counts()[slot], host.sites[site]);
    let occupancy = count as f32 / composition.atoms() as f32 * host.atoms() as f32 / size as f32;
    let guest = element != owner;
    batch.dense(&[
        f32::from(host.known),
        f32::from(guest),
        occupancy.sqrt(),
        2.0 * catalogue.unlikeness(element, owner),
        squash(size as f32),
    ]);
    if guest {
        batch.sparse(SITE_OWNER + owner.index(), 1.0);
    }
}
