//! An OpenID Connect provider that says whatever a test tells it to.

use std::{collections::HashMap, sync::Arc};

use axum::{
    Form, Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode},
    routing::{get, post},
};
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use openidconnect::{
    JsonWebKeyId, PrivateSigningKey,
    core::{CoreEdDsaPrivateSigningKey, CoreJwsSigningAlgorithm},
};
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use snowlink::model::time::Time;
use tokio::net::TcpListener;
use url::Url;

pub const CLIENT: &str = "shortener";
pub const SECRET: &str = "the-client-secret";

type Fields = HashMap<String, String>;
type Shared = State<Arc<Mutex<Script>>>;

pub struct Script {
    pub metadata: Value,
    pub published_key: Arc<CoreEdDsaPrivateSigningKey>,
    /// `None` leaves tokens unsigned.
    pub signing_key: Option<Arc<CoreEdDsaPrivateSigningKey>>,
    /// `None` answers 503.
    pub userinfo: Option<Value>,
    /// What the token endpoint answers in place of a token.
    pub token_failure: Option<StatusCode>,
    pub is_down: bool,
    pub discoveries: usize,
    /// The claims that each refresh token renews. A token works once.
    pub renewals: HashMap<String, Value>,
    /// The error that a refresh token gets, whether or not it is known.
    pub renewal_error: Option<&'static str>,
    /// For each code, the authorization request and the ID token's claims.
    grants: HashMap<String, (Fields, Value)>,
}

pub struct Provider {
    pub issuer: String,
    script: Arc<Mutex<Script>>,
}

pub fn new_key(id: &str) -> Arc<CoreEdDsaPrivateSigningKey> {
    const PKCS8_ED25519: &[u8] = b"\x30\x2e\x02\x01\0\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
    let der = BASE64_STANDARD.encode([PKCS8_ED25519, &rand::random::<[u8; 32]>()].concat());
    let pem = format!("-----BEGIN PRIVATE KEY-----\n{der}\n-----END PRIVATE KEY-----\n");
    let id = Some(JsonWebKeyId::new(id.into()));
    Arc::new(CoreEdDsaPrivateSigningKey::from_ed25519_pem(&pem, id).unwrap())
}

impl Provider {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let issuer = format!("http://{}", listener.local_addr().unwrap());
        let key = new_key("first");
        let script = Arc::new(Mutex::new(Script {
            metadata: json!({
                "issuer": issuer,
                "authorization_endpoint": format!("{issuer}/authorize"),
                "token_endpoint": format!("{issuer}/token"),
                "userinfo_endpoint": format!("{issuer}/userinfo"),
                "jwks_uri": format!("{issuer}/keys"),
                "response_types_supported": ["code"],
                "subject_types_supported": ["public"],
                "id_token_signing_alg_values_supported": ["EdDSA", "none"],
            }),
            published_key: key.clone(),
            signing_key: Some(key),
            userinfo: Some(json!({"sub": "1"})),
            token_failure: None,
            is_down: false,
            discoveries: 0,
            renewals: HashMap::new(),
            renewal_error: None,
            grants: HashMap::new(),
        }));
        let router = Router::new()
            .route("/.well-known/openid-configuration", get(metadata))
            .route("/keys", get(keys))
            .route("/token", post(token))
            .route("/userinfo", get(userinfo))
            .with_state(script.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        Self { issuer, script }
    }

    pub fn script(&self) -> MutexGuard<'_, Script> {
        self.script.lock()
    }

    /// Logs a person in, and returns the callback's path. `changes` replace the usual claims.
    pub fn authorize(&self, login_url: &str, changes: &Value) -> String {
        assert!(login_url.starts_with(&format!("{}/authorize?", self.issuer)), "{login_url}");
        let request: Fields = Url::parse(login_url).unwrap().query_pairs().into_owned().collect();
        assert_eq!(request["response_type"], "code");
        assert_eq!(request["code_challenge_method"], "S256");
        assert_eq!(request["scope"].trim_end_matches(" offline_access"), "openid email profile");
        let now = Time::now().0 / 1000;
        let mut claims = json!({
            "iss": self.issuer, "aud": CLIENT, "nonce": request["nonce"], "iat": now,
            "exp": now + 600, "sub": "1", "email": "member@example.com", "email_verified": true,
        });
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        let code = rand::random::<u64>().to_string();
        let callback = Url::parse(&request["redirect_uri"]).unwrap();
        let path = format!("{}?code={code}&state={}", callback.path(), request["state"]);
        self.script().grants.insert(code, (request, claims));
        path
    }
}

async fn metadata(State(script): Shared) -> Result<Json<Value>, StatusCode> {
    let mut script = script.lock();
    script.discoveries += 1;
    if script.is_down { Err(StatusCode::BAD_GATEWAY) } else { Ok(Json(script.metadata.clone())) }
}

async fn keys(State(script): Shared) -> Json<Value> {
    Json(json!({"keys": [script.lock().published_key.as_verification_key()]}))
}

async fn userinfo(State(script): Shared) -> Result<Json<Value>, StatusCode> {
    script.lock().userinfo.clone().map(Json).ok_or(StatusCode::SERVICE_UNAVAILABLE)
}

async fn token(
    State(script): Shared,
    headers: HeaderMap,
    Form(form): Form<Fields>,
) -> (StatusCode, Json<Value>) {
    let mut script = script.lock();
    if let Some(status) = script.token_failure {
        return (status, Json(json!({})));
    }
    let knows_secret = if script.metadata["token_endpoint_auth_methods_supported"].is_null() {
        let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{CLIENT}:{SECRET}")));
        headers.get("authorization").is_some_and(|header| *header == basic)
    } else {
        form.get("client_secret").is_some_and(|secret| secret == SECRET)
    };
    let claims = if form["grant_type"] == "refresh_token" {
        let works = script.renewal_error.is_none();
        works.then(|| script.renewals.remove(&form["refresh_token"])).flatten()
    } else {
        let challenge = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&form["code_verifier"]));
        let grant = script.grants.remove(&form["code"]).filter(|(request, _)| {
            request["code_challenge"] == challenge
                && request["redirect_uri"] == form["redirect_uri"]
        });
        grant.map(|(_, claims)| claims)
    };
    let Some(claims) = claims.filter(|_| knows_secret) else {
        let error = script.renewal_error.unwrap_or("invalid_grant");
        return (StatusCode::BAD_REQUEST, Json(json!({"error": error})));
    };
    let refresh_token = rand::random::<u64>().to_string();
    script.renewals.insert(refresh_token.clone(), claims.clone());
    let header = match &script.signing_key {
        Some(key) => json!({"alg": "EdDSA", "kid": json!(key.as_verification_key())["kid"]}),
        None => json!({"alg": "none"}),
    };
    let signed = [header, claims].map(|it| BASE64_URL_SAFE_NO_PAD.encode(it.to_string())).join(".");
    let signature = script
        .signing_key
        .as_ref()
        .map(|key| key.sign(&CoreJwsSigningAlgorithm::EdDsa, signed.as_bytes()).unwrap());
    let token =
        format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature.unwrap_or_default()));
    let tokens = json!({
        "access_token": "a", "token_type": "Bearer", "id_token": token, "refresh_token": refresh_token,
    });
    (StatusCode::OK, Json(tokens))
}
