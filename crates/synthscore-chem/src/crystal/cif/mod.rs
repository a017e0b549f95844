//! CIF files. `syntax` collects a block's values, `sites` reads its atoms, and `cell` counts them
//! under the `symmetry` that the block lists or names in `groups`.

mod block;
mod cell;
mod groups;
mod sites;
mod symmetry;
mod syntax;

pub use self::syntax::Blocks;

/// CIF's words have no letter case.
pub fn starts_with(text: &str, start: &str) -> bool {
    text.as_bytes().get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes()))
}
