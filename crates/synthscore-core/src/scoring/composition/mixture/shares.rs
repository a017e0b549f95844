//! Splits a reading into the made compounds that account for most of it.

use super::{
    known::Known,
    layout::{EndMember, Layout},
    search::{MAX_ELEMENTS, slots},
};
use crate::scoring::composition::model::Share;

/// The made end members with their shares, which add up to less than 1 if some element has none.
///
/// Bi0.5Ba0.5Fe0.5Ti0.5O3 has four end members, and two of them account for all of it.
pub fn made_end_members(layout: &Layout, known: &Known) -> Vec<Share> {
    let made = |member: &EndMember| {
        let formula = layout.formula(member);
        known.score(formula.counts()).map(|score| (member.slots, formula, score))
    };
    let mut members: Vec<_> = layout.end_members.iter().filter_map(made).collect();
    members.sort_by(|a, b| b.2.total_cmp(&a.2));
    let room = |left: &[f32; MAX_ELEMENTS], member: usize| {
        slots(members[member].0).map(|slot| left[slot]).fold(1.0, f32::min)
    };
    // Takes all of one end member, and then each time all of the one that there is most room for.
    let split = |first: usize| {
        let (mut left, mut taken, mut next) = (layout.occupancies, Vec::new(), first);
        while room(&left, next) > 1e-5 {
            let share = room(&left, next);
            slots(members[next].0).for_each(|slot| left[slot] -= share);
            taken.push((next, share));
            let larger = |best, other| room(&left, other) > room(&left, best) + 1e-5;
            next = (0..members.len()).fold(0, |best, at| if larger(best, at) { at } else { best });
        }
        taken
    };
    let worth = |taken: &[(usize, f32)]| -> f32 {
        taken.iter().map(|&(member, share)| share * members[member].2 - 0.002).sum()
    };
    let best = (0..members.len()).map(split).max_by(|a, b| worth(a).total_cmp(&worth(b)));
    let share = |(member, share): (usize, f32)| Share {
        formula: members[member].1.clone(),
        share: share.into(),
    };
    best.into_iter().flatten().map(share).collect()
}
