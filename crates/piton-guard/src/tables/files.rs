//! The entries of `files.txt`, as a type.

use super::{FILES, table_enum};

table_enum! {
    /// Files that people name by what they are, such as "the tests".
    FileKind in FILES {
        Tests = "tests",
        Snapshots = "snapshots",
        Fixtures = "fixtures",
        Migrations = "migrations",
        Lockfiles = "lockfiles",
        CiConfig = "CI configuration",
        Documentation = "documentation",
        Readme = "the README",
        Changelog = "the changelog",
        Licence = "the licence",
        Dockerfiles = "Dockerfiles",
        ComposeFiles = "Compose files",
        EnvFiles = "env files",
        Secrets = "secrets",
        Generated = "generated files",
        Vendored = "vendored code",
        BuildOutput = "build output",
        Markdown = "Markdown files",
        Plans = "plans and notes",
        Stylesheets = "stylesheets",
        Notebooks = "notebooks",
        Terraform = "Terraform files",
        TerraformState = "Terraform state",
        Yaml = "YAML files",
        Protobuf = "Protobuf files",
        TypeScriptConfig = "the TypeScript configuration",
        LinterConfig = "the linter's configuration",
        PrismaSchema = "the Prisma schema",
        XcodeProject = "Xcode project files",
        Code = "code",
    }
}

impl FileKind {
    /// The globs of these files. One that starts with `!` excludes files.
    pub(crate) fn globs(self) -> impl Iterator<Item = &'static str> {
        self.entry().values("paths")
    }

    /// True if "off limits" forbids reading these files too.
    pub(crate) fn is_secret(self) -> bool {
        self.entry().has("is", "secret")
    }
}
