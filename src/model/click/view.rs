//! A single click, as the API and webhooks show it.

use serde::{Serialize, Serializer};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type, schema::SchemaType};

use super::dimension::{DIMENSIONS, Dimension};
use crate::model::{json::as_string, link::metadata::Metadata, time::Time};

/// A single click, as the API shows it.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct ClickView {
    /// Rises in the order in which clicks were stored, and never changes.
    #[serde(serialize_with = "as_string")]
    #[schema(value_type = String)]
    pub id: i64,
    pub at: Time,
    #[serde(serialize_with = "as_string")]
    #[schema(value_type = String)]
    pub link_id: i64,
    pub code: String,
    /// Null for the default domain.
    pub domain: Option<String>,
    /// The link's, as it is now.
    pub external_id: Option<String>,
    pub metadata: Option<Metadata>,
    /// The referring page, without its query.
    pub referrer: Option<String>,
    pub user_agent: Option<String>,
    pub bot: bool,
    /// Whether the visit came from the link's QR code.
    pub qr: bool,
    #[serde(flatten)]
    #[schema(inline)]
    pub values: DimensionValues,
}

/// A click's value in each of the [`DIMENSIONS`].
#[derive(Clone, Debug)]
pub struct DimensionValues(Vec<Option<String>>);

impl DimensionValues {
    pub fn new(value: impl Fn(&Dimension) -> Option<String>) -> Self {
        Self(DIMENSIONS.iter().map(value).collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0[DIMENSIONS.iter().position(|dimension| dimension.name == name)?].as_deref()
    }
}

impl Serialize for DimensionValues {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let shown = DIMENSIONS.iter().zip(&self.0).filter(|it| it.0.in_single_clicks);
        serializer.collect_map(shown.map(|(dimension, value)| (dimension.name, value)))
    }
}

impl utoipa::PartialSchema for DimensionValues {
    fn schema() -> RefOr<Schema> {
        let add = |object: ObjectBuilder, dimension: &Dimension| {
            let (name, text) = (dimension.name, ObjectBuilder::new());
            match dimension.choices().filter(|_| dimension.absent.is_none()) {
                Some(choices) => {
                    let text = text.schema_type(Type::String).enum_values(Some(choices));
                    object.property(name, text).required(name)
                }
                None => {
                    let nullable = SchemaType::from_iter([Type::String, Type::Null]);
                    object.property(name, text.schema_type(nullable))
                }
            }
        };
        DIMENSIONS.iter().filter(|it| it.in_single_clicks).fold(ObjectBuilder::new(), add).into()
    }
}

impl utoipa::ToSchema for DimensionValues {}
