//! What an ARN or a zone's name gives away of a scope.

use crate::document::Node;
use crate::model::{Place, Provider, Str};

impl Place {
    pub fn of_arn(arn: &str) -> Self {
        let part = |index| {
            let part = arn.strip_prefix("arn:")?.split(':').nth(index)?;
            (!part.is_empty()).then(|| Str::from(part))
        };
        Self { provider: Provider::Aws, region: part(2), account: part(3) }
    }

    /// `us-east-1` from `us-east-1a`, and `us-west-2` from the Local Zone `us-west-2-lax-1a`.
    pub fn of_zone(zone: &str) -> Self {
        let end = zone.find(|c: char| c.is_ascii_digit());
        Self::region(Provider::Aws, end.map(|end| zone[..=end].into()))
    }
}

pub fn place_of_arn(arn: &Node) -> Place {
    Place::of_arn(arn.text().unwrap_or_default())
}

pub fn place_of_zone(zone: &Node) -> Place {
    Place::of_zone(zone.text().unwrap_or_default())
}
