//! Hashes and checks the passwords of users and links, and throttles guessing.

use std::{net::IpAddr, sync::Arc};

use argon2::{
    Argon2,
    password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash},
};
use sha2::{Digest, Sha256};
use tokio::sync::Semaphore;
use unicode_normalization::UnicodeNormalization;

use crate::{
    Error, Result,
    limiter::{subscriber, too_often},
    model::{
        text,
        time::{MINUTE, SECOND, Time},
    },
    msg,
    store::Store,
};

const MAX_PASSWORD_CHARS: usize = 1024;

/// Wrong guesses are counted for this long.
const WINDOW: i64 = 15 * MINUTE;
const GUESSES_PER_ADDRESS_AND_SUBJECT: i64 = 10;
const GUESSES_PER_ADDRESS: i64 = 100;
const GUESSES_PER_SUBJECT: i64 = 200;

pub struct Passwords {
    store: Store,
    /// One hash takes 19 MB and a core, so only a few run at once.
    permits: Arc<Semaphore>,
    throttle_key: String,
}

impl Passwords {
    pub async fn open(store: &Store) -> Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let fresh = format!("{:032x}", rand::random::<u128>());
        Ok(Self {
            store: store.clone(),
            permits: Arc::new(Semaphore::new(cores.min(4))),
            throttle_key: store.constant("throttle_key", &fresh).await?,
        })
    }

    pub async fn hash(&self, password: &str, min_chars: usize) -> Result<String> {
        text::limit("password", password, MAX_PASSWORD_CHARS)?;
        if password.chars().count() < min_chars {
            return Err(Error::invalid("password", msg!("too-short", min = min_chars)));
        }
        let password = normalised(password);
        let permit = self.permits.clone().acquire_owned().await.map_err(Error::internal)?;
        let hash = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string())
        });
        hash.await?.map_err(|cause| Error::internal(cause.to_string()))
    }

    /// Whether a guess at the password of `subject` is right. Without a hash it is wrong, but takes
    /// as long, so that the time does not tell which users exist.
    pub async fn verify(
        &self,
        subject: &str,
        hash: Option<&str>,
        guess: &str,
        address: IpAddr,
    ) -> Result<bool> {
        text::limit("password", guess, MAX_PASSWORD_CHARS)?;
        // Taken first, so that a crowd with the right password never looks like many open guesses.
        let permit = self.permits.clone().acquire_owned().await.map_err(Error::internal)?;
        let address = subscriber(address).to_string();
        let counts = [
            (self.throttled(subject, &address), GUESSES_PER_ADDRESS_AND_SUBJECT),
            (self.throttled("", &address), GUESSES_PER_ADDRESS),
            (self.throttled(subject, ""), GUESSES_PER_SUBJECT),
        ];
        for (key, allowed) in &counts {
            let (count, since) = self.store.count_attempt(key, WINDOW).await?;
            if count > *allowed {
                let left = (since.plus(WINDOW).0 - Time::now().0) / SECOND;
                return Err(too_often(left.max(1).unsigned_abs()));
            }
        }

        let (guess, hash) = (normalised(guess), hash.and_then(|hash| PasswordHash::new(hash).ok()));
        let check = tokio::task::spawn_blocking(move || {
            let right = match hash {
                Some(hash) => Argon2::default().verify_password(guess.as_bytes(), &hash).is_ok(),
                None => {
                    std::hint::black_box(Argon2::default().hash_password(guess.as_bytes()).is_ok());
                    false
                }
            };
            (right, permit)
        });
        let (right, _permit) = check.await?;
        if right {
            for (key, _) in &counts {
                self.store.forgive_attempt(key).await?;
            }
        }
        Ok(right)
    }

    fn throttled(&self, subject: &str, address: &str) -> [u8; 32] {
        Sha256::digest([&self.throttle_key, address, subject].join("\n")).into()
    }
}

/// Keyboards differ in how they spell accented letters.
fn normalised(password: &str) -> String {
    password.nfc().collect()
}
