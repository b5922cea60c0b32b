//! The services that are called. EC2, SSM and CloudTrail document their rates; the others get a cautious guess.

use crate::model::{Rate, Service};

pub const AUTO_SCALING: Service = Service::new("autoscaling", Rate { burst: 60, per_second: 10 });
pub const CLOUDFORMATION: Service = Service::new("cloudformation", Rate { burst: 60, per_second: 10 });
pub const CLOUDTRAIL: Service = Service::new("cloudtrail", Rate { burst: 1, per_second: 2 });
pub const EC2: Service = Service::new("ec2", Rate { burst: 100, per_second: 20 });
pub const EKS: Service = Service::new("eks", Rate { burst: 60, per_second: 10 });
pub const KMS: Service = Service::new("kms", Rate { burst: 100, per_second: 20 });
pub const ORGANIZATIONS: Service = Service::new("organizations", Rate { burst: 40, per_second: 4 });
pub const S3: Service = Service::new("s3", Rate { burst: 100, per_second: 20 });
pub const SSM: Service = Service::new("ssm", Rate { burst: 40, per_second: 40 });
pub const STS: Service = Service::new("sts", Rate { burst: 100, per_second: 20 });
