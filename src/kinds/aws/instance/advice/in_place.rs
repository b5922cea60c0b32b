//! Commands that change a member while it runs.

use serde_json::{Value, json};

use super::{Advice, Command, Member, field_names};
use crate::kinds::aws::instance::*;
use crate::model::Path;

/// One call's part in clearing a finding.
enum Edit {
    /// Options of one call, which several fields can share.
    Option {
        call: Command,
        name: &'static str,
        value: String,
    },
    Tag {
        resource: String,
        tag: Value,
    },
    Whole(Command),
}

pub fn advice(member: &Member) -> Advice {
    let mut edits = Vec::new();
    let mut edited = Vec::new();
    let mut left = Vec::new();
    for one in &member.finding.differences {
        if let Some(path) = one.field.path()
            && let Some(edit) = edit(member, path, &one.expected.shown(), &one.live.shown())
        {
            edits.push(edit);
            edited.push(path.field);
        } else {
            left.push(&one.field);
        }
    }
    if edits.is_empty() {
        return Advice::instead(format!("it needs no replacement: change {} while it runs", field_names(member)));
    }
    let commands: Vec<String> = gathered(edits, member.region()).iter().map(Command::to_string).collect();
    let has = |field| edited.contains(&field);
    let cautions = [
        (has(VOLUME_SIZE), "a volume that has grown cannot shrink again"),
        (has(GROUP_IDS), "connections that only its present security groups allow will be cut"),
        (has(HTTP_TOKENS) || has(HTTP_ENDPOINT), "software that relies on the present metadata settings may fail"),
    ];
    let warnings: Vec<&str> = cautions.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text).collect();
    let warning = if warnings.is_empty() { None } else { Some(warnings.join("; ")) };
    let advice = Advice { command: Some(commands.join(" && ")), warning };
    if left.is_empty() {
        return advice;
    }
    advice.after(&format!("this leaves {} for you to change while it runs", crate::model::some_of(left, 4)))
}

/// One command for each call and resource.
fn gathered(edits: Vec<Edit>, region: &str) -> Vec<Command> {
    let mut commands = Vec::new();
    let mut options: Vec<(Command, Command)> = Vec::new();
    let mut tags: std::collections::BTreeMap<String, Vec<Value>> = Default::default();
    for edit in edits {
        match edit {
            Edit::Whole(command) => commands.push(command),
            Edit::Tag { resource, tag } => tags.entry(resource).or_default().push(tag),
            Edit::Option { call, name, value } => match options.iter_mut().find(|(known, _)| *known == call) {
                Some((_, command)) => *command = command.clone().option(name, value),
                None => options.push((call.clone(), call.option(name, value))),
            },
        }
    }
    commands.extend(options.into_iter().map(|(_, command)| command));
    for (resource, tags) in tags {
        commands.push(Command::ec2("create-tags", region).option("resources", resource).option("tags", json!(tags)));
    }
    commands
}

/// `None` where no one call is sure to make the change.
fn edit(member: &Member, path: &Path, expected: &Value, live: &Value) -> Option<Edit> {
    let ec2 = |action| Command::ec2(action, member.region());
    let attribute = || ec2("modify-instance-attribute").option("instance-id", member.id);
    let switch = |name: &str| {
        let flag = if expected.as_bool()? { name.to_owned() } else { format!("no-{name}") };
        Some(Edit::Whole(attribute().flag(&flag)))
    };
    let metadata = |name| {
        let call = ec2("modify-instance-metadata-options").option("instance-id", member.id);
        Some(Edit::Option { call, name, value: word(expected)? })
    };
    let volume_id = || member.live.keyed_text(VOLUME_ID, path.outer_key());
    let volume = |name| {
        let call = ec2("modify-volume").option("volume-id", volume_id()?);
        Some(Edit::Option { call, name, value: word(expected)? })
    };
    let tag = |resource: &str| {
        let tag = json!({"Key": path.inner_key(), "Value": expected.as_str()?});
        Some(Edit::Tag { resource: resource.into(), tag })
    };
    match path.field {
        TAGS => tag(member.id),
        VOLUME_TAGS => tag(volume_id()?),
        HTTP_TOKENS => metadata("http-tokens"),
        HTTP_ENDPOINT => metadata("http-endpoint"),
        HTTP_HOP_LIMIT => metadata("http-put-response-hop-limit"),
        HTTP_IPV6 => metadata("http-protocol-ipv6"),
        METADATA_TAGS => metadata("instance-metadata-tags"),
        VOLUME_SIZE if expected.as_f64()? > live.as_f64()? => volume("size"),
        VOLUME_TYPE => volume("volume-type"),
        VOLUME_IOPS => volume("iops"),
        VOLUME_THROUGHPUT => volume("throughput"),
        TERMINATION_PROTECTION => switch("disable-api-termination"),
        STOP_PROTECTION => switch("disable-api-stop"),
        SHUTDOWN_BEHAVIOR => {
            Some(Edit::Whole(attribute().option("instance-initiated-shutdown-behavior", word(expected)?)))
        }
        MONITORING => {
            let action = if expected.as_bool()? { "monitor-instances" } else { "unmonitor-instances" };
            Some(Edit::Whole(ec2(action).option("instance-ids", member.id)))
        }
        CPU_CREDITS => {
            let credits = json!([{"InstanceId": member.id, "CpuCredits": word(expected)?}]);
            let call = ec2("modify-instance-credit-specification");
            Some(Edit::Whole(call.option("instance-credit-specifications", credits)))
        }
        GROUP_IDS => {
            // The call on the instance is refused when it has several interfaces.
            let interface = member.live.keyed_text(NIC_ID, "0")?;
            let mut command = ec2("modify-network-interface-attribute").option("network-interface-id", interface);
            command = command.flag("groups");
            for group in expected.as_array()? {
                command = command.word(word(group).filter(|group| group.starts_with("sg-"))?);
            }
            Some(Edit::Whole(command))
        }
        _ => None,
    }
}

/// A number or a plain word. The CLI gives other text a meaning of its own, such as `file://`.
fn word(value: &Value) -> Option<String> {
    match value {
        Value::Number(number) => Some(number.to_string()),
        Value::String(text) if text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') => Some(text.clone()),
        _ => None,
    }
}
