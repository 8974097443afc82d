//! Hands an event to the engine. This runs before every shell command, so while an engine is up it is one
//! blocking request, with no runtime to start.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;
use shadowlens_api::route::{InProject, Route, Spec};
use shadowlens_api::turns::{Event, EventRecorded, RecordEvent};
use shadowlens_api::{Both, Failure};
use shadowlens_home::endpoint::Endpoint;
use shadowlens_home::{EngineClient, Home};

/// Without an answer in time, the event is left for the engine to find.
pub fn deliver(home: &Home, event: Event, deadline: Instant) -> Result<EventRecorded> {
    match engine(home, deadline)
        .and_then(|endpoint| exchange(&endpoint, &RecordEvent::SPEC, &event, deadline))
    {
        Ok(Answer::Given(recorded)) => Ok(recorded),
        Ok(Answer::Refused(failure)) => bail!(failure.error),
        Err(cause) => {
            shadowlens_engine::keep_for_later(home, event)?;
            Err(cause.context("the engine did not answer in time, and will record the event late"))
        }
    }
}

pub fn ask<R: Route<Response: DeserializeOwned>>(
    home: &Home,
    project: &str,
    request: &R::Request,
    deadline: Instant,
) -> Result<R::Response> {
    let fields = Both { first: InProject { repo_path: project.to_owned() }, second: request };
    match exchange(&engine(home, deadline)?, &R::SPEC, &fields, deadline)? {
        Answer::Given(answer) => Ok(answer),
        Answer::Refused(failure) => bail!(failure.error),
    }
}

pub fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}

fn engine(home: &Home, deadline: Instant) -> Result<Endpoint> {
    if let Some(endpoint) = Endpoint::current(home)? {
        return Ok(endpoint);
    }
    let client = EngineClient::new(home.clone())?;
    Ok(runtime()?.block_on(async { tokio::time::timeout_at(deadline.into(), client.start()).await })??)
}

enum Answer<T> {
    Given(T),
    Refused(Failure),
}

fn exchange<T: DeserializeOwned>(
    endpoint: &Endpoint,
    spec: &Spec,
    fields: &impl Serialize,
    deadline: Instant,
) -> Result<Answer<T>> {
    let left = || deadline.checked_duration_since(Instant::now()).context("no time is left");
    let address = (Ipv4Addr::LOCALHOST, endpoint.port).into();
    let mut stream = TcpStream::connect_timeout(&address, left()?)?;
    let (token, body) = (&endpoint.token, serde_json::to_string(fields)?);
    // In HTTP/1.0 the answer is never chunked, and ends with the connection.
    let request = format!(
        "{} /api{} HTTP/1.0\r\nHost: {address}\r\nAuthorization: Bearer {token}\r\nContent-Length: {}\r\n\r\n{body}",
        spec.method,
        spec.path,
        body.len()
    );
    stream.set_write_timeout(Some(left()?))?;
    stream.write_all(request.as_bytes())?;
    stream.set_read_timeout(Some(left()?))?;
    let mut response = String::new();
    stream.read_to_string(&mut response)?;
    let (head, body) = response.split_once("\r\n\r\n").context("the answer broke off")?;
    Ok(match head.split(' ').nth(1) {
        Some("200") => Answer::Given(serde_json::from_str(body)?),
        _ => Answer::Refused(serde_json::from_str(body)?),
    })
}
