//! Molecules as SVG.

use axum::{extract::State, http::header, response::IntoResponse};
use serde::Deserialize;
use synthscore_core::scoring::{item::List, structures};
use utoipa::IntoParams;

use super::{
    App,
    admission::Class,
    extract::Query,
    problem::Problem,
    score::{MoleculeQuery, item_in_query},
};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DrawingQuery {
    /// A molecule model's id. Atoms that make the molecule harder in its view are shaded red, and
    /// those that make it easier blue.
    explain: Option<String>,
}

/// Draw a molecule
#[utoipa::path(get, path = "/v1/drawing", tag = "scoring", params(MoleculeQuery, DrawingQuery),
    responses((status = 200, description = "The structure that would be scored, of up to 250 atoms, with stereo wedges.",
        body = String, content_type = "image/svg+xml")))]
pub async fn drawing(
    State(app): State<App>,
    mut query: Query,
) -> Result<impl IntoResponse, Problem> {
    let item = item_in_query(&mut query, List::Smiles)?;
    let (DrawingQuery { explain }, registry) = (query.finish()?, app.models.registry());
    let svg = app.admission.compute(Class::Scoring, move || {
        let explained = explain.map(|id| registry.molecule(Some(&id))).transpose()?;
        Ok(structures::drawing(&item, explained.map(|(_, model)| model))?)
    });
    let headers = [
        (header::CONTENT_TYPE, "image/svg+xml"),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'"),
    ];
    Ok((headers, svg.await?))
}
