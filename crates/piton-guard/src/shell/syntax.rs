//! Walks tree-sitter's syntax tree. Each statement takes its standard input and gives its standard
//! output, where the script shows them.

use std::ops::ControlFlow;

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};

use super::{BYTES_PER_ROUND, RedirectMode, ShellReader};
use crate::path::{self, UNKNOWN};

/// The parser reports progress every hundred steps or so. This many take about 0.1 s.
const MAX_PROGRESS_REPORTS: usize = 1500;

pub(super) fn parse(source: &[u8], language: &Language) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(language).ok()?;
    let mut reports = 0;
    let mut limit = |state: &ParseState| {
        // Recovering from an error is far slower than parsing.
        reports += if state.has_error() { 20 } else { 1 };
        if reports < MAX_PROGRESS_REPORTS {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    parser.parse_with_options(
        &mut |offset, _| source.get(offset..).unwrap_or_default(),
        None,
        Some(ParseOptions::new().progress_callback(&mut limit)),
    )
}

/// A node with the text that it was parsed from.
#[derive(Clone, Copy)]
pub(super) struct Syntax<'a> {
    pub(super) node: Node<'a>,
    pub(super) source: &'a str,
}

impl<'a> Syntax<'a> {
    pub(super) fn kind(self) -> &'a str {
        self.node.kind()
    }

    pub(super) fn text(self) -> &'a str {
        self.source.get(self.node.byte_range()).unwrap_or_default()
    }

    pub(super) fn children(self) -> Vec<Self> {
        self.node.named_children(&mut self.node.walk()).map(|node| Self { node, ..self }).collect()
    }

    fn fields(self, name: &str) -> Vec<Self> {
        let mut cursor = self.node.walk();
        self.node
            .children_by_field_name(name, &mut cursor)
            .map(|node| Self { node, ..self })
            .collect()
    }

    fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| Self { node, ..self })
    }

    /// The statement that a redirection written after this one belongs to.
    fn last_statement(self) -> Self {
        let is_compound =
            |syntax: &Self| matches!(syntax.kind(), "list" | "pipeline" | "negated_command");
        let last = |syntax: &Self| if is_compound(syntax) { syntax.children().pop() } else { None };
        std::iter::successors(Some(self), last).last().unwrap_or(self)
    }
}

/// What a statement's redirections say.
#[derive(Default)]
struct Redirects<'a> {
    input: Option<String>,
    files: Vec<(RedirectMode, Syntax<'a>)>,
    arguments: Vec<String>,
    /// The grammar puts the rest of a heredoc's first line inside the heredoc.
    piped_to: Option<Syntax<'a>>,
    followed_by: Option<Syntax<'a>>,
}

impl ShellReader<'_> {
    pub(super) fn source(&mut self, source: &str, input: Option<&str>) -> Option<String> {
        self.expanded_bytes += source.len();
        self.scope.takes_backslashes = path::has_drive(self.root);
        let tree = parse(source.as_bytes(), &tree_sitter_bash::LANGUAGE.into());
        self.script.is_cut_short |= tree.is_none();
        self.script.is_unclear |= tree.as_ref().is_none_or(|tree| tree.root_node().has_error());
        self.statement(Syntax { node: tree.as_ref()?.root_node(), source }, input)
    }

    pub(super) fn statement(&mut self, syntax: Syntax<'_>, input: Option<&str>) -> Option<String> {
        self.nested(|reader| match syntax.kind() {
            "command" => reader.command(syntax, input),
            "redirected_statement" => reader.redirected(syntax, input),
            // `$(< file)`
            "file_redirect" => {
                let mut redirects = Redirects::default();
                reader.read_redirect(syntax, &mut redirects);
                reader.open(&redirects, None)
            }
            "pipeline" => reader.pipeline(syntax, input),
            "list" => reader.list(syntax, input),
            "for_statement" => reader.for_loop(syntax),
            "variable_assignment" => {
                let (name, value) = reader.assignment(syntax);
                reader.set(&name, value);
                None
            }
            "subshell"
            | "command_substitution"
            | "process_substitution"
            | "function_definition" => {
                reader.in_subshell(|reader| reader.sequence(syntax.children(), input))
            }
            _ => reader.sequence(syntax.children(), input),
        })
    }

    fn sequence(&mut self, statements: Vec<Syntax<'_>>, input: Option<&str>) -> Option<String> {
        let outputs = statements.into_iter().map(|statement| self.statement(statement, input));
        outputs.reduce(|all, next| Some(all? + &next?))?
    }

    /// `a && b && c` nests to the left, but is no deeper for that.
    fn list(&mut self, mut syntax: Syntax<'_>, input: Option<&str>) -> Option<String> {
        let mut statements = Vec::new();
        while syntax.kind() == "list" {
            let children = syntax.children();
            let (first, rest) = children.split_first()?;
            statements.extend(rest.iter().rev());
            syntax = *first;
        }
        statements.push(syntax);
        statements.reverse();
        self.sequence(statements, input)
    }

    fn pipeline(&mut self, syntax: Syntax<'_>, input: Option<&str>) -> Option<String> {
        let mut flowing = input.map(str::to_owned);
        for stage in syntax.children() {
            // The grammar reads `cd x && a > f | b` as if the pipe began at `cd`.
            flowing = if stage.kind() == "redirected_statement" {
                self.statement(stage, flowing.as_deref())
            } else {
                self.in_subshell(|reader| reader.statement(stage, flowing.as_deref()))
            };
        }
        flowing
    }

    fn for_loop(&mut self, syntax: Syntax<'_>) -> Option<String> {
        let (name, body) = (syntax.field("variable")?.text(), syntax.field("body")?);
        let mut values: Vec<String> =
            syntax.fields("value").into_iter().flat_map(|value| self.fields(value)).collect();
        if values.is_empty() {
            values.push(UNKNOWN.into());
        }
        for value in values {
            if !self.spend(BYTES_PER_ROUND + body.text().len()) {
                break;
            }
            self.set(name, value);
            self.statement(body, None);
        }
        None
    }

    fn assignment(&mut self, syntax: Syntax<'_>) -> (String, String) {
        let name = syntax.field("name").map_or("", Syntax::text);
        (name.to_owned(), syntax.field("value").map(|value| self.word(value)).unwrap_or_default())
    }

    fn command(&mut self, syntax: Syntax<'_>, input: Option<&str>) -> Option<String> {
        let (mut words, mut settings, mut redirects) =
            (Vec::new(), Vec::new(), Redirects::default());
        for child in syntax.children() {
            match child.kind() {
                "variable_assignment" => settings.push(self.assignment(child)),
                "file_redirect" | "herestring_redirect" => {
                    self.read_redirect(child, &mut redirects)
                }
                _ => words.extend(self.fields(child)),
            }
        }
        words.append(&mut redirects.arguments);
        let stray = self.stray_arguments.take_if(|(start, _)| *start == syntax.node.start_byte());
        words.extend(stray.into_iter().flat_map(|(_, arguments)| arguments));
        let output = self.run(words, settings, redirects.input.as_deref().or(input));
        self.open(&redirects, output)
    }

    fn redirected(&mut self, syntax: Syntax<'_>, input: Option<&str>) -> Option<String> {
        let mut redirects = Redirects::default();
        let body = syntax.field("body");
        for child in
            syntax.children().into_iter().filter(|child| child.kind().ends_with("_redirect"))
        {
            self.read_redirect(child, &mut redirects);
        }
        let output = body.and_then(|body| {
            if !redirects.arguments.is_empty() {
                let start = body.last_statement().node.start_byte();
                self.stray_arguments = Some((start, std::mem::take(&mut redirects.arguments)));
            }
            let mut statements = if body.kind() == "list" { body.children() } else { vec![body] };
            let last = statements.pop()?;
            self.sequence(statements, input);
            self.statement(last, redirects.input.as_deref().or(input))
        });
        let mut output = self.open(&redirects, output);
        if let Some(next) = redirects.piped_to {
            output = self.sequence(next.children(), output.as_deref());
        }
        redirects.followed_by.map_or(output, |next| self.statement(next, None))
    }

    fn read_redirect<'s>(&mut self, redirect: Syntax<'s>, redirects: &mut Redirects<'s>) {
        match redirect.kind() {
            "file_redirect" => {
                let mut words = redirect.fields("destination").into_iter();
                let operator =
                    redirect.text().trim_start_matches(|c: char| c.is_ascii_digit() || c == '&');
                let mode = match operator.as_bytes() {
                    [b'<', ..] => RedirectMode::Read,
                    [b'>', b'>', ..] => RedirectMode::Append,
                    _ => RedirectMode::Replace,
                };
                let copies_descriptor = operator.get(1..2) == Some("&");
                if let Some(file) = words.next()
                    && !copies_descriptor
                {
                    redirects.files.push((mode, file));
                }
                for word in words {
                    redirects.arguments.extend(self.fields(word));
                }
            }
            "herestring_redirect" => {
                redirects.input = redirect.children().pop().map(|text| self.word(text));
            }
            _ => {
                for argument in redirect.fields("argument") {
                    redirects.arguments.extend(self.fields(argument));
                }
                redirects.followed_by = redirect.field("right");
                for child in redirect.children() {
                    match child.kind() {
                        "file_redirect" => self.read_redirect(child, redirects),
                        "pipeline" if redirects.followed_by.is_none() => {
                            redirects.piped_to = Some(child)
                        }
                        "heredoc_body" => {
                            // Substitutions run, unless the delimiter is quoted and so none are
                            // parsed.
                            self.sequence(child.children(), None);
                            redirects.input = Some(child.text().to_owned());
                        }
                        _ => {}
                    }
                }
            }
        }
    }

    /// Records the files of a statement that has run. Returns the output that is not sent to one.
    fn open(&mut self, redirects: &Redirects<'_>, mut output: Option<String>) -> Option<String> {
        for &(mode, file) in &redirects.files {
            let path = self.word(file);
            let takes_output = mode != RedirectMode::Read && !path.starts_with("/dev/");
            self.redirect(&path, mode, if takes_output { output.take() } else { None });
        }
        output
    }
}
