//! The OpenAPI document.

use synthscore_core::scoring::item::List;
use utoipa::{
    OpenApi,
    openapi::{
        AllOfBuilder, ArrayBuilder, Components, Content, ObjectBuilder, OneOfBuilder, Ref, RefOr,
        ResponseBuilder, Schema, Type,
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};

use super::problem::Problem;
pub use super::shapes::*;
use crate::jobs::{
    intake::TableOptions,
    kinds::{JobKind, KINDS, describe},
    webhook::Notification,
};

#[derive(OpenApi)]
#[openapi(
    info(title = "synthscore", license(name = "MIT", identifier = "MIT")),
    components(schemas(Problem, TableOptions)),
    // Relative, so that it holds under a proxy's path prefix too.
    servers((url = ".")),
    security((), ("key" = []))
)]
pub struct Document;

/// Completes the document that the routes describe, and writes it.
pub fn to_yaml(mut document: utoipa::openapi::OpenApi) -> String {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("key", bearer);
    add_kinds(components);
    let content = Content::new(Some(Ref::from_schema_name("Problem")));
    let problem = ResponseBuilder::new()
        .description("A problem.")
        .content("application/problem+json", content)
        .build();
    for path in document.paths.paths.values_mut() {
        for operation in [&mut path.get, &mut path.post, &mut path.delete].into_iter().flatten() {
            operation.responses.responses.insert("default".into(), problem.clone().into());
        }
    }
    let yaml = document.to_yaml().expect("the document has only string keys");
    // Readers of YAML 1.1, such as PyYAML, would take these for booleans.
    yaml.replace("- yes\n", "- 'yes'\n")
        .replace("- no\n", "- 'no'\n")
        .replace(" yes:\n", " 'yes':\n")
        .replace(" no:\n", " 'no':\n")
}

/// The JSON body that submits a job: its list, its kind's options and a webhook.
pub fn job_request(kind: &JobKind, schemas: &mut Vec<(String, RefOr<Schema>)>) -> Ref {
    let item = match kind.list {
        List::Formulas => describe::<FormulaItem>(schemas),
        List::Smiles => describe::<SmilesItem>(schemas),
        List::Precursors => describe::<Precursor>(schemas),
        List::Pairs => describe::<Pair>(schemas),
    };
    let key = kind.list.key();
    let list = ObjectBuilder::new().property(key, ArrayBuilder::new().items(item)).required(key);
    let body = (AllOfBuilder::new().item((kind.options_schema)(schemas)))
        .item(describe::<Notification>(schemas))
        .item(list);
    let name = format!("{}{}Job", kind.name[..1].to_uppercase(), &kind.name[1..]);
    schemas.push((name.clone(), body.into()));
    Ref::from_schema_name(name)
}

/// Fills in the schemas that have one alternative for each kind of job.
fn add_kinds(components: &mut Components) {
    let mut schemas = Vec::new();
    let mut summaries: Vec<_> =
        KINDS.iter().map(|kind| (kind.summary_schema)(&mut schemas)).collect();
    summaries.dedup();
    if let Some(RefOr::T(Schema::OneOf(rows))) = components.schemas.get_mut("ResultRow") {
        let own = KINDS.iter().filter_map(|kind| kind.row_schema);
        rows.items.extend(own.map(|describe| describe(&mut schemas).into()));
        rows.description = None;
    }
    let summary = summaries.into_iter().fold(OneOfBuilder::new(), OneOfBuilder::item);
    let names = ObjectBuilder::new()
        .schema_type(Type::String)
        .enum_values(Some(KINDS.iter().map(|kind| kind.name)));
    schemas.extend([("Summary".into(), summary.into()), ("JobKind".into(), names.into())]);
    components.schemas.extend(schemas);
}
