//! `check` on Alibaba Cloud: groups of clones, each in a stack of its own.

use serde_json::{Value, json};

use crate::measure::{FLEETDRIFT, measure};
use crate::support::alibaba::{Alibaba, KEY_ID, SECRET};
use crate::support::binary::{Sandbox, findings};
use crate::support::ecs::{CLONE, Ecs, REGION};

/// An estate, the templates that declare it, and the findings that they must give.
#[derive(Default)]
struct Groups {
    ecs: Ecs,
    /// By the stack's name.
    templates: Vec<(String, Value)>,
    findings: Vec<String>,
}

impl Groups {
    /// A source instance and its clones, of which about one in fifty has another image.
    fn add(&mut self, name: &str, clones: usize, random: &mut fastrand::Rng) {
        let ids = Vec::from_iter((0..=clones).map(|_| format!("i-{:020x}", random.u64(..))));
        let (source, members) = ids.split_first().unwrap();
        let disks = json!([{"Type": "system", "Size": random.u32(20..200), "Category": "cloud_essd"}]);
        self.ecs.instance(source, json!({"Disks": disks}));
        for id in members {
            self.ecs.instance(id, json!({"Disks": disks}));
            if random.u8(..50) == 0 {
                self.ecs.instance(id, json!({"ImageId": "m-other"}));
                // A group gives its image to new members only.
                self.findings.push(format!("outdated {id} ImageId"));
            }
        }
        let members = Vec::from_iter(members.iter().map(String::as_str));
        self.ecs.stack(name, &[(name, CLONE, &members)], json!({}));
        let properties = json!({"SourceInstanceId": source, "MaxAmount": clones, "ImageId": "m-first"});
        let resources = json!({name: {"Type": CLONE, "Properties": properties}});
        self.templates.push((name.into(), json!({"ROSTemplateFormatVersion": "2015-09-01", "Resources": resources})));
    }
}

pub fn run(seed: u64) {
    time_groups(1, 9, seed);
    time_groups(100, 99, seed);
}

fn time_groups(group_count: usize, clones: usize, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut groups = Groups::default();
    for number in 0..group_count {
        groups.add(&format!("Group{number}"), clones, &mut random);
    }
    groups.findings.sort();
    let cloud = Alibaba::start(groups.ecs);
    cloud.world().rendered = Some(Default::default());
    let sandbox = Sandbox::with(&cloud.url);
    for (name, template) in groups.templates {
        sandbox.write(&format!("ros/{name}.json"), template.to_string());
    }
    let profile = json!({
        "name": "main",
        "mode": "AK",
        "access_key_id": KEY_ID,
        "access_key_secret": SECRET,
        "region_id": REGION,
    });
    sandbox.write(".aliyun/config.json", json!({"current": "main", "profiles": [profile]}).to_string());
    sandbox.write("unpaced.toml", "[scan]\nrate_share = 0");
    for (pace, flags) in [("unpaced", " --config unpaced.toml"), ("paced", "")] {
        let label = format!("{} ECS instances, {pace}", group_count * (clones + 1));
        let run = measure(&label, &sandbox, FLEETDRIFT, &format!("check ros --format json{flags}"), || ()).run;
        let report = serde_json::from_str(&run.stdout).expect(&run.stderr);
        let mut found = findings(&report);
        found.retain(|line| !line.starts_with("unmanaged"));
        assert_eq!(found, groups.findings);
        println!("{:>70} calls", report["scopes"][0]["api_calls"].as_u64().unwrap());
    }
}
