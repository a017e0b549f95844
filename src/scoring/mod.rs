//! The work behind each endpoint, job and command. From here down, code is synchronous.

pub mod composition;
pub mod molecule;
