//! How the types with their own serialisation appear in an OpenAPI document.

use std::collections::BTreeMap;

use utoipa::{
    PartialSchema, ToSchema,
    openapi::{RefOr, Schema},
};

use crate::composition::{Composition, Reduced};

impl PartialSchema for Composition {
    fn schema() -> RefOr<Schema> {
        BTreeMap::<String, f64>::schema()
    }
}

impl ToSchema for Composition {}

impl PartialSchema for Reduced {
    fn schema() -> RefOr<Schema> {
        String::schema()
    }
}

impl ToSchema for Reduced {}
