//! gzip on requests and on answers. Size limits count a body once it is decoded.

use axum::{
    Router,
    extract::Request,
    http::{Version, header},
    middleware,
};
use tower_http::{
    CompressionLevel,
    compression::{
        CompressionLayer, Predicate,
        predicate::{NotForContentType, SizeAbove},
    },
    decompression::RequestDecompressionLayer,
};

use super::problem::{Problem, ServiceCode};

pub fn with_gzip<S: Clone + Send + Sync + 'static>(router: Router<S>) -> Router<S> {
    // Parquet and xlsx are compressed already, and an event must not wait for a full block.
    let worthwhile = SizeAbove::new(4096)
        .and(NotForContentType::SSE)
        .and(NotForContentType::const_new("application/vnd."));
    // Each call of `layer` costs every request a boxed copy of all that is inside it.
    router.layer((
        middleware::map_request(negotiate),
        CompressionLayer::new().quality(CompressionLevel::Fastest).compress_when(worthwhile),
        RequestDecompressionLayer::new(),
    ))
}

async fn negotiate(mut request: Request) -> Result<Request, Problem> {
    // A compressed answer has no length, and on HTTP/1.0 nothing else would mark its end.
    if request.version() == Version::HTTP_10 {
        request.headers_mut().remove(header::ACCEPT_ENCODING);
    }
    match request.headers().get(header::CONTENT_ENCODING) {
        Some(encoding) if encoding != "gzip" && encoding != "identity" => Err(Problem::new(
            ServiceCode::UnsupportedEncoding,
            "The only Content-Encoding that the service reads is gzip.",
        )),
        _ => Ok(request),
    }
}
