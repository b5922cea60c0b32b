//! Files that must agree with the code. `BLESS=1 cargo test generated` writes the generated ones afresh.

use std::fmt::Write;
use std::path::Path;

use fleetdrift::kinds::alibaba::instance as ecs;
use fleetdrift::kinds::aws::{
    address, auto_scaling_group, fleet, instance, launch_template, launcher, network_interface, node_group,
    security_group, volume,
};
use fleetdrift::kinds::template;
use fleetdrift::model::Format::{CloudFormation, Crossplane, Ros, Terraform};
use fleetdrift::model::{Call, FieldId, Format, Kind, Provider, Seen, Table, spelling};
use fleetdrift::reader::{Dialect, Part};
use fleetdrift::remote::s3;
use rayon::prelude::*;
use serde_json::Value;

use crate::support::binary::Sandbox;
use crate::support::estate::Estate;

fn read(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap_or_default()
}

pub fn assert_current(name: &str, content: &str) {
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join(name), content).unwrap();
    }
    assert!(read(name) == content, "{name} is stale; run this test again with BLESS=1");
}

fn compared_as(field: FieldId) -> String {
    let kind = match field.kind {
        Kind::Text => "text",
        Kind::Word => "word",
        Kind::Flag => "flag",
        Kind::Number => "number",
        Kind::Time => "time",
        Kind::Minute => "time, to the minute",
        Kind::NamePattern => "name or pattern",
        Kind::LooseImage => "id, or part of a public one",
        Kind::Profile => "name or ARN",
        Kind::Key => "key id, ARN or alias",
        Kind::Set => "set",
        Kind::Sequence => "ordered list",
        Kind::Tag => "exact text",
        Kind::UserData => "secret digest",
        Kind::Marker => "presence",
        Kind::Records => "unordered blocks",
    };
    format!("{kind}{}", if field.floor { ", at least" } else { "" })
}

const INTRODUCTION: &str = "# Fields\n\nGenerated from the field tables by `BLESS=1 cargo test generated`.\n\n\
    A *word* is compared whatever its case and hyphens. *At least* means that a live resource may have more than was \
    declared, as controllers add to it. A field whose *seen by* is a reason is unverified on that resource. \
    The *remedy* is the usual one; [findings](findings.md) says when the values change it. A format's column has its \
    spelling, and in parentheses what its tool does on a change, where that is a built-in rule. upjet's spelling is \
    Terraform's in camelCase.\n";

/// One table of docs/fields.md.
struct Section {
    title: &'static str,
    part: &'static Part,
    tables: &'static [Table],
    formats: &'static [Format],
    /// One call reads all of it, and no field has a remedy of its own.
    is_read_whole: bool,
}

static SECTIONS: &[Section] = &[
    Section {
        title: "Instances",
        part: &instance::parts::INSTANCE,
        tables: &[instance::TABLE],
        formats: &[Crossplane, CloudFormation, Terraform],
        is_read_whole: false,
    },
    Section {
        title: "Launch template data",
        part: &launch_template::parts::DATA,
        tables: &[instance::TABLE, instance::REQUIREMENTS],
        formats: &[Crossplane, Terraform],
        is_read_whole: true,
    },
    Section {
        title: "Launch templates",
        part: &launch_template::parts::TEMPLATE,
        tables: &[template::TABLE],
        formats: &[Crossplane, CloudFormation, Terraform],
        is_read_whole: false,
    },
    Section {
        title: "Fleets",
        part: &fleet::parts::FLEET,
        tables: &[fleet::TABLE],
        formats: &[CloudFormation, Terraform],
        is_read_whole: false,
    },
    Section {
        title: "Launch configurations and overrides",
        part: &launcher::parts::LAUNCH,
        tables: &[launcher::TABLE],
        formats: &[Terraform],
        is_read_whole: true,
    },
    Section {
        title: "Auto Scaling groups",
        part: &auto_scaling_group::parts::GROUP,
        tables: &[auto_scaling_group::TABLE],
        formats: &[Crossplane, CloudFormation, Terraform],
        is_read_whole: false,
    },
    Section {
        title: "Node groups",
        part: &node_group::parts::NODE_GROUP,
        tables: &[node_group::TABLE],
        formats: &[Crossplane, CloudFormation, Terraform],
        is_read_whole: false,
    },
    Section {
        title: "A node group's taints",
        part: &node_group::parts::TAINT,
        tables: &[node_group::TAINT_TABLE],
        formats: &[Crossplane, CloudFormation, Terraform],
        is_read_whole: false,
    },
    Section {
        title: "Security groups",
        part: &security_group::parts::GROUP,
        tables: &[security_group::TABLE],
        formats: &[Crossplane, CloudFormation, Terraform],
        is_read_whole: false,
    },
    Section {
        title: "Security group rules",
        part: &security_group::parts::INLINE_RULES,
        tables: &[security_group::RULE_TABLE],
        formats: &[Crossplane, CloudFormation, Terraform],
        is_read_whole: false,
    },
    Section {
        title: "Volumes",
        part: &volume::parts::VOLUME,
        tables: &[volume::TABLE],
        formats: &[Crossplane, CloudFormation, Terraform],
        is_read_whole: false,
    },
    Section {
        title: "Network interfaces",
        part: &network_interface::parts::INTERFACE,
        tables: &[network_interface::TABLE],
        formats: &[CloudFormation, Terraform],
        is_read_whole: false,
    },
    Section {
        title: "Elastic IP addresses",
        part: &address::parts::ADDRESS,
        tables: &[address::TABLE],
        formats: &[Crossplane, CloudFormation, Terraform],
        is_read_whole: false,
    },
    Section {
        title: "ECS instances, groups and launch templates",
        part: &ecs::parts::INSTANCE,
        tables: &[ecs::TABLE],
        formats: &[Ros],
        is_read_whole: false,
    },
    Section {
        title: "ECS data disks",
        part: &ecs::parts::DISK,
        tables: &[ecs::DISK_TABLE],
        formats: &[Ros],
        is_read_whole: false,
    },
    Section {
        title: "ECS secondary interfaces",
        part: &ecs::parts::INTERFACE,
        tables: &[ecs::INTERFACE_TABLE],
        formats: &[Ros],
        is_read_whole: false,
    },
];

impl Section {
    fn write_to(&self, page: &mut String) {
        write!(page, "\n## {}\n\n", self.title).unwrap();
        let mut headings = vec!["Field", "Compared as"];
        if self.is_read_whole {
            page.push_str("Always read whole. CloudFormation spells these as EC2 does.\n\n");
        } else {
            headings.extend(["Seen by", "Remedy"]);
        }
        headings.extend(self.formats.iter().map(|format| format.tool()));
        writeln!(page, "| {} |\n|{}", headings.join(" | "), "---|".repeat(headings.len())).unwrap();
        for field in self.tables.iter().flat_map(|table| table.ids()) {
            if !field.fact && (field.in_data || !self.is_read_whole) {
                writeln!(page, "| {} |", self.cells(field).join(" | ")).unwrap();
            }
        }
    }

    fn cells(&self, field: FieldId) -> Vec<String> {
        let name = field.name.split("[].").next().unwrap();
        let mut cells = vec![shown_path(field, name), compared_as(field)];
        if !self.is_read_whole {
            let seen_by = match field.seen {
                Seen::In(call, _) => call.action,
                Seen::Never(reason) => reason,
            };
            cells.extend([seen_by.to_owned(), field.remedy.to_string()]);
        }
        cells.extend(self.formats.iter().map(|format| self.spellings(field, *format)));
        cells
    }

    fn spellings(&self, field: FieldId, format: Format) -> String {
        let mut shown = Vec::new();
        for spelt in self.part.spellings(Dialect::Declared(format)).iter().filter(|spelt| spelt.field == field) {
            let path = shown_path(field, &spelt.spelling.path);
            shown.push(match spelt.spelling.on_apply {
                Some(action) => format!("{path} ({action})"),
                None => path,
            });
        }
        shown.join(", ")
    }
}

/// A list of tags is shown without the step to each tag's value.
fn shown_path(field: FieldId, path: &str) -> String {
    let path = if field.kind == Kind::Tag { path.rsplit_once('.').unwrap().0 } else { path };
    format!("`{}`", spelling::unkeyed(path))
}

#[test]
fn the_fields_page_is_current() {
    let mut page = INTRODUCTION.to_owned();
    for section in SECTIONS {
        section.write_to(&mut page);
    }
    assert_current("docs/fields.md", &page);
}

#[test]
fn the_fields_page_has_every_table() {
    for table in Table::all() {
        assert!(SECTIONS.iter().any(|section| section.tables.contains(&table)), "add {table} to SECTIONS");
    }
}

/// The actions that a policy allows, sorted.
fn allowed_by(file: &str) -> Vec<String> {
    let policy: Value = serde_json::from_str(&read(file)).unwrap();
    let statements = policy["Statement"].as_array().unwrap().iter();
    let mut allowed: Vec<_> = statements
        .flat_map(|statement| statement["Action"].as_array().unwrap())
        .map(|action| action.as_str().unwrap().to_owned())
        .collect();
    allowed.sort();
    allowed
}

/// The calls that are sent to a cloud, by its list of kinds.
fn sent_to(provider: Provider) -> Vec<Call> {
    let is_only_recorded = |call: &Call| provider.operation(*call).is_some_and(|operation| operation.send.is_none());
    provider.calls().iter().copied().filter(|call| !is_only_recorded(call)).collect()
}

fn permissions(calls: &[Call]) -> Vec<String> {
    let mut permissions: Vec<String> = calls.iter().map(|call| call.permission()).collect();
    // Anyone may ask who they are.
    permissions.retain(|permission| permission != "sts:GetCallerIdentity");
    permissions.sort();
    permissions
}

#[test]
fn the_ram_policy_allows_exactly_the_calls_that_are_sent() {
    assert_eq!(allowed_by("config/ram-policy.json"), permissions(&sent_to(Provider::Alibaba)));
}

#[test]
fn the_iam_policy_allows_exactly_the_calls_that_are_sent() {
    let mut calls = sent_to(Provider::Aws);
    calls.extend([s3::LIST_OBJECTS, s3::GET_OBJECT]);
    let mut needed = permissions(&calls);
    // DescribeStacks with no name takes this one as well.
    needed.push("cloudformation:ListStacks".into());
    // AssumeRole takes this one as well, from a caller whose session has transitive tags.
    needed.push("sts:TagSession".into());
    needed.sort();
    assert_eq!(allowed_by("config/iam-policy.json"), needed);
}

#[test]
fn every_call_only_reads() {
    let calls = Provider::ALL.iter().flat_map(|provider| provider.calls());
    for call in calls.chain(&[s3::LIST_OBJECTS, s3::GET_OBJECT]) {
        let only_reads = ["Describe", "Get", "List", "Lookup"].iter().any(|verb| call.action.starts_with(verb));
        assert!(only_reads || call.action == "AssumeRole", "{call}");
    }
}

#[test]
fn the_stack_set_gives_each_account_the_policy_without_what_only_the_daemon_needs() {
    let template: Vec<_> = fleetdrift::document::parse(&read("config/stackset.yaml")).map(Result::unwrap).collect();
    let policy = &template[0]["Resources"]["Role"]["Properties"]["Policies"].items()[0]["PolicyDocument"];
    let given = Vec::from_iter(
        policy["Statement"].items().iter().flat_map(|one| one["Action"].items()).map(|one| one.text().unwrap()),
    );
    let mut allowed = allowed_by("config/iam-policy.json");
    allowed.retain(|action| !["sts:", "organizations:", "s3:"].iter().any(|service| action.starts_with(service)));
    assert_eq!(given, allowed);
}

#[test]
fn the_example_config_works_as_it_is_and_with_every_setting_switched_on() {
    let sandbox = Sandbox::offline();
    let example = read("config/fleetdrift.toml");
    Estate::default().record(&sandbox.path("recordings"));
    sandbox.write("as-is.toml", &example).json("check --config as-is.toml --live recordings", 0);
    let switched_on =
        example.lines().map(|line| line.strip_prefix('#').filter(|rest| !rest.starts_with(' ')).unwrap_or(line));
    let run =
        sandbox.write("on.toml", Vec::from_iter(switched_on).join("\n")).run("validate --config on.toml --format json");
    let validation: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));
    for error in validation["errors"].as_array().unwrap() {
        assert!(error["message"].as_str().unwrap().contains("cannot be read"), "{validation}");
    }
}

#[test]
fn the_rbac_role_allows_listing_all_that_is_read_and_no_other_verb() {
    let documents: Vec<_> = fleetdrift::document::parse(&read("config/rbac.yaml")).map(Result::unwrap).collect();
    let rules = documents.iter().flat_map(|document| document["rules"].items());
    let has = |list: &fleetdrift::document::Node, word: &str| list.items().iter().any(|item| item.text() == Some(word));
    for fleetdrift::formats::ClusterResource { group, plural, .. } in fleetdrift::formats::cluster_resources() {
        let is_allowed = rules.clone().any(|rule| has(&rule["apiGroups"], &group) && has(&rule["resources"], plural));
        assert!(is_allowed, "{plural}.{group}");
    }
    assert!(rules.clone().all(|rule| rule["verbs"].items().len() == 1 && has(&rule["verbs"], "list")));
}

#[test]
fn completions_the_man_page_and_the_schemas_are_current() {
    let sandbox = Sandbox::offline();
    for (what, name) in [
        ("bash", "config/completions/fleetdrift.bash"),
        ("zsh", "config/completions/_fleetdrift"),
        ("fish", "config/completions/fleetdrift.fish"),
        ("man", "docs/fleetdrift.1"),
        ("schema", "config/fleetdrift.schema.json"),
        ("preview-schema", "docs/preview.schema.json"),
        ("inventory-schema", "docs/inventory.schema.json"),
        ("openapi", "docs/openapi.json"),
    ] {
        assert_current(name, &sandbox.run(&format!("generate {what}")).stdout);
    }
}

#[test]
fn the_daemon_answers_each_path_of_its_openapi_description() {
    let sandbox = crate::formats::drifted();
    let daemon = sandbox.serve(crate::formats::SOURCES);
    daemon.scan();
    let description: Value = serde_json::from_str(&daemon.get("/api/v1/openapi.json").1).unwrap();
    for (path, operations) in description["paths"].as_object().unwrap() {
        let (method, operation) = operations.as_object().unwrap().iter().next().unwrap();
        let url = format!("{}{}", daemon.url, path.replace("{id}", "i-a").replace("changes", "changes?from=1h"));
        let status = crate::support::binary::http(&method.to_uppercase(), &url, &[]).unwrap().0;
        assert!(operation["responses"].get(status.to_string()).is_some(), "{path}: {status}");
    }
}
