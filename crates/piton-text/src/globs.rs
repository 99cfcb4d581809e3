//! Path patterns, read as generously as the tools that write them.
//!
//! Patterns are interpreted, not compiled: a hook matches each one once and exits.

use fast_glob::glob_match;

/// The paths that a set of rules applies to. Empty means that it is not tied to paths.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Globs(Vec<String>);

/// Patterns made ready for matching many paths.
pub struct Matcher(Vec<Glob>);

struct Glob {
    excludes: bool,
    glob: String,
    /// How many bytes at its start are plain text, which rules out most paths at once.
    literal_start: usize,
}

impl Globs {
    /// Reads patterns separated by commas or line breaks. Commas inside braces belong to a pattern.
    pub fn parse(list: &str) -> Self {
        let mut depth = 0_u32;
        let separates = |character: char| {
            match character {
                '{' => depth += 1,
                '}' => depth = depth.saturating_sub(1),
                '\n' => depth = 0,
                _ => {}
            }
            depth == 0 && matches!(character, ',' | '\n')
        };
        let quoting = |c: char| c.is_whitespace() || "\"'`“”‘’".contains(c);
        let patterns = list.split(separates).map(|pattern| pattern.trim_matches(quoting));
        Self(patterns.filter(|pattern| !pattern.is_empty()).map(str::to_owned).collect())
    }

    /// The patterns as written.
    pub fn patterns(&self) -> &[String] {
        &self.0
    }

    /// Whether there are no patterns.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether every path matches.
    pub fn match_everything(&self) -> bool {
        self.0.iter().any(|pattern| matches!(pattern.as_str(), "*" | "**" | "**/*"))
            && !self.0.iter().any(|pattern| pattern.starts_with('!'))
    }

    /// Prepares the patterns.
    pub fn matcher(&self) -> Matcher {
        let prepare = |written: &String| {
            let glob = tidy(written.trim_start_matches('!'));
            let literal_start = glob.find(['*', '?', '[', '{', '\\']).unwrap_or(glob.len());
            Glob { excludes: written.starts_with('!'), glob, literal_start }
        };
        Matcher(self.0.iter().map(prepare).collect())
    }

    /// A message about the first invalid pattern, if there is one. Such a pattern matches nothing.
    pub fn fault(&self) -> Option<String> {
        self.0.iter().find_map(|pattern| {
            let error = fast_glob::validate(tidy(pattern)).err()?;
            Some(format!("the pattern {pattern} is not valid ({error})"))
        })
    }
}

impl Matcher {
    /// Matches a relative, `/`-separated path. As in `.gitignore`, a pattern without a slash
    /// matches at any depth, a folder covers what is in it, and a later `!pattern` excludes.
    pub fn matches(&self, path: &str) -> bool {
        let only_excludes = self.0.iter().all(|pattern| pattern.excludes);
        self.0
            .iter()
            .rfind(|pattern| pattern.covers(path))
            .map_or(only_excludes, |last| !last.excludes)
    }
}

impl Glob {
    fn covers(&self, path: &str) -> bool {
        let Self { glob, literal_start, .. } = self;
        let matches = |glob: &str| {
            glob_match(glob, path)
                || path.match_indices('/').any(|(at, _)| glob_match(glob, &path[..at]))
        };
        // `app/[id]/page.tsx` is more often a route folder than a character class.
        let escaped = || glob.replace('[', "\\[").replace(']', "\\]");
        path.starts_with(&glob[..*literal_start])
            && path
                .contains(glob.rsplit(['*', '?', ']', '}', '\\', '/']).next().unwrap_or_default())
            && (matches(glob) || (glob.contains('[') && matches(&escaped())))
    }
}

fn tidy(pattern: &str) -> String {
    let mut pattern =
        if pattern.contains(',') { pattern.replace(", ", ",") } else { pattern.to_owned() };
    if !pattern.contains('/') {
        pattern = pattern.replace("\\\\", "/").replace('\\', "/");
    }
    // An editor variable such as `${input:file}` can be any name.
    while let Some(start) = pattern.find("${")
        && let Some(length) = pattern[start..].find('}')
    {
        pattern.replace_range(start..=start + length, "*");
    }
    let pattern = pattern.trim_end_matches('/');
    match pattern.strip_prefix("./").or_else(|| pattern.strip_prefix('/')) {
        Some(anchored) => anchored.to_owned(),
        None if pattern.contains('/') || pattern == "**" => pattern.to_owned(),
        None => format!("**/{pattern}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_their_authors_mean() {
        for (patterns, inside, outside) in [
            ("**/*.rs", "main.rs", "main.rsx"),
            ("*.rs", "src/deep/main.rs", "src/main.ts"),
            ("src/api", "src/api/v1/a.ts", "src/apiary/a.ts"),
            ("./web/", "web/a.ts", "lib/web/a.ts"),
            ("{src,lib}/**/*.{ts, tsx}, docs/*.md", "lib/a/b.tsx", "test/b.tsx"),
            ("src/**, !src/gen/**", "src/a.ts", "src/gen/a.ts"),
            ("!vendor/**", "src/a.ts", "vendor/a.ts"),
            ("app/[id]/**", "app/[id]/page.tsx", "app/new/page.tsx"),
            (r"src\**\*.cs", "src/a/b.cs", "a/b.cs"),
            ("src/${input:file}", "src/a.cs", "a.cs"),
            ("**/*.yml", ".github/workflows/ci.yml", "ci.yaml"),
        ] {
            let globs = Globs::parse(patterns).matcher();
            assert!(globs.matches(inside), "{patterns} misses {inside}");
            assert!(!globs.matches(outside), "{patterns} matches {outside}");
        }
    }

    #[test]
    fn a_broken_pattern_is_named() {
        assert!(Globs::parse("src/*.{ts").fault().unwrap().contains("src/*.{ts"));
    }
}
