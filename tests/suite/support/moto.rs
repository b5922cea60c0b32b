//! A moto of one test's own, for a test that fills a whole account. It stops when it is dropped.

use std::net::TcpListener;
use std::process::Stdio;

use reqwest::Url;

use super::binary::{Process, Sandbox, eventually, http};

const SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/moto_server.py");

pub struct Moto {
    pub url: String,
    region: &'static str,
    _process: Process,
    _folder: Sandbox,
}

impl Moto {
    pub fn start(region: &'static str) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let folder = Sandbox::offline();
        let mut command = folder.program("python");
        command.args([SERVER, "-H", "127.0.0.1", "-p", &port.to_string()]).stdout(Stdio::null()).stderr(Stdio::null());
        let process = Process(command.spawn().unwrap());
        let url = format!("http://127.0.0.1:{port}");
        eventually("moto answers", || http("GET", &format!("{url}/moto-api/"), &[]));
        Self { url, region, _process: process, _folder: folder }
    }

    /// In us-east-1.
    pub fn create_bucket(&self, name: &str) {
        assert_eq!(http("PUT", &format!("{}/{name}", self.url), &[]).unwrap().0, 200);
    }

    /// Makes a call such as `StopInstances InstanceId.1=i-1`, and returns the XML of its answer.
    /// The action is EC2's, unless it follows another service's name and a colon.
    pub fn call(&self, call: &str) -> String {
        let mut words = call.split_whitespace();
        let action = words.next().unwrap();
        let (service, action) = action.split_once(':').unwrap_or(("ec2", action));
        let parameters = words.map(|word| word.split_once('=').unwrap()).chain([("Action", action)]);
        let url = Url::parse_with_params(&self.url, parameters).unwrap();
        // moto takes the region and the service from the signature, and does not check it.
        let signature = format!("AWS4-HMAC-SHA256 Credential=dummy/20270101/{}/{service}/aws4_request", self.region);
        let (status, answer) = http("POST", url.as_str(), &[("authorization", &signature)]).unwrap();
        assert_eq!(status, 200, "{call}: {answer}");
        answer
    }
}

/// The text of the first element with this name.
pub fn element<'a>(xml: &'a str, name: &str) -> &'a str {
    let (_, rest) = xml.split_once(&format!("<{name}>")).unwrap_or_else(|| panic!("no {name} in {xml}"));
    rest.split_once('<').unwrap().0
}
