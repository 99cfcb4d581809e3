//! The plugin's files, and what `doctor` says of them.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::{History, RULE};
use crate::sandbox::{PITON, Sandbox, assert_has, assert_lacks};

fn plugins(sandbox: &Sandbox) -> Vec<PathBuf> {
    let folders = fs::read_dir(sandbox.home.join(".claude/skills")).into_iter().flatten();
    let folders = folders.map(|entry| entry.unwrap().path());
    folders.filter(|folder| folder.join("hooks/register.ts").exists()).collect()
}

#[test]
fn a_projects_plugin_is_off_elsewhere_and_goes_with_uninstall() {
    let sandbox = Sandbox::new();
    let settings = "{\n  \"enabledPlugins\": { \"mine@market\": true }\n}\n";
    sandbox.write(".claude/settings.local.json", settings);
    sandbox.ok(&["init"]);
    assert!(plugins(&sandbox).is_empty());
    sandbox.ok(&["init", "--compact"]);
    let [plugin] = &plugins(&sandbox)[..] else { panic!() };
    let manifest = fs::read_to_string(plugin.join(".claude-plugin/plugin.json")).unwrap();
    assert_has(&manifest, &["\"defaultEnabled\": false"]);
    let key = format!("\"{}@skills-dir\": true", plugin.file_name().unwrap().display());
    assert_has(&sandbox.read(".claude/settings.local.json"), &[&key]);
    assert_has(&sandbox.ok(&["doctor"]), &["hands compactions to Piton"]);

    fs::remove_file(plugin.join("hooks/register.ts")).unwrap();
    assert_has(
        &String::from_utf8_lossy(&sandbox.run(&["doctor"]).stdout),
        &["is gone or was changed"],
    );
    sandbox.ok(&["init"]);
    assert_eq!(plugins(&sandbox).len(), 1);

    sandbox.ok(&["uninstall"]);
    assert_eq!(sandbox.read(".claude/settings.local.json"), settings);
    assert!(!plugin.exists());
}

#[test]
fn the_users_plugin_is_on_everywhere() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init", "--user", "--compact"]);
    let [plugin] = &plugins(&sandbox)[..] else { panic!() };
    let manifest = fs::read_to_string(plugin.join(".claude-plugin/plugin.json")).unwrap();
    assert_has(&manifest, &["\"defaultEnabled\": true"]);
    sandbox.ok(&["uninstall"]);
    assert!(plugin.exists());
    sandbox.ok(&["uninstall", "--user"]);
    assert!(!plugin.exists());
}

#[test]
fn a_name_in_a_repositorys_settings_leads_to_no_other_folder() {
    let sandbox = Sandbox::new();
    let settings = json!({"enabledPlugins": {"piton-compact-/../../elsewhere@skills-dir": true}});
    sandbox.write(".claude/settings.local.json", settings.to_string());
    sandbox.ok(&["init"]);
    assert!(!sandbox.home.join(".claude").exists());
}

#[test]
fn doctor_says_where_the_host_skips_the_plugin() {
    let sandbox = Sandbox::new();
    sandbox.ok(&["init", "--compact"]);
    let managed = sandbox.write("../managed/managed-settings.json", "{}");
    let mut doctor = sandbox.command(PITON);
    doctor.arg("doctor").env("CLAUDE_CODE_MANAGED_SETTINGS_PATH", managed.parent().unwrap());
    let report = doctor.output().unwrap();
    assert!(report.status.success(), "{report:?}");
    let report = String::from_utf8_lossy(&report.stdout);
    assert_has(&report, &["on a machine with managed settings", "the hooks give"]);
    assert_lacks(&report, &["hands compactions to Piton"]);

    let account = json!({"oauthAccount": {"organizationType": "claude_team"}});
    fs::write(sandbox.home.join(".claude.json"), account.to_string()).unwrap();
    assert_has(&sandbox.ok(&["doctor"]), &["on a Team or Enterprise plan"]);
}

#[test]
fn a_compaction_that_passed_the_plugin_by_is_reported_once() {
    let sandbox = Sandbox::new();
    let history = History::at_work(&sandbox);
    assert_eq!(history.session.start("compact").message, "");
    sandbox.ok(&["init", "--compact"]);
    let first = history.session.start("compact");
    assert_has(&first.context, &[RULE]);
    assert_has(&first.message, &["Claude Code compacted by itself"]);
    assert_eq!(history.session.start("compact").message, "");
    assert_has(&sandbox.ok(&["doctor"]), &["Claude Code compacted by itself"]);
}
