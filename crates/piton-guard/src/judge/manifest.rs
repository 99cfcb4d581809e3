//! The dependencies in a package manifest.
//!
//! An edit often shows only a few lines of one, so manifests are read line by line, not parsed.

use std::collections::BTreeSet;

use crate::path;

#[derive(Clone, Copy, PartialEq)]
enum ManifestFormat {
    Json,
    Toml,
    Yaml,
    Requirements,
    GoModule,
    /// A line that starts with one of these has the name in its first quotes, or after the start.
    Declarations(&'static [&'static str]),
}

/// Where a line stands, if the text shows it.
#[derive(Clone, Copy, PartialEq)]
enum ManifestSection {
    Unknown,
    Dependencies,
    Other,
}

/// Keys with a version for a value that are no dependency.
const OWN_KEYS: &[&str] = &[
    "edition", "node", "npm", "pnpm", "python", "python_version", "requires-python", "resolver",
    "rust-version", "sdk", "version", "vscode", "yarn", "target-version", "line-length",
];

fn format_of(file: &str) -> Option<ManifestFormat> {
    let name = path::file_name(file).to_lowercase();
    Some(match name.as_str() {
        "package.json" | "composer.json" | "deno.json" => ManifestFormat::Json,
        "cargo.toml" | "pyproject.toml" | "pipfile" | "pixi.toml" => ManifestFormat::Toml,
        "pubspec.yaml" | "environment.yml" | "environment.yaml" => ManifestFormat::Yaml,
        "go.mod" => ManifestFormat::GoModule,
        "gemfile" | "podfile" => ManifestFormat::Declarations(&["gem ", "pod "]),
        "pom.xml" => ManifestFormat::Declarations(&["<artifactId>", "<dependency>"]),
        "mix.exs" => ManifestFormat::Declarations(&["{:"]),
        "package.swift" => ManifestFormat::Declarations(&[".package("]),
        "build.gradle" | "build.gradle.kts" => ManifestFormat::Declarations(&[
            "implementation", "api ", "api(", "compileOnly", "runtimeOnly", "testImplementation",
            "androidTestImplementation", "kapt",
        ]),
        _ if name.ends_with("proj") || name == "directory.packages.props" => {
            ManifestFormat::Declarations(&["<PackageReference", "<PackageVersion"])
        }
        _ if (name.ends_with(".txt") || name.ends_with(".in"))
            && (name.contains("requirements") || file.contains("/requirements/")) =>
        {
            ManifestFormat::Requirements
        }
        _ => return None,
    })
}

pub(crate) fn is_manifest(file: &str) -> bool {
    format_of(file).is_some()
}

/// The names that `new` has and `old` lacks.
pub(super) fn added(file: &str, old: &str, new: &str) -> Vec<String> {
    let Some(format) = format_of(file) else { return Vec::new() };
    names(format, new).difference(&names(format, old)).cloned().collect()
}

fn names(format: ManifestFormat, text: &str) -> BTreeSet<String> {
    let text = text.trim_start_matches('\u{feff}');
    let lines = || text.lines().map(str::trim).filter(|line| !line.starts_with(['#', '/']));
    let names: Vec<&str> = match format {
        ManifestFormat::Json => in_json(text),
        ManifestFormat::Toml => in_toml(lines()),
        ManifestFormat::Yaml => in_yaml(text),
        ManifestFormat::Requirements => {
            lines().filter(|line| !line.starts_with('-')).map(requirement).collect()
        }
        ManifestFormat::GoModule => lines().filter_map(go_requirement).collect(),
        ManifestFormat::Declarations(starts) => {
            lines().filter_map(|line| declared(line, starts)).collect()
        }
    };
    names.into_iter().filter(|name| !name.is_empty()).map(str::to_lowercase).collect()
}

fn lists_dependencies(key: &str) -> bool {
    let key = key.to_lowercase();
    key.ends_with("dependencies")
        || ["require", "require-dev", "imports", "packages", "dev-packages", "dependency-groups"]
            .contains(&key.as_str())
}

fn is_entry(section: ManifestSection, key: &str, value: &str) -> bool {
    let version = value.trim_start_matches([' ', '"', '\'', '^', '~', '>', '<', '=', 'v']);
    let is_version = version.starts_with(|c: char| c.is_ascii_digit())
        && version.len() < value.trim_start().len();
    let has_source =
        ["latest", "*\"", "workspace:", "{ version", "{version", "{ workspace", "{ git", "{ path"]
            .iter()
            .any(|start| version.starts_with(start));
    !OWN_KEYS.contains(&key)
        && (section == ManifestSection::Dependencies
            || (section == ManifestSection::Unknown && (is_version || has_source)))
}

fn in_json(text: &str) -> Vec<&str> {
    let (mut names, mut sections) = (Vec::new(), Vec::new());
    let mut rest = text;
    while let Some(at) = rest.find(['"', '}']) {
        let Some((key, after)) = rest[at..].strip_prefix('"').and_then(|text| text.split_once('"'))
        else {
            sections.pop();
            rest = &rest[at + 1..];
            continue;
        };
        rest = after;
        match after.trim_start().strip_prefix(':').map(str::trim_start) {
            Some(value) if value.starts_with('{') => {
                sections.push(if lists_dependencies(key) {
                    ManifestSection::Dependencies
                } else {
                    ManifestSection::Other
                });
            }
            Some(value)
                if is_entry(
                    sections.last().copied().unwrap_or(ManifestSection::Unknown),
                    key,
                    value,
                ) =>
            {
                names.push(key)
            }
            _ => {}
        }
    }
    names
}

fn in_toml<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let (mut names, mut section, mut array) =
        (Vec::new(), ManifestSection::Unknown, ManifestSection::Unknown);
    for line in lines {
        if let Some(header) = line.strip_prefix('[') {
            let header = header.split(']').next().unwrap_or_default();
            let (parent, last) = header.rsplit_once('.').unwrap_or(("", header));
            if lists_dependencies(parent) {
                names.push(last);
            }
            let is_own = lists_dependencies(last) && !header.contains("setuptools");
            section = if is_own { ManifestSection::Dependencies } else { ManifestSection::Other };
            continue;
        }
        let mut items = line;
        if !line.starts_with(['"', '\''])
            && let Some((key, value)) = line.split_once('=')
        {
            let (key, value) = (key.trim(), value.trim());
            let is_list = section == ManifestSection::Dependencies || lists_dependencies(key);
            array = if is_list && value.starts_with('[') {
                ManifestSection::Dependencies
            } else {
                ManifestSection::Other
            };
            if !value.starts_with('[')
                && (is_entry(section, key, value)
                    || (section == ManifestSection::Unknown
                        && key.ends_with(".workspace")
                        && is_entry(section, key.trim_end_matches(".workspace"), "latest")))
            {
                names.extend(key.split('.').next());
            }
            items = value;
        }
        let is_item = |item: &&str| {
            array == ManifestSection::Dependencies
                || (array == ManifestSection::Unknown && item.contains(['=', '>', '<']))
        };
        let quote = if items.contains('"') { '"' } else { '\'' };
        names.extend(items.split(quote).skip(1).step_by(2).filter(is_item).map(requirement));
    }
    names
}

fn in_yaml(text: &str) -> Vec<&str> {
    let (mut names, mut section) = (Vec::new(), ManifestSection::Unknown);
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'))
    {
        let (key, value) = line.trim().split_once(':').unwrap_or((line, ""));
        if !line.starts_with([' ', '-']) {
            section = if lists_dependencies(key) {
                ManifestSection::Dependencies
            } else {
                ManifestSection::Other
            };
        } else if let Some(item) = line.trim().strip_prefix("- ") {
            if section == ManifestSection::Dependencies || item.contains('=') {
                names.push(requirement(item));
            }
        } else if !line.starts_with("   ") && is_entry(section, key, value) {
            names.push(key);
        }
    }
    names
}

/// The name in `httpx[http2]>=0.27`.
fn requirement(line: &str) -> &str {
    line.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next().unwrap_or_default()
}

fn go_requirement(line: &str) -> Option<&str> {
    let (module, version) = line.strip_prefix("require ").unwrap_or(line).split_once(' ')?;
    let is_direct = version.starts_with('v') && !version.ends_with("// indirect");
    if module.contains('.') && is_direct { Some(module) } else { None }
}

fn declared<'a>(line: &'a str, starts: &[&str]) -> Option<&'a str> {
    let rest = starts.iter().find_map(|start| line.strip_prefix(start))?;
    let name = match rest.split_once("<artifactId>") {
        Some((_, name)) => name,
        None if line.starts_with("{:") => rest,
        None => rest.split(['"', '\'']).nth(1).unwrap_or(rest),
    };
    let name = name.split(['<', ',']).next()?;
    // `group:artifact:version`
    Some(if name.matches(':').count() == 2 { name.rsplit_once(':')?.0 } else { name })
}
