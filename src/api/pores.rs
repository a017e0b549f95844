//! Pore analysis of one structure.

use axum::{extract::State, response::IntoResponse};
use synthscore_cage::Pores;
use synthscore_core::scoring;

use super::{App, JSON, admission::Class, extract::Payload, problem::Problem};

/// Measure a structure's cavity and windows
#[utoipa::path(post, path = "/v1/pores", tag = "cages",
    request_body(content = String, content_type = "application/octet-stream", description = "An XYZ, MOL, MOL2 or PDB file, under any content type."),
    responses((status = 200, description = "Diameters in Å.", body = Pores)))]
pub async fn pores(State(app): State<App>, body: Payload) -> Result<impl IntoResponse, Problem> {
    let analyse = move |out: &mut _| {
        let body = body;
        Ok(serde_json::to_writer(out, &scoring::cage::pores(&body.bytes)?)?)
    };
    Ok((JSON, app.admission.run(Class::Scoring, analyse).await?))
}
