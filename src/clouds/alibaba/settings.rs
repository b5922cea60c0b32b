//! The config file's `[alibaba]` table.

use serde::Deserialize;

#[derive(Clone, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields, rename = "Alibaba")]
pub struct AlibabaSettings {
    pub profile: Option<String>,
    pub ecs_endpoint: Option<String>,
    pub ros_endpoint: Option<String>,
    pub sts_endpoint: Option<String>,
}

/// Each is a URL in which `{region}` is filled in. One that is not given is Alibaba's public one.
#[derive(Clone, Default)]
pub struct Endpoints {
    pub ecs: Option<String>,
    pub ros: Option<String>,
    pub sts: Option<String>,
}

impl AlibabaSettings {
    /// `ALIBABA_CLOUD_ENDPOINT` stands in for all three.
    pub(super) fn endpoints(&self) -> Endpoints {
        let for_all = super::credentials::variable("ENDPOINT");
        Endpoints {
            ecs: for_all.clone().or(self.ecs_endpoint.clone()),
            ros: for_all.clone().or(self.ros_endpoint.clone()),
            sts: for_all.or(self.sts_endpoint.clone()),
        }
    }
}
