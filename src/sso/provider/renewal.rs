//! Gets a refresh token at a login, and uses it later to ask about the person without them.

use openidconnect::{
    OAuth2TokenResponse, RefreshToken, RequestTokenError, TokenResponse, core::CoreProviderMetadata,
};

use super::{Provider, discovery::Tokens, outage, refused};
use crate::{
    Result,
    sso::{claims::Person, policy::Policy},
};

pub(super) const GOOGLE: &str = "https://accounts.google.com";

/// The errors that are about this server or the provider, and say nothing of the person.
const NOT_A_REFUSAL: [&str; 6] = [
    "invalid_client",
    "unauthorized_client",
    "unsupported_grant_type",
    "invalid_scope",
    "server_error",
    "temporarily_unavailable",
];

/// How to ask a provider for a refresh token that outlives the person's session there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct OfflineAccess {
    pub scope: Option<&'static str>,
    pub parameters: &'static [(&'static str, &'static str)],
}

impl OfflineAccess {
    pub fn of(metadata: &CoreProviderMetadata) -> Option<Self> {
        let mut scopes = metadata.scopes_supported().into_iter().flatten();
        let has_scope = scopes.any(|scope| **scope == "offline_access");
        Self::at(metadata.issuer(), has_scope)
    }

    fn at(issuer: &str, has_scope: bool) -> Option<Self> {
        const CONSENT: (&str, &str) = ("prompt", "consent");
        if issuer == GOOGLE {
            return Some(Self { scope: None, parameters: &[("access_type", "offline"), CONSENT] });
        }
        // The standard wants the prompt, but Entra ID would then turn away whoever may not consent.
        let is_entra = issuer.starts_with("https://login.microsoftonline.");
        let parameters: &[_] = if is_entra { &[] } else { &[CONSENT] };
        has_scope.then_some(Self { scope: Some("offline_access"), parameters })
    }
}

pub struct Renewal(Tokens);

impl Renewal {
    pub fn refresh_token(&self) -> Option<String> {
        self.0.refresh_token().map(|token| token.secret().clone())
    }
}

impl Provider {
    /// `None` if the provider refuses.
    pub async fn renew(&self, token: &str) -> Result<Option<Renewal>> {
        let (known, token) = (self.discovery.known().await?, RefreshToken::new(token.into()));
        let request = known.client.exchange_refresh_token(&token).map_err(|it| outage(&it))?;
        match request.request_async(&self.discovery.transport).await {
            Ok(tokens) => Ok(Some(Renewal(tokens))),
            Err(RequestTokenError::ServerResponse(answer))
                if !NOT_A_REFUSAL.contains(&answer.error().as_ref()) =>
            {
                Ok(None)
            }
            Err(cause) => Err(outage(&cause)),
        }
    }

    pub async fn describe_again(
        &self,
        subject: &str,
        Renewal(tokens): Renewal,
        policy: &Policy,
    ) -> Result<Person> {
        if tokens.id_token().is_some() {
            let person = self.describe(&tokens, None, policy).await?;
            let is_same = person.subject == subject;
            return is_same.then_some(person).ok_or_else(|| refused("the subject has changed"));
        }
        // What only an ID token would have said is unknown, not absent.
        let mut person = Person { subject: subject.into(), ..Person::default() };
        self.complete(&tokens, &mut person).await?;
        person.is_incomplete = policy.needs_more(&person);
        Ok(person)
    }
}

#[cfg(test)]
mod tests {
    use super::{GOOGLE, OfflineAccess};

    #[test]
    fn each_provider_is_asked_in_its_own_way() {
        let asked = |issuer, has_scope| {
            OfflineAccess::at(issuer, has_scope).map(|it| (it.scope, it.parameters.to_vec()))
        };
        let (scope, consent) = (Some("offline_access"), ("prompt", "consent"));
        assert_eq!(asked(GOOGLE, false), Some((None, vec![("access_type", "offline"), consent])));
        assert_eq!(asked("https://login.microsoftonline.com/a/v2.0", true), Some((scope, vec![])));
        assert_eq!(asked("https://id.example.com", true), Some((scope, vec![consent])));
        assert_eq!(asked("https://id.example.com", false), None);
    }
}
