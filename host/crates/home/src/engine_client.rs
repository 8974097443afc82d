//! Requests to the engine, which is started first if need be.
//!
//! Invariant: however many clients need it at once, one engine starts, since they queue on
//! `start.lock` and each looks again when its turn comes.

use std::fs::File;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::process::Stdio;
use std::time::{Duration, Instant};

use reqwest::{Client, RequestBuilder, Response, StatusCode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use shadowlens_api::projects::{GetProgress, Jobs, Stop};
use shadowlens_api::route::{InProject, Method, Route, Scope, Spec};
use shadowlens_api::text::decode;
use shadowlens_api::{Both, Failure};
use tokio::sync::OnceCell;

use crate::endpoint::{self, Build, Endpoint};
use crate::presence::{self, Presence};
use crate::{Error, Home, RotatedLog, files};

/// An engine saves pending edits before it stops, which can take this long in a huge project.
const PATIENCE: Duration = Duration::from_secs(50);
const GLANCE: Duration = Duration::from_millis(300);
const RETRY: Duration = Duration::from_millis(2);

/// An HTTP client that uses no proxy, follows no redirect and asks no name server for `localhost`.
pub fn loopback_http() -> Result<Client, reqwest::Error> {
    let localhost = [SocketAddr::from((Ipv4Addr::LOCALHOST, 0)), SocketAddr::from((Ipv6Addr::LOCALHOST, 0))];
    let builder = Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    builder.resolve_to_addrs("localhost", &localhost).build()
}

pub fn http_method(route: &Spec) -> reqwest::Method {
    match route.method {
        Method::Get => reqwest::Method::GET,
        Method::Post => reqwest::Method::POST,
    }
}

pub struct EngineClient {
    home: Home,
    http: Client,
    presence: OnceCell<Presence>,
    pinned: Option<Endpoint>,
}

impl EngineClient {
    pub fn new(home: Home) -> Result<Self, Error> {
        Build::of_this_process();
        Ok(Self { home, http: loopback_http()?, presence: OnceCell::new(), pinned: None })
    }

    /// From now on it talks to this engine, and starts none.
    pub fn pin(&mut self, endpoint: Endpoint) {
        self.pinned = Some(endpoint);
    }

    /// Sends the request that `complete` finishes.
    pub async fn send(
        &self,
        route: &Spec,
        complete: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response, Error> {
        let presence = self.presence.get_or_try_init(async || Presence::begin(&self.home)).await?;
        let attempt = async || {
            let request = self.request(&self.start().await?, route);
            Ok(complete(request.header(presence::HEADER, &presence.id)).send().await?)
        };
        match attempt().await {
            // The engine was just stopping. Nothing reached it, so sending again is safe.
            Err(Error::EngineSilent(error)) if error.is_connect() => attempt().await,
            outcome => outcome,
        }
    }

    /// For a route that spans projects.
    pub async fn ask<R: Route<Response: DeserializeOwned>>(
        &self,
        request: &R::Request,
    ) -> Result<R::Response, Error> {
        const { assert!(!matches!(R::SPEC.scope, Scope::Project), "this route is about one project") };
        self.exchange(&R::SPEC, request).await
    }

    /// For a route about the project at `path`.
    pub async fn ask_in<R: Route<Response: DeserializeOwned>>(
        &self,
        path: &str,
        request: &R::Request,
    ) -> Result<R::Response, Error> {
        const { assert!(matches!(R::SPEC.scope, Scope::Project), "this route spans projects") };
        self.exchange(&R::SPEC, &Both { first: InProject { repo_path: path.to_owned() }, second: request })
            .await
    }

    /// What a running engine is busy with. It starts none, and does not wait long.
    pub async fn jobs(&self) -> Option<Jobs> {
        let request = self.request(&Endpoint::current(&self.home).ok()??, &GetProgress::SPEC);
        request.timeout(GLANCE).send().await.ok()?.json().await.ok()
    }

    async fn exchange<T: DeserializeOwned>(&self, route: &Spec, fields: &impl Serialize) -> Result<T, Error> {
        let complete = |request: RequestBuilder| match route.method {
            Method::Get => request.query(fields),
            Method::Post => request.json(fields),
        };
        let response = self.send(route, complete).await?;
        if response.status() == StatusCode::OK {
            Ok(response.json().await?)
        } else {
            Err(Error::EngineRefused(response.json::<Failure>().await?.error))
        }
    }

    fn request(&self, endpoint: &Endpoint, route: &Spec) -> RequestBuilder {
        let url = format!("http://{}:{}/api{}", Ipv4Addr::LOCALHOST, endpoint.port, route.path);
        self.http.request(http_method(route), url).bearer_auth(&endpoint.token)
    }

    /// Makes sure that an engine runs which is at least as new as this binary.
    pub async fn start(&self) -> Result<Endpoint, Error> {
        if let Some(endpoint) =
            self.pinned.clone().map_or_else(|| Endpoint::current(&self.home), |it| Ok(Some(it)))?
        {
            return Ok(endpoint);
        }
        let _turn = self.wait_for_turn().await?;
        if let Some(endpoint) = self.settled().await? {
            if endpoint.build >= *Build::of_this_process() {
                return Ok(endpoint);
            }
            self.stop_engine(&endpoint).await?;
        }
        self.spawn().await
    }

    /// Returns whether an engine was running.
    pub async fn stop(&self) -> Result<bool, Error> {
        let _turn = self.wait_for_turn().await?;
        let Some(endpoint) = self.settled().await? else { return Ok(false) };
        self.stop_engine(&endpoint).await.map(|()| true)
    }

    async fn wait_for_turn(&self) -> Result<File, Error> {
        let turn = wait_for(|| files::try_lock(&self.home.file("start.lock"))).await?;
        turn.ok_or_else(|| {
            Error::EngineDidNotStart("another process is still starting it. Try again.".to_owned())
        })
    }

    /// Waits out an engine that is starting or stopping, and gives the endpoint if it stays.
    async fn settled(&self) -> Result<Option<Endpoint>, Error> {
        let settled = wait_for(|| {
            let endpoint = Endpoint::find(&self.home)?;
            Ok((endpoint.is_some() || !endpoint::engine_is_alive(&self.home)).then_some(endpoint))
        });
        let stuck = "an earlier engine runs but does not answer. End the `shadowlens engine` process, then try again.";
        settled.await?.ok_or_else(|| Error::EngineDidNotStart(stuck.to_owned()))
    }

    async fn stop_engine(&self, endpoint: &Endpoint) -> Result<(), Error> {
        // The lock tells whether it stopped, whatever became of the request.
        let _ = self.request(endpoint, &Stop::SPEC).timeout(Duration::from_secs(5)).send().await;
        let gone = wait_for(|| Ok((!endpoint::engine_is_alive(&self.home)).then_some(()))).await?;
        gone.ok_or(Error::EngineDidNotStop(endpoint.pid))
    }

    async fn spawn(&self) -> Result<Endpoint, Error> {
        endpoint::withdraw(&self.home);
        // Its stderr is the log, which so gets even what a crash says.
        let log_path = RotatedLog::engine(&self.home).current();
        let log = files::open_private(&log_path)?;
        let logged_before = log.metadata().map_err(Error::io(&log_path))?.len() as usize;
        let newly_logged = || {
            let log = shadowlens_platform::read_regular(&log_path).unwrap_or_default();
            decode(log.get(logged_before..).unwrap_or(&log)).trim().to_owned()
        };
        let cannot_run =
            |error| Error::EngineDidNotStart(format!("{error}. If Shadowlens was updated, restart it."));
        let mut command =
            shadowlens_platform::command_for_daemon(&std::env::current_exe().map_err(cannot_run)?)
                .map_err(cannot_run)?;
        // It outlives this process, so it must hold neither the client's pipes nor its folder.
        command.arg("engine").env(Home::VARIABLE, self.home.dir()).current_dir(self.home.dir());
        // Otherwise glibc keeps freed memory apart for each thread that has ever made a map.
        command.env("MALLOC_ARENA_MAX", "2");
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
        let mut engine = shadowlens_platform::spawn_detached(&mut command).map_err(cannot_run)?;

        let started = wait_for(|| match Endpoint::find(&self.home)? {
            None if engine.try_wait().is_ok_and(|exit| exit.is_some()) => {
                Err(Error::EngineDidNotStart(newly_logged()))
            }
            endpoint => Ok(endpoint),
        });
        let silent = || Error::EngineDidNotStart(format!("it gave no answer. See {}.", log_path.display()));
        started.await?.ok_or_else(silent)
    }
}

/// Asks `probe` until it has an answer, or gives `None` when patience runs out.
async fn wait_for<T>(mut probe: impl FnMut() -> Result<Option<T>, Error>) -> Result<Option<T>, Error> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let answer = probe()?;
        if answer.is_some() || Instant::now() > deadline {
            return Ok(answer);
        }
        tokio::time::sleep(RETRY).await;
    }
}
