//! The call with which a site reports a conversion.

use std::sync::Arc;

use axum::{Json, extract::State, http::StatusCode};
use utoipa_axum::routes;

use crate::{
    Result,
    app::App,
    http::{
        api::{ApiRouter, Auth},
        extract::JsonBody,
    },
    model::conversion::{ConversionReport, Receipt},
};

pub(super) fn routes() -> ApiRouter {
    ApiRouter::new().routes(routes!(report_conversion))
}

/// Report a conversion
///
/// Needs the `convert` scope, which `write` includes. A token that this server did not make, or that is
/// older than 90 days, gets 422.
#[utoipa::path(post, path = "/api/v1/conversions", tag = "Statistics", request_body = ConversionReport,
    responses(
        (status = 201, description = "It is stored", body = Receipt),
        (status = 200, description = "Its `external_id` was known, and it counts once", body = Receipt)))]
async fn report_conversion(
    State(app): State<Arc<App>>,
    Auth(caller): Auth,
    JsonBody(report): JsonBody<ConversionReport>,
) -> Result<(StatusCode, Json<Receipt>)> {
    let receipt = app.statistics.convert(&caller, &report).await?;
    Ok((if receipt.repeated { StatusCode::OK } else { StatusCode::CREATED }, Json(receipt)))
}
