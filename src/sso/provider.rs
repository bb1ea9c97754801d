//! Sends people to the provider, and checks what it says about them when they come back.

mod discovery;
mod transport;

use openidconnect::{
    AccessToken, AuthorizationCode, ClaimsVerificationError, OAuth2TokenResponse,
    PkceCodeChallenge, RequestTokenError, Scope, SubjectIdentifier, TokenResponse, UserInfoClaims,
    UserInfoError,
    core::{CoreAuthenticationFlow, CoreGenderClaim},
};

use self::discovery::{Client, Discovery, IdToken, IdTokenClaims};
use super::{
    Callback,
    admission::Admission,
    claims::{OtherClaims, Person, verified},
    entries,
    ticket::Ticket,
};
use crate::{Error, Result, config::SsoSettings, msg, outbound::explain};

/// The limit that OpenID Connect sets.
const MAX_SUBJECT_BYTES: usize = 255;

pub(super) struct Provider {
    discovery: Discovery,
    scopes: Vec<Scope>,
    groups_claim: String,
    trusted_audiences: Vec<String>,
}

impl Provider {
    pub fn new(issuer: &str, callback: String, settings: &SsoSettings) -> Result<Self> {
        let scopes = settings.oidc_scopes.iter().flat_map(|list| list.split_whitespace());
        Ok(Self {
            discovery: Discovery::new(issuer, callback, settings)?,
            scopes: scopes.filter(|it| *it != "openid").map(|it| Scope::new(it.into())).collect(),
            groups_claim: settings.oidc_groups_claim.clone(),
            trusted_audiences: entries(&settings.oidc_trusted_audiences).collect(),
        })
    }

    pub fn issuer(&self) -> &str {
        &self.discovery.issuer
    }

    pub async fn login_url(&self, ticket: &Ticket) -> Result<String> {
        let (state, nonce) = (ticket.state.clone(), ticket.nonce.clone());
        let client = self.discovery.client().await?;
        let request = client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce)
            .add_scopes(self.scopes.clone())
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&ticket.verifier()));
        Ok(request.url().0.into())
    }

    /// Trades the code for the person's claims. The callback's state must have been checked.
    pub async fn identify(
        &self,
        ticket: &Ticket,
        callback: Callback,
        admission: &Admission,
    ) -> Result<Person> {
        let code = self.code_in(callback)?;
        let mut client = self.discovery.client().await?;
        let request = client.exchange_code(code).map_err(|cause| outage(&cause))?;
        let request = request.set_pkce_verifier(ticket.verifier());
        let tokens = match request.request_async(&self.discovery.transport).await {
            Ok(tokens) => tokens,
            Err(cause @ RequestTokenError::Request(_)) => return Err(outage(&cause)),
            Err(cause) => return Err(refused(&explain(&cause))),
        };
        let token = tokens.id_token().ok_or_else(|| refused("the answer has no ID token"))?;

        let claims = match self.verify(&client, token, ticket) {
            // The provider may have changed its keys. Only it can have sent this token, so
            // strangers cannot make this server fetch them again and again.
            Err(ClaimsVerificationError::SignatureVerification(_)) => {
                client = self.discovery.fresh_client().await?;
                self.verify(&client, token, ticket)
            }
            other => other,
        };
        let claims = claims.map_err(|cause| refused(&explain(&cause)))?;
        let mut person = Person {
            subject: claims.subject().to_string(),
            verified_email: verified(claims.email(), claims.email_verified()),
            username: claims.preferred_username().map(|name| name.to_string()),
            groups: claims.additional_claims().texts(&self.groups_claim),
        };
        let is_nameless = person.verified_email.is_none() && person.username.is_none();
        if is_nameless || admission.needs_more(&person) {
            self.complete(&client, tokens.access_token(), &mut person).await?;
        }
        Ok(person)
    }

    fn code_in(&self, callback: Callback) -> Result<AuthorizationCode> {
        let Callback { code, iss, error, error_description, .. } = callback;
        if iss.is_some_and(|iss| iss != self.issuer()) {
            return Err(refused("the callback names another issuer"));
        }
        let Some(error) = error else {
            return code.map(AuthorizationCode::new).ok_or_else(|| refused("no code"));
        };
        let words = format!("{error}: {}", error_description.unwrap_or_default());
        let cause = format!("no code: {words:.300}");
        Err(match &*error {
            "access_denied" => Error::forbidden(msg!("sso-denied")),
            // These stand for the 500 and the 503 that a redirect cannot carry.
            "server_error" | "temporarily_unavailable" => outage(&Error::operator(cause)),
            _ => refused(&cause),
        })
    }

    /// The library checks the signature, issuer, audiences, expiry and nonce.
    fn verify<'t>(
        &self,
        client: &Client,
        token: &'t IdToken,
        ticket: &Ticket,
    ) -> Result<&'t IdTokenClaims, ClaimsVerificationError> {
        let verifier = client
            .id_token_verifier()
            .set_other_audience_verifier_fn(|other| self.trusted_audiences.contains(other));
        let claims = token.claims(&verifier, &ticket.nonce)?;
        if claims.authorized_party().is_some_and(|party| party != client.client_id()) {
            return Err(ClaimsVerificationError::InvalidAudience("azp is another client".into()));
        }
        let subject = claims.subject();
        if !(1..=MAX_SUBJECT_BYTES).contains(&subject.len()) || subject.contains(char::is_control) {
            return Err(ClaimsVerificationError::InvalidSubject("not 1 to 255 characters".into()));
        }
        Ok(claims)
    }

    /// Adds from the userinfo endpoint what the ID token left out. If that fails, so does the
    /// login: going on without a person's groups would take their role away.
    async fn complete(
        &self,
        client: &Client,
        token: &AccessToken,
        person: &mut Person,
    ) -> Result<()> {
        let subject = SubjectIdentifier::new(person.subject.clone());
        let Ok(request) = client.user_info(token.clone(), Some(subject)) else { return Ok(()) };
        let info: UserInfoClaims<OtherClaims, CoreGenderClaim> =
            match request.request_async(&self.discovery.transport).await {
                Ok(info) => info,
                Err(cause @ UserInfoError::Request(_)) => return Err(outage(&cause)),
                Err(UserInfoError::Response(status, _, words)) => {
                    return Err(refused(&format!("userinfo: {words}: {status}")));
                }
                Err(cause) => return Err(refused(&format!("userinfo: {}", explain(&cause)))),
            };
        let Person { verified_email, username, groups, .. } = person;
        *verified_email = verified_email.take().or(verified(info.email(), info.email_verified()));
        *username = username.take().or(info.preferred_username().map(|name| name.to_string()));
        *groups = groups.take().or(info.additional_claims().texts(&self.groups_claim));
        Ok(())
    }
}

fn outage(cause: &dyn std::error::Error) -> Error {
    Error::unavailable(msg!("sso-unreachable")).because(explain(cause))
}

fn refused(cause: &str) -> Error {
    tracing::warn!(cause, "single sign-on failed");
    Error::forbidden(msg!("sso-invalid"))
}
