//! The groups in which `piton --help` lists the commands. clap itself can only print one list.

use std::fmt::Write;

use clap::Command;

/// The everyday commands come first.
const GROUPS: [(&str, &[&str]); 7] = [
    (
        "Everyday",
        &[
            "init", "rules", "status", "stats", "brief", "resume", "search", "show", "audit",
            "doctor", "uninstall",
        ],
    ),
    ("The guard", &["check", "log", "guard"]),
    ("History", &["import", "sessions", "outline", "export", "ask", "forget", "gc", "sync"]),
    ("The proxy", &["run", "serve", "enable", "disable", "restart", "watch"]),
    ("Large rulebooks", &["triage", "compact", "split", "model", "eval"]),
    ("For agents to run", &["hook", "mcp"]),
    ("Help", &["completions", "man"]),
];

/// Has the top command's help list its subcommands by group.
pub(super) fn with_groups(command: Command) -> Command {
    let (heading, literal) =
        (command.get_styles().get_header(), command.get_styles().get_literal());
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (title, names) in GROUPS {
        _ = writeln!(template, "\n{heading}{title}:{heading:#}");
        for name in names {
            let about = command.find_subcommand(name).and_then(Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            _ = writeln!(template, "  {literal}{name:11}{literal:#}  {about}");
        }
    }
    _ = write!(template, "\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    command.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let command = crate::cli::Cli::command();
        let visible = command.get_subcommands().filter(|it| !it.is_hide_set());
        let mut names = Vec::from_iter(visible.map(Command::get_name));
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        names.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(names, grouped);
    }
}
