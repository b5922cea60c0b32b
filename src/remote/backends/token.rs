//! The operator's token for a host, from the places where Terraform itself looks.

use std::path::PathBuf;

use super::variable;
use crate::document;
use crate::files::Input;

pub fn for_host(hostname: &str) -> Result<String, String> {
    let token = of_environment(hostname).or_else(|| of_cli_config(hostname)).or_else(|| of_login(hostname));
    token.ok_or_else(|| {
        let variable = format!("TF_TOKEN_{}", hostname.replace('-', "__").replace('.', "_"));
        format!("there is no token for {hostname}; if you trust that host, set {variable} or use `terraform login`")
    })
}

fn of_environment(hostname: &str) -> Option<String> {
    std::env::vars_os().find_map(|(name, _)| {
        let name = name.to_str()?;
        let host = name.strip_prefix("TF_TOKEN_")?.replace("__", "-").replace('_', ".");
        if host.eq_ignore_ascii_case(hostname) { Some(variable(name)?.trim().to_owned()) } else { None }
    })
}

fn of_cli_config(hostname: &str) -> Option<String> {
    let text = match variable("TF_CLI_CONFIG_FILE") {
        Some(path) => read(path.into())?,
        None => in_home(".terraformrc").or_else(|| in_home(".tofurc"))?,
    };
    let body = hcl_edit::parser::parse_body(&text).ok()?;
    let mut blocks = body.get_blocks("credentials");
    let block = blocks.find(|block| block.labels.first().is_some_and(|host| host.eq_ignore_ascii_case(hostname)))?;
    block.body.get_attribute("token")?.value.as_str().map(str::to_owned)
}

fn of_login(hostname: &str) -> Option<String> {
    let saved: serde_json::Value = serde_json::from_str(&in_home(".terraform.d/credentials.tfrc.json")?).ok()?;
    saved["credentials"][hostname.to_lowercase()]["token"].as_str().map(str::to_owned)
}

fn in_home(name: &str) -> Option<String> {
    read(std::env::home_dir()?.join(name))
}

fn read(path: PathBuf) -> Option<String> {
    Some(document::decode(&Input::Path(path).read().ok()?).into_owned())
}
