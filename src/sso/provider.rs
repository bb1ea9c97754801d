//! Sends people to the provider, and checks what it says about them when they come back.

mod discovery;
mod renewal;
mod transport;

use openidconnect::{
    AuthorizationCode, ClaimsVerificationError, Nonce, OAuth2TokenResponse, PkceCodeChallenge,
    RequestTokenError, Scope, SubjectIdentifier, TokenResponse, UserInfoClaims, UserInfoError,
    core::{CoreAuthenticationFlow, CoreGenderClaim},
};

use self::{
    discovery::{Client, Discovery, IdToken, IdTokenClaims, Tokens},
    renewal::GOOGLE,
};
use super::{
    Callback,
    claims::{OtherClaims, Person, verified},
    entries,
    policy::Policy,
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

    /// Notes in the ticket whether a refresh token was asked for after all.
    pub async fn login_url(&self, ticket: &mut Ticket) -> Result<String> {
        let (state, nonce) = (ticket.state.clone(), ticket.nonce.clone());
        let known = self.discovery.known().await?;
        let offline = known.offline_access.filter(|_| ticket.offline);
        ticket.offline = offline.is_some();
        let offline = offline.unwrap_or_default();
        let scope = offline.scope.map(|it| Scope::new(it.into()));
        let mut request = known
            .client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce)
            .add_scopes(self.scopes.clone())
            .add_scopes(scope.filter(|it| !self.scopes.contains(it)))
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&ticket.verifier()));
        for &(name, value) in offline.parameters {
            request = request.add_extra_param(name, value);
        }
        Ok(request.url().0.into())
    }

    /// Trades the code for the person's claims and a refresh token. The callback's state must have
    /// been checked.
    pub async fn identify(
        &self,
        ticket: &Ticket,
        callback: Callback,
        policy: &Policy,
    ) -> Result<(Person, Option<String>)> {
        let code = self.code_in(callback)?;
        let known = self.discovery.known().await?;
        let request = known.client.exchange_code(code).map_err(|cause| outage(&cause))?;
        let request = request.set_pkce_verifier(ticket.verifier());
        let tokens = match request.request_async(&self.discovery.transport).await {
            Ok(tokens) => tokens,
            Err(cause @ RequestTokenError::Request(_)) => return Err(outage(&cause)),
            Err(cause) => return Err(refused(&explain(&cause))),
        };
        let person = self.describe(&tokens, Some(&ticket.nonce), policy).await?;
        // One that was not asked for ends with the session at the provider, and would then look
        // like a refusal.
        let refresh_token = tokens.refresh_token().filter(|_| ticket.offline);
        Ok((person, refresh_token.map(|token| token.secret().clone())))
    }

    /// A renewed ID token answers no browser, so it has no nonce to check.
    async fn describe(
        &self,
        tokens: &Tokens,
        nonce: Option<&Nonce>,
        policy: &Policy,
    ) -> Result<Person> {
        let token = tokens.id_token().ok_or_else(|| refused("the answer has no ID token"))?;
        let claims = match self.verify(&self.discovery.known().await?.client, token, nonce) {
            // The provider may have changed its keys. Only it can have sent this token, so
            // strangers cannot make this server fetch them again and again.
            Err(ClaimsVerificationError::SignatureVerification(_)) => {
                self.verify(&self.discovery.fresh().await?.client, token, nonce)
            }
            other => other,
        };
        let claims = claims.map_err(|cause| refused(&explain(&cause)))?;
        let other = claims.additional_claims();
        let flag = claims.email_verified().or(other.has_verified_domain());
        let mut person = Person {
            subject: claims.subject().to_string(),
            verified_email: verified(claims.email(), flag),
            organisation: (self.issuer() == GOOGLE).then(|| other.google_organisation()),
            username: claims.preferred_username().map(|name| name.to_string()),
            groups: other.texts(&self.groups_claim),
            is_incomplete: false,
        };
        let is_nameless = person.verified_email.is_none() && person.username.is_none();
        if is_nameless || policy.needs_more(&person) {
            self.complete(tokens, &mut person).await?;
        }
        person.is_incomplete = person.groups.is_none() && other.leaves_out(&self.groups_claim);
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
        nonce: Option<&Nonce>,
    ) -> Result<&'t IdTokenClaims, ClaimsVerificationError> {
        let verifier = client
            .id_token_verifier()
            .set_other_audience_verifier_fn(|other| self.trusted_audiences.contains(other));
        let claims = match nonce {
            Some(nonce) => token.claims(&verifier, nonce)?,
            None => token.claims(&verifier, |_: Option<&Nonce>| Ok(()))?,
        };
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
    async fn complete(&self, tokens: &Tokens, person: &mut Person) -> Result<()> {
        let (known, token) = (self.discovery.known().await?, tokens.access_token().clone());
        let subject = SubjectIdentifier::new(person.subject.clone());
        let Ok(request) = known.client.user_info(token, Some(subject)) else { return Ok(()) };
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
