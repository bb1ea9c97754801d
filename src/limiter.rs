//! Limits how often one client address may do something.

use std::{net::IpAddr, num::NonZeroU32};

use governor::{DefaultKeyedRateLimiter, NotUntil, Quota, clock::Clock};

use crate::{
    Error, Kind, Result,
    model::time::{SECOND, Time},
    msg,
};

pub struct Limiter {
    limiter: DefaultKeyedRateLimiter<IpAddr>,
}

impl Limiter {
    pub fn per_minute(count: NonZeroU32) -> Self {
        Self { limiter: DefaultKeyedRateLimiter::keyed(Quota::per_minute(count)) }
    }

    pub fn check(&self, address: IpAddr) -> Result<()> {
        let checked = self.limiter.check_key(&subscriber(address));
        checked.map_err(|not_until| beyond_rate(not_until, self.limiter.clock()))
    }

    /// Forgets the addresses that are back at their full allowance.
    pub fn prune(&self) {
        self.limiter.retain_recent();
        self.limiter.shrink_to_fit();
    }
}

/// The address that stands for one subscriber, who in IPv6 has a whole /64.
pub fn subscriber(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(v6) => IpAddr::V6((v6.to_bits() >> 64 << 64).into()),
    }
}

/// The refusal of a limiter that runs on `clock`.
pub fn beyond_rate<C: Clock>(not_until: NotUntil<C::Instant>, clock: &C) -> Error {
    too_often(not_until.wait_time_from(clock.now()).as_secs() + 1)
}

/// The refusal of somebody who may try again at `end`.
pub fn too_often_until(end: Time) -> Error {
    too_often(((end.0 - Time::now().0) / SECOND).max(1).unsigned_abs())
}

fn too_often(retry_after_seconds: u64) -> Error {
    let message = match retry_after_seconds {
        ..=10 => msg!("try-in-a-moment"),
        11..=60 => msg!("try-in-a-minute"),
        seconds => msg!("try-in-minutes", minutes = seconds.div_ceil(60)),
    };
    Error::new(Kind::RateLimited { retry_after_seconds }, message)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_wait_is_rounded_up_to_what_people_would_say() {
        for (seconds, words) in [(2, "a few seconds."), (60, "a minute."), (898, "15 minutes.")] {
            assert!(super::too_often(seconds).message.to_string().ends_with(words));
        }
    }
}
