//! Why a name has no certificate, in a few kinds that each have a plain explanation.

use std::fmt;

use instant_acme::Problem;

use crate::{Error, i18n::Message, model::named::named_enum, outbound::explain};

named_enum! {
    Cause {
        Dns = "dns",
        Connection = "connection",
        WrongServer = "wrong-server",
        Caa = "caa",
        Name = "name",
        RateLimit = "rate-limit",
        Authority = "authority",
        Files = "files",
        NotCovered = "not-covered",
        Expired = "expired",
    }
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub cause: Cause,
    /// The authority's or the system's own words.
    pub detail: String,
}

impl Failure {
    pub(super) fn new(cause: Cause, detail: impl fmt::Display) -> Self {
        Self { cause, detail: detail.to_string() }
    }

    pub fn explanation(&self) -> Message {
        Message::new(format!("certificate-cause-{}", self.cause))
    }
}

impl From<instant_acme::Error> for Failure {
    fn from(error: instant_acme::Error) -> Self {
        match error {
            instant_acme::Error::Api(problem) => problem.into(),
            error => Self::new(Cause::Authority, explain(&error)),
        }
    }
}

/// The kinds of problem are those of RFC 8555.
impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        let kind = problem.r#type.as_deref().and_then(|urn| urn.rsplit(':').next());
        let cause = match kind.unwrap_or_default() {
            "dns" => Cause::Dns,
            "connection" => Cause::Connection,
            "unauthorized" | "incorrectResponse" | "tls" => Cause::WrongServer,
            "caa" => Cause::Caa,
            "rejectedIdentifier" | "unsupportedIdentifier" => Cause::Name,
            "rateLimited" => Cause::RateLimit,
            _ => Cause::Authority,
        };
        Self::new(cause, explain(&problem))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(Cause::Authority, explain(&error))
    }
}
