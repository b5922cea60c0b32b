//! Which properties' values no message may quote.

use crate::model::{FieldId, HIDDEN, Kind, SECRET};

/// A specification has many properties that no field table has. Those are secret if their name holds one of these.
const SECRET_WORDS: [&str; 2] = ["userdata", "password"];

/// The value of the property at `path`, or a placeholder if that or any property around it is secret.
pub fn shown<'a>(path: &str, value: &'a str) -> &'a str {
    if path.split('.').any(|step| is_secret(step.trim_end_matches("[]"))) { HIDDEN } else { value }
}

fn is_secret(name: &str) -> bool {
    let mut rows = FieldId::all().filter(|field| field.name.eq_ignore_ascii_case(name)).peekable();
    if rows.peek().is_some() {
        return rows.any(|field| field.kind == Kind::UserData || field.has(SECRET));
    }
    let name = name.to_lowercase();
    SECRET_WORDS.iter().any(|word| name.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_decides_where_there_is_one_and_else_the_name_does() {
        for path in ["UserData", "spec.forProvider.userData", "Password", "Login.AdminPassword", "Passwords[].KeyName"]
        {
            assert_eq!(shown(path, "value"), HIDDEN, "{path}");
        }
        for path in ["InstanceType", "PasswordInherit", "Unheard.Of"] {
            assert_eq!(shown(path, "value"), "value", "{path}");
        }
    }
}
