//! The calls by one name for both clouds, until their code has moved to the kinds.

use crate::model::{self, Provider, Purpose, words};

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

impl Call {
    pub fn of(self, provider: Provider) -> model::Call {
        self.in_cloud(provider).expect("the cloud has the call")
    }

    pub fn in_cloud(self, provider: Provider) -> Option<model::Call> {
        provider.calls().iter().copied().find(|call| call.action == self.action(provider))
    }
}

impl Provider {
    pub fn calls(self) -> &'static [model::Call] {
        use super::{alibaba as ali, aws};
        use crate::kinds::alibaba::{self as ecs};
        use crate::kinds::aws::{self as ec2};
        match self {
            Self::Aws => &[
                ec2::instance::DESCRIBE_INSTANCES,
                ec2::instance::DESCRIBE_VOLUMES,
                ec2::instance::DESCRIBE_ATTRIBUTE,
                ec2::instance::DESCRIBE_CREDITS,
                ec2::instance::GET_PARAMETERS,
                ec2::instance::LIST_ALIASES,
                ec2::launch_template::DESCRIBE_TEMPLATES,
                ec2::launch_template_version::DESCRIBE_VERSIONS,
                ec2::fleet::DESCRIBE_FLEETS,
                ec2::fleet::DESCRIBE_FLEET_INSTANCES,
                ec2::auto_scaling_group::DESCRIBE_GROUPS,
                ec2::auto_scaling_group::DESCRIBE_REFRESHES,
                aws::GET_IDENTITY,
                aws::ASSUME_ROLE,
                aws::LIST_ACCOUNTS,
                aws::DESCRIBE_REGIONS,
                aws::DESCRIBE_STACKS,
                aws::LIST_STACK_RESOURCES,
                aws::GET_TEMPLATE,
                aws::LIST_EXPORTS,
                aws::LOOKUP_EVENTS,
            ],
            Self::Alibaba => &[
                ecs::instance::DESCRIBE_INSTANCES,
                ecs::instance::DESCRIBE_DISKS,
                ecs::instance::DESCRIBE_INTERFACES,
                ecs::instance::DESCRIBE_USER_DATA,
                ecs::instance::DESCRIBE_ROLES,
                ecs::launch_template::DESCRIBE_TEMPLATES,
                ecs::launch_template_version::DESCRIBE_VERSIONS,
                ali::GET_IDENTITY,
                ali::DESCRIBE_REGIONS,
                ali::LIST_STACKS,
                ali::LIST_STACK_RESOURCES,
                ali::GET_TEMPLATE,
                ali::GET_STACK,
                ali::GET_STACK_RESOURCE,
            ],
        }
    }

    pub fn call_for(self, purpose: Purpose) -> Option<model::Call> {
        self.calls().iter().copied().find(|call| call.purpose == purpose)
    }
}
