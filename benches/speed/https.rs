//! A certificate, and an address for each server at which it speaks TLS with it.

use std::fs;

use crate::{data::Data, server::free_address};

pub struct Https {
    certificate: String,
    key: String,
    ours: String,
    theirs: String,
}

impl Https {
    pub fn new(data: &Data) -> Self {
        let pair = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        let write = |name, pem: String| {
            fs::write(data.path(name), pem).unwrap();
            data.path(name).display().to_string()
        };
        Self {
            certificate: write("certificate.pem", pair.cert.pem()),
            key: write("key.pem", pair.signing_key.serialize_pem()),
            ours: free_address(),
            theirs: free_address(),
        }
    }

    /// Snowlink's origin, and nginx's.
    pub fn origins(&self) -> [String; 2] {
        [&self.ours, &self.theirs].map(|address| format!("https://{address}"))
    }

    pub fn flags(&self) -> Vec<&str> {
        let files = ["--tls-cert", &self.certificate, "--tls-key", &self.key];
        [&files[..], &["--https-listen", &self.ours, "--base-url", "https://localhost"]].concat()
    }

    pub fn nginx_directives(&self) -> String {
        let Self { certificate, key, theirs, .. } = self;
        format!(
            "listen {theirs} ssl; ssl_protocols TLSv1.3; ssl_certificate {certificate}; ssl_certificate_key {key};"
        )
    }
}
