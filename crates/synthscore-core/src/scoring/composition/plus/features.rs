//! The inputs of the first `synthnn-plus`: analogy, affinity and the host. They never change.

use synthscore_chem::{composition::Reduced, element::Element};

use super::{
    catalogue::Catalogue,
    context,
    evidence::{AFFINITY, ANALOGY, FILLERS, Frame, affinity, push_analogy, siblings},
    host::Host,
    odds::KINDS,
};
use crate::{
    ml::network::set::{SetBatch, SetShape},
    scoring::composition::describe::{self, describe, squash},
};

const SITE: usize = 5;
const WHOLE: usize = 8;
/// A formula this many times the size of its host is a doped form of it, not a compound of its own.
const DOPED_SIZE: u64 = 5;
/// A nearer host, or that of a smaller formula, costs a longer search and tells the network nothing.
const HOSTED_SIZE: u64 = 3;
const HOSTED_ATOMS: u64 = 10;

/// The last block of sparse inputs.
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
    let analogues = Frame { counts: frame, contexts: &context::all(frame), known: frame_known };

    let mut whole = [0.0; WHOLE];
    whole[0] = siblings(&analogues, catalogue);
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
        match site_of(slot) {
            Some(site) => push_analogy(&analogues, site, element, catalogue, batch),
            None => batch.dense(&[0.0; ANALOGY]),
        }
        batch.dense(&affinity(counts, slot, known, catalogue));
        match doped.zip(site_of(slot)) {
            Some((host, site)) => push_site(composition, slot, host, site, catalogue, batch),
            None => batch.dense(&[0.0; SITE]),
        }
    });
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
