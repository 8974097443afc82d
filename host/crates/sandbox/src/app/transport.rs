//! Carries an admitted request to the engine or the ShadowGit app, within a deadline and a size.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::RequestBuilder;
use serde_json::{Map, Value};
use shadowlens_api::route::Spec;
use shadowlens_home::http_method;
use shadowlens_home::projects::Owner;
use shadowlens_home::shadowgit::AppAddress;

use crate::Sandbox;
use crate::bindings::app::{Response, SendError};
use crate::grants::{DEADLINE, deadline_in_app};

const MAX_ANSWER_MIB: usize = 64;

pub struct Message {
    pub route: &'static Spec,
    pub query: Vec<(String, String)>,
    pub body: Option<Map<String, Value>>,
}

pub struct Transport<'a> {
    pub sandbox: &'a Sandbox,
    pub owner: Owner,
    pub client_name: &'a str,
}

impl Transport<'_> {
    pub async fn deliver(&self, message: &Message) -> Result<Response, SendError> {
        let deadline = match self.owner {
            Owner::Engine => DEADLINE,
            Owner::ShadowGit => deadline_in_app(message.route),
        };
        let whole_answer = async { read(self.send(message).await?).await };
        let timed_out = SendError::TimedOut(deadline.as_secs() * 1000);
        tokio::time::timeout(deadline, whole_answer).await.unwrap_or(Err(timed_out))
    }

    async fn send(&self, message: &Message) -> Result<reqwest::Response, SendError> {
        let Message { route, query, body } = message;
        let client = utf8_percent_encode(self.client_name, NON_ALPHANUMERIC).to_string();
        let complete = |request: RequestBuilder| {
            let request = request.query(query).header("x-shadowgit-client", &client);
            body.iter().fold(request, |request, body| request.json(body))
        };
        let failed = |error: shadowlens_home::Error| SendError::Failed(error.to_string());
        match self.owner {
            Owner::Engine => self.sandbox.engine.send(route, complete).await.map_err(failed),
            Owner::ShadowGit => {
                let address = AppAddress::from_env().map_err(failed)?;
                let request =
                    complete(self.sandbox.http.request(http_method(route), address.url(route.path)));
                // The app closes idle connections, and a request that meets the closing would be lost.
                request.header("connection", "close").send().await.map_err(|error| {
                    if error.is_connect() {
                        SendError::Unreachable(address.host_and_port())
                    } else {
                        broke_off()
                    }
                })
            }
        }
    }
}

async fn read(mut response: reqwest::Response) -> Result<Response, SendError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|_| broke_off())? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_ANSWER_MIB << 20 {
            return Err(SendError::Failed(format!(
                "The answer is larger than {MAX_ANSWER_MIB} MiB. Ask for less."
            )));
        }
    }
    Ok(Response { status: response.status().as_u16(), body })
}

fn broke_off() -> SendError {
    SendError::Failed(
        "The connection broke before the answer was complete. Check what was done, then try again.".into(),
    )
}
