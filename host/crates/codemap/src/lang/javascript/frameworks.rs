//! What the frameworks of JavaScript call by themselves.

use crate::lang::framework::{Entry, Framework};

pub const ALL: &[&Framework] = &[
    &NEXT,
    &NUXT,
    &SVELTEKIT,
    &ASTRO,
    &REMIX,
    &EXPO_ROUTER,
    &ANGULAR,
    &NEST,
    &REACT,
    &STORYBOOK,
    &MIGRATIONS,
    &STIMULUS,
    &NETLIFY,
    &TOOLS,
];

const HANDLERS: &str = "GET HEAD POST PUT PATCH DELETE OPTIONS";

const NEXT: Framework = Framework::new(
    "Next.js",
    &["next"],
    &[
        Entry::new("route").at("app/**/route.* pages/api/**"),
        Entry::new("page").at(
            "app/**/{page,layout,template,default,loading,error,global-error,not-found,forbidden,unauthorized}.* \
            app/**/{sitemap,robots,manifest,icon,apple-icon,opengraph-image,twitter-image}.*",
        ),
        Entry::new("page").at("pages/**").named("default getStaticProps getStaticPaths getServerSideProps config"),
        Entry::new("hook")
            .at("{middleware,proxy,instrumentation,mdx-components}.*")
            .named("default middleware proxy config register onRequestError useMDXComponents"),
        Entry::new("hook").at("instrumentation-client.*"),
    ],
);

pub const NUXT: Framework = Framework {
    markers: &["nuxt.config.ts", "nuxt.config.js", "nuxt.config.mjs"],
    ..Framework::new(
        "Nuxt",
        &["nuxt"],
        &[
            Entry::new("route").at("server/{api,routes}/**").named("default"),
            Entry::new("page").at("{pages,layouts}/** {app,error}.vue").named("default"),
            Entry::new("hook").at("{middleware,plugins,modules}/** server/tasks/**").named("default"),
        ],
    )
};

const SVELTEKIT: Framework = Framework::new(
    "SvelteKit",
    &["@sveltejs/kit"],
    &[
        Entry::new("route").at("routes/**/+server.*"),
        Entry::new("page").at("routes/**/+*"),
        Entry::new("hook").at("src/{hooks,service-worker}.* src/params/*"),
    ],
);

const ASTRO: Framework = Framework::new(
    "Astro",
    &["astro"],
    &[
        Entry::new("route").at("src/pages/**").named(HANDLERS),
        Entry::new("page").at("src/pages/**"),
        Entry::new("hook").at("src/middleware.* src/middleware/index.* src/content.config.* src/content/config.* src/actions/index.*"),
    ],
);

const REMIX: Framework = Framework::new(
    "Remix or React Router",
    &["@remix-run/*", "@react-router/dev"],
    &[Entry::new("route").at("app/routes/** app/{root,routes,entry.client,entry.server}.*").named(
        "default loader action clientLoader clientAction meta links headers handle shouldRevalidate middleware \
        ErrorBoundary HydrateFallback Layout",
    )],
);

const EXPO_ROUTER: Framework = Framework::new(
    "Expo Router",
    &["expo-router"],
    &[
        Entry::new("route").at("app/**/*+api.*"),
        Entry::new("page").at("app/**").named("default ErrorBoundary"),
    ],
);

pub const ANGULAR: Framework = Framework::new(
    "Angular",
    &["@angular/core"],
    &[
        Entry::new("hook").named("ngOn* ngAfter* ngDoCheck canActivate* canDeactivate canMatch"),
        Entry::new("hook").decorated("HostListener HostBinding"),
        Entry::new("hook").at("*.pipe.ts").named("transform"),
    ],
);

const NEST: Framework = Framework::new(
    "NestJS",
    &["@nestjs/*"],
    &[
        Entry::new("route").decorated(
            "Controller Get Post Put Patch Delete All Head Options Sse Query Mutation ResolveField",
        ),
        Entry::new("hook")
            .decorated("Cron Interval OnEvent MessagePattern EventPattern SubscribeMessage Process"),
        Entry::new("hook").named("onModule* onApplication* beforeApplicationShutdown"),
    ],
);

const REACT: Framework = Framework::new(
    "React",
    &["react", "preact"],
    &[Entry::new("hook")
        .extending("Component PureComponent")
        .named("render component* shouldComponentUpdate getDerivedStateFrom* getSnapshotBeforeUpdate")],
);

pub const REACT_NATIVE: Framework = Framework::new("React Native", &["react-native", "expo"], &[]);

const STORYBOOK: Framework = Framework::new(
    "Storybook",
    &["storybook", "@storybook/*"],
    &[Entry::new("page").at("*.stories.* .storybook/*")],
);

const MIGRATIONS: Framework = Framework::new(
    "the migration tool",
    &["knex", "sequelize", "sequelize-cli", "typeorm", "kysely", "node-pg-migrate", "@mikro-orm/*"],
    &[
        Entry::new("migration").at("{migrations,migration,seeds,seeders}/**"),
        Entry::new("migration").at("{migrations,migration,seeds,seeders}/**").named("up down"),
    ],
);

const STIMULUS: Framework = Framework::of_language(
    "Stimulus",
    &[Entry::new("hook").at("controllers/**/*[_-]controller.*").extending("Controller")],
);

const NETLIFY: Framework = Framework::of_language(
    "Netlify",
    &[Entry::new("route").at("netlify/{functions,edge-functions}/**").named("default handler config")],
);

const TOOLS: Framework = Framework::of_language(
    "the tool of its name",
    &[Entry::new("configuration")
        .at("*.config.* .*rc.* {gulpfile,Gruntfile,knexfile}.*")
        .named("default config")],
);
