//! The API calls that fleetdrift makes.

use super::{Provider, words};

words! {
    /// An API call, by its name on AWS, or else on Alibaba Cloud.
    Call {
        Identity = "GetCallerIdentity",
        Role = "AssumeRole",
        Accounts = "ListAccounts",
        Regions = "DescribeRegions",
        Instances = "DescribeInstances",
        Volumes = "DescribeVolumes",
        Attribute = "DescribeInstanceAttribute",
        Credits = "DescribeInstanceCreditSpecifications",
        Templates = "DescribeLaunchTemplates",
        Versions = "DescribeLaunchTemplateVersions",
        Fleets = "DescribeFleets",
        FleetMembers = "DescribeFleetInstances",
        Groups = "DescribeAutoScalingGroups",
        Refreshes = "DescribeInstanceRefreshes",
        Parameters = "GetParameters",
        Aliases = "ListAliases",
        Stacks = "DescribeStacks",
        StackResources = "ListStackResources",
        StackTemplate = "GetTemplate",
        Exports = "ListExports",
        Events = "LookupEvents",
        Interfaces = "DescribeNetworkInterfaces",
        Roles = "DescribeInstanceRamRole",
        StackDetail = "GetStack",
        StackMembers = "GetStackResource",
        ListObjects = "ListObjectsV2",
        GetObject = "GetObject",
    }
}

impl Call {
    pub fn action(self, provider: Provider) -> &'static str {
        match (provider, self) {
            (Provider::Alibaba, Self::Volumes) => "DescribeDisks",
            (Provider::Alibaba, Self::Attribute) => "DescribeUserData",
            (Provider::Alibaba, Self::Stacks) => "ListStacks",
            _ => self.as_str(),
        }
    }

    /// It only resolves a value or explains a finding, so a scan is complete without it.
    pub fn is_optional(self) -> bool {
        matches!(self, Self::Parameters | Self::Aliases | Self::Refreshes | Self::Exports | Self::Events)
    }

    /// The IAM or RAM action that allows it.
    pub fn permission(self, provider: Provider) -> String {
        let service = match self {
            Self::Stacks | Self::StackResources | Self::StackTemplate | Self::StackDetail | Self::StackMembers
                if provider == Provider::Alibaba =>
            {
                "ros"
            }
            _ if provider == Provider::Alibaba && self != Self::Identity => "ecs",
            Self::Identity | Self::Role => "sts",
            Self::Accounts => "organizations",
            Self::Groups | Self::Refreshes => "autoscaling",
            Self::Parameters => "ssm",
            Self::Aliases => "kms",
            Self::Events => "cloudtrail",
            Self::Stacks | Self::StackResources | Self::StackTemplate | Self::Exports => "cloudformation",
            Self::ListObjects => return "s3:ListBucket".to_owned(),
            Self::GetObject => "s3",
            _ => "ec2",
        };
        format!("{service}:{}", self.action(provider))
    }
}
