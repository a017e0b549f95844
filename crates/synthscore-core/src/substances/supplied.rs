//! What is in a bottle, from all that its row says: a SMILES, a name, a CAS number.

use serde::{Deserialize, Serialize};
use synthscore_chem::{
    diagnostic::Warning,
    molecule::{Molecule, SaltForm},
};

use super::{
    Identifier, Index, Substance,
    name::{addition, folded, without_grade},
};

/// A salt or hydrate of a precursor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Supplied {
    pub smiles: String,
    pub name: Option<String>,
    pub cas: Option<String>,
    /// Grams for each mole of the precursor. Null for an ion whose counter-ion is not given.
    pub mass: Option<f64>,
    /// The moles of base that set one mole of the precursor free.
    pub base_equivalents: f64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
}

/// The salt that the end of a name describes, and whether the name gives every amount.
fn named_form(molecule: &Molecule, name: &str) -> Option<(SaltForm, bool)> {
    let text = folded(name).replace(".h", " h").replace(".2h", " 2h").replace(".3h", " 3h");
    let words = without_grade(&text).split([' ', '·', '•', '*', ';']);
    let words = words.map(|word| word.trim_end_matches(',')).filter(|word| !word.is_empty());
    let (mut parts, mut ratio, mut parent) = (Vec::new(), None, None);
    for word in words.rev().filter(|&word| word != "salt") {
        // As in "hydrochloride (1:2)".
        let amount = word.strip_prefix("(1:").and_then(|rest| rest.strip_suffix(')')?.parse().ok());
        match (amount.filter(|&amount: &u8| amount <= 12), addition(word)) {
            (Some(amount), _) => ratio = Some(2 * usize::from(amount)),
            (None, Some((smiles, halves))) => parts.push((smiles, halves.or(ratio.take()))),
            (None, None) => {
                parent = Some(word);
                break;
            }
        }
    }
    // "Diaminopropyl acetate" is an ester.
    let is_ester = ["yl", "ol", "one"].iter().any(|end| parent.is_some_and(|it| it.ends_with(end)));
    if parent.is_none() || is_ester && parts.last()?.0.len() > 2 {
        return None;
    }
    let halves = |part: &(&str, Option<usize>)| part.1.unwrap_or(2);
    let copies = 1 + usize::from(parts.iter().any(|part| halves(part) % 2 == 1));
    let mut pieces = vec![molecule.smiles(); copies];
    for part in parts.iter().rev() {
        pieces.extend(std::iter::repeat_n(part.0, halves(part) * copies / 2));
    }
    Some((molecule.salt_form(&pieces.join("."))?, parts.iter().all(|part| part.1.is_some())))
}

impl Index<'_> {
    /// The salt or hydrate of `molecule` that a row stands for, if any. `drawn` is the row's SMILES,
    /// and `labels` are its names and CAS numbers.
    pub fn supplied(
        &self,
        molecule: &Molecule,
        drawn: Option<&str>,
        labels: &[&str],
    ) -> Option<Supplied> {
        let indexed = labels.iter().find_map(|label| {
            let found = self.read(label, Some(Identifier::Name), None).ok()?;
            let is_same = found.molecule.constitution_hash() == molecule.constitution_hash();
            let substance = found.substance.filter(|_| is_same)?;
            Some((found.molecule.salt_form(&substance.smiles())?, substance))
        });
        let drawn = drawn.and_then(|smiles| molecule.salt_form(smiles));
        let structure = drawn.filter(|form| form.mass.is_some() || indexed.is_none());
        let structure = structure.or_else(|| Some(indexed.as_ref()?.0.clone()));
        let own_name = indexed.as_ref().and_then(|found| found.1.name());
        let mut names = labels.iter().copied().chain(own_name.as_deref());
        let named = names.find_map(|name| Some((named_form(molecule, name)?, name)));

        let (form, warning) = match (structure, &named) {
            (Some(form), None) => (form, None),
            (Some(form), Some(((other, is_counted), name))) if form.mass.is_some() => {
                // Catalogues often draw one HCl for any number, and leave water out.
                let says_more = other.mass > form.mass.map(|mass| mass + 0.5);
                let detail =
                    format!("`{name:.80}` was weighed, though its structure is {}", form.smiles);
                match *is_counted && says_more {
                    true => (other.clone(), Some(Warning::new("salt_mismatch", detail))),
                    false => (form, None),
                }
            }
            (_, Some(((form, is_counted), name))) => {
                let detail = format!(
                    "`{name:.80}` does not say how much acid or water it holds, so one of each was \
                     assumed; check the mass on the bottle"
                );
                (form.clone(), (!is_counted).then(|| Warning::new("salt_assumed", detail)))
            }
            (None, None) => return None,
        };
        let unknown = form.mass.is_none().then(|| {
            Warning::new("salt_unknown", "it is an ion without its counter-ion, so it has no mass")
        });
        let weighs_the_same = |other: &SaltForm| {
            other.mass.zip(form.mass).is_some_and(|(first, second)| (first - second).abs() < 0.1)
        };
        let substance = indexed.filter(|found| weighs_the_same(&found.0)).map(|found| found.1);
        Some(Supplied {
            name: substance.and_then(Substance::name).or(named.map(|found| found.1.to_owned())),
            cas: substance.map(|substance| substance.cas().to_string()),
            smiles: form.smiles,
            mass: form.mass,
            base_equivalents: form.base_equivalents,
            warnings: warning.into_iter().chain(unknown).collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn supplied(smiles: &str, labels: &[&str]) -> Option<Supplied> {
        Index::built_in().supplied(&Molecule::parse(smiles).unwrap(), Some(smiles), labels)
    }

    #[test]
    fn a_bottle_is_weighed_by_whatever_names_its_salt() {
        for (smiles, label, mass, base, warning) in [
            ("NCCN", "333-18-6", 133.02, 2.0, None),
            ("NCCN", "Ethylenediamine dihydrochloride, 98%", 133.02, 2.0, None),
            ("NCCN", "en·2HBr", 221.92, 2.0, None),
            ("NCCN", "my diamine, hydrochloride (1:2)", 133.02, 2.0, None),
            ("NCCN", "my diamine dihydrochloride hemihydrate", 142.03, 2.0, None),
            ("NCCN", "my diamine bis(trifluoroacetate) salt", 288.14, 2.0, None),
            ("NCCN", "my diamine L-tartrate", 210.19, 2.0, Some("salt_assumed")),
            ("NCCN.Cl", "my diamine dihydrochloride", 133.02, 2.0, Some("salt_mismatch")),
            ("NCCN.Cl.Cl", "my diamine hydrochloride", 133.02, 2.0, None),
            ("[NH3+]CC[NH3+]", "333-18-6", 133.02, 2.0, None),
        ] {
            let found = supplied(smiles, &[label]).unwrap();
            assert!((found.mass.unwrap() - mass).abs() < 0.03, "{label}: {found:?}");
            let code = found.warnings.first().map(|warning| &*warning.code);
            assert_eq!((found.base_equivalents, code), (base, warning), "{label}");
        }
    }

    #[test]
    fn a_diamines_salt_is_known_by_the_name_of_its_parent() {
        let name = "(1R,2R)-1,2-Diaminocyclohexane L-tartrate";
        let index = Index::built_in();
        let molecule = index.read(name, Some(Identifier::Name), None).unwrap().molecule;
        let mass = index.supplied(&molecule, None, &[name]).unwrap().mass.unwrap();
        assert!((mass - 264.28).abs() < 0.03, "{mass}");
    }

    #[test]
    fn a_free_base_an_ester_and_another_compounds_salt_are_no_salts() {
        assert_eq!(supplied("NCCN", &["ethylenediamine", "107-15-3", "hydrate"]), None);
        assert_eq!(supplied("NCC(N)COC(C)=O", &["2,3-diaminopropyl acetate"]), None);
        assert_eq!(supplied("NCCCN", &["333-18-6"]), None);
    }
}
