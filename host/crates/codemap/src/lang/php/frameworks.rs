//! What PHP and its frameworks call by themselves.

use crate::lang::framework::{Entry, Framework};

pub const ALL: &[&Framework] = &[&LARAVEL, &SYMFONY, &PHP];

pub const LARAVEL: Framework = Framework::new(
    "Laravel",
    &["laravel/framework", "laravel/lumen-framework", "illuminate/*"],
    &[
        Entry::new("route").at("routes/*.php"),
        Entry::new("migration").at("database/{migrations,seeders,factories}/**"),
        Entry::new("migration")
            .at("database/{migrations,seeders,factories}/**")
            .named("up down run definition"),
        Entry::new("command").at("Console/Commands/**").extending("Command"),
        Entry::new("job").at("{Jobs,Listeners}/**").named("handle failed"),
        Entry::new("hook").at("Http/Middleware/**").named("handle terminate"),
        Entry::new("hook").extending("*ServiceProvider").named("register boot"),
        Entry::new("hook").extending("FormRequest").named("authorize rules messages attributes"),
        Entry::new("hook").extending("Model").named("boot booted casts scope* get*Attribute set*Attribute"),
        Entry::new("hook").at("{Policies,Listeners,Observers,View/Components}/**"),
        Entry::new("hook").at("Policies/**").named("before view* create update delete restore forceDelete"),
        Entry::new("hook")
            .at("Observers/**")
            .named("creat* updat* sav* delet* restor* forceDelet* retrieved"),
        Entry::new("page").at("*.blade.php"),
        Entry::new("configuration").at("{config,bootstrap,lang}/**/*.php"),
    ],
);

const SYMFONY: Framework = Framework::new(
    "Symfony",
    &["symfony/framework-bundle", "symfony/console"],
    &[
        Entry::new("route").decorated("Route"),
        Entry::new("command").decorated("AsCommand"),
        Entry::new("command").extending("Command").named("configure execute"),
        Entry::new("migration").extending("AbstractMigration"),
        Entry::new("hook").decorated("AsEventListener AsMessageHandler"),
    ],
);

const PHP: Framework = Framework::of_language(
    "PHP",
    &[Entry::new("page").at("{public,web,www}/*.php index.php"), Entry::new("hook").named("__*")],
);
