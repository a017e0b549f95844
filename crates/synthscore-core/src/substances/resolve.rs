//! From a name as it was typed to the one substance that it means, or to the reason that it has none.

use synthscore_chem::diagnostic::{InputCode, InputError};

use super::{
    file::{Link, flag},
    index::{Index, Substance},
    name::{Name, folded, with_bracketed_letter, without_grade, without_salt},
};

/// The longest name of the index is far shorter.
const MAX_NAME_BYTES: usize = 2_000;
const MAX_CANDIDATES: usize = 4;

/// How the substance that was found stands to what was asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    Exact,
    /// The name has no stereodescriptor, and the index gives it to one stereoisomer.
    StereoAssumed,
    /// The name is that of a stereoisomer, and the substance has no stereochemistry.
    StereoMissing,
    /// The substance is a salt or hydrate of what was named.
    SaltOfIt,
    /// What was named is a salt or hydrate of the substance.
    ItsParent,
}

type Found<'a> = Result<Option<(Substance<'a>, Fit)>, InputError>;

impl Index<'_> {
    pub(super) fn by_name(&self, typed: &str) -> Result<(Substance<'_>, Fit), InputError> {
        let found = if typed.len() > MAX_NAME_BYTES { None } else { self.labelled(typed)? };
        found.ok_or_else(|| {
            let detail = "the index of carbon compounds in commerce does not have this name; \
                          send a CAS number or a SMILES";
            InputError::new(InputCode::UnknownName, detail)
        })
    }

    /// A name, or the name within the text of a bottle's label.
    fn labelled(&self, typed: &str) -> Found<'_> {
        if let Some(found) = self.spelled(typed)? {
            return Ok(Some(found));
        }
        let text = folded(typed);
        let name = without_grade(&text);
        if name.len() < text.len()
            && let Some(found) = self.spelled(name)?
        {
            return Ok(Some(found));
        }
        let Some((parent, is_base)) = without_salt(name) else { return Ok(None) };
        // Pinene hydrochloride is no salt.
        let found = self.spelled(parent)?.filter(|(substance, fit)| {
            *fit != Fit::StereoMissing && (!is_base || substance.smiles().contains(['N', 'n']))
        });
        Ok(found.map(|(substance, _)| (substance, Fit::ItsParent)))
    }

    /// A name, read as it stands or else in the one other way that its first letter allows.
    fn spelled(&self, text: &str) -> Found<'_> {
        let name = Name::new(text);
        if let Some(found) = self.named(&name)? {
            return Ok(Some(found));
        }
        if let Some(base) = name.base.without_normal() {
            return self.named(&Name { base, ..name });
        }
        let bracketed = with_bracketed_letter(&folded(text));
        let found = bracketed.and_then(|text| self.named(&Name::new(&text)).ok()?);
        Ok(found.filter(|(substance, fit)| *fit == Fit::Exact && substance.has(flag::MARKED)))
    }

    fn named(&self, Name { stereo, base }: &Name) -> Found<'_> {
        let is_enantiomer = |substance: Substance| {
            !substance.has(flag::RACEMIC) && substance.smiles().contains('@')
        };
        let mut found = None;
        for (at, label) in stereo.labels().iter().enumerate() {
            let mut entries = self.by_key(base.key(label));
            if stereo.racemic && at > 0 {
                entries.retain(|&(_, substance)| {
                    !is_enantiomer(substance)
                        && (!label.is_empty() || !substance.has(flag::STEREO_NAME))
                });
            }
            match (found, &entries[..]) {
                (_, []) => {}
                (None, [(Link::Exact, substance)]) => found = Some((*substance, Fit::Exact)),
                (None, [(Link::Assumed, one)]) => found = Some((*one, Fit::StereoAssumed)),
                (None, [(Link::Parent, salt)]) => found = Some((*salt, Fit::SaltOfIt)),
                (None, _) => return Err(undecided(entries.iter().map(|entry| entry.1).collect())),
                // "(R)-(−)-limonene" names one isomer by its descriptor and the other by its sign.
                (Some((first, _)), [(Link::Exact, other)])
                    if !stereo.racemic && other.number != first.number && is_enantiomer(*other) =>
                {
                    return Err(undecided(vec![first, *other]));
                }
                (Some(_), _) => {}
            }
        }
        if found.is_some() || stereo.is_empty() {
            return Ok(found);
        }
        match self.by_key(base.key(""))[..] {
            [] => Ok(None),
            [(Link::Exact, flat)] if flat.has(flag::UNSPECIFIED) && !flat.has(flag::MARKED) => {
                Ok(Some((flat, Fit::StereoMissing)))
            }
            ref others => {
                let others = listed(others.iter().map(|entry| entry.1).collect());
                let detail =
                    format!("the index has {others}, but not this stereoisomer; send a SMILES");
                Err(InputError::new(InputCode::UnknownName, detail))
            }
        }
    }
}

fn undecided(candidates: Vec<Substance>) -> InputError {
    if let [only] = candidates[..] {
        let detail = format!("the index has this name only as {}", only.described());
        return InputError::new(InputCode::UnknownName, detail);
    }
    let detail = format!(
        "this name fits several structures, such as {}; send a fuller name or a CAS number",
        listed(candidates)
    );
    InputError::new(InputCode::AmbiguousName, detail)
}

fn listed(substances: Vec<Substance>) -> String {
    let described: Vec<_> = substances.iter().take(MAX_CANDIDATES).map(|s| s.described()).collect();
    match described.split_last() {
        Some((last, first)) if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => described.concat(),
    }
}
