//! What a message may quote of text that could hold a secret.

/// Replaces the `user:password` of each URL in it.
pub fn without_passwords(text: &str) -> String {
    let mut parts = text.split("://");
    let mut clean = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let authority = part.split(|c: char| c == '/' || c.is_whitespace()).next().unwrap_or_default();
        match authority.rfind('@').filter(|at| authority[..*at].contains(':')) {
            Some(at) => clean.extend(["://…", &part[at..]]),
            None => clean.extend(["://", part]),
        }
    }
    clean
}

/// As much of it as can be a name. The rest may be a line of user data, or a shell variable's default.
pub fn name_in(text: &str) -> String {
    match text.find(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)) {
        Some(end) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
