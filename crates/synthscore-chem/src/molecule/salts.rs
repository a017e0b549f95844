//! The usual counter-ions and solvents, recognised whatever their charge or stereochemistry.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::charges::neutralised;
use super::graph::HYDROGEN;
use super::structure::Structure;

/// What a fragment of a salt or solvate is. The one that ranks highest is the compound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Inorganic,
    Solvent,
    Acid,
    Base,
    Compound,
}

const INORGANIC: &[&str] = &[
    "O",
    "[2H]O[2H]",
    "N",
    "F",
    "Cl",
    "[2H]Cl",
    "Br",
    "I",
    "I[I-]I",
    "OS(=O)(=O)O",
    "OS(=O)O",
    "OS(=O)(=O)F",
    "NS(=O)(=O)O",
    "OP(=O)(O)O",
    "OP(O)O",
    "O[PH](=O)O",
    "OP(=O)(O)OP(=O)(O)O",
    "O[N+](=O)[O-]",
    "[O-][N+](=O)[O-]",
    "ON=O",
    "OCl(=O)(=O)=O",
    "[O-]Cl(=O)(=O)=O",
    "OC(=O)O",
    "SC#N",
    "N=C=S",
    "OB(O)O",
    "F[B-](F)(F)F",
    "F[P-](F)(F)(F)(F)F",
    "F[Sb-](F)(F)(F)(F)F",
];

const SOLVENTS: &[&str] = &[
    "CO",
    "CCO",
    "CCCO",
    "CC(C)O",
    "CCCCO",
    "CC(C)(C)O",
    "OCCO",
    "CC(C)=O",
    "CCC(C)=O",
    "CC#N",
    "CCOCC",
    "COC(C)(C)C",
    "COCCOC",
    "C1CCOC1",
    "C1COCCO1",
    "CCOC(C)=O",
    "CN(C)C=O",
    "CN(C)C(C)=O",
    "CN1CCCC1=O",
    "CS(C)=O",
    "C[S+](C)[O-]",
    "ClCCl",
    "ClC(Cl)Cl",
    "ClCCCl",
    "c1ccccc1",
    "Cc1ccccc1",
    "CCCCC",
    "CCCCCC",
    "CCCCCCC",
    "C1CCCCC1",
];

const ACIDS: &[&str] = &[
    "OC=O",                                                 // formate
    "CC(=O)O",                                              // acetate
    "CCC(=O)O",                                             // propionate
    "OC(=O)C(F)(F)F",                                       // trifluoroacetate
    "OC(=O)C(Cl)(Cl)Cl",                                    // trichloroacetate
    "OCC(=O)O",                                             // glycolate
    "CC(O)C(=O)O",                                          // lactate
    "OC(=O)C(=O)O",                                         // oxalate
    "OC(=O)CC(=O)O",                                        // malonate
    "OC(=O)CCC(=O)O",                                       // succinate
    "OC(=O)CCCC(=O)O",                                      // glutarate
    "OC(=O)CCCCC(=O)O",                                     // adipate
    "OC(=O)C=CC(=O)O",                                      // maleate, fumarate
    "OC(=O)CC(O)C(=O)O",                                    // malate
    "OC(=O)C(O)C(O)C(=O)O",                                 // tartrate
    "OC(=O)C(OC(=O)c1ccccc1)C(OC(=O)c1ccccc1)C(=O)O",       // dibenzoyltartrate
    "OC(=O)C(OC(=O)c1ccc(C)cc1)C(OC(=O)c1ccc(C)cc1)C(=O)O", // ditoluoyltartrate
    "OC(=O)CC(O)(CC(=O)O)C(=O)O",                           // citrate
    "OCC(O)C(O)C(O)C(O)C(=O)O",                             // gluconate
    "OC(=O)C(O)C(O)C(O)C(O)C(=O)O",                         // mucate
    "OCC(O)C1OC(=O)C(O)=C1O",                               // ascorbate
    "OC(=O)CC(N)C(=O)O",                                    // aspartate
    "OC(=O)CCC(N)C(=O)O",                                   // glutamate
    "CCCCCCCCCCCCCCCC(=O)O",                                // palmitate
    "CCCCCCCCCCCCCCCCCC(=O)O",                              // stearate
    "OC(=O)c1ccccc1",                                       // benzoate
    "OC(=O)c1ccccc1O",                                      // salicylate
    "OC(=O)C(O)c1ccccc1",                                   // mandelate
    "OC(=O)c1ccc2ccccc2c1O",                                // xinafoate
    "OC(=O)c1cc2ccccc2c(Cc2c(O)c(C(=O)O)cc3ccccc23)c1O",    // pamoate
    "Oc1c(cc(cc1[N+](=O)[O-])[N+](=O)[O-])[N+](=O)[O-]",    // picrate
    "CS(=O)(=O)O",                                          // mesylate
    "CCS(=O)(=O)O",                                         // esylate
    "OCCS(=O)(=O)O",                                        // isethionate
    "OS(=O)(=O)CCS(=O)(=O)O",                               // edisylate
    "COS(=O)(=O)O",                                         // methyl sulfate
    "CCOS(=O)(=O)O",                                        // ethyl sulfate
    "OS(=O)(=O)C(F)(F)F",                                   // triflate
    "FC(F)(F)S(=O)(=O)NS(=O)(=O)C(F)(F)F",                  // bistriflimide
    "OS(=O)(=O)c1ccccc1",                                   // besylate
    "Cc1ccc(cc1)S(=O)(=O)O",                                // tosylate
    "OS(=O)(=O)c1ccc2ccccc2c1",                             // napsylate
    "OS(=O)(=O)c1cccc2c(cccc12)S(=O)(=O)O",                 // napadisylate
    "CC1(C)C2CCC1(CS(=O)(=O)O)C(=O)C2",                     // camsylate
    "c1ccccc1[B-](c1ccccc1)(c1ccccc1)c1ccccc1",             // tetraphenylborate
];

/// Diamines are left out on purpose: here they are what people want scored.
const BASES: &[&str] = &[
    "CCNCC",
    "CCN(CC)CC",
    "CCN(C(C)C)C(C)C",
    "CC(C)(C)N",
    "NC1CCCCC1",
    "C1CCCCC1NC1CCCCC1",
    "c1ccncc1",
    "C1COCCN1",
    "NCCO",
    "OCCNCCO",
    "OCCN(CCO)CCO",
    "NC(CO)(CO)CO",
    "CNCC(O)C(O)C(O)C(O)CO",
    "C[N+](C)(C)CCO",
    "C[N+](C)(C)C",
    "CC[N+](CC)(CC)CC",
    "CCCC[N+](CCCC)(CCCC)CCCC",
];

static ROLES: LazyLock<FxHashMap<u64, Role>> = LazyLock::new(|| {
    let lists = [
        (INORGANIC, Role::Inorganic),
        (SOLVENTS, Role::Solvent),
        (ACIDS, Role::Acid),
        (BASES, Role::Base),
    ];
    let hash = |smiles| {
        let structure = Structure::read(smiles).and_then(neutralised);
        structure.expect("the listed SMILES are valid").0.graph.hash()
    };
    lists
        .iter()
        .flat_map(|&(list, role)| list.iter().map(move |smiles| (hash(smiles), role)))
        .collect()
});

/// The role of a neutralised fragment.
pub fn role(fragment: &Structure) -> Role {
    match fragment.graph.atoms[..] {
        [ion] if ion.is_metal() || ion.element == HYDROGEN => Role::Inorganic,
        _ => ROLES.get(&fragment.graph.hash()).copied().unwrap_or(Role::Compound),
    }
}
