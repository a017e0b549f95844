//! The OpenAPI document, and the shapes of the bodies that are read or written piece by piece.
#![expect(dead_code, reason = "these types only describe JSON")]

use synthscore_cage::Topology;
use synthscore_chem::diagnostic::InputError;
use synthscore_core::scoring::{
    cage::CageOptions,
    composition::CompositionScore,
    molecule::MoleculeScore,
    registry::ModelRef,
    scorer::ScoreOptions,
    screening::{Assessment, ScreeningOptions},
};
use utoipa::{
    OpenApi, ToSchema,
    openapi::{
        Content, Ref, ResponseBuilder,
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};

use super::problem::Problem;
use crate::jobs::{
    intake::TableOptions,
    job::Status,
    labels::pools::PoolOptions,
    spec::BulkOptions,
    steps::{BuiltCage, OrderRow, PairRow, RankedPair},
    webhook::Notification,
};

#[derive(OpenApi)]
#[openapi(
    info(title = "synthscore", license(name = "MIT", identifier = "MIT")),
    components(schemas(Problem, TableOptions)),
    security((), ("key" = []))
)]
pub struct Document;

pub fn openapi_yaml() -> String {
    let mut document = super::documented_routes().into_openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("key", bearer);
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
    document.to_yaml().expect("the document has only string keys")
}

/// Echoed to the letter.
#[derive(ToSchema)]
#[serde(untagged)]
pub enum Id {
    Text(String),
    Number(f64),
}

#[derive(ToSchema)]
pub struct CompositionRequest {
    #[schema(example = "CuSO4·5H2O")]
    formula: String,
    id: Option<Id>,
    #[serde(flatten)]
    options: ScoreOptions,
}

#[derive(ToSchema)]
pub struct SmilesRequest {
    #[schema(example = "NCCN.Cl.Cl")]
    smiles: String,
    id: Option<Id>,
    #[serde(flatten)]
    options: ScoreOptions,
}

#[derive(ToSchema)]
#[serde(untagged)]
pub enum FormulaItem {
    Formula(String),
    Object { formula: String, id: Option<Id> },
}

#[derive(ToSchema)]
#[serde(untagged)]
pub enum SmilesItem {
    Smiles(String),
    Object { smiles: String, id: Option<Id> },
}

#[derive(ToSchema)]
#[serde(untagged)]
pub enum Precursor {
    Smiles(String),
    Object { smiles: String, id: Option<Id>, difficulty: Option<f64> },
}

#[derive(ToSchema)]
pub struct Pair {
    aldehyde: String,
    amine: String,
    topology: Option<Topology>,
    id: Option<Id>,
}

#[derive(ToSchema)]
pub struct FormulaList {
    formulas: Vec<FormulaItem>,
    #[serde(flatten)]
    options: ScoreOptions,
}

#[derive(ToSchema)]
pub struct SmilesList {
    smiles: Vec<SmilesItem>,
    #[serde(flatten)]
    options: ScoreOptions,
}

#[derive(ToSchema)]
pub struct CompositionsJob {
    formulas: Vec<FormulaItem>,
    #[serde(flatten)]
    options: BulkOptions,
    #[serde(flatten)]
    notification: Notification,
}

#[derive(ToSchema)]
pub struct SmilesJob {
    smiles: Vec<SmilesItem>,
    #[serde(flatten)]
    options: BulkOptions,
    #[serde(flatten)]
    notification: Notification,
}

#[derive(ToSchema)]
pub struct ScreeningJob {
    precursors: Vec<Precursor>,
    #[serde(flatten)]
    options: ScreeningOptions,
    #[serde(flatten)]
    notification: Notification,
}

#[derive(ToSchema)]
pub struct CagesJob {
    pairs: Vec<Pair>,
    #[serde(flatten)]
    options: CageOptions,
    #[serde(flatten)]
    notification: Notification,
}

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub struct Table(Vec<u8>);

#[derive(ToSchema)]
pub struct UploadForm {
    /// CSV, TSV, .smi, a plain list, xlsx, SDF or JSON Lines, perhaps gzipped.
    file: Vec<Table>,
    /// The rest of the JSON body, and any TableOptions.
    options: Option<String>,
}

#[derive(ToSchema)]
pub struct PoolRequest {
    smiles: Vec<SmilesItem>,
    #[serde(flatten)]
    options: PoolOptions,
}

#[derive(ToSchema)]
pub struct TrainingForm {
    /// Tables of SMILES with a column of labels, such as `easy`.
    file: Vec<Table>,
    /// A TrainingRequest, as JSON.
    options: String,
}

/// The input that a result answers.
#[derive(ToSchema)]
pub struct Echo {
    /// In a job, the input's place, from 1.
    row: Option<u64>,
    input: String,
    id: Option<Id>,
    /// The cells of an uploaded table's row.
    columns: Option<std::collections::BTreeMap<String, String>>,
}

#[derive(ToSchema)]
pub struct ScoredComposition {
    #[serde(flatten)]
    echo: Echo,
    #[serde(flatten)]
    score: CompositionScore,
}

#[derive(ToSchema)]
pub struct ScoredMolecule {
    #[serde(flatten)]
    echo: Echo,
    #[serde(flatten)]
    score: MoleculeScore,
}

#[derive(ToSchema)]
pub struct Refused {
    error: InputError,
    #[serde(flatten)]
    echo: Echo,
}

#[derive(ToSchema)]
pub struct CompositionAnswer {
    model: ModelRef,
    #[serde(flatten)]
    result: ScoredComposition,
}

#[derive(ToSchema)]
pub struct MoleculeAnswer {
    model: ModelRef,
    #[serde(flatten)]
    result: ScoredMolecule,
}

#[derive(ToSchema)]
#[serde(untagged)]
pub enum CompositionResult {
    Scored(Box<ScoredComposition>),
    Refused(Box<Refused>),
}

#[derive(ToSchema)]
#[serde(untagged)]
pub enum MoleculeResult {
    Scored(Box<ScoredMolecule>),
    Refused(Box<Refused>),
}

#[derive(ToSchema)]
pub struct CompositionBatch {
    model: ModelRef,
    results: Vec<CompositionResult>,
}

#[derive(ToSchema)]
pub struct MoleculeBatch {
    model: ModelRef,
    results: Vec<MoleculeResult>,
}

/// A screening's row. With `cages`, it gains its cage or an error once that is built.
#[derive(ToSchema)]
pub struct PairResult {
    cage: Option<BuiltCage>,
    error: Option<InputError>,
    #[serde(flatten)]
    pair: RankedPair<'static>,
}

#[derive(ToSchema)]
pub struct CageResult {
    cage: Option<BuiltCage>,
    error: Option<InputError>,
    #[serde(flatten)]
    pair: PairRow<'static>,
}

#[derive(ToSchema)]
#[serde(untagged)]
pub enum ResultRow {
    Pair(Box<PairResult>),
    Cage(Box<CageResult>),
    Composition(Box<ScoredComposition>),
    Molecule(Box<ScoredMolecule>),
    Refused(Box<Refused>),
}

#[derive(ToSchema)]
pub struct PrecursorRow {
    /// The first row with the same structure, which this one was merged into.
    duplicate_of: Option<u64>,
    #[serde(flatten)]
    echo: Echo,
    #[serde(flatten)]
    assessment: Assessment,
}

#[derive(ToSchema)]
pub struct Page {
    /// The job's, when the page was read.
    status: Status,
    /// The cursor of the next page, or null after the last.
    next: Option<String>,
}

#[derive(ToSchema)]
pub struct ResultPage {
    results: Vec<ResultRow>,
    #[serde(flatten)]
    page: Page,
}

#[derive(ToSchema)]
pub struct PrecursorPage {
    results: Vec<PrecursorRow>,
    #[serde(flatten)]
    page: Page,
}

#[derive(ToSchema)]
pub struct OrderPage {
    results: Vec<OrderRow<'static>>,
    #[serde(flatten)]
    page: Page,
}
