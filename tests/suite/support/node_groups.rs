//! EKS node groups, each with the Auto Scaling group and the copy of its template that EKS makes for it.

use serde_json::{Value, json};

use super::estate::{ACCOUNT, Estate, REGION, merged, tags, template_id};

impl Estate {
    /// The node group `prod/NAME`, on version 1 of the template `nodes`. Its one node is `i-NAME`.
    pub fn add_node_group(&mut self, name: &str, patch: Value) {
        if !self.templates.contains_key(&template_id("nodes")) {
            self.add_version("nodes", json!({"KeyName": "ops"}));
        }
        let group = format!("eks-{name}");
        self.add_version(&group, json!({"ImageId": "ami-00000001", "KeyName": "ops"}));
        let marks = tags(&[("eks:cluster-name", "prod"), ("eks:nodegroup-name", name)]);
        self.add_group(&group, json!({"Tags": marks, "LaunchTemplate": {"Version": "1"}}));
        self.add_member(&format!("i-{name}"), &group, 1, json!({}));
        let node_group = json!({
            "clusterName": "prod",
            "nodegroupName": name,
            "nodegroupArn": format!("arn:aws:eks:{REGION}:{ACCOUNT}:nodegroup/prod/{name}/0"),
            "status": "ACTIVE",
            "version": "1.34",
            "releaseVersion": "1.34.1-20251101",
            "amiType": "AL2023_x86_64_STANDARD",
            "subnets": ["subnet-0000000a"],
            "scalingConfig": {"minSize": 1, "maxSize": 4, "desiredSize": 1},
            "launchTemplate": {"id": template_id("nodes"), "name": "nodes", "version": "1"},
            "resources": {"autoScalingGroups": [{"name": group}]},
            "health": {"issues": []},
        });
        self.node_groups.insert(format!("prod/{name}"), merged(node_group, patch));
    }
}
