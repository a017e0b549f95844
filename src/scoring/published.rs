//! The weights that authors have published, and the one check that they are those very files.

use std::{fs, path::Path};

use anyhow::{Context, ensure};

use super::{composition, molecule};
use crate::ml::artifact::sha256;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Published {
    SynthnnPublished,
    Scscore,
}

impl Published {
    /// The authors' folder at a pinned commit, without a final slash.
    pub fn url(self) -> &'static str {
        match self {
            Self::SynthnnPublished => composition::published::URL,
            Self::Scscore => molecule::published::URL,
        }
    }

    /// The model file, from the authors' files as `read` gives them by name.
    pub fn import(self, read: impl Fn(&str) -> anyhow::Result<Vec<u8>>) -> anyhow::Result<Vec<u8>> {
        let checked = |&(name, checksum): &(&str, &str)| {
            let file = read(name)?;
            ensure!(
                sha256(&file) == checksum,
                "the checksum of {name} is not that of the published file"
            );
            Ok(file)
        };
        match self {
            Self::SynthnnPublished => {
                let files = composition::published::FILES.iter().map(checked);
                composition::published::convert(&files.collect::<anyhow::Result<Vec<_>>>()?)
            }
            Self::Scscore => molecule::published::convert(&checked(&molecule::published::FILE)?),
        }
    }

    pub fn import_folder(self, folder: &Path) -> anyhow::Result<Vec<u8>> {
        self.import(|name| {
            let path = folder.join(name);
            fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
        })
    }
}

#[test]
fn only_the_published_files_are_imported() {
    for id in [Published::SynthnnPublished, Published::Scscore] {
        let error = id.import(|_| Ok(b"0.5".into())).unwrap_err();
        assert!(error.to_string().ends_with("is not that of the published file"));
    }
}
