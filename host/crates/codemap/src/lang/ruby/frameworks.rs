//! What Ruby and its frameworks call by themselves.

use crate::lang::framework::{Entry, Framework};

pub const ALL: &[&Framework] = &[&RAILS, &SIDEKIQ, &RUBY];

pub const RAILS: Framework = Framework::new(
    "Rails",
    &["rails", "railties", "activerecord"],
    &[
        Entry::new("route").at("app/controllers/**/*_controller.rb").extending("*Controller Base API"),
        Entry::new("route").at("config/routes.rb config/routes/**"),
        Entry::new("migration").at("db/**/*.rb"),
        Entry::new("migration").at("db/**/*.rb").named("change up down"),
        Entry::new("job").at("app/jobs/**").named("perform"),
        Entry::new("hook").at("app/channels/**").extending("Channel Connection Base"),
        Entry::new("hook").at("app/policies/**/*_policy.rb").named("*Policy *? Scope resolve"),
        Entry::new("hook").at("app/**/*_validator.rb").named("*Validator validate validate_each"),
        Entry::new("hook").at("app/helpers/**").named("*Helper"),
        Entry::new("configuration").at("config/**/*.rb"),
    ],
);

const SIDEKIQ: Framework =
    Framework::new("Sidekiq", &["sidekiq"], &[Entry::new("job").extending("Job Worker").named("perform")]);

const RUBY: Framework = Framework::of_language(
    "Ruby",
    &[
        Entry::new("command").at("*.rake"),
        Entry::new("hook").named(
            "to_s to_str to_proc inspect hash eql? == <=> method_missing respond_to_missing? included extended inherited",
        ),
    ],
);
