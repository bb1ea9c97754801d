//! The settings of HTTPS.

use std::{net::SocketAddr, path::PathBuf};

use clap::Args;
use url::Url;

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "HTTPS settings")]
pub struct HttpsSettings {
    /// The address and port to serve HTTPS on, such as [::]:443 [default: no HTTPS]
    #[arg(long, env = "SNOWLINK_HTTPS_LISTEN")]
    pub https_listen: Option<SocketAddr>,

    /// The ACME directory of the authority that certificates come from
    #[arg(long, env = "SNOWLINK_ACME_DIRECTORY")]
    #[arg(default_value = "https://acme-v02.api.letsencrypt.org/directory")]
    pub acme_directory: Url,

    /// An email address at which the authority can reach you
    #[arg(long, env = "SNOWLINK_ACME_EMAIL")]
    pub acme_email: Option<String>,

    /// A PEM file with your own certificate and its chain [default: certificates by ACME]
    #[arg(long, env = "SNOWLINK_TLS_CERT")]
    pub tls_cert: Option<PathBuf>,

    /// A PEM file with that certificate's key
    #[arg(long, env = "SNOWLINK_TLS_KEY")]
    pub tls_key: Option<PathBuf>,
}

impl HttpsSettings {
    /// Where plain HTTP belongs beside HTTPS: on port 80 beside 443, and otherwise on 8080.
    pub fn plain_address(&self) -> Option<SocketAddr> {
        let mut address = self.https_listen?;
        address.set_port(if address.port() == 443 { 80 } else { 8080 });
        Some(address)
    }
}
