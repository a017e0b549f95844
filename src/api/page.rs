//! The web page: the files under `web/page/`, compiled in as they are.

use axum::{Json, Router, extract::State, http::header, routing::get};
use serde_json::json;

use super::App;

/// Only the page's own files run, they reach only this service, and no string can become markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

/// Each file's URL, media type and text.
macro_rules! files {
    ($($media_type:literal: [$($path:literal),*]),*) => {
        [
            ("/", "text/html; charset=utf-8", include_str!("../../web/page/index.html")),
            $($((concat!("/web/", $path), $media_type, include_str!(concat!("../../web/page/", $path))),)*)*
        ]
    };
}

const FILES: &[(&str, &str, &str)] = &files! {
    "image/svg+xml": ["icon.svg"],
    "text/css; charset=utf-8": [
        "style/base.css", "style/parts.css", "style/sheet.css", "style/table.css"
    ],
    "text/javascript; charset=utf-8": [
        "main.js",
        "lib/api.js", "lib/dom.js", "lib/drawing.js", "lib/files.js", "lib/folders.js",
        "lib/models.js", "lib/molfile.js", "lib/options.js", "lib/plot.js", "lib/show.js",
        "lib/table.js", "lib/tsne.js", "lib/viewer.js", "lib/zip.js",
        "views/bench-sheet.js", "views/cage.js", "views/cages.js", "views/compositions.js",
        "views/job.js", "views/jobs.js", "views/labelling.js", "views/listing.js", "views/map.js",
        "views/models.js", "views/molecules.js", "views/pair-plots.js", "views/pair-results.js",
        "views/pairs.js", "views/paste.js", "views/questions.js", "views/recipes.js",
        "views/results.js", "views/row-tables.js", "views/screening.js", "views/supplies.js",
        "views/system.js"
    ]
};

pub fn routes() -> Router<App> {
    // Lets the page ask for a key before any request is refused.
    let access =
        async |State(app): State<App>| Json(json!({ "needs_key": app.access.needs_key() }));
    let router = Router::new().route("/web/access.json", get(access));
    FILES.iter().fold(router, |router, &(url, media_type, text)| {
        let headers = [
            (header::CONTENT_TYPE, media_type),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            // Old and new files must not mix after an upgrade.
            (header::CACHE_CONTROL, "no-cache"),
        ];
        router.route(url, get(async move || (headers, text)))
    })
}
