//! The files that a command uses, by what `tables/programs.txt` says of its program.

use super::{FileEffect, FileSystem, NamedFile, TextChange};
use crate::invocation::Invocation;
use crate::shell::{self, ShellCommand};
use crate::{judge, path};

/// What `tee` writes is copied for this many of its files, and for any manifest.
const MAX_COPIES: usize = 8;

pub(super) fn of(command: &ShellCommand, fs: &dyn FileSystem) -> Vec<NamedFile> {
    let invocation = &command.invocation;
    let mut files: Vec<NamedFile> = Vec::new();
    files.extend(invocation.values_in("inputs").map(|file| NamedFile::new(FileEffect::Read, file)));
    files.extend(invocation.values_in("outputs").map(|file| NamedFile::new(FileEffect::Put, file)));
    // `grep -r KEY --include=.env .`
    let included =
        ["--include", "--glob", "-g"].iter().filter_map(|option| invocation.value(option));
    files.extend(
        included
            .filter(|name| invocation.is("text") && !name.contains(['*', '!']))
            .map(|name| NamedFile::new(FileEffect::Read, name)),
    );
    let operands = file_operands(invocation);
    let each = |effect: FileEffect| operands.iter().map(move |file| NamedFile::new(effect, file));

    match (invocation.program.as_str(), invocation.field("files").next()) {
        _ if invocation.has_flag("--dry-run") => {}
        ("find", _) if invocation.has_flag("-delete") => {
            files.extend(
                shell::found_by(&command.words)
                    .iter()
                    .map(|found| NamedFile::new(FileEffect::Remove, found)),
            );
        }
        ("dd", _) => {
            let named = |prefix: &str, effect| {
                operands
                    .iter()
                    .find_map(|operand| Some(NamedFile::new(effect, operand.strip_prefix(prefix)?)))
            };
            files.extend(
                named("if=", FileEffect::Read).into_iter().chain(named("of=", FileEffect::Put)),
            );
        }
        ("curl", _) => {
            let sent = invocation.values.iter().filter(|(option, _)| option != "-u");
            let sent = sent.filter_map(|(_, value)| {
                value.strip_prefix('@').or(value.split_once("=@").map(|(_, file)| file))
            });
            files.extend(sent.map(|file| NamedFile::new(FileEffect::Read, file)));
        }
        ("sqlite3", _) => {
            let sql = command.words.iter().chain(&command.input).map(|text| text.to_lowercase());
            let writes = sql.into_iter().any(|sql| {
                ["insert ", "update ", "delete ", "drop ", "alter ", "create "]
                    .iter()
                    .any(|verb| sql.contains(verb))
            });
            files.extend(each(if writes { FileEffect::Edit } else { FileEffect::Read }).take(1));
        }
        ("tar", _) if invocation.has_flag("-x") || invocation.subcommand().starts_with('x') => {
            files.extend(
                invocation.value("-C").map(|folder| NamedFile::new(FileEffect::Put, folder)),
            );
        }
        // `git show HEAD:db/x.sql`
        ("git", Some("read")) => {
            let only_names = ["--stat", "--name-only", "--name-status"]
                .iter()
                .any(|flag| invocation.has_flag(flag));
            files.extend(operands.iter().map(|operand| match operand.split_once(':') {
                Some((_, file)) => NamedFile::new(FileEffect::Read, file),
                None if only_names || !is_file_like(operand) => {
                    NamedFile::new(FileEffect::Mention, operand)
                }
                None => NamedFile::new(FileEffect::Read, operand),
            }));
        }
        ("git", Some("remove")) if invocation.has_flag("--cached") => {
            files.extend(each(FileEffect::Mention))
        }
        ("git", None) if invocation.subcommand() == "checkout" && edits(invocation) => {
            // Without `--`, the first operand is usually a branch.
            let after_dashes = command.words.rsplit(|word| word == "--").next().unwrap_or_default();
            let paths = match operands {
                _ if invocation.has_flag("--") => after_dashes,
                [only] if fs.exists(&path::join(&command.folder, only)) || is_file_like(only) => {
                    operands
                }
                _ => operands.get(1..).unwrap_or_default(),
            };
            let source = operands.first().filter(|_| operands.len() > paths.len());
            files.extend(restored(paths, source.map(String::as_str), command, fs));
        }
        ("git", None) if edits(invocation) => {
            let source = invocation.value("--source").or(invocation.value("-s"));
            files.extend(restored(operands, source, command, fs));
        }
        _ if edits(invocation) => {
            // A formatter that is given a folder changes only some of the files in it.
            let formats = !invocation.is("text") && !invocation.is("script");
            files.extend(
                each(FileEffect::Edit).map(|it| NamedFile { is_formatting: formats, ..it }),
            );
            let folders = operands.iter().filter(|file| {
                formats && !is_file_like(file) && !matches!(file.as_str(), "." | "./")
            });
            files.extend(folders.map(|folder| NamedFile {
                is_deep: true,
                is_sure: false,
                ..NamedFile::new(FileEffect::Edit, folder)
            }));
        }
        (_, Some("read")) => files.extend(each(FileEffect::Read)),
        (_, Some("stage")) => {
            let is_all = invocation.has_flag("--all");
            // Outside the project, it stages some other repository.
            let is_own = path::inside(&path::normalise(&command.folder), fs.root()).is_some();
            let whole = NamedFile::new(FileEffect::Stage, if is_own { fs.root() } else { "." });
            let staged =
                each(FileEffect::Stage).chain((is_all && operands.is_empty()).then_some(whole));
            files.extend(staged.map(|named| NamedFile {
                is_deep: fs.is_folder(&path::join(&command.folder, &named.path)),
                ..named
            }));
        }
        (_, Some("edit")) => files.extend(
            each(FileEffect::Edit)
                .map(|named| NamedFile { is_deep: invocation.has_flag("-R"), ..named }),
        ),
        ("mkdir", _) => {
            let is_new = |named: &NamedFile| !fs.exists(&path::join(&command.folder, &named.path));
            files.extend(each(FileEffect::Put).filter(is_new));
        }
        (_, Some("put")) => {
            let change =
                if invocation.has_flag("-a") { TextChange::Append } else { TextChange::Whole };
            for (index, named) in each(FileEffect::Put).enumerate() {
                let is_copied = index < MAX_COPIES || judge::is_manifest(&named.path);
                let mut text = if is_copied { command.input.clone() } else { None };
                if invocation.has_flag("-a") {
                    text.get_or_insert_default();
                }
                files.push(NamedFile { change: text.map(change), ..named });
            }
        }
        (_, Some("remove")) => {
            let is_deep = invocation.has_flag("-r") || invocation.is("deep");
            files.extend(each(FileEffect::Remove).map(|named| NamedFile { is_deep, ..named }));
        }
        (_, Some(transfer @ ("copy" | "move" | "link"))) => {
            let (sources, target, is_into) =
                match invocation.value("-t").or(invocation.value("--target-directory")) {
                    Some(folder) => (operands, folder, true),
                    None => {
                        let Some((target, sources)) = operands.split_last() else { return files };
                        let is_folder = || fs.is_folder(&path::join(&command.folder, target));
                        (
                            sources,
                            target.as_str(),
                            sources.len() > 1 || target.ends_with(['/', '.']) || is_folder(),
                        )
                    }
                };
            for source in sources {
                files.push(match transfer {
                    "move" => {
                        NamedFile { is_deep: true, ..NamedFile::new(FileEffect::Move, source) }
                    }
                    "copy" => NamedFile::new(FileEffect::Read, source),
                    _ => NamedFile::new(FileEffect::Mention, source),
                });
                // These copy what is in a folder, and not the folder.
                let copies_contents = match invocation.program.as_str() {
                    "rsync" => source.ends_with('/'),
                    "ditto" => !is_file_like(source),
                    _ => false,
                };
                let placed = if is_into && !copies_contents {
                    path::join(target, path::file_name(source))
                } else {
                    target.to_owned()
                };
                files.push(NamedFile {
                    is_deep: invocation.has_flag("--delete"),
                    ..NamedFile::new(FileEffect::Put, &placed)
                });
            }
        }
        _ if invocation.is("text") => {}
        _ => {
            files.extend(each(FileEffect::Mention).filter(|named| named.path.contains(['/', '.'])))
        }
    }
    // Any other word may be a branch, a package or a pattern.
    let is_there = |named: &NamedFile| {
        fs.exists(path::literal_start(&path::join(&command.folder, &named.path)))
    };
    files.retain(|named| named.effect != FileEffect::Mention || is_there(named));
    files
}

/// The files that git brings back from `source`. Taking one file from `HEAD` or the index only
/// undoes an edit, and so does not count as changing it.
fn restored(
    paths: &[String],
    source: Option<&str>,
    command: &ShellCommand,
    fs: &dyn FileSystem,
) -> Vec<NamedFile> {
    let takes_side = ["--ours", "--theirs"].iter().any(|flag| command.invocation.has_flag(flag));
    let is_undoing = source.is_none_or(|source| source == "HEAD") && !takes_side;
    let effect = |file: &str| {
        let is_tree = path::is_glob(file)
            || file.ends_with(['/', '.'])
            || fs.is_folder(&path::join(&command.folder, file));
        if is_undoing && !is_tree { FileEffect::Mention } else { FileEffect::Restore }
    };
    paths.iter().map(|file| NamedFile::new(effect(file), file)).collect()
}

fn edits(invocation: &Invocation) -> bool {
    invocation.has_flag_in("edits-if")
        || (invocation.field("edits-unless").next().is_some()
            && !invocation.has_flag_in("edits-unless"))
}

/// The operands that are left after a pattern, a mode or a script.
fn file_operands(invocation: &Invocation) -> &[String] {
    let count = invocation.field("skips").next().and_then(|count| count.parse().ok());
    let mut operands = invocation.arguments();
    // BSD's `sed -i ''`
    if operands.first().is_some_and(String::is_empty) && invocation.has_flag("-i") {
        operands = &operands[1..];
    }
    let skipped = if invocation.has_flag_in("skips") { 0 } else { count.unwrap_or(0) };
    operands.get(skipped..).unwrap_or_default()
}

/// True if a word has an extension, as opposed to a branch, a version or a range of commits.
fn is_file_like(word: &str) -> bool {
    let name = path::file_name(word);
    !name.contains("..")
        && name
            .rsplit_once('.')
            .is_some_and(|(_, extension)| extension.starts_with(|c: char| c.is_alphabetic()))
}
