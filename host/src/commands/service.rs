//! `shadowlens service`: starts the engine at login, through systemd or launchd.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Subcommand;
use shadowlens_api::text::decode;
use shadowlens_home::{EngineClient, Home, paths};
use shadowlens_platform::SERVICE_MANAGER;
use shadowlens_platform::ServiceManager::{self, Launchd, Systemd};

use crate::output::say;

const UNIT: &str = "shadowlens.service";
const LABEL: &str = "local.shadowlens.engine";

#[derive(Subcommand)]
pub enum Action {
    /// Start the engine now and at each login
    Install,
    /// Stop doing so
    Remove,
}

fn manager() -> Result<ServiceManager> {
    SERVICE_MANAGER
        .context("Only systemd and launchd are supported. Have your system run `shadowlens engine` at login.")
}

pub fn file() -> Result<PathBuf> {
    let manager = manager()?;
    let home = paths::user_home().context("There is no home folder. Set HOME.")?;
    let config = paths::from_env("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
    Ok(match manager {
        Launchd => home.join(format!("Library/LaunchAgents/{LABEL}.plist")),
        Systemd => config.join("systemd/user").join(UNIT),
    })
}

pub async fn service(home: Home, action: Action) -> Result<()> {
    let (manager, file) = (manager()?, file()?);
    let (shown, name) = (paths::display(&file), file.to_string_lossy());
    if let Action::Remove = action {
        if !file.exists() {
            return Ok(say("The service is not installed.")?);
        }
        let stopped = match manager {
            Launchd => run("launchctl", &["unload", &name]),
            Systemd => run("systemctl", &["--user", "disable", "--now", UNIT]),
        };
        fs::remove_file(&file).with_context(|| format!("Cannot remove {shown}. Check its permissions."))?;
        say(format!("Removed {shown}. The engine now starts only when it is needed."))?;
        return stopped;
    }
    let (program, path) = (std::env::current_exe()?, std::env::var("PATH").unwrap_or_default());
    let describe = match manager {
        Launchd => agent,
        Systemd => unit,
    };
    let text = describe(&program.to_string_lossy(), &home.dir().to_string_lossy(), &path);
    let written = fs::create_dir_all(file.parent().unwrap_or(&file)).and_then(|()| fs::write(&file, text));
    written.with_context(|| format!("Cannot write {shown}. Check its permissions."))?;
    // The service's engine would leave at once if another had the state folder.
    let engine = EngineClient::new(home)?;
    let was_running = engine.stop().await?;
    let started = match manager {
        Launchd => run("launchctl", &["load", "-w", &name]),
        Systemd => run("systemctl", &["--user", "daemon-reload"])
            .and_then(|()| run("systemctl", &["--user", "enable", "--now", UNIT])),
    };
    if started.is_err() && was_running {
        engine.start().await?;
    }
    started.inspect_err(|_| _ = fs::remove_file(&file))?;
    Ok(say(format!("Installed {shown}. The engine runs now and after each login."))?)
}

fn run(program: &str, args: &[&str]) -> Result<()> {
    let remedy = "Without a service manager, have your system run `shadowlens engine` at login.";
    let output = Command::new(program)
        .args(args)
        .output()
        .with_context(|| format!("Cannot run {program}. {remedy}"))?;
    ensure!(output.status.success(), "{program} failed: {} {remedy}", decode(&output.stderr).trim());
    Ok(())
}

fn unit(program: &str, home: &str, path: &str) -> String {
    let quoted =
        |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('%', "%%");
    let [program, home, path] = [program, home, path].map(quoted);
    format!(
        "[Unit]\nDescription=Shadowlens engine\n\n[Service]\nExecStart=\"{program}\" engine\n\
         Environment=\"{}={home}\" \"PATH={path}\" MALLOC_ARENA_MAX=2\nRestart=on-failure\n\n[Install]\nWantedBy=default.target\n",
        Home::VARIABLE
    )
}

fn agent(program: &str, home: &str, path: &str) -> String {
    let [program, home, path] =
        [program, home, path].map(|text| text.replace('&', "&amp;").replace('<', "&lt;"));
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key><array><string>{program}</string><string>engine</string></array>
  <key>EnvironmentVariables</key><dict><key>{}</key><string>{home}</string><key>PATH</key><string>{path}</string></dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict></plist>
"#,
        Home::VARIABLE
    )
}
