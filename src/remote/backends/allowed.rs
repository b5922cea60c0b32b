//! Which of the addresses, profiles and roles that a repository names may be used.

use reqwest::Url;

use crate::model::Glob;

#[derive(Clone, Default)]
pub struct Allowed {
    /// Each allows all that lies under it.
    pub addresses: Vec<Url>,
    pub profiles: Vec<String>,
    pub roles: Vec<String>,
}

impl Allowed {
    pub(super) fn has_address(&self, url: &Url) -> bool {
        self.addresses.iter().any(|allowed| lies_under(url, allowed))
    }

    pub(super) fn has_profile(&self, name: &str) -> bool {
        self.profiles.iter().any(|pattern| Glob::new(pattern).matches(name))
    }

    pub(super) fn has_role(&self, arn: &str) -> bool {
        self.roles.iter().any(|pattern| Glob::new(pattern).matches(arn))
    }
}

/// How to allow something. `setting` is a key of the config's table.
pub(super) fn cure(setting: &str, value: &str) -> String {
    format!("if you trust it, put {setting} = [{value:?}] under [terraform] in a config that you give with --config")
}

pub(super) fn lies_under(url: &Url, base: &Url) -> bool {
    let Some(rest) = url.path().strip_prefix(base.path().trim_end_matches('/')) else { return false };
    // A server may decode the path before it resolves the dots.
    let decoded = percent_encoding::percent_decode_str(rest).decode_utf8_lossy();
    let climbs = decoded.split(['/', '\\', ';']).any(|segment| segment == "..");
    url.origin() == base.origin() && (rest.is_empty() || rest.starts_with('/')) && !climbs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_allows_only_what_lies_under_it() {
        let base = Url::parse("https://git.example.com/api/projects/7").unwrap();
        for (url, is_allowed) in [
            ("https://git.example.com/api/projects/7", true),
            ("https://GIT.example.com:443/api/projects/7/state/a%2Fb?x=1", true),
            ("https://git.example.com/api/projects/77", false),
            ("https://git.example.com/api/projects/7/../8", false),
            ("https://git.example.com/api/projects/7/..%2F8", false),
            ("https://git.example.com.example.org/api/projects/7", false),
            ("https://git.example.com@example.org/api/projects/7", false),
            ("https://git.example.com:8443/api/projects/7", false),
            ("http://git.example.com/api/projects/7", false),
        ] {
            assert_eq!(lies_under(&Url::parse(url).unwrap(), &base), is_allowed, "{url}");
        }
    }
}
