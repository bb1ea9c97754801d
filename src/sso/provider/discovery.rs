//! Learns the provider's endpoints and keys when they are first needed, and remembers them a while.

use std::{sync::Arc, time::Duration};

use openidconnect::{
    AuthType, ClientId, ClientSecret, EmptyExtraTokenFields, EndpointMaybeSet, EndpointNotSet,
    EndpointSet, IdTokenFields, IssuerUrl, RedirectUrl, StandardErrorResponse,
    StandardTokenResponse, core::*,
};
use tokio::{sync::Mutex, time::Instant};

use super::{
    outage,
    renewal::OfflineAccess,
    transport::{Transport, require_tls},
};
use crate::{Error, Result, config::SsoSettings, sso::claims::OtherClaims};

/// A key that the provider withdraws is trusted for at most this long.
const REMEMBER: Duration = Duration::from_secs(300);

/// Those who queued behind a failure share it, instead of each waiting for their own.
const REMEMBER_FAILURE: Duration = Duration::from_secs(1);

type Encryption = CoreJweContentEncryptionAlgorithm;
type Signing = CoreJwsSigningAlgorithm;
type Fields =
    IdTokenFields<OtherClaims, EmptyExtraTokenFields, CoreGenderClaim, Encryption, Signing>;

pub(super) type Tokens = StandardTokenResponse<Fields, CoreTokenType>;
pub(super) type IdToken = openidconnect::IdToken<OtherClaims, CoreGenderClaim, Encryption, Signing>;
pub(super) type IdTokenClaims = openidconnect::IdTokenClaims<OtherClaims, CoreGenderClaim>;

/// The library's `CoreClient`, but keeping the claims that it does not know.
pub(super) type Client = openidconnect::Client<
    OtherClaims,
    CoreAuthDisplay,
    CoreGenderClaim,
    Encryption,
    CoreJsonWebKey,
    CoreAuthPrompt,
    StandardErrorResponse<CoreErrorResponseType>,
    Tokens,
    CoreTokenIntrospectionResponse,
    CoreRevocableToken,
    CoreRevocationErrorResponse,
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

/// What the provider publishes of itself.
pub(super) struct Discovered {
    pub client: Client,
    pub offline_access: Option<OfflineAccess>,
}

pub(super) struct Discovery {
    pub issuer: IssuerUrl,
    pub transport: Transport,
    id: ClientId,
    secret: Option<ClientSecret>,
    callback: RedirectUrl,
    /// The latest outcome, and until when it holds.
    latest: Mutex<Option<(Result<Arc<Discovered>>, Instant)>>,
}

impl Discovery {
    pub fn new(issuer: &str, callback: String, settings: &SsoSettings) -> Result<Self> {
        let issuer = parse_issuer(issuer).map_err(|error| error.at("SNOWLINK_OIDC_ISSUER"))?;
        let id = settings.oidc_client_id.clone().ok_or_else(|| {
            Error::operator("single sign-on needs a client ID").at("SNOWLINK_OIDC_CLIENT_ID")
        })?;
        let secret = settings.oidc_client_secret.as_ref();
        Ok(Self {
            transport: Transport::new(issuer.url()),
            issuer,
            id: ClientId::new(id),
            secret: secret.map(|secret| ClientSecret::new(secret.expose().into())),
            callback: RedirectUrl::new(callback).map_err(Error::internal)?,
            latest: Mutex::default(),
        })
    }

    pub async fn known(&self) -> Result<Arc<Discovered>> {
        let mut latest = self.latest.lock().await;
        if let Some((outcome, _)) = latest.as_ref().filter(|(_, until)| Instant::now() < *until) {
            return outcome.clone();
        }
        let outcome = self.discover().await.map(Arc::new);
        let life = if outcome.is_ok() { REMEMBER } else { REMEMBER_FAILURE };
        *latest = Some((outcome.clone(), Instant::now() + life));
        outcome
    }

    pub async fn fresh(&self) -> Result<Arc<Discovered>> {
        self.latest.lock().await.take();
        self.known().await
    }

    async fn discover(&self) -> Result<Discovered> {
        let metadata = CoreProviderMetadata::discover_async(self.issuer.clone(), &self.transport);
        let metadata = metadata.await.map_err(|cause| outage(&cause))?;
        require_tls(metadata.authorization_endpoint().url()).map_err(|it| outage(&it))?;
        let only_in_body = metadata
            .token_endpoint_auth_methods_supported()
            .is_some_and(|all| !all.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let offline_access = OfflineAccess::of(&metadata);
        let client = Client::from_provider_metadata(metadata, self.id.clone(), self.secret.clone())
            .set_auth_type(if only_in_body { AuthType::RequestBody } else { AuthType::BasicAuth })
            .set_redirect_uri(self.callback.clone());
        Ok(Discovered { client, offline_access })
    }
}

/// The text is kept as it is, since tokens must match it exactly, down to a trailing slash.
fn parse_issuer(text: &str) -> Result<IssuerUrl> {
    let issuer = IssuerUrl::new(text.into()).ok().filter(|issuer| {
        !text.contains(['?', '#']) && !issuer.ends_with("/.well-known/openid-configuration")
    });
    let issuer = issuer.ok_or_else(|| {
        Error::operator("expected the provider's issuer URL, such as https://id.example.com")
    })?;
    require_tls(issuer.url()).map(|()| issuer)
}
