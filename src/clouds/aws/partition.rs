//! AWS's partitions: groups of regions that share no account, credential or console with each other.

#[derive(Debug, PartialEq)]
pub struct Partition {
    /// As ARNs have it.
    pub name: &'static str,
    /// What the name of each of its regions starts with.
    prefix: &'static str,
    /// The regions that every account has, without opting in. AWS's newer regions all need an opt-in.
    pub default_regions: &'static [&'static str],
    /// The console's host, where AWS publishes one.
    pub console: Option<&'static str>,
}

static COMMERCIAL: Partition = Partition {
    name: "aws",
    prefix: "",
    default_regions: &[
        "us-east-1",
        "us-east-2",
        "us-west-1",
        "us-west-2",
        "ap-northeast-1",
        "ap-northeast-2",
        "ap-northeast-3",
        "ap-south-1",
        "ap-southeast-1",
        "ap-southeast-2",
        "ca-central-1",
        "eu-central-1",
        "eu-north-1",
        "eu-west-1",
        "eu-west-2",
        "eu-west-3",
        "sa-east-1",
    ],
    console: Some("console.aws.amazon.com"),
};

static OTHERS: [Partition; 7] = [
    Partition {
        name: "aws-cn",
        prefix: "cn-",
        default_regions: &["cn-northwest-1", "cn-north-1"],
        console: Some("console.amazonaws.cn"),
    },
    Partition {
        name: "aws-us-gov",
        prefix: "us-gov-",
        default_regions: &["us-gov-west-1", "us-gov-east-1"],
        console: Some("console.amazonaws-us-gov.com"),
    },
    Partition {
        name: "aws-eusc",
        prefix: "eusc-",
        default_regions: &["eusc-de-east-1"],
        console: Some("console.amazonaws-eusc.eu"),
    },
    Partition {
        name: "aws-iso",
        prefix: "us-iso-",
        default_regions: &["us-iso-east-1", "us-iso-west-1"],
        console: None,
    },
    Partition { name: "aws-iso-b", prefix: "us-isob-", default_regions: &["us-isob-east-1"], console: None },
    Partition { name: "aws-iso-e", prefix: "eu-isoe-", default_regions: &["eu-isoe-west-1"], console: None },
    Partition {
        name: "aws-iso-f",
        prefix: "us-isof-",
        default_regions: &["us-isof-south-1", "us-isof-east-1"],
        console: None,
    },
];

impl Partition {
    pub fn of(region: &str) -> &'static Self {
        OTHERS.iter().find(|partition| region.starts_with(partition.prefix)).unwrap_or(&COMMERCIAL)
    }
}
