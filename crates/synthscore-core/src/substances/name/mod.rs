//! Chemical names, brought to a form in which two spellings of one name are equal.
//!
//! The index and the queries go through the same steps: `spelling` evens out characters and word
//! order, `stereo` takes the descriptors off the front, and `key` evens out the rest.

mod key;
mod salt;
mod spelling;
mod stereo;

use key::Base;
pub use key::Key;
pub use salt::addition;
pub use spelling::{display, folded, without_grade, without_salt};
use spelling::{uninverted, with_descriptors_first};
pub use stereo::{Stereo, has_descriptor, with_bracketed_letter};

pub struct Name {
    pub stereo: Stereo,
    pub base: Base,
}

impl Name {
    pub fn new(text: &str) -> Self {
        let text = with_descriptors_first(uninverted(&folded(text)));
        let (stereo, rest) = Stereo::split(&text);
        Self { stereo, base: Base::new(rest) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pair: [&str; 2]) -> bool {
        let [a, b] = pair.map(Name::new).map(|name| name.base.key(&name.stereo.labels()[0]));
        a.hash == b.hash && a.agrees_with(b.breaks)
    }

    #[test]
    fn spellings_of_one_name_match() {
        for pair in [
            ["  ETHYLENE  Diamine ", "ethylenediamine"],
            ["α-Pinene", ".alpha.-pinene"],
            ["N, N–Dimethyl formamide", "n,n-dimethylformamide"],
            ["2,2′-bipyridine", "2,2'-Bipyridine (8CI)"],
            ["propan-2-ol", "2-propanol"],
            ["3-methylbut-3-en-2-ol", "3-methyl-3-buten-2-ol"],
            ["(1R,2R)-(−)-1,2-Diaminocyclohexane", "(R,R)-cyclohexane-1,2-diamine"],
            ["benzene, 1,2-dichloro-", "1,2-dichlorobenzene"],
            ["benzoic acid, 2-hydroxy-, methyl ester", "methyl 2-hydroxybenzoate"],
            ["cyclohexane, 1,4-dimethyl-, trans-", "trans-1,4-dimethylcyclohexane"],
            ["t-butyl sulphide", "tert-butyl sulfide"],
            ["para-xylene", "p xylene"],
            ["ethyl L-lactate", "L-lactic acid, ethyl ester"],
            ["D,L-alanine", "(±)-alanine"],
            ["2-(methylamino)ethanol", "2-methylaminoethanol"],
        ] {
            assert!(matches(pair), "{pair:?}");
        }
    }

    #[test]
    fn names_of_different_compounds_do_not() {
        for pair in [
            ["m-ethylphenol", "methylphenol"],
            ["1,2-dichlorododecane", "12-dichlorododecane"],
            ["(dichloromethyl)silane", "dichloro(methyl)silane"],
            ["methyl phenylacetate", "methylphenyl acetate"],
            ["2-methylbutene", "methyl-2-butene"],
            ["2'-chloroacetophenone", "2-chloroacetophenone"],
            ["(+)-limonene", "(-)-limonene"],
            ["sodium (-)-tartrate", "sodium tartrate"],
            ["(S)-2-methylbutyl lactate", "2-methylbutyl (S)-lactate"],
            ["(1R,2S)-ephedrine", "(1S,2R)-ephedrine"],
            ["(+)-cis-carveol", "(+)-trans-carveol"],
            ["S-methylcysteine", "(S)-methylcysteine"],
        ] {
            assert!(!matches(pair), "{pair:?}");
        }
    }

    #[test]
    fn a_name_in_lower_case_gets_its_capitals_back() {
        for shown in ["N,N-dimethylformamide", "(1R,2S)-1H-inden-1-ol", "n-butanol", "L-alanine"] {
            assert_eq!(display(&shown.to_lowercase()), shown);
        }
    }
}
