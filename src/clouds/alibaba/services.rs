//! The services that are called. Their rates are a cautious guess.

use crate::model::{Rate, Service};

pub const ECS: Service = Service::new("ecs", Rate { burst: 100, per_second: 20 });
pub const ROS: Service = Service::new("ros", Rate { burst: 60, per_second: 10 });
pub const STS: Service = Service::new("sts", Rate { burst: 100, per_second: 20 });
