//! An HTTP client that shows what a browser hides: redirects, and the headers of an answer.

use reqwest::header::HeaderMap;

use super::cloud::RUNTIME;

pub struct Client {
    base: String,
    client: reqwest::Client,
}

pub struct Answer {
    pub status: u16,
    pub body: String,
    headers: HeaderMap,
}

impl Client {
    pub fn new(base: &str) -> Self {
        Self::trusting(base, None)
    }

    pub fn trusting(base: &str, certificate: Option<reqwest::Certificate>) -> Self {
        let builder = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
        Self { base: base.into(), client: builder.tls_certs_only(certificate).build().unwrap() }
    }

    pub fn get(&self, path: &str, headers: &[(&str, &str)]) -> Answer {
        send(self.client.get(format!("{}{path}", self.base)), headers)
    }

    pub fn post(&self, path: &str, form: &str, headers: &[(&str, &str)]) -> Answer {
        let request = self.client.post(format!("{}{path}", self.base)).body(form.to_owned());
        send(request.header("content-type", "application/x-www-form-urlencoded"), headers)
    }
}

fn send(mut request: reqwest::RequestBuilder, headers: &[(&str, &str)]) -> Answer {
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    RUNTIME.block_on(async {
        let response = request.send().await.unwrap();
        let headers = response.headers().clone();
        Answer { status: response.status().as_u16(), headers, body: response.text().await.unwrap() }
    })
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    /// The cookie that it sets, as a browser would send it back.
    #[track_caller]
    pub fn cookie(&self) -> String {
        self.header("set-cookie").expect("a cookie is set").split(';').next().unwrap().to_owned()
    }
}
