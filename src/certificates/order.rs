//! One order for a certificate, from the account to the chain.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use instant_acme::{
    Account, AuthorizationStatus, ChallengeType, Identifier, Key, NewOrder, OrderStatus,
    RetryPolicy,
};
use rustls::pki_types::PrivatePkcs8KeyDer;

use super::{Cause, Failure, acme::Acme, is_address, transport::Transport};
use crate::Error;

const POLLING: RetryPolicy = RetryPolicy::new().backoff(1.5).timeout(Duration::from_secs(90));

impl Acme {
    /// Returns the chain and its key, in PEM.
    pub(super) async fn order(
        &self,
        transport: &Transport,
        name: &str,
        challenge: ChallengeType,
    ) -> Result<String, Failure> {
        if is_address(name) || name.contains(':') {
            return Err(Failure::new(Cause::Name, ""));
        }
        let identifiers = [Identifier::Dns(name.into())];
        let account = self.account(transport).await?;
        let mut order = account.new_order(&NewOrder::new(&identifiers)).await?;
        let mut authorizations = order.authorizations();
        while let Some(mut authorization) = authorizations.next().await.transpose()? {
            if authorization.status == AuthorizationStatus::Pending {
                let unoffered =
                    || Failure::new(Cause::Authority, format!("no {challenge:?} challenge"));
                let mut challenge =
                    authorization.challenge(challenge.clone()).ok_or_else(unoffered)?;
                self.store
                    .set_challenge(self.key(name), challenge.key_authorization().as_str())
                    .await?;
                challenge.set_ready().await?;
            }
        }
        let outcome = order.poll_ready(&POLLING).await;
        if !matches!(outcome, Ok(OrderStatus::Ready)) {
            // The order may say only that it failed. The challenge says why.
            if let Some(Ok(mut authorization)) = order.authorizations().next().await
                && let Ok(state) = authorization.refresh().await
                && let Some(problem) = state.challenges.iter().find_map(|it| it.error.clone())
            {
                return Err(problem.into());
            }
            return Err(Failure::new(Cause::Authority, format!("the order is {:?}", outcome?)));
        }
        let key = order.finalize().await?;
        Ok(order.poll_certificate(&POLLING).await? + "\n" + &key)
    }

    /// An account is known by its key, so this finds the one that exists, or else makes it.
    async fn account(&self, transport: &Transport) -> Result<Account, Failure> {
        let fresh = BASE64_STANDARD.encode(Key::generate_pkcs8()?.1.secret_pkcs8_der());
        let stored = self.store.constant("acme_key", &fresh).await?;
        let der =
            PrivatePkcs8KeyDer::from(BASE64_STANDARD.decode(stored).map_err(Error::internal)?);
        let key = (Key::from_pkcs8_der(der.clone_key())?, der.into());
        let builder = Account::builder_with_http(Box::new(transport.clone()));
        let (account, _) = {
            let _one_at_a_time = self.registering.lock().await;
            builder.create_from_key(key, self.directory.to_string()).await?
        };
        if let Some(email) = &self.email {
            account.update_contacts(&[&format!("mailto:{email}")]).await?;
        }
        Ok(account)
    }
}
