//! The core's behaviour, through the functions that the binary calls.
#![allow(clippy::unwrap_used)]

mod briefs;
mod documents;
mod guarantees;
mod guard;
mod parts;
mod phrase_lists;
mod prompts;
mod revisions;
mod rule_files;
mod sure_rules;
mod tasks;
mod voices;

use piton_core::brief::{BriefItem, Group, GroupSource, Material, PromptText};
use piton_core::checks::CheckOrigin;
use piton_core::prompt::{self, Statement};
use piton_core::task::{Step, Task};
use piton_core::{Id, Masked, rulefile};

fn statements(text: &str) -> Vec<Statement> {
    prompt::statements(&Masked::new(text), Id::of_prompt("", text))
}

/// A session with no task, so that every prompt is among what was said.
fn said<T: AsRef<str>>(prompts: &[T]) -> Material {
    let entries = prompts.iter().map(AsRef::as_ref).flat_map(|text| {
        let prompt = Some(Id::of_prompt("", text));
        statements(text).into_iter().map(move |statement| BriefItem {
            item: statement.item,
            prompt,
            check_origin: CheckOrigin::Prompt,
            limits: None,
        })
    });
    let groups = vec![Group { source: GroupSource::Chat, entries: entries.collect() }];
    Material { groups, ..Material::default() }
}

/// A session that is still working on its last prompt.
fn working_on<T: AsRef<str>>(prompts: &[T]) -> Material {
    let last = prompts.last().unwrap().as_ref();
    let text = Masked::new(last).as_str().to_owned();
    let prompt = PromptText { reference: Id::of_prompt("", last), text };
    Material {
        task: Task { steps: vec![Step::Prompt { prompt, is_queued: false }], ..Task::default() },
        ..said(prompts)
    }
}

fn file(name: &str, paths: &[&str], text: &str) -> Group {
    let items = rulefile::parse(&Masked::new(text)).items;
    Group {
        source: GroupSource::File {
            name: name.into(),
            paths: paths.iter().map(|&path| path.into()).collect(),
        },
        entries: items
            .into_iter()
            .map(|item| BriefItem {
                item,
                prompt: None,
                check_origin: CheckOrigin::File,
                limits: None,
            })
            .collect(),
    }
}
