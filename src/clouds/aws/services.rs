//! AWS's services and its own calls.

use crate::model::{Call, Purpose, Rate, Service};

pub const EC2: Service = Service { prefix: "ec2", rate: Rate { burst: 100, per_second: 20 } };
pub const AUTO_SCALING: Service = Service { prefix: "autoscaling", rate: Rate { burst: 60, per_second: 10 } };
pub const SSM: Service = Service { prefix: "ssm", rate: Rate { burst: 40, per_second: 40 } };
pub const KMS: Service = Service { prefix: "kms", rate: Rate { burst: 100, per_second: 20 } };
pub const STS: Service = Service { prefix: "sts", rate: Rate { burst: 100, per_second: 20 } };
pub const S3: Service = Service { prefix: "s3", rate: Rate { burst: 100, per_second: 20 } };
pub const ORGANIZATIONS: Service = Service { prefix: "organizations", rate: Rate { burst: 40, per_second: 4 } };
pub const CLOUDFORMATION: Service = Service { prefix: "cloudformation", rate: Rate { burst: 60, per_second: 10 } };
pub const CLOUDTRAIL: Service = Service { prefix: "cloudtrail", rate: Rate { burst: 1, per_second: 2 } };

pub const GET_IDENTITY: Call =
    Call(&STS.call("GetCallerIdentity", Purpose::Support, "nothing in this scope is checked"));
pub const ASSUME_ROLE: Call = Call(&STS.call("AssumeRole", Purpose::Support, "nothing in this scope is checked"));
pub const LIST_ACCOUNTS: Call =
    Call(&ORGANIZATIONS.call("ListAccounts", Purpose::Support, "nothing in this scope is checked"));
pub const DESCRIBE_REGIONS: Call =
    Call(&EC2.call("DescribeRegions", Purpose::Support, "nothing in this scope is checked"));
pub const DESCRIBE_STACKS: Call = Call(&CLOUDFORMATION.call(
    "DescribeStacks",
    Purpose::Stacks,
    "no template is checked, as its stack cannot be found",
));
pub const LIST_STACK_RESOURCES: Call = Call(&CLOUDFORMATION.call(
    "ListStackResources",
    Purpose::StackResources,
    "no template is checked, as its stack cannot be found",
));
pub const GET_TEMPLATE: Call = Call(&CLOUDFORMATION.call(
    "GetTemplate",
    Purpose::StackTemplate,
    "no template is checked, as its stack cannot be found",
));
pub const LIST_EXPORTS: Call = Call(
    &CLOUDFORMATION
        .call("ListExports", Purpose::Exports, "no template is checked, as its stack cannot be found")
        .optional(),
);
pub const LOOKUP_EVENTS: Call =
    Call(&CLOUDTRAIL.call("LookupEvents", Purpose::AuditLog, "nothing in this scope is checked").optional());
