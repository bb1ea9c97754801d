//! What the OpenAPI document needs beyond its annotations, so that generated clients work.

use serde_json::Value;
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{Components, KnownFormat, ObjectBuilder, RefOr, Schema, SchemaFormat, Type},
};

/// A body that is a file, as it is.
pub(super) struct File;

impl PartialSchema for File {
    fn schema() -> RefOr<Schema> {
        let binary = SchemaFormat::KnownFormat(KnownFormat::Binary);
        ObjectBuilder::new().schema_type(Type::String).format(Some(binary)).into()
    }
}

impl ToSchema for File {}

/// A field that may be left out is derived with the default `null`. That is untrue of an edit, where
/// null clears the field, and TypeScript's generator makes every field with a default a required one.
pub(super) fn drop_null_defaults(components: &mut Components) {
    for schema in components.schemas.values_mut() {
        let RefOr::T(Schema::Object(object)) = schema else { continue };
        for field in object.properties.values_mut() {
            let default = match field {
                RefOr::T(Schema::Object(field)) => &mut field.default,
                RefOr::T(Schema::Array(field)) => &mut field.default,
                RefOr::T(Schema::OneOf(field)) => &mut field.default,
                _ => continue,
            };
            default.take_if(|value| *value == Value::Null);
        }
    }
}
