//! Paths as the field tables write them, and each format's regular way to spell EC2's names.

use super::{ABSENT, Action, Field, Format, SAME};

/// One step of a path: a name, and what stands in its brackets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step<'a> {
    pub name: &'a str,
    pub bracket: Option<&'a str>,
}

pub fn steps(mut path: &str) -> impl Iterator<Item = Step<'_>> {
    std::iter::from_fn(move || {
        let (name, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
        let bracket = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        path = bracket.map_or(rest, |(_, rest)| rest).trim_start_matches('.');
        (!name.is_empty()).then_some(Step { name, bracket: bracket.map(|(inside, _)| inside) })
    })
}

/// Puts keys in a path's brackets. It ends at a set, or at the first list for which no key is left.
pub fn fill<'a>(pattern: &str, mut keys: impl Iterator<Item = &'a str>) -> String {
    let mut path = String::new();
    for step in steps(pattern) {
        if !path.is_empty() {
            path.push('.');
        }
        path.push_str(step.name);
        let Some(bracket) = step.bracket else { continue };
        match keys.next().filter(|_| !bracket.is_empty()) {
            Some(_) if bracket.starts_with('=') => {}
            Some(key) => path.extend(["[", key, "]"]),
            None => break,
        }
    }
    path
}

/// A path as specifications write it: `List[].Child`, and a list's own path without brackets.
pub fn unkeyed(pattern: &str) -> String {
    let step = |step: Step| match step.bracket {
        Some(bracket) if !bracket.starts_with('=') => format!("{}[]", step.name),
        _ => step.name.to_owned(),
    };
    steps(pattern).map(step).collect::<Vec<_>>().join(".").trim_end_matches("[]").to_owned()
}

impl Field {
    /// How `format` writes this field, on the resource itself or in launch template data. Unless `only_listed`, a
    /// field with no spelling of its own has the regular one.
    pub fn spellings(&self, format: Format, in_data: bool, only_listed: bool) -> Vec<(String, Option<Action>)> {
        let listed_as = if format == Format::Upjet { Format::Terraform } else { format };
        let listed =
            self.written.iter().flatten().filter(|written| (written.format, written.in_data) == (listed_as, in_data));
        let mut paths: Vec<_> = listed.map(|written| (written.path, written.on_apply)).collect();
        if paths.is_empty() && !only_listed && !self.fact {
            paths.push((SAME, None));
        }
        let spell = |path: &str| {
            let path = if path == SAME { each_name(self.name, regular(listed_as, in_data)) } else { path.to_owned() };
            if format == Format::Upjet { each_name(&path, snake_to_camel) } else { path }
        };
        paths.into_iter().filter(|(path, _)| *path != ABSENT).map(|(path, on_apply)| (spell(path), on_apply)).collect()
    }
}

fn regular(format: Format, in_data: bool) -> fn(&str) -> String {
    match format {
        Format::Crossplane if in_data => camel_with_initialisms,
        Format::Crossplane => lower_first,
        Format::CloudFormation | Format::Ros => str::to_owned,
        Format::Terraform | Format::Upjet => snake,
    }
}

fn each_name(path: &str, respell: fn(&str) -> String) -> String {
    let piece = |piece: &str| {
        let name = piece.trim_end_matches(['.', '[', ']']);
        respell(name) + &piece[name.len()..]
    };
    path.split_inclusive(['.', '[', ']']).map(piece).collect()
}

/// `DnsAAAARecord` is `Dns`, `AAAA` and `Record`.
fn words(name: &str) -> Vec<&str> {
    let bytes = name.as_bytes();
    let starts = |at: &usize| {
        bytes[*at].is_ascii_uppercase()
            && (!bytes[at - 1].is_ascii_uppercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase))
    };
    let cuts: Vec<usize> = [0].into_iter().chain((1..bytes.len()).filter(starts)).chain([bytes.len()]).collect();
    cuts.windows(2).map(|cut| &name[cut[0]..cut[1]]).collect()
}

fn lower_first(name: &str) -> String {
    name.split_at_checked(1).map_or(String::new(), |(first, rest)| first.to_lowercase() + rest)
}

/// provider-aws generates its template kinds with Go's initialisms: `kmsKeyID`, `httpProtocolIPv6`.
fn camel_with_initialisms(name: &str) -> String {
    let word = |(at, word): (usize, &str)| match word {
        _ if at == 0 => word.to_lowercase(),
        "Id" | "Arn" | "Api" | "Ip" | "Dns" | "Gpu" | "Udp" | "Ebs" | "Cpu" => word.to_uppercase(),
        "Ids" => "IDs".to_owned(),
        "Ipv6" => "IPv6".to_owned(),
        _ => word.to_owned(),
    };
    if name == "Type" { "type_".to_owned() } else { words(name).into_iter().enumerate().map(word).collect() }
}

fn snake(name: &str) -> String {
    let name = name.replace("iB", "ib").replace("VCpu", "Vcpu").replace("ARNs", "Arns");
    words(&name).join("_").to_lowercase()
}

pub fn snake_to_pascal(name: &str) -> super::Str {
    let mut pascal = super::Str::default();
    for (first, rest) in name.split('_').filter_map(|word| word.split_at_checked(1)) {
        pascal.extend(first.chars().map(|c| c.to_ascii_uppercase()));
        pascal.push_str(rest);
    }
    pascal
}

fn snake_to_camel(name: &str) -> String {
    lower_first(&snake_to_pascal(name))
}
