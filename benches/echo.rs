//! The floor for any request: axum echoing JSON. It serves on the address given until killed.

use axum::{Json, Router, routing::any};

#[tokio::main]
async fn main() -> std::io::Result<()> {
    // `cargo bench` passes only a flag, and should not be left waiting on a server.
    let Some(address) = std::env::args().nth(1).filter(|argument| !argument.starts_with('-'))
    else {
        return Ok(());
    };
    let router = Router::new()
        .route("/healthz", any(async || ""))
        .fallback(async |body: Json<serde_json::Value>| body);
    axum::serve(tokio::net::TcpListener::bind(address).await?, router).await
}
