//! The least that a textbook solid solution scores, whatever the network makes of it.

use super::{
    exchange::Exchanges,
    known::Known,
    layout::{Layout, Mix},
    rules::{Mixing, are_covalent_neighbours},
};

/// So near to 1 that no compound on such a line stands more than 0.14 above its neighbours.
pub const FLOOR: f32 = 0.86;

/// [`FLOOR`] for made compounds whose elements mix completely by the rules. It falls by 0.12 for
/// each percent of a site that is anything else, so that it makes no step in the score.
pub fn floor(layout: &Layout, known: &Known, exchanges: &Exchanges) -> f32 {
    let mut floor = FLOOR - 12.0 * (layout.misfit + layout.added() * layout.unit);
    if floor <= 0.0 {
        return 0.0;
    }
    layout.each_mix(|Mix { elements: [a, b], site, extent }| {
        // Beside a soft anion, the sizes of the atoms count for more than those of their ions.
        let is_covalent = layout.bonding.ionicity < 1.0 && are_covalent_neighbours(a, b);
        let rule = || layout.setting(site).mixing(a, b, exchanges);
        if floor > 0.0 && !is_covalent && rule() != Some(Mixing::Complete) {
            floor -= 3.0 * extent;
        }
    });
    if floor > 0.0 {
        let unknown =
            layout.end_members.iter().filter(|one| known.score_by_hash(one.hash).is_none());
        unknown.for_each(|member| floor -= 12.0 * member.share);
    }
    floor.max(0.0)
}
