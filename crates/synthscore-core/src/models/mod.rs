//! Every kind of model. A new one is a module that declares a [`ModelKind`], and one line in the
//! list of its subject.

mod cages;
mod compositions;
mod files;
mod hull;
mod kind;
mod molecules;
mod recipe;

pub use files::{
    ModelFile, check_installable, installed_paths, is_built_in, load_installable, model_files, save,
};
pub use kind::{Evaluate, ModelKind, Origin, Published, Train};

// The lists are statics, because each use of a constant would embed its model files again.
pub fn kinds() -> impl Iterator<Item = &'static ModelKind> {
    [compositions::KINDS, hull::KINDS, molecules::KINDS, recipe::KINDS, cages::KINDS]
        .into_iter()
        .flatten()
}

/// The built-in or published kind with this id.
pub fn kind(id: &str) -> Option<&'static ModelKind> {
    kinds().find(|kind| kind.id == id && !matches!(kind.origin, Origin::Lab))
}

#[test]
fn only_the_published_files_are_imported() {
    let published: Vec<_> = kinds().filter_map(ModelKind::published).collect();
    assert_eq!(published.len(), 2);
    for weights in published {
        let error = weights.import(|_| Ok(b"0.5".into())).unwrap_err();
        assert!(error.to_string().ends_with("is not that of the published file"));
    }
}
