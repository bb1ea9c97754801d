//! The TLS handshake, with visitors and with an authority that checks a name.

use std::{fmt, io, sync::Arc};

use rustls::{
    ServerConfig,
    server::{Acceptor, ClientHello, ResolvesServerCert},
    sign::{CertifiedKey, SingleCertAndKey},
};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio_rustls::{LazyConfigAcceptor, server::TlsStream};

use crate::{certificates::Certificates, outbound};

pub(super) const HTTP2: &[u8] = b"h2";
const ACME: &[u8] = b"acme-tls/1";

/// How much of an answer TLS may hold for a client that is slow to read.
const SEND_BUFFER_BYTES: usize = 16 * 1024;

pub(super) struct Tls {
    certificates: Arc<Certificates>,
    config: Arc<ServerConfig>,
}

struct ByName(Arc<Certificates>);

impl ResolvesServerCert for ByName {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.0.choose(hello.server_name().map(|name| name.trim_end_matches('.')))
    }
}

impl fmt::Debug for ByName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ByName")
    }
}

fn config(
    resolver: impl ResolvesServerCert + 'static,
    protocols: &[&[u8]],
) -> io::Result<Arc<ServerConfig>> {
    let config = ServerConfig::builder_with_provider(Arc::new(outbound::tls()));
    let config = config.with_safe_default_protocol_versions().map_err(io::Error::other)?;
    let mut config = config.with_no_client_auth().with_cert_resolver(Arc::new(resolver));
    config.alpn_protocols = protocols.iter().map(|name| name.to_vec()).collect();
    Ok(Arc::new(config))
}

impl Tls {
    pub fn new(certificates: Arc<Certificates>) -> io::Result<Self> {
        Ok(Self {
            config: config(ByName(certificates.clone()), &[HTTP2, b"http/1.1"])?,
            certificates,
        })
    }

    /// `None` if the handshake itself was the answer to a challenge.
    pub async fn accept<S>(&self, stream: S) -> io::Result<Option<TlsStream<S>>>
    where
        S: AsyncRead + AsyncWrite + Unpin,
    {
        let begun = LazyConfigAcceptor::new(Acceptor::default(), stream).await?;
        let hello = begun.client_hello();
        if !hello.alpn().is_some_and(|mut offered| offered.any(|name| name == ACME)) {
            let limit =
                |tls: &mut rustls::ServerConnection| tls.set_buffer_limit(Some(SEND_BUFFER_BYTES));
            return begun.into_stream_with(self.config.clone(), limit).await.map(Some);
        }
        let name = hello.server_name().unwrap_or_default().to_owned();
        let answer = self.certificates.challenge_certificate(&name).await;
        if let Some(answer) = answer.map_err(io::Error::other)? {
            let config = config(SingleCertAndKey::from(answer), &[ACME])?;
            begun.into_stream(config).await?.shutdown().await?;
        }
        Ok(None)
    }
}
