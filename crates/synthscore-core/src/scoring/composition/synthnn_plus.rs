//! The default model, of the recipe `synthnn-plus-2`. It judges a formula as a compound and as a
//! mixture, and joins the two so that the score is continuous in the amounts.
//!
//! The compound network sees exact counts, so it speaks only at isolated points. Each such point
//! is the tip of a cone: a composition that departs from it by a share `d` of a site scores within
//! `SLOPE * d` of it. Away from the cones, the mixture network alone decides.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use synthscore_chem::composition::{Composition, Reduced};

use super::{
    mixture::{
        MixtureModel, layout::Layout, rules::splits, shares::made_end_members,
        valence::has_too_many_anions,
    },
    model::{Predictor, Share, TEN_ELEMENTS},
    plus::{
        catalogue::Catalogue,
        compound::{CompoundModel, may_be_compound},
        context,
    },
};
use crate::ml::{
    artifact::{self, ArtifactError},
    card::Card,
};

/// Beside a compound, one percent of a site moves the score by at most 0.12.
const SLOPE: f32 = 12.0;
/// A formula that scores this as a mixture is one, and not a new compound.
const MIXTURE: f32 = 0.5;
/// A reading with less misfit than this is a plain solid solution.
const EXACT: f32 = 0.01;
/// What is left of the score of a compound between two hosts that do not mix.
const IMMISCIBLE: f32 = 0.14;
/// The same for one with too many anions, which may be a hydrate or a peroxide mistyped.
const UNBALANCED: f32 = 0.4;
/// An ordered compound on a line of mixtures has at most this many formula units of their host.
const ORDERED_CELLS: u8 = 6;

#[derive(Serialize, Deserialize)]
pub struct SynthnnPlus {
    pub compounds: CompoundModel,
    pub mixtures: MixtureModel,
}

/// What a compound means for the score of a composition near it.
struct Cone<'a> {
    row: usize,
    tip: Cow<'a, Reduced>,
    departure: f32,
    /// The mixture network's score and the reading's weight, if the tip is the reading's host.
    mixture: (f32, f32),
}

/// The score of a reading, kept within the cone of its host.
fn within_cone(tip: f32, departure: f32, (mixture, weight): (f32, f32)) -> f32 {
    (tip - SLOPE * departure).max(weight * mixture.min(tip + SLOPE * departure))
}

impl SynthnnPlus {
    /// Scores an unlisted composition as far as that takes no pass of the compound network, and
    /// adds the cones of the unlisted compounds that may still raise it.
    fn settle<'a>(
        &self,
        (row, composition): (usize, &'a Reduced),
        layouts: &[Layout],
        judged: &[f32],
        cones: &mut Vec<Cone<'a>>,
    ) -> f32 {
        let known = &self.mixtures.known;
        let (mut score, mut best) = (0.0f32, None);
        for (layout, &judged) in layouts.iter().zip(judged) {
            let judged = if self.has_immiscible_host(layout, judged) { IMMISCIBLE } else { judged };
            let (departure, mixture) = (layout.departure(), (judged, layout.reading.weight));
            let mut own = judged * layout.reading.weight;
            if best.is_none_or(|(best, _)| own > best) {
                best = Some((own, layout));
            }
            if SLOPE * departure < 1.0 {
                own = match known.score(&layout.host) {
                    Some(tip) => within_cone(tip, departure, mixture),
                    None => {
                        let tip = Cow::Owned(Reduced::from_counts(layout.host.iter().copied()));
                        cones.push(Cone { row, tip, departure, mixture });
                        0.0
                    }
                };
            }
            score = score.max(own);
        }
        let mixture = (0.0, 0.0);
        let Some((mixed, layout)) = best.filter(|best| best.0 >= MIXTURE && best.1.misfit < EXACT)
        else {
            let tip = Cow::Borrowed(composition);
            cones.extend(may_be_compound(composition).then_some(Cone {
                row,
                tip,
                departure: 0.0,
                mixture,
            }));
            return score;
        };
        let ordered = |cells| layout.ordered(f32::from(cells), (1.0 - mixed) / SLOPE);
        for (tip, departure) in (1..=ORDERED_CELLS).filter_map(ordered) {
            let mut own = cones.iter().rev().take_while(|cone| cone.row == row);
            match known.score(tip.counts()) {
                Some(tip) => score = score.max(tip - SLOPE * departure),
                None if own.any(|cone| *cone.tip == tip) => {}
                None => cones.push(Cone { row, tip: Cow::Owned(tip), departure, mixture }),
            }
        }
        score
    }

    /// Whether a reading that scores enough to matter has an unlisted host such as In3BN4.
    fn has_immiscible_host(&self, layout: &Layout, score: f32) -> bool {
        let MixtureModel { known, exchanges, .. } = &self.mixtures;
        score > IMMISCIBLE
            && known.score(&layout.host).is_none()
            && splits(&Reduced::from_counts(layout.host.iter().copied()), known, exchanges)
    }

    /// What is left of an unlisted compound's score when a rule of chemistry is against it.
    fn doubt(&self, compound: &Reduced) -> f32 {
        let MixtureModel { known, exchanges, .. } = &self.mixtures;
        if splits(compound, known, exchanges) {
            IMMISCIBLE
        } else if has_too_many_anions(compound, 0.0) {
            UNBALANCED
        } else {
            1.0
        }
    }

    /// Each reading of a composition with its score as a mixture, the best first.
    fn ranked<'a>(&self, composition: &'a Reduced) -> Vec<(f32, Layout<'a>)> {
        let layouts = self.mixtures.reader().layouts(composition);
        let judged = self.mixtures.judge(&layouts).into_iter().zip(layouts);
        let mut ranked: Vec<_> =
            judged.map(|(score, one)| (score * one.reading.weight, one)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked
    }

    /// The compounds whose embeddings make up a composition's, with their weights.
    fn end_members(&self, composition: &Reduced) -> Vec<(Reduced, f32)> {
        let is_listed = self.mixtures.known.score(composition.counts()).is_some();
        let mut members = Vec::new();
        let best = self.ranked(composition).into_iter().next().filter(|_| !is_listed);
        if let Some((_, layout)) = best.filter(|b| b.0 >= MIXTURE || !may_be_compound(composition))
        {
            members.extend(layout.end_members.iter().map(|one| (layout.formula(one), one.share)));
        }
        if members.is_empty() { vec![(composition.clone(), 1.0)] } else { members }
    }
}

impl Predictor for SynthnnPlus {
    fn check(&self) -> Result<(), ArtifactError> {
        self.compounds.check()?;
        self.mixtures.check()
    }

    fn encode(&self, card: &Card) -> Result<Vec<u8>, ArtifactError> {
        artifact::encode(card, self)
    }

    fn scores(&self, compositions: &[Reduced]) -> Vec<f64> {
        let known = &self.mixtures.known;
        compositions.iter().for_each(|one| known.prefetch_score(context::whole(one.counts())));
        let listed: Vec<_> = compositions.iter().map(|one| known.score(one.counts())).collect();
        let (rows, unlisted): (Vec<_>, Vec<_>) =
            compositions.iter().enumerate().filter(|&(row, _)| listed[row].is_none()).unzip();
        let (layouts, ends) = self.mixtures.reader().layouts_of_all(&unlisted);
        let (judged, mut cones) = (self.mixtures.judge(&layouts), Vec::with_capacity(listed.len()));
        let mut scores: Vec<f64> = listed.iter().map(|score| score.unwrap_or(0.0).into()).collect();
        let mut start = 0;
        for (row, end) in rows.into_iter().zip(unlisted).zip(ends) {
            let (layouts, judged) = (&layouts[start..end], &judged[start..end]);
            (scores[row.0], start) = (self.settle(row, layouts, judged, &mut cones).into(), end);
        }
        let tips = self.compounds.scores(cones.iter().map(|cone| &*cone.tip));
        for (cone, tip) in cones.iter().zip(tips) {
            let score =
                within_cone(self.doubt(&cone.tip) * tip as f32, cone.departure, cone.mixture);
            scores[cone.row] = scores[cone.row].max(score.into());
        }
        scores
    }

    /// That of a mixture is the mean of its end members'.
    fn embeddings(&self, compositions: &[Reduced]) -> Vec<Vec<f32>> {
        let embed = |composition| {
            let members = self.end_members(composition);
            let pass = self.compounds.forward(members.iter().map(|member| &member.0));
            let total: f32 = members.iter().map(|member| member.1).sum();
            let weighted = members.iter().enumerate().map(|(row, member)| {
                let hidden = self.compounds.network.head().last_hidden(&pass, row);
                ndarray::Array1::from(hidden) * (member.1 / total)
            });
            weighted.reduce(|sum, one| sum + one).map_or_else(Vec::new, |sum| sum.to_vec())
        };
        compositions.iter().map(embed).collect()
    }

    fn outside_domain(&self, typed: &Composition) -> Option<&'static str> {
        (typed.amounts().len() >= 10).then_some(TEN_ELEMENTS)
    }

    fn catalogue(&self) -> Option<&Catalogue> {
        Some(&self.compounds.precedents.catalogue)
    }

    fn hosts(&self, composition: &Reduced) -> Vec<Share> {
        let is_listed = self.mixtures.known.score(composition.counts()).is_some();
        let is_mixed = self.compounds.precedents.catalogue.lists_as_mixed(composition);
        let total = |hosts: &[Share]| hosts.iter().map(|host| host.share).sum::<f64>();
        let explain = |(score, layout): (f32, Layout)| {
            let hosts = made_end_members(&layout, &self.mixtures.known);
            let is_exact = layout.misfit < 1e-3 && total(&hosts) > 0.999 && layout.additions == 0;
            let explains = match is_listed {
                true => is_exact && score >= MIXTURE && (is_mixed || layout.mixes_only_relatives()),
                false => is_exact || score >= MIXTURE || SLOPE * layout.departure() < 1.0,
            };
            // Of readings that score about the same, the one shown has more of it made, and fewer sites.
            let worth = f64::from(score) + total(&hosts)
                - f64::from(layout.misfit + 0.1 * layout.sites.len() as f32);
            (explains && !hosts.is_empty()).then_some((worth, hosts))
        };
        let explained = self.ranked(composition).into_iter().filter_map(explain);
        let Some((_, mut hosts)) = explained.max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return is_listed
                .then(|| Share { formula: composition.clone(), share: 1.0 })
                .into_iter()
                .collect();
        };
        let total = total(&hosts);
        hosts.iter_mut().for_each(|host| host.share = (1e5 * host.share / total).round() / 1e5);
        hosts.sort_by(|a, b| b.share.total_cmp(&a.share).then_with(|| a.formula.cmp(&b.formula)));
        hosts
    }
}
