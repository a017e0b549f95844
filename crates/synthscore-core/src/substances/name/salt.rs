//! The words that end the name of a salt or hydrate.

/// Each word's spellings, and the SMILES of what it adds.
const ADDITIONS: &[(&[&str], &str)] = &[
    (&["hydrochloride", "hcl"], "Cl"),
    (&["hydrobromide", "hbr"], "Br"),
    (&["hydroiodide", "hydriodide"], "I"),
    (&["hydrate", "h2o"], "O"),
    (&["sulfate", "sulphate", "h2so4"], "OS(=O)(=O)O"),
    (&["phosphate"], "OP(=O)(O)O"),
    (&["nitrate"], "O[N+](=O)[O-]"),
    (&["acetate"], "CC(=O)O"),
    (&["trifluoroacetate", "tfa"], "OC(=O)C(F)(F)F"),
    (&["oxalate"], "OC(=O)C(=O)O"),
    (&["tartrate"], "OC(=O)C(O)C(O)C(=O)O"),
    (&["fumarate"], "OC(=O)/C=C/C(=O)O"),
    (&["maleate"], "OC(=O)/C=C\\C(=O)O"),
    (&["mesylate", "methanesulfonate"], "CS(=O)(=O)O"),
    (&["tosylate", "toluenesulfonate"], "Cc1ccc(cc1)S(=O)(=O)O"),
];

/// Prefixes, and how many halves each stands for.
const COUNTS: &[(&[&str], usize)] = &[
    (&["hemi", "0.5", "1/2"], 1),
    (&["mono", "1"], 2),
    (&["sesqui", "1.5"], 3),
    (&["di", "bis", "2"], 4),
    (&["tri", "tris", "3"], 6),
    (&["tetra", "tetrakis", "4"], 8),
    (&["penta", "5"], 10),
    (&["hexa", "6"], 12),
];

/// What one word of a name adds, and how many halves of it if the word says.
pub fn addition(word: &str) -> Option<(&'static str, Option<usize>)> {
    let word: String = word.rsplit('-').next()?.chars().filter(|&c| !"()".contains(c)).collect();
    let spellings =
        ADDITIONS.iter().flat_map(|(words, smiles)| words.iter().map(move |w| (w, smiles)));
    spellings.into_iter().find_map(|(ending, &smiles)| match word.strip_suffix(ending)? {
        "" | "x" | "n" => Some((smiles, None)),
        prefix => Some((smiles, Some(COUNTS.iter().find(|count| count.0.contains(&prefix))?.1))),
    })
}
