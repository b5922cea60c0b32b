//! Values of the config file that are checked as they are parsed, so that each error has its line.

use std::fmt::Display;
use std::net::{SocketAddr, ToSocketAddrs};
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer};

use crate::model::{Str, is_account};

/// A string in the file that parses as its flag does.
#[derive(schemars::JsonSchema)]
#[schemars(with = "String", inline, bound = "", rename = "Parsed", description = "")]
pub struct Parsed<T>(pub T);

impl<T> Parsed<T> {
    pub fn into_inner(self) -> T {
        self.0
    }

    pub fn all(list: Vec<Self>) -> Vec<T> {
        list.into_iter().map(Self::into_inner).collect()
    }
}

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Parsed<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(serde::de::Error::custom)
    }
}

impl From<Parsed<humantime::Duration>> for Duration {
    fn from(Parsed(duration): Parsed<humantime::Duration>) -> Self {
        duration.into()
    }
}

/// An address or a host's name, with a port.
#[derive(Clone, Copy)]
pub struct Address {
    pub socket: SocketAddr,
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let resolved = text.to_socket_addrs().into_iter().flatten();
        // Where a name has both, as localhost does, IPv4 is taken.
        match resolved.min_by_key(SocketAddr::is_ipv6) {
            Some(socket) => Ok(Self { socket }),
            None => Err(format!("{text:?} is not an address and port, such as 127.0.0.1:9753 or 0.0.0.0:9753")),
        }
    }
}

/// An account's id, with or without quotes, and with or without the console's hyphens.
#[derive(Deserialize, schemars::JsonSchema)]
#[serde(try_from = "toml::Value")]
#[schemars(!try_from, with = "serde_json::Value", rename = "Account")]
pub struct AccountId {
    pub id: Str,
}

impl TryFrom<toml::Value> for AccountId {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        let id = match value.as_str() {
            Some(text) => text.trim().replace('-', ""),
            None => value.to_string(),
        };
        if !is_account(&id) {
            return Err(format!("{value} is not an account's id of 12 digits, or 16 on Alibaba Cloud"));
        }
        Ok(Self { id: id.into() })
    }
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(try_from = "f64")]
pub struct Share {
    pub of_documented_rate: f64,
}

impl TryFrom<f64> for Share {
    type Error = &'static str;

    fn try_from(share: f64) -> Result<Self, Self::Error> {
        if share == 0.0 || (0.01..=100.0).contains(&share) {
            Ok(Self { of_documented_rate: share })
        } else {
            Err("give a share from 0.01 to 100, or 0 for no pacing")
        }
    }
}
