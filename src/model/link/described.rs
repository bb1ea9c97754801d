//! A visitor who is described by hand, to try a link.

use std::net::IpAddr;

use serde::Deserialize;

use super::rule::Visitor;
use crate::{
    Error, Result,
    model::{
        click::{
            Country,
            client::{Browser, Client, Device, System},
        },
        language,
        time::Time,
    },
    msg,
};

#[derive(Clone, Debug, Default, Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct DescribedVisitor {
    /// By default, what the system usually runs on.
    pub device: Option<Device>,
    pub system: Option<System>,
    pub browser: Option<Browser>,
    /// A language tag, or a whole `Accept-Language` header.
    pub language: Option<String>,
    /// By default, that of `address`.
    pub country: Option<Country>,
    /// What the visitor adds after the code and a slash.
    pub path: Option<String>,
    /// The query string that the visitor adds to the short link.
    pub query: Option<String>,
    #[param(value_type = Option<String>)]
    pub address: Option<IpAddr>,
    /// The time of the visit; now by default.
    pub at: Option<Time>,
}

impl DescribedVisitor {
    /// Refuses a description that fits no real visitor.
    pub fn check(&self) -> Result<()> {
        if self.language.is_some() && self.language().is_none() {
            return Err(Error::invalid("language", msg!("language-invalid")));
        }
        if let (Some(Device::Desktop), Some(system @ (System::Ios | System::Android))) =
            (self.device, self.system)
        {
            return Err(Error::invalid("device", msg!("device-impossible", system = system)));
        }
        Ok(())
    }
}

impl Visitor for DescribedVisitor {
    fn client(&self) -> Client {
        let system = self.system.unwrap_or(System::Other);
        let usual_device = match system {
            System::Ios | System::Android | System::HarmonyOs => Device::Mobile,
            System::Windows | System::MacOs | System::Linux | System::ChromeOs => Device::Desktop,
            System::Other => Device::Other,
        };
        Client {
            device: self.device.unwrap_or(usual_device),
            system,
            browser: self.browser.unwrap_or(Browser::Other),
            bot: false,
        }
    }

    fn language(&self) -> Option<&str> {
        language::favourite(self.language.as_deref()?)
    }

    fn country(&self) -> Option<Country> {
        self.country
    }

    fn query(&self) -> &str {
        self.query.as_deref().unwrap_or_default().trim_start_matches('?')
    }

    fn address(&self) -> Option<IpAddr> {
        self.address
    }

    fn time(&self) -> Time {
        self.at.unwrap_or_else(Time::now)
    }
}
