//! What .NET and its frameworks call by themselves.

use crate::lang::framework::{Entry, Framework};

pub const ALL: &[&Framework] = &[&ASP_NET, &ENTITY_FRAMEWORK, &DOTNET];

const ASP_NET: Framework = Framework::new(
    "ASP.NET",
    &["Microsoft.NET.Sdk.Web", "Microsoft.NET.Sdk.Razor", "Microsoft.NET.Sdk.Blazor*", "Microsoft.AspNet*"],
    &[
        Entry::new("route").extending("Controller ControllerBase Hub"),
        Entry::new("route").decorated("HttpGet HttpPost HttpPut HttpPatch HttpDelete Route ApiController"),
        Entry::new("page").extending("PageModel"),
        Entry::new("page").at("*.cshtml Pages/**/*.razor"),
        Entry::new("hook").at("Startup.cs").named("Configure ConfigureServices"),
    ],
);

const ENTITY_FRAMEWORK: Framework = Framework::new(
    "Entity Framework",
    &["Microsoft.EntityFrameworkCore*"],
    &[Entry::new("migration").extending("Migration ModelSnapshot")],
);

const DOTNET: Framework = Framework::of_language(
    ".NET",
    &[
        Entry::new("program").named("Main"),
        Entry::new("program").at("Program.cs"),
        Entry::new("hook").named("ToString Equals GetHashCode Dispose DisposeAsync"),
    ],
);
