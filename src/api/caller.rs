//! Who sent the request that is being answered, and how.

use std::sync::Arc;

#[derive(Clone)]
pub struct Caller {
    /// The name of the request's API key. A service without keys has none.
    pub key: Option<Arc<str>>,
    /// HTTP/1.0 has no chunks, so only a declared length tells a whole answer from a part.
    pub needs_length: bool,
}

tokio::task_local! {
    static CALLER: Caller;
}

impl Caller {
    /// Makes this the `current` caller while `handler` runs.
    pub async fn scope<T>(self, handler: impl Future<Output = T>) -> T {
        CALLER.scope(self, handler).await
    }

    /// Call it from a handler's own task.
    pub fn current() -> Self {
        CALLER.get()
    }
}
