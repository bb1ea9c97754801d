//! Two-step login: after the password or the sign-on, a one-time code (RFC 6238) from an app.

use totp_rs::{Builder, Totp};
use unicode_normalization::UnicodeNormalization;

use super::{Accounts, recovery, token, users::require_admin_of};
use crate::{
    Error, Kind, Result,
    config::TwoStepRule,
    limiter::too_often_until,
    model::{
        account::{Caller, User},
        text,
        time::MINUTE,
    },
    msg,
    store::Enrolment,
};

/// After so many wrong codes in a row, each makes the user wait [`PENALTY`] longer than the last.
/// Somebody who has the password gets fewer than 500 guesses a year.
const FREE_GUESSES: i64 = 10;
const PENALTY: i64 = 5 * MINUTE;

const MAX_CODE_CHARS: usize = 100;

/// What an authenticator app must be told.
pub struct AppSetup {
    /// For a QR code.
    pub url: String,
    /// For typing.
    pub key: String,
}

impl Accounts {
    /// Whether the operator demands a second step of this user.
    pub fn requires_two_step(&self, user: &User) -> bool {
        match self.two_step_rule {
            TwoStepRule::Nobody => false,
            TwoStepRule::Passwords => self.has_password(user),
            TwoStepRule::Everybody => true,
        }
    }

    pub(super) fn needs_second_step(&self, user: &User) -> bool {
        user.two_step || self.requires_two_step(user)
    }

    /// The same secret for as long as the session lasts, so that reloading its page does no harm.
    pub async fn app_setup(&self, user: &User, session: &str) -> Result<AppSetup> {
        let totp = self.totp(user, self.draft_secret(session).await?)?;
        Ok(AppSetup {
            url: totp.to_url().map_err(Error::internal)?,
            key: totp.secret().to_base32(),
        })
    }

    /// Turns two-step login on, if `code` comes from an app that has the session's secret. All the
    /// user's logins end. Returns the token of a new one, and the recovery codes.
    pub async fn start_two_step(
        &self,
        user: &User,
        session: &str,
        code: &str,
    ) -> Result<(String, Vec<String>)> {
        let secret = self.draft_secret(session).await?;
        let step = step_of(&self.totp(user, secret.clone())?, &tidy(code)?);
        let step = step.ok_or_else(|| Error::invalid("code", msg!("code-wrong")))?;
        let codes = recovery::generate();
        let new = Enrolment { secret: &secret, step, recovery_hashes: &recovery::hashes(&codes) };
        if !self.store.start_two_step(user.id, &token::hash(session), new).await? {
            return Err(lapsed());
        }
        Ok((self.start_session(&User { two_step: true, ..user.clone() }).await?, codes))
    }

    /// Exchanges a pending login and a code for the token of a whole one.
    pub async fn pass_second_step(&self, pending: &str, code: &str) -> Result<String> {
        let user = self.pending_user(pending).await?.ok_or_else(lapsed)?;
        self.spend_code(&user, code).await?;
        let session = self.start_session(&user).await?;
        self.end_session(pending).await.map(|()| session)
    }

    /// Turns a user's own two-step login off, which ends their logins. Returns them as they are now.
    pub async fn stop_two_step(&self, user: &User, code: &str) -> Result<User> {
        self.spend_code(user, code).await?;
        self.store.stop_two_step(user.id).await?;
        Ok(User { two_step: false, ..user.clone() })
    }

    /// Turns it off for somebody who has lost both their app and their recovery codes.
    pub async fn reset_two_step(&self, caller: &Caller, user: &User) -> Result<()> {
        require_admin_of(caller, user)?;
        if !user.two_step {
            return Err(Error::new(Kind::Conflict, msg!("two-step-is-off")));
        }
        self.store.stop_two_step(user.id).await
    }

    /// New recovery codes, in place of all earlier ones.
    pub async fn renew_recovery_codes(&self, user: &User, code: &str) -> Result<Vec<String>> {
        self.spend_code(user, code).await?;
        let codes = recovery::generate();
        self.store.replace_recovery_codes(user.id, &recovery::hashes(&codes)).await.map(|()| codes)
    }

    pub async fn count_recovery_codes(&self, user: &User) -> Result<i64> {
        self.store.count_recovery_codes(user.id).await
    }

    /// Accepts a code from the user's app, or a recovery code, once.
    async fn spend_code(&self, user: &User, code: &str) -> Result<()> {
        let wrong = |message| Err(Error::invalid("code", message));
        let code = &tidy(code)?;
        // These cannot be guessed, so they also work while the app's codes have to wait.
        if code.len() >= recovery::SHORTEST_ATTEMPT {
            let spent = self.store.spend_recovery_code(user.id, &recovery::hash(code)).await?;
            return if spent { Ok(()) } else { wrong(msg!("recovery-wrong")) };
        }
        if let Some(end) = self.store.count_code(user.id, FREE_GUESSES, PENALTY).await? {
            return Err(too_often_until(end));
        }
        let secret = self.store.totp_secret(user.id).await?.ok_or_else(lapsed)?;
        match step_of(&self.totp(user, secret)?, code) {
            Some(step) if self.store.spend_totp_step(user.id, step).await? => Ok(()),
            Some(_) => wrong(msg!("code-used")),
            None => wrong(msg!("code-wrong")),
        }
    }

    async fn draft_secret(&self, session: &str) -> Result<Vec<u8>> {
        let fresh: [u8; 20] = rand::random();
        self.store.draft_secret(&token::hash(session), &fresh).await?.ok_or_else(lapsed)
    }

    /// Six digits from SHA-1 every 30 s, which is all that some apps can do.
    fn totp(&self, user: &User, secret: Vec<u8>) -> Result<Totp> {
        // In the app's label, a colon ends the issuer.
        let issuer = self.cache.site().base_url.authority().replace(':', " ");
        let builder = Builder::new().with_secret(secret).with_skew(1).with_issuer(Some(issuer));
        builder.with_account_name(user.name.replace(':', " ")).build().map_err(Error::internal)
    }
}

/// A code without its spaces and hyphens. Some keyboards type wide digits, or start with a capital.
fn tidy(code: &str) -> Result<String> {
    let code = text::line("code", code, MAX_CODE_CHARS)?;
    Ok(String::from_iter(code.nfkc().filter(|it| it.is_alphanumeric())).to_lowercase())
}

/// The time step of a code that is valid about now.
fn step_of(totp: &Totp, code: &str) -> Option<i64> {
    totp.check_current(code).map(u64::cast_signed)
}

fn lapsed() -> Error {
    Error::new(Kind::Unauthenticated, msg!("login-needed"))
}
