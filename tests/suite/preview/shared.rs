//! Real plans and real CDK output, read from `../shared`.

use serde_json::json;

use super::{NONE, assert_mentions, change, effects};
use crate::shared::sandbox;

const FOLDER: &str = "data/terraform-repo";

#[test]
#[ignore = "needs ../shared"]
fn the_data_volume_survives_each_plan_that_removes_its_machine() {
    let folder = format!("{FOLDER}/plans-that-destroy");
    for (plan, effect) in [
        ("destroy", "destroy"),
        ("subnet", "replace"),
        ("triggered", "replace"),
        ("userdata", "replace"),
        ("resize", "restart"),
    ] {
        let removes = effect != "restart";
        let preview = sandbox().json(&format!("preview {folder}/{plan}.json --live {folder}/live"), removes.into());
        assert_eq!(effects(&preview), [format!("i-4d87b443b8d887a82 {effect}")]);
        let root_volume = if removes { json!(["vol-832c7e69d2496d614"]) } else { json!([]) };
        assert_eq!(preview["changes"][0]["loses"], root_volume);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn a_cdk_app_is_followed_to_its_groups_members() {
    const PET: &str = "i-c2f086c89b06f8d34";
    let folder = format!("{FOLDER}/cdk-changes");
    let preview = |name, code| {
        sandbox().json(&format!("preview {folder}/{name} --base {folder}/deployed --live {folder}/live"), code)
    };
    assert_eq!(effects(&preview("deployed", 0)), NONE);
    let image = preview("new-image", 1);
    assert_eq!(["replace", "roll", "update"].map(|effect| &image["summary"][effect]), [1, 2, 2]);
    assert_mentions(&change(&image, PET)["warnings"], "InstanceType");
    let user_data = preview("new-user-data", 1);
    assert_eq!(effects(&user_data), ["Metabase70956721fbf1e6dcee36edc0 create".to_owned(), format!("{PET} destroy")]);
    assert_eq!(change(&user_data, PET)["already_drifted"], true);
}
