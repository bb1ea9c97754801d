//! Who may log in, and in which role.

use url::Host;

use super::{claims::Person, entries};
use crate::{Error, Result, config::SsoSettings, model::account::Role, store::Standing};

pub(super) struct Policy {
    domains: Vec<String>,
    /// Including the administrator group.
    groups: Vec<String>,
    admin_group: Option<String>,
    role: Role,
}

impl Policy {
    pub fn new(settings: &SsoSettings) -> Result<Self> {
        let admin_group = entries(settings.oidc_admin_group.as_slice()).next();
        let policy = Self {
            domains: entries(&settings.oidc_allowed_domains)
                .map(parse_domain)
                .collect::<Result<_>>()?,
            groups: entries(&settings.oidc_allowed_groups).chain(admin_group.clone()).collect(),
            admin_group,
            role: settings.oidc_role,
        };
        if policy.domains.is_empty() && policy.groups.is_empty() {
            return Err(Error::operator(
                "single sign-on needs a rule for who may join: set SNOWLINK_OIDC_ALLOWED_DOMAINS, \
                 SNOWLINK_OIDC_ALLOWED_GROUPS or SNOWLINK_OIDC_ADMIN_GROUP",
            ));
        }
        if policy.role == Role::Admin {
            let cause = "expected member or viewer; SNOWLINK_OIDC_ADMIN_GROUP makes administrators";
            return Err(Error::operator(cause).at("SNOWLINK_OIDC_ROLE"));
        }
        Ok(policy)
    }

    pub fn decides_administrators(&self) -> bool {
        self.admin_group.is_some()
    }

    /// Whether a rule rests on something that the provider has not said yet.
    pub fn needs_more(&self, person: &Person) -> bool {
        (!self.domains.is_empty() && person.verified_email.is_none())
            || (!self.groups.is_empty() && person.groups.is_none())
    }

    pub fn standing(&self, person: &Person) -> Standing {
        let is_allowed = |own: &str| self.domains.iter().any(|it| it.eq_ignore_ascii_case(own));
        let email = person.verified_email.as_deref().and_then(|email| email.rsplit_once('@'));
        let by_domain = email.is_some_and(|(_, domain)| is_allowed(domain))
            && person.organisation.as_deref().is_none_or(is_allowed);
        if by_domain || self.groups.iter().any(|group| person.is_in(group)) {
            Standing::Admitted
        } else if person.is_incomplete && self.needs_more(person) {
            Standing::Unknown
        } else {
            Standing::Refused
        }
    }

    /// The role that a person has after logging in, given the one that they had before.
    pub fn role(&self, person: &Person, present: Option<Role>) -> Role {
        match &self.admin_group {
            Some(group) if person.is_in(group) => Role::Admin,
            Some(_) if person.groups.is_some() || !person.is_incomplete => {
                present.filter(|role| *role != Role::Admin).unwrap_or(self.role)
            }
            _ => present.unwrap_or(self.role),
        }
    }
}

fn parse_domain(text: String) -> Result<String> {
    let domain = text.strip_prefix('@').unwrap_or(&text);
    if domain.contains('*') || Host::parse(domain).is_err() {
        let cause = format!("expected a domain such as example.com, not {text}");
        return Err(Error::operator(cause).at("SNOWLINK_OIDC_ALLOWED_DOMAINS"));
    }
    Ok(domain.to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{Person, Policy, Role, Standing};
    use crate::sso::claims::OtherClaims;

    #[test]
    fn a_google_account_must_be_managed_by_an_allowed_domain() {
        let domains = vec!["example.com".into()];
        let rules = Policy { domains, groups: vec![], admin_group: None, role: Role::Member };
        let standing = |claims: Value| {
            let claims: OtherClaims = serde_json::from_value(claims).expect("claims");
            rules.standing(&Person {
                verified_email: Some("member@example.com".into()),
                organisation: Some(claims.google_organisation()),
                ..Person::default()
            })
        };
        assert_eq!(standing(json!({"hd": "example.com"})), Standing::Admitted);
        assert_eq!(standing(json!({"hd": "outside.example"})), Standing::Refused);
        assert_eq!(standing(json!({})), Standing::Refused);
    }
}
