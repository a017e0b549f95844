//! The recipe of `synthnn-plus`: first its network of compounds, then that of their mixtures.

use serde::Serialize;

use super::{
    Method, Random, Summary, compounds,
    corpus::Corpus,
    data::{self, Study},
    mixtures,
    run::Run,
};
use crate::{
    scoring::composition::{CompositionModel, synthnn_plus::SynthnnPlus},
    train::TrainOptions,
};

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Settings {
    pub(super) compounds: compounds::Settings,
    pub(super) mixtures: mixtures::Settings,
}

impl Method for Settings {
    const ID: &str = "synthnn-plus";
    const RECIPE: &str = "synthnn-plus-2";

    fn prepare(study: &mut Study, options: &TrainOptions) -> anyhow::Result<Self> {
        // A lab's own list is taken at its word.
        if options.has_reference_compositions() {
            study.all.clean();
            study.train.clean();
        }
        Ok(Self::default())
    }

    fn fit(&self, corpus: &Corpus, run: Run) -> CompositionModel {
        let compounds = self.compounds.fit(corpus, run);
        let mixtures = self.mixtures.fit(corpus, &compounds, run);
        CompositionModel::new(SynthnnPlus { compounds, mixtures })
    }

    fn varied(self, rng: &mut Random) -> Self {
        Self { compounds: self.compounds.varied(rng), mixtures: self.mixtures.varied(rng) }
    }

    fn summary(corpus: &Corpus) -> Summary {
        Summary {
            description: "One network judges a formula as a compound, from its elements, charges \
                and known analogues. Another judges it as made compounds on shared sites.",
            domain: "Up to nine elements from H to Pu, in whole or fractional amounts.",
            training_data: format!(
                "{} made compounds and {} mixed compositions, against {} computed and many \
                 generated ones.",
                corpus.made.len(),
                corpus.mixed().count(),
                corpus.theoretical.len()
            ),
            credit: &[
                data::TABLES,
                "Miedema's parameters: de Boer et al., 1988, through matminer (BSD)",
            ],
        }
    }
}
