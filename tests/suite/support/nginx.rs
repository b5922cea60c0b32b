//! The real nginx, ending TLS in front of a daemon. The browser finds both of its names on loopback.

use std::fs::File;
use std::net::{TcpListener, TcpStream};

use super::binary::{Daemon, Process, Run, Sandbox, eventually};
use super::client::Client;

/// `drift.test` has the pages under `/drift/`. `other.test` is another site, whose page posts a form to them.
const CONFIG: &str = r#"
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  ssl_certificate certificate.pem;
  ssl_certificate_key key.pem;
  server {
    listen 127.0.0.1:PORT ssl;
    server_name drift.test;
    location /drift/ { proxy_pass DAEMON/; DIRECTIVES }
  }
  server {
    listen 127.0.0.1:PORT ssl;
    server_name other.test;
    default_type text/html;
    return 200 '<form method="post" action="https://drift.test:PORT/drift/">
      <input type="hidden" name="action" value="$arg_action"><button>Send</button></form>';
  }
}
"#;

/// A port for the proxy, held while the daemon that must know it starts.
pub struct Reserved(TcpListener);

impl Reserved {
    pub fn new() -> Self {
        Self(TcpListener::bind("127.0.0.1:0").unwrap())
    }

    fn port(&self) -> u16 {
        self.0.local_addr().unwrap().port()
    }

    pub fn url(&self) -> String {
        format!("https://drift.test:{}/drift", self.port())
    }
}

pub struct Nginx {
    /// Of the pages, for a browser.
    pub url: String,
    pub port: u16,
    /// It asks for the pages by the proxy's address, and checks the certificate.
    pub client: Client,
    _server: Process,
    _sandbox: Sandbox,
}

impl Nginx {
    /// `directives` go beside `proxy_pass`.
    pub fn start(reserved: Reserved, daemon: &Daemon, directives: &str) -> Self {
        let sandbox = Sandbox::offline();
        let arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=drift.test \
                         -addext subjectAltName=DNS:drift.test,IP:127.0.0.1 -addext basicConstraints=CA:FALSE \
                         -keyout key.pem -out certificate.pem";
        let made = Run::of(sandbox.program("openssl").args(arguments.split_whitespace()));
        assert_eq!(made.code, 0, "{made:?}");

        let url = reserved.url();
        let port = reserved.port();
        let config = CONFIG.replace("PORT", &port.to_string()).replace("DAEMON", &daemon.url);
        sandbox.write("nginx.conf", config.replace("DIRECTIVES", directives));
        let mut command = sandbox.program("nginx");
        command.arg("-p").arg(sandbox.path("")).args(["-c", "nginx.conf", "-e", "stderr"]);
        drop(reserved);
        let mut server = Process(command.stderr(File::create(sandbox.path("log")).unwrap()).spawn().unwrap());
        eventually("nginx listens", || {
            assert!(server.0.try_wait().unwrap().is_none(), "nginx stopped: {}", sandbox.read("log"));
            TcpStream::connect(("127.0.0.1", port)).ok()
        });
        let certificate = reqwest::Certificate::from_pem(sandbox.read("certificate.pem").as_bytes()).unwrap();
        let client = Client::trusting(&format!("https://127.0.0.1:{port}/drift"), Some(certificate));
        Self { url, port, client, _server: server, _sandbox: sandbox }
    }
}
