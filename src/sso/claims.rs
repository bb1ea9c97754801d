//! What a provider says about a person.

use openidconnect::{AdditionalClaims, EndUserEmail};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::model::text;

/// Leaves room, within the limit on users' names, for the suffix that settles a clash.
const MAX_NAME_CHARS: usize = 240;

#[derive(Clone, Debug, Default)]
pub(super) struct Person {
    pub subject: String,
    pub verified_email: Option<String>,
    /// The domain that manages a Google account. Anybody can make a private account with an address
    /// that they have today, and Google goes on calling it verified once they have lost it.
    pub organisation: Option<String>,
    pub username: Option<String>,
    /// `None` if the provider has not said.
    pub groups: Option<Vec<String>>,
    /// Whether what is missing here was held back, so that nothing follows from its absence.
    pub is_incomplete: bool,
}

impl Person {
    /// What to call a new user. An unverified address would let anybody pose as its owner.
    pub fn name(&self) -> &str {
        let mut names = [&self.verified_email, &self.username].into_iter().flatten();
        names.find_map(|name| text::line("name", name, MAX_NAME_CHARS).ok()).unwrap_or("user")
    }

    pub fn is_in(&self, group: &str) -> bool {
        self.groups.iter().flatten().any(|own| own == group)
    }
}

/// Take both from one source, or one address's flag could vouch for another address.
pub(super) fn verified(email: Option<&EndUserEmail>, flag: Option<bool>) -> Option<String> {
    email.filter(|_| flag == Some(true)).map(|email| email.to_string())
}

/// The claims that OpenID Connect does not define.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct OtherClaims {
    #[serde(flatten)]
    claims: Map<String, Value>,
}

impl AdditionalClaims for OtherClaims {}

impl OtherClaims {
    /// Entra ID's stand-in for `email_verified`: the address's domain belongs to the person's tenant.
    pub fn has_verified_domain(&self) -> Option<bool> {
        self.claims.get("xms_edov").map(|flag| *flag == true || flag == "true" || flag == "1")
    }

    /// A private account has no `hd`, and Google manages it only as a part of Gmail.
    pub fn google_organisation(&self) -> String {
        self.claims.get("hd").and_then(Value::as_str).unwrap_or("gmail.com").into()
    }

    /// Whether the token only points to a claim, as Entra ID's does past 200 groups.
    pub fn leaves_out(&self, name: &str) -> bool {
        self.claims.get("_claim_names").is_some_and(|names| names.get(name).is_some())
            || (name == "groups" && self.claims.contains_key("hasgroups"))
    }

    /// The text or texts in a claim. A name with dots is tried whole first, as it may be a URL.
    pub fn texts(&self, name: &str) -> Option<Vec<String>> {
        let nested = || {
            let mut steps = name.split('.');
            let top = self.claims.get(steps.next()?)?;
            steps.try_fold(top, |claim, step| claim.get(step))
        };
        match self.claims.get(name).or_else(nested)? {
            Value::String(one) => Some(vec![one.clone()]),
            Value::Array(all) => Some(all.iter().flat_map(Value::as_str).map(Into::into).collect()),
            _ => None,
        }
    }
}
