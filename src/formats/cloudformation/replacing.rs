//! What replaces the types that we do not compare and that machines most often refer to.

/// Each type, and all the properties whose change replaces it. A change to any other leaves its id as it is.
const REPLACED_BY: &[(&str, &[&str])] = &[
    ("AWS::EC2::KeyPair", &["KeyFormat", "KeyName", "KeyType", "PublicKeyMaterial", "Tags"]),
    ("AWS::EC2::PlacementGroup", &["PartitionCount", "SpreadLevel", "Strategy", "Tags"]),
    (
        "AWS::EC2::Subnet",
        &[
            "AvailabilityZone",
            "AvailabilityZoneId",
            "CidrBlock",
            "Ipv4IpamPoolId",
            "Ipv4NetmaskLength",
            "Ipv6IpamPoolId",
            "Ipv6Native",
            "Ipv6NetmaskLength",
            "OutpostArn",
            "VpcId",
        ],
    ),
    ("AWS::EC2::VPC", &["CidrBlock", "Ipv4IpamPoolId", "Ipv4NetmaskLength"]),
    (
        "AWS::ElasticLoadBalancingV2::TargetGroup",
        &["IpAddressType", "Name", "Port", "Protocol", "ProtocolVersion", "TargetType", "VpcId"],
    ),
    ("AWS::ECS::Cluster", &["ClusterName"]),
    ("AWS::IAM::InstanceProfile", &["InstanceProfileName", "Path"]),
    ("AWS::IAM::Role", &["Path", "RoleName"]),
    ("AWS::KMS::Key", &[]),
    ("AWS::Logs::LogGroup", &["LogGroupName"]),
    ("AWS::S3::Bucket", &["BucketName", "BucketNamePrefix", "BucketNamespace"]),
    ("AWS::SNS::Topic", &["FifoTopic", "TopicName"]),
    ("AWS::SQS::Queue", &["FifoQueue", "QueueName"]),
];

/// `None` where that is not known.
pub fn is_replaced_by(type_name: &str, property: &str) -> Option<bool> {
    if type_name == "AWS::AutoScaling::LaunchConfiguration" {
        return Some(true);
    }
    match REPLACED_BY.iter().find(|(name, _)| *name == type_name) {
        Some((_, properties)) => Some(properties.contains(&property)),
        None if property == "Tags" => Some(false),
        None => None,
    }
}
