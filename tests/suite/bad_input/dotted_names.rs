//! ROS has property names that hold a dot, which a path must not take for nesting.

use serde_json::json;

use crate::support::binary::Sandbox;

#[test]
fn a_name_with_a_dot_is_one_line_of_the_outline() {
    let spec = |kind| {
        let probe = json!({"Type": "map", "Schema": {"HttpGet.Port": {"Type": kind}, "Period": {"Type": kind}}});
        json!({"ResourceType": "ALIYUN::ECI::ContainerGroup", "Properties": {"Probe": probe}}).to_string()
    };
    let run = Sandbox::offline()
        .write("1.json", spec("integer"))
        .write("2.json", spec("string"))
        .run("spec diff 1.json 2.json");
    let expected = "  Probe:\nmodified:     HttpGet.Port: Integer → String\nmodified:     Period: Integer → String\n";
    assert!(run.stdout.ends_with(expected), "{}", run.stdout);
}
