//! Chemistry that needs no model: elements, formulas, molecules and structure files.
//!
//! Every reader takes text as people type it. It gives the one right reading, with a
//! [`Warning`](diagnostic::Warning) for whatever it assumed, or an
//! [`InputError`](diagnostic::InputError) that names the cause. Only this crate uses chematic.
//!
//! ```
//! use synthscore_chem::{formula, molecule::Molecule};
//!
//! let hydrate = formula::parse("CuSO4·5H2O")?;
//! assert_eq!(hydrate.composition.reduced().atoms(), 21);
//!
//! // A salt is read as its free base.
//! let diamine = Molecule::parse("NCCN.Cl.Cl")?;
//! assert_eq!((diamine.smiles(), diamine.groups().amines), ("NCCN", 2));
//! # Ok::<(), synthscore_chem::diagnostic::InputError>(())
//! ```

pub mod bonding;
pub mod charge;
pub mod composition;
pub mod crystal;
pub mod diagnostic;
pub mod element;
pub mod formula;
pub mod geometry;
pub mod mol2;
pub mod molecule;
#[cfg(feature = "openapi")]
mod schema;
pub mod sdf;
