//! What Python and its frameworks call by themselves.

use crate::lang::framework::{Entry, Framework};

pub const ALL: &[&Framework] =
    &[&DJANGO, &FLASK, &FASTAPI, &CLICK, &CELERY, &ALEMBIC, &PYTEST, &GUNICORN, &LAMBDA, &PYTHON];

pub const DJANGO: Framework = Framework {
    markers: &["manage.py"],
    ..Framework::new(
        "Django",
        &["django"],
        &[
            Entry::new("command")
                .at("management/commands/[!_]*.py")
                .named("Command handle handle_* add_arguments"),
            Entry::new("migration").at("migrations/[!_]*.py").named("Migration"),
            Entry::new("route")
                .extending("*View *ViewSet")
                .named("get post put patch delete head options dispatch"),
            Entry::new("route")
                .extending("*ViewSet")
                .named("list create retrieve update partial_update destroy"),
            Entry::new("route").decorated("action"),
            Entry::new("route").named("urlpatterns app_name handler400 handler403 handler404 handler500"),
            Entry::new("hook").decorated("receiver register filter simple_tag inclusion_tag tag"),
            Entry::new("hook").at("templatetags/[!_]*.py").named("register"),
            Entry::new("hook").named("db_for_read db_for_write allow_relation allow_migrate"),
            Entry::new("hook").at("apps.py").extending("AppConfig"),
            Entry::new("hook")
                .extending("*Form *Serializer")
                .named("clean clean_* validate validate_* get_*"),
            Entry::new("hook").named("Meta Media process_view process_exception process_template_response"),
            Entry::new("hook").at("{wsgi,asgi}.py").named("application"),
            Entry::new("configuration").at("settings*.py settings/*.py {admin,apps}.py"),
        ],
    )
};

const ROUTE: Entry =
    Entry::new("route").decorated("route api_route get post put patch delete head options websocket");

const FLASK: Framework = Framework::new(
    "Flask",
    &["flask", "quart"],
    &[
        ROUTE,
        Entry::new("route").extending("MethodView Resource").named("get post put patch delete"),
        Entry::new("command").decorated("command"),
        Entry::new("hook")
            .decorated("before_* after_* teardown_* *errorhandler *context_processor *template_filter"),
        Entry::new("hook").named("create_app make_app"),
    ],
);

const FASTAPI: Framework = Framework::new(
    "FastAPI",
    &["fastapi"],
    &[ROUTE, Entry::new("hook").decorated("on_event middleware exception_handler")],
);

const CLICK: Framework = Framework::new(
    "Click or Typer",
    &["click", "typer"],
    &[Entry::new("command").decorated("command group callback")],
);

const CELERY: Framework =
    Framework::new("Celery", &["celery"], &[Entry::new("job").decorated("task shared_task periodic_task")]);

const ALEMBIC: Framework = Framework::new(
    "Alembic",
    &["alembic", "flask-migrate"],
    &[
        Entry::new("migration")
            .at("versions/*.py")
            .named("upgrade downgrade *revision branch_labels depends_on"),
        Entry::new("configuration").at("{alembic,migrations}/env.py"),
    ],
);

const PYTEST: Framework = Framework::of_language(
    "pytest",
    &[Entry::new("fixture").decorated("fixture"), Entry::new("hook").named("pytest_*")],
);

const GUNICORN: Framework =
    Framework::of_language("Gunicorn", &[Entry::new("configuration").at("gunicorn{.conf,_conf,_config}.py")]);

const LAMBDA: Framework = Framework::of_language("AWS Lambda", &[Entry::new("job").named("lambda_handler")]);

const PYTHON: Framework = Framework::of_language(
    "Python",
    &[Entry::new("script").at("{__main__,setup}.py"), Entry::new("hook").named("__*__")],
);
