//! What the JVM and its frameworks call by themselves.

use crate::lang::framework::{Entry, Framework};

pub const ALL: &[&Framework] = &[&SPRING, &JAKARTA, &FLYWAY, &JVM];

const SPRING: Framework = Framework::new(
    "Spring",
    &["org.springframework*"],
    &[
        Entry::new("route").decorated("*Mapping Controller RestController"),
        Entry::new("job").decorated("Scheduled *Listener"),
        Entry::new("hook").decorated(
            "Bean Component Service Repository Configuration SpringBootApplication *ControllerAdvice ExceptionHandler \
            ModelAttribute InitBinder PostConstruct PreDestroy",
        ),
    ],
);

const JAKARTA: Framework = Framework::new(
    "Jakarta REST",
    &["jakarta.ws*", "javax.ws*", "io.quarkus*"],
    &[Entry::new("route").decorated("Path GET POST PUT PATCH DELETE")],
);

const FLYWAY: Framework =
    Framework::new("Flyway", &["org.flywaydb*"], &[Entry::new("migration").extending("BaseJavaMigration")]);

const JVM: Framework = Framework::of_language(
    "the JVM",
    &[Entry::new("program").named("main"), Entry::new("hook").named("toString equals hashCode")],
);
