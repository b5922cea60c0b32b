//! 10,000 instances with 2,500 security groups of 20 rules, declared in each of the ways that Terraform has.

use serde_json::{Value, json};

use crate::measure::{check, print_ratio};
use crate::scans::start;
use crate::support::binary::Sandbox;
use crate::support::estate::{ACCOUNT, REGION, merged};
use crate::support::generate::Planted;
use crate::support::machine::{machines, resource_in_state, state_of};

const INSTANCES: usize = 10_000;
const GROUPS: usize = 2500;
const RULES_IN_A_GROUP: u16 = 20;
const GROUPS_IN_A_ROOT: usize = 50;
const OPENED_BY_HAND: &str = "tcp 22 0.0.0.0/0";

const GROUP_BLOCK: &str = r#"
resource "aws_security_group" "this" {
  for_each = local.groups
  name     = each.key

  dynamic "ingress" {
    for_each = each.value
    content {
      protocol    = "tcp"
      from_port   = ingress.value.port
      to_port     = ingress.value.port
      cidr_blocks = [ingress.value.network]
    }
  }
}
"#;

struct Group {
    id: String,
    name: String,
    rules: Vec<Rule>,
}

struct Rule {
    port: u16,
    network: String,
}

pub fn run(seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    let groups = Vec::from_iter((0..GROUPS).map(|_| random_group(&mut random)));
    let mut machines = machines(INSTANCES, seed);
    for machine in &mut machines {
        let chosen = random.choose_multiple(&groups, machine.groups.len());
        machine.groups = chosen.into_iter().map(|group| group.id.clone()).collect();
    }
    let mut planted = Planted::of(&machines);
    let of_instances = planted.findings.clone();
    for group in &groups {
        let mut live = Vec::from_iter(group.rules.iter().map(|Rule { port, network }| format!("tcp {port} {network}")));
        if random.u8(..50) == 0 {
            live.push(OPENED_BY_HAND.into());
            planted.findings.push(format!("drift {} Ingress[{OPENED_BY_HAND}]", group.id));
        }
        planted.estate.set_security_group(&group.id, &live);
    }
    planted.findings.sort();
    let (cloud, sandbox, planted) = start(planted);
    write_sources(&groups, &sandbox);

    let alone = check(&format!("{INSTANCES} instances alone"), &sandbox, &cloud, "check all.tfstate", &of_instances);
    for (label, arguments) in [
        ("inline rules", "inline.tfstate"),
        ("standalone rules", "standalone.tfstate"),
        ("inline, with the code", "roots"),
        ("inline, into a new database", "inline.tfstate --db first.db"),
        ("inline, unchanged in a database", "inline.tfstate --db fleetdrift.db"),
    ] {
        let label = format!("and {GROUPS} groups, {label}");
        let both = check(&label, &sandbox, &cloud, &format!("check all.tfstate {arguments}"), &planted);
        print_ratio("to the instances alone", &both, &alone);
    }
}

fn random_group(random: &mut fastrand::Rng) -> Group {
    let name = format!("{:017x}", random.u64(..));
    let rule = |number| Rule {
        port: 1000 * (1 + number) + random.u16(..1000),
        network: format!("10.{}.{}.0/24", random.u8(..), random.u8(..)),
    };
    Group { id: format!("sg-{name}"), name, rules: (0..RULES_IN_A_GROUP).map(rule).collect() }
}

fn write_sources(groups: &[Group], sandbox: &Sandbox) {
    sandbox.write("inline.tfstate", state_of(vec![groups_in_state(groups, inline_rules)]));
    // As an apply leaves them: a group's own list lacks its standalone rules until a refresh.
    let rules = groups.iter().flat_map(standalone_rules).collect();
    let rules = resource_in_state("aws_vpc_security_group_ingress_rule", "this", rules);
    sandbox.write("standalone.tfstate", state_of(vec![groups_in_state(groups, |_| Vec::new()), rules]));
    for (number, groups) in groups.chunks(GROUPS_IN_A_ROOT).enumerate() {
        let state = state_of(vec![groups_in_state(groups, inline_rules)]);
        sandbox.write(&format!("roots/{number}/terraform.tfstate"), state);
        sandbox.write(&format!("roots/{number}/main.tf"), root_module(groups));
    }
}

fn groups_in_state(groups: &[Group], ingress: fn(&Group) -> Vec<Value>) -> Value {
    let instance = |group: &Group| {
        let attributes = json!({
            "id": group.id,
            "arn": format!("arn:aws:ec2:{REGION}:{ACCOUNT}:security-group/{}", group.id),
            "name": group.name,
            "description": "Managed by Terraform",
            "vpc_id": "vpc-0000000a",
            "ingress": ingress(group),
            "egress": [],
            "tags_all": {},
        });
        json!({"index_key": group.name, "attributes": attributes})
    };
    resource_in_state("aws_security_group", "this", groups.iter().map(instance).collect())
}

fn inline_rules(group: &Group) -> Vec<Value> {
    let unset =
        json!({"ipv6_cidr_blocks": [], "prefix_list_ids": [], "security_groups": [], "self": false, "description": ""});
    let block = |Rule { port, network }: &Rule| {
        merged(unset.clone(), json!({"protocol": "tcp", "from_port": port, "to_port": port, "cidr_blocks": [network]}))
    };
    group.rules.iter().map(block).collect()
}

fn standalone_rules(group: &Group) -> Vec<Value> {
    let instance = |Rule { port, network }: &Rule| {
        let id = format!("sgr-{}{port:04x}", &group.name[4..]);
        let attributes = json!({
            "id": id,
            "arn": format!("arn:aws:ec2:{REGION}:{ACCOUNT}:security-group-rule/{id}"),
            "security_group_rule_id": id,
            "security_group_id": group.id,
            "ip_protocol": "tcp",
            "from_port": port,
            "to_port": port,
            "cidr_ipv4": network,
            "cidr_ipv6": null,
            "prefix_list_id": null,
            "referenced_security_group_id": null,
            "description": null,
        });
        json!({"index_key": format!("{}-{port}", group.name), "attributes": attributes})
    };
    group.rules.iter().map(instance).collect()
}

fn root_module(groups: &[Group]) -> String {
    let mut text = format!("provider \"aws\" {{\n  region = \"{REGION}\"\n}}\n\nlocals {{\n  groups = {{\n");
    for group in groups {
        text += &format!("    \"{}\" = [\n", group.name);
        for Rule { port, network } in &group.rules {
            text += &format!("      {{ port = {port}, network = \"{network}\" }},\n");
        }
        text += "    ]\n";
    }
    text + "  }\n}\n" + GROUP_BLOCK
}
