//! How provider-aws and upjet spell fields.

use crate::formats::terraform;
use crate::model::spelling::{DerivedSpelling, Habits, Syntax, pascal_words, snake_to_pascal};
use crate::model::{Action, Field, Format, Position};

pub const PROVIDER_AWS: Syntax = Syntax {
    regular_name: |name, position| match position {
        Position::Resource => lower_first(name),
        Position::TemplateData => camel_with_initialisms(name),
    },
    derived: None,
    habits: Habits::NONE,
};

/// upjet's kinds are Terraform's resources in camelCase, written by people.
pub const UPJET: Syntax = Syntax {
    regular_name: terraform::SYNTAX.regular_name,
    derived: Some(DerivedSpelling { from: Format::Terraform, respell: |name| lower_first(&snake_to_pascal(name)) }),
    habits: Habits { machine_written: false, ..terraform::SYNTAX.habits },
};

impl Field {
    /// provider-aws's spelling, and what its controller does when the field changes.
    pub const fn xp(self, path: &'static str, on_apply: Action) -> Self {
        self.spelt(Format::Crossplane, path, Some(on_apply))
    }
}

fn lower_first(name: &str) -> String {
    name.split_at_checked(1).map_or(String::new(), |(first, rest)| first.to_lowercase() + rest)
}

/// provider-aws generates its template kinds with Go's initialisms: `kmsKeyID`, `httpProtocolIPv6`.
fn camel_with_initialisms(name: &str) -> String {
    if name == "Type" {
        return "type_".to_owned();
    }
    let words = pascal_words(name);
    let mut camel = words[0].to_lowercase();
    for &word in &words[1..] {
        match word {
            "Id" | "Arn" | "Api" | "Ip" | "Dns" | "Gpu" | "Udp" | "Ebs" | "Cpu" => camel += &word.to_uppercase(),
            "Ids" => camel += "IDs",
            "Ipv6" => camel += "IPv6",
            _ => camel += word,
        }
    }
    camel
}
