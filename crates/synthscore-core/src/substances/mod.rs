//! The built-in index of substances: their names, CAS numbers and structures.
//!
//! [`build`] makes the index from a table of facts. It is compiled in and used where it lies, so it
//! costs nothing until something is looked up.
//!
//! ```
//! use synthscore_core::substances::{Identifier, Index};
//!
//! let aspirin = Index::built_in().read("Aspirin", Some(Identifier::Name), None)?;
//! assert_eq!(aspirin.substance.unwrap().cas().to_string(), "50-78-2");
//! # anyhow::Ok(())
//! ```

pub mod build;
mod cas;
mod file;
mod index;
mod name;
mod read;
mod resolve;
mod supplied;
#[cfg(test)]
mod tests;
mod text;

pub use cas::Cas;
pub use index::{Index, Substance};
pub use read::{Identified, Identifier};
pub use supplied::Supplied;
