//! What a message may quote of text that could hold a secret.

/// Replaces the `user:password` of each URL in it.
pub fn without_passwords(text: &str) -> String {
    let mut parts = text.split("://");
    let mut clean = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let authority = part.split(|c: char| c == '/' || c.is_whitespace()).next().unwrap_or_default();
        clean.push_str("://");
        if let Some((user, _)) = authority.rsplit_once('@')
            && user.contains(':')
        {
            clean.push('…');
            clean.push_str(&part[user.len()..]);
        } else {
            clean.push_str(part);
        }
    }
    clean
}

/// The start of the text that can be a name. The rest may be a line of user data, or a shell variable's default.
pub fn name_in(text: &str) -> String {
    match text.find(|c: char| !c.is_alphanumeric() && !"_-.".contains(c)) {
        Some(end) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}
