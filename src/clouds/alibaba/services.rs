//! Alibaba Cloud's services and its own calls.

use crate::model::{Call, Purpose, Rate, Service};

pub const ECS: Service = Service { prefix: "ecs", rate: Rate { burst: 100, per_second: 20 } };
pub const ROS: Service = Service { prefix: "ros", rate: Rate { burst: 60, per_second: 10 } };
pub const STS: Service = Service { prefix: "sts", rate: Rate { burst: 100, per_second: 20 } };

pub const GET_IDENTITY: Call =
    Call(&STS.call("GetCallerIdentity", Purpose::Support, "nothing in this scope is checked"));
pub const DESCRIBE_REGIONS: Call =
    Call(&ECS.call("DescribeRegions", Purpose::Support, "nothing in this scope is checked"));
pub const LIST_STACKS: Call =
    Call(&ROS.call("ListStacks", Purpose::Stacks, "no template is checked, as its stack cannot be found"));
pub const LIST_STACK_RESOURCES: Call = Call(&ROS.call(
    "ListStackResources",
    Purpose::StackResources,
    "no template is checked, as its stack cannot be found",
));
pub const GET_TEMPLATE: Call =
    Call(&ROS.call("GetTemplate", Purpose::StackTemplate, "no template is checked, as its stack cannot be found"));
pub const GET_STACK: Call =
    Call(&ROS.call("GetStack", Purpose::Support, "no template is checked, as its stack cannot be found"));
pub const GET_STACK_RESOURCE: Call =
    Call(&ROS.call("GetStackResource", Purpose::Support, "no template is checked, as its stack cannot be found"));
