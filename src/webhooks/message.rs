//! What an endpoint receives: bodies and signatures in the Standard Webhooks format.

use std::{ops::Range, sync::Arc};

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde::Serialize;
use serde_json::value::RawValue;
use sha2::Sha256;

use crate::{
    Error, Result,
    clicks::Clicks,
    model::{click::ClickView, conversion::ConversionView, link::Link, site::Site, time::Time},
    store::{Delivery, Event, NewDelivery, OutboxRow},
};

const SECRET_PREFIX: &str = "whsec_";

/// Keeps a typical body under the 100 KB at which many receivers stop reading.
const CLICKS_PER_BATCH: i64 = 200;

#[derive(Serialize)]
struct Envelope<'a> {
    r#type: Event,
    timestamp: Time,
    data: Data<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Data<'a> {
    Link(&'a RawValue),
    Clicks { clicks: Vec<ClickView> },
    Conversion(ConversionView),
    Erased { id: String, erased: bool },
}

pub(super) fn new_secret() -> String {
    format!("{SECRET_PREFIX}{}", BASE64_STANDARD.encode(rand::random::<[u8; 32]>()))
}

/// The `webhook-signature` header.
pub(super) fn signature(secret: &str, id: &str, seconds: i64, body: &str) -> Result<String> {
    let key = secret.strip_prefix(SECRET_PREFIX).unwrap_or(secret);
    let key = BASE64_STANDARD.decode(key).map_err(Error::internal)?;
    let mut mac = Hmac::<Sha256>::new_from_slice(&key).map_err(Error::internal)?;
    mac.update(format!("{id}.{seconds}.").as_bytes());
    mac.update(body.as_bytes());
    Ok(format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes())))
}

/// Cuts a row of the outbox into deliveries: one for each link or conversion, or for each batch of clicks.
pub(super) fn split(row: &OutboxRow, site: &Site) -> serde_json::Result<Vec<NewDelivery>> {
    let delivery = |size, payload| NewDelivery {
        message_id: format!("msg_{:032x}", rand::random::<u128>()),
        event: row.event,
        size,
        at: row.at,
        payload,
    };
    if row.event == Event::Clicks {
        let all: Range<i64> = serde_json::from_str(&row.payload)?;
        let batch = |start: i64| {
            let end = all.end.min(start + CLICKS_PER_BATCH);
            Ok(delivery(end - start, serde_json::to_string(&(start..end))?))
        };
        all.clone().step_by(CLICKS_PER_BATCH as usize).map(batch).collect()
    } else if row.event == Event::Conversion {
        let ids: Range<i64> = serde_json::from_str(&row.payload)?;
        Ok(ids.map(|id| delivery(1, id.to_string())).collect())
    } else {
        let links: Vec<Link> = serde_json::from_str(&row.payload)?;
        let views = links.into_iter().map(|link| link.view(site));
        views.map(|view| Ok(delivery(1, serde_json::to_string(&view)?))).collect()
    }
}

/// Clicks and conversions are read only now, so that erased ones are not sent and waiting ones take no
/// room.
pub(super) async fn body(clicks: &Arc<Clicks>, delivery: &Delivery) -> Result<String> {
    let data = if delivery.event == Event::Clicks {
        let ids: Range<i64> = serde_json::from_str(&delivery.payload).map_err(Error::internal)?;
        let mut clicks = clicks.follow(ids.start, ids.count()).await?.clicks;
        clicks.sort_by_key(|click| click.at);
        Data::Clicks { clicks }
    } else if delivery.event == Event::Conversion {
        let conversion =
            clicks.conversion(delivery.payload.parse().map_err(Error::internal)?).await?;
        conversion
            .map_or(Data::Erased { id: delivery.payload.clone(), erased: true }, Data::Conversion)
    } else {
        Data::Link(serde_json::from_str(&delivery.payload).map_err(Error::internal)?)
    };
    let envelope = Envelope { r#type: delivery.event, timestamp: delivery.at, data };
    serde_json::to_string(&envelope).map_err(Error::internal)
}
