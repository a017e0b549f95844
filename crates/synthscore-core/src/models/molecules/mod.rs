//! The kinds of model that give a difficulty. A new one is a module that implements
//! `FragmentModel` and declares its [`ModelKind`], and an entry in [`KINDS`].

mod general;
mod load;
mod mpscore;
mod plus;
mod sascore;
mod scscore;

use super::kind::ModelKind;

pub static KINDS: &[ModelKind] =
    &[general::KIND, plus::KIND, mpscore::KIND, sascore::KIND, scscore::KIND];
