//! The entries of `actions.txt`, as a type.

use super::{ACTIONS, table_enum};

table_enum! {
    /// Something that people forbid by name and that several commands or tools can do.
    Action in ACTIONS {
        ForcePush = "force-pushing",
        Push = "pushing",
        Amend = "amending",
        Commit = "committing",
        Stage = "staging files",
        Rebase = "rebasing",
        RewriteHistory = "rewriting history",
        Merge = "merging",
        HardReset = "a hard reset",
        DiscardChanges = "discarding changes",
        Stash = "stashing",
        DropStash = "dropping a stash",
        Pull = "pulling",
        CherryPick = "cherry-picking",
        CreateBranch = "creating a branch",
        SwitchBranch = "switching branches",
        ForceDeleteBranch = "force-deleting a branch",
        DeleteBranch = "deleting a branch",
        Tag = "tagging",
        SkipGitHooks = "skipping git hooks",
        ConfigureGit = "changing git's settings",
        DestructiveGit = "destructive git commands",
        ChangeRepository = "git commands that change the repository",
        OpenPullRequest = "opening a pull request",
        OpenIssue = "opening an issue",
        CloseIssue = "closing an issue",
        CommentOnIssue = "commenting on an issue",
        PostToSlack = "posting to Slack",
        InstallGlobally = "installing globally",
        AddDependency = "adding a dependency",
        Install = "installing anything",
        UpgradeDependency = "upgrading a dependency",
        RemoveDependency = "removing a dependency",
        ChangeDependencies = "changing dependencies",
        Publish = "publishing",
        Deploy = "deploying",
        Migrate = "running migrations",
        ResetDatabase = "resetting the database",
        DropTable = "dropping a table",
        EmptyTable = "emptying a table",
        DeleteRows = "deleting rows",
        DestructiveDatabase = "destructive database commands",
        WriteDatabase = "writing to a database",
        RunDatabaseClient = "running a database client",
        BackUp = "backing up",
        StartDevServer = "starting the dev server",
        Build = "building",
        Reformat = "reformatting",
        UpdateSnapshots = "updating snapshots",
        Format = "running a formatter",
        Lint = "running the linter",
        TypeCheck = "type-checking",
        RunAllChecks = "running the project's checks",
        RunShellCommand = "running a shell command",
        KillProcess = "killing a process",
        RestartService = "restarting a service",
        ShutDown = "shutting the machine down",
        Scale = "scaling a deployment",
        LogInRemotely = "logging in to another machine",
        RunInBackground = "leaving a process in the background",
        SubmitJob = "submitting a cluster job",
        MoveFiles = "moving or renaming files",
        ChangePermissions = "changing permissions",
        DeleteRecursively = "deleting a folder with its contents",
        DeleteVolumes = "deleting container volumes",
        DestructiveContainer = "destructive container commands",
        DeleteFromCluster = "deleting Kubernetes resources",
        ChangeCluster = "changing a Kubernetes cluster",
        DeleteFromStorage = "deleting from cloud storage",
        DestroyCloud = "destroying cloud resources",
        Destructive = "destructive commands",
        RunInlinePython = "running inline Python",
        PipeIntoShell = "piping into a shell",
        RunThroughProjectTools = "running it through the project's tools",
        SearchWeb = "searching the web",
        StartSubagent = "starting a subagent",
        UseDatabase = "using a database",
        ReachServer = "reaching a server",
    }
}

impl Action {
    /// The actions that a request for this one also permits.
    pub fn prerequisites(self) -> impl Iterator<Item = Self> {
        self.entry().values("needs").filter_map(Self::named)
    }

    /// The other actions that are a case of this one, as amending is of rewriting history.
    pub(crate) fn cases(self) -> impl Iterator<Item = Self> {
        self.entry().values("includes").filter_map(Self::named)
    }

    /// True if "to main" after this action names a git branch.
    pub(crate) fn takes_branch(self) -> bool {
        self.entry().has("is", "branch")
    }

    /// True if the action means something only with an environment, as in "on prod".
    pub(crate) fn needs_environment(self) -> bool {
        self.entry().has("is", "remote")
    }

    /// True if adding a line to a package manifest performs the action.
    pub(crate) fn is_done_by_manifest(self) -> bool {
        self.entry().has("is", "manifest")
    }

    /// True if unlike commands perform the action, so that a request for it names none of them.
    pub(crate) fn is_varied(self) -> bool {
        self.entry().has("is", "varied")
    }

    /// True if people differ on what the action takes in, so that a ban on it is only a guess.
    pub(crate) fn is_vague(self) -> bool {
        self.entry().has("is", "vague")
    }

    /// True if agents perform the action all the time.
    pub(crate) fn is_routine(self) -> bool {
        self.entry().has("is", "routine")
    }
}
