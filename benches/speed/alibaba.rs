//! `check` on Alibaba Cloud: groups of clones, each in a stack of its own.

use serde_json::json;

use crate::measure::{FLEETDRIFT, measure};
use crate::support::alibaba::{Alibaba, KEY_ID, SECRET};
use crate::support::binary::{Sandbox, findings};
use crate::support::ecs::{CLONE, Ecs, REGION};

pub fn run(seed: u64) {
    for (groups, size) in [(1, 9), (100, 99)] {
        let (mut random, mut ecs, mut planted, mut templates) =
            (fastrand::Rng::with_seed(seed), Ecs::default(), Vec::new(), Vec::new());
        for group in 0..groups {
            let ids = Vec::from_iter((0..=size).map(|_| format!("i-{:020x}", random.u64(..))));
            let disks = json!([{"Type": "system", "Size": random.u32(20..200), "Category": "cloud_essd"}]);
            for (at, id) in ids.iter().enumerate() {
                let has_drifted = at > 0 && random.u8(..50) == 0;
                ecs.instance(id, json!({"Disks": disks, "ImageId": if has_drifted { "m-other" } else { "m-first" }}));
                // A group gives its image to new members only.
                planted.extend(has_drifted.then(|| format!("outdated {id} ImageId")));
            }
            let (name, members) = (format!("Group{group}"), Vec::from_iter(ids[1..].iter().map(String::as_str)));
            ecs.stack(&name, &[(&name, CLONE, &members)], json!({}));
            let resource = json!({"Type": CLONE, "Properties": {"SourceInstanceId": ids[0], "MaxAmount": size, "ImageId": "m-first"}});
            templates
                .push((name.clone(), json!({"ROSTemplateFormatVersion": "2015-09-01", "Resources": {name: resource}})));
        }
        planted.sort();
        let cloud = Alibaba::start(ecs);
        cloud.world().rendered = Some(Default::default());
        let sandbox = Sandbox::with(&cloud.url);
        for (name, template) in templates {
            sandbox.write(&format!("ros/{name}.json"), template.to_string());
        }
        let profile = json!({"name": "main", "mode": "AK", "access_key_id": KEY_ID, "access_key_secret": SECRET, "region_id": REGION});
        sandbox.write(".aliyun/config.json", json!({"current": "main", "profiles": [profile]}).to_string());
        sandbox.write("unpaced.toml", "[scan]\nrate_share = 0");
        for (label, more) in [("unpaced", " --config unpaced.toml"), ("paced", "")] {
            let label = format!("{} ECS instances, {label}", groups * (size + 1));
            let run = measure(&label, &sandbox, FLEETDRIFT, &format!("check ros --format json{more}"), || ()).run;
            let report = serde_json::from_str(&run.stdout).expect(&run.stderr);
            assert_eq!(
                Vec::from_iter(findings(&report).into_iter().filter(|line| !line.starts_with("unmanaged"))),
                planted
            );
            println!("{:>70} calls", report["scopes"][0]["api_calls"].as_u64().unwrap());
        }
    }
}
