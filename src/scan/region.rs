//! A region as the user writes it.

use std::str::FromStr;

use super::ALL_REGIONS;
use crate::model::{Provider, Str, is_region};

/// `us-east-1`, `all`, or with its provider, `alibaba/us-east-1`.
#[derive(Clone)]
pub struct Region {
    pub provider: Option<Provider>,
    pub name: Str,
}

impl FromStr for Region {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (provider, name) = match text.trim().split_once('/') {
            Some((prefix, name)) => (Some(prefix.parse()?), name),
            None => (Provider::of_region(text.trim()), text.trim()),
        };
        if name == ALL_REGIONS || is_region(name) || Provider::of_region(name).is_some() {
            return Ok(Self { provider, name: name.into() });
        }
        let examples = "us-east-1, cn-hangzhou, alibaba/ap-southeast-1 or all";
        Err(format!("{text:?} is not the name of a region, such as {examples}"))
    }
}
