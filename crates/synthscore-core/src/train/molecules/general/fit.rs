//! Fitting the three parts of `mpscore-general`.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::corpus::{Corpus, Entry};
use crate::{
    ml::trees::{boosting::Boosting, masked::MAX_LEAVES},
    scoring::molecule::{
        domain,
        general::{General, Part, features::DENSE},
        regression::Vocabulary,
    },
    train::molecules::fragments::{self, Example, Penalties},
};

const MAX_FRAGMENTS: usize = 50_000;
/// One in this many simple substances is a row of the routes' part, and of the gate. More would
/// drown the generated molecules, which are as small.
const THINNING: [u64; 2] = [10, 2];
/// How much weaker the penalty on a descriptor is than that on a fragment.
const DESCRIPTOR_FREEDOM: f64 = 4.0;

struct Settings {
    /// With the tree that holds the prior, they fill whole blocks of masks.
    trees: usize,
    rate: f64,
    min_leaf: usize,
    /// The most features that the trees read.
    features: usize,
    /// The regression's L2 penalty on a fragment's weight.
    penalty: f64,
}

const GATE: Settings = Settings { trees: 63, rate: 0.3, min_leaf: 20, features: 56, penalty: 10.0 };
const CHEMISTS: Settings =
    Settings { trees: 191, rate: 0.065, min_leaf: 8, features: 96, penalty: 6.0 };
const ROUTES: Settings =
    Settings { trees: 191, rate: 0.1, min_leaf: 10, features: 96, penalty: 7.0 };

/// The model of every structure but those `left_out`, and those of the test sets.
pub fn fit(corpus: &Corpus, left_out: &FxHashSet<u64>, seed: u64) -> anyhow::Result<General> {
    let tested = corpus.test_sets.iter().flat_map(|(_, rows)| rows);
    let tested: FxHashSet<_> = tested.map(|(molecule, _)| molecule.tautomer_hash()).collect();
    let is_kept = |entry: &&Entry| !left_out.contains(&entry.hash) && !tested.contains(&entry.hash);
    let labels = || corpus.labels.iter().filter(is_kept);
    let routes = || corpus.routes.iter().flatten().filter(is_kept);
    let substances = || corpus.substances.iter().filter(is_kept);
    let thinned = |thinning: u64| {
        substances()
            .filter(move |entry| entry.hard || (entry.hash >> 32) % thinning == 0)
            .filter(|entry| domain::not_ordinary_organic(&entry.molecule).is_none())
    };

    let labelled: FxHashSet<_> = labels().map(|entry| entry.hash).collect();
    let others = routes().chain(thinned(THINNING[1])).filter(|it| !labelled.contains(&it.hash));
    let gate: Vec<Example> = (labels().map(|entry| (&entry.inputs, true)))
        .chain(others.map(|entry| (&entry.inputs, false)))
        .collect();
    let chemists = labels().map(|entry| (&entry.inputs, entry.hard)).collect();
    let routes = routes().chain(thinned(THINNING[0])).map(|it| (&it.inputs, it.hard)).collect();

    let shared = fragments::commonest(gate.iter().map(|example| example.0), 2, MAX_FRAGMENTS);
    let vocabulary = Vocabulary::from(shared);
    let part = |(examples, settings): (Vec<Example>, Settings)| {
        let Settings { trees, rate, min_leaf, features, penalty: fragment } = settings;
        let boosting = Boosting {
            trees,
            leaves: MAX_LEAVES,
            rate,
            min_leaf,
            l2: 3.0,
            features: 0.3,
            sample: 0.8,
        };
        let trees = fragments::trees(boosting, Some(features), &examples, &vocabulary, seed);
        let descriptors = &[fragment / DESCRIPTOR_FREEDOM; DENSE];
        let penalties = Penalties { descriptors, fragment };
        let (regression, _) = fragments::regression(&examples, &vocabulary, penalties, None);
        anyhow::Ok(Part { trees: trees.try_into()?, regression })
    };
    let sources = [(gate, GATE), (chemists, CHEMISTS), (routes, ROUTES)];
    let parts = sources.into_par_iter().map(part).collect::<anyhow::Result<Vec<_>>>()?;
    let parts = parts.try_into().ok().expect("there are three sources");
    Ok(General::new(vocabulary, parts, listed(substances())))
}

/// The index of the simple listed ones among these substances.
pub fn listed<'a>(substances: impl Iterator<Item = &'a Entry>) -> FxHashSet<u64> {
    substances.filter(|entry| !entry.hard).map(|entry| entry.hash).collect()
}
