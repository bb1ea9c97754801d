//! A certificate with its key, ready to be shown.

use std::sync::Arc;

use rustls::{
    client::verify_server_name,
    pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer, pem::PemObject},
    server::ParsedCertificate,
    sign::CertifiedKey,
};
use sha2::{Digest, Sha256};
use x509_cert::{Certificate, der::Decode};

use crate::{Error, Result, model::time::Time, outbound};

#[derive(Clone)]
pub(super) struct Pair {
    pub certified: Arc<CertifiedKey>,
    starts_at: Time,
    pub expires_at: Time,
}

impl Pair {
    /// Reads a chain and its key from PEM.
    pub fn parse(pem: &[u8]) -> Result<Self> {
        let fault =
            |what: &str, cause: &dyn std::fmt::Display| Error::operator(format!("{what}: {cause}"));
        let chain = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>();
        let chain = chain.map_err(|cause| fault("the PEM is damaged", &cause))?;
        let first =
            chain.first().ok_or_else(|| Error::operator("there is no certificate in PEM"))?;
        let first =
            Certificate::from_der(first).map_err(|it| fault("the certificate is damaged", &it))?;
        let key = PrivateKeyDer::from_pem_slice(pem)
            .map_err(|_| Error::operator("there is no unencrypted private key in PEM"))?;
        let certified = CertifiedKey::from_der(chain, key, &outbound::tls())
            .map_err(|cause| fault("the key does not go with the certificate", &cause))?;
        let validity = first.tbs_certificate().validity();
        let [starts_at, expires_at] = [validity.not_before, validity.not_after]
            .map(|time| Time(time.to_unix_duration().as_millis() as i64));
        Ok(Self { certified: Arc::new(certified), starts_at, expires_at })
    }

    pub fn covers(&self, name: &str) -> bool {
        let certificate = self.certified.end_entity_cert().and_then(ParsedCertificate::try_from);
        let (Ok(certificate), Ok(name)) = (certificate, name.try_into()) else { return false };
        verify_server_name(&certificate, &name).is_ok()
    }

    /// With a third of its life left. Even if this machine's clock is far ahead, not at once.
    pub fn renew_at(&self) -> Time {
        let third = (self.expires_at.0 - self.starts_at.0) / 3;
        self.expires_at.plus(-third).max(Time::now().plus(third))
    }
}

/// The certificate by which RFC 8737 has a challenge answered.
pub(super) fn for_challenge(name: &str, answer: &str) -> Result<CertifiedKey> {
    let mut parameters = rcgen::CertificateParams::new([name.into()]).map_err(Error::internal)?;
    let extension = rcgen::CustomExtension::new_acme_identifier(&Sha256::digest(answer));
    parameters.custom_extensions.push(extension);
    let key = rcgen::KeyPair::generate().map_err(Error::internal)?;
    let certificate = parameters.self_signed(&key).map_err(Error::internal)?;
    let key = PrivatePkcs8KeyDer::from(key.serialize_der()).into();
    let key = outbound::tls().key_provider.load_private_key(key).map_err(Error::internal)?;
    Ok(CertifiedKey::new(vec![certificate.into()], key))
}
