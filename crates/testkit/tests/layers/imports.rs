//! Finds which modules of a crate use which, by reading the paths in its source.
//!
//! Test code is left out. A re-exported item belongs to the module that defines it. A `*` counts as a
//! use of the module before it. Method calls have no path, so they are not seen.

use std::collections::BTreeMap;
use std::path::Path;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

/// The segments of a path. The name of a module starts with `crate`.
pub type Segments = Vec<String>;

/// One use of another module.
pub struct Import {
    pub from: Segments,
    pub to: Segments,
    /// The path as the source has it.
    pub path: String,
}

#[derive(Default)]
struct Module {
    /// The path behind each name that a `use` brings in.
    aliases: BTreeMap<String, Segments>,
    /// The paths in its code and in its private `use` items.
    paths: Vec<Segments>,
}

#[derive(Default)]
struct Crate(BTreeMap<Segments, Module>);

/// Lists the imports between the modules of the crate whose `lib.rs` or `main.rs` is `root`.
pub fn imports(root: &Path) -> Vec<Import> {
    let mut source = Crate::default();
    source.scan(&["crate".to_owned()], root.parent().unwrap(), tokens_of(root));
    let mut imports = Vec::new();
    for (from, module) in &source.0 {
        for path in &module.paths {
            let to = source.resolve(from, path).filter(|to| to != from);
            imports.extend(to.map(|to| Import { from: from.clone(), to, path: path.join("::") }));
        }
    }
    imports
}

impl Crate {
    /// Records the paths in these tokens of a module. The files of its children are in `folder`.
    fn scan(&mut self, name: &[String], folder: &Path, tokens: TokenStream) {
        self.0.entry(name.to_vec()).or_default();
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let (before, rest) = tokens.split_at(at);
            let module = self.0.get_mut(name).unwrap();
            at += match token {
                _ if is_test_attribute(rest) => item_length(rest),
                TokenTree::Group(group) => {
                    self.scan(name, folder, group.stream());
                    1
                }
                TokenTree::Ident(word) if word == "mod" => {
                    let child = rest[1].to_string();
                    let folder = folder.join(&child);
                    let body = match &rest[2] {
                        TokenTree::Group(body) => body.stream(),
                        _ if folder.join("mod.rs").exists() => tokens_of(&folder.join("mod.rs")),
                        _ => tokens_of(&folder.with_extension("rs")),
                    };
                    self.scan(&[name, &[child]].concat(), &folder, body);
                    3
                }
                TokenTree::Ident(word) if word == "use" && !is_punct(rest.get(1), '<') => {
                    let is_reexport = before.iter().rev().take(2).any(|token| token.to_string() == "pub");
                    let length = rest.iter().position(|token| is_punct(Some(token), ';')).unwrap();
                    for (alias, path) in use_tree(&[], &rest[1..length]) {
                        module.paths.extend((!is_reexport || alias == "*").then(|| path.clone()));
                        module.aliases.insert(alias, path);
                    }
                    length
                }
                TokenTree::Ident(word) if word == "pub" && is_parenthesis(rest.get(1)) => 2,
                TokenTree::Ident(word) => {
                    let path = leading_path(rest);
                    let is_call = is_parenthesis(rest.get(1)) && !is_punct(before.last(), '.');
                    let is_item =
                        path.len() > 1 || is_call || word.to_string().starts_with(char::is_uppercase);
                    let length = 3 * path.len() - 2;
                    module.paths.extend(is_item.then_some(path));
                    length
                }
                _ => 1,
            };
        }
    }

    /// Finds the module that defines what `path` names, or `None` if another crate does.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<Segments> {
        let Some((first, rest)) = path.split_first() else { return Some(from.to_vec()) };
        let child = [from, &path[..1]].concat();
        // `use name::name` and `use name` must not be followed for ever.
        let alias = self.0[from].aliases.get(first).filter(|alias| alias[0] != *first);
        match (first.as_str(), alias) {
            ("crate", _) => self.resolve(&from[..1], rest),
            ("super", _) => self.resolve(&from[..from.len() - 1], rest),
            ("self", _) => self.resolve(from, rest),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest),
            (_, Some(alias)) if self.is_local(from, alias) => self.resolve(from, &[alias, rest].concat()),
            (_, Some(_)) => None,
            (_, None) => Some(from.to_vec()),
        }
    }

    fn is_local(&self, from: &[String], path: &[String]) -> bool {
        ["crate", "super", "self"].contains(&path[0].as_str())
            || self.0.contains_key(&[from, &path[..1]].concat())
    }
}

fn tokens_of(file: &Path) -> TokenStream {
    let text = std::fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    text.parse().unwrap_or_else(|error| panic!("{}: {error}", file.display()))
}

/// Lists each name that a `use` tree brings in, with its whole path.
fn use_tree(prefix: &[String], tokens: &[TokenTree]) -> Vec<(String, Segments)> {
    let branch = |tokens: &[TokenTree]| {
        let mut path = [prefix, &leading_path(tokens)].concat();
        path.pop_if(|last| last == "self");
        match tokens.last() {
            None => Vec::new(),
            Some(TokenTree::Group(group)) => use_tree(&path, &Vec::from_iter(group.stream())),
            Some(last) if last.to_string() == "self" => vec![(path[path.len() - 1].clone(), path)],
            Some(last) => vec![(last.to_string(), path)],
        }
    };
    tokens.split(|token| is_punct(Some(token), ',')).flat_map(branch).collect()
}

/// Reads `a::b::c` from the start of the tokens.
fn leading_path(tokens: &[TokenTree]) -> Segments {
    match tokens {
        [TokenTree::Ident(word), TokenTree::Punct(colon), _, rest @ ..]
            if colon.as_char() == ':' && colon.spacing() == Spacing::Joint =>
        {
            [vec![word.to_string()], leading_path(rest)].concat()
        }
        [TokenTree::Ident(word), ..] => vec![word.to_string()],
        _ => Vec::new(),
    }
}

fn is_test_attribute(tokens: &[TokenTree]) -> bool {
    let text = |token: &TokenTree| token.to_string().replace(' ', "");
    is_punct(tokens.first(), '#') && tokens.get(1).is_some_and(|token| text(token) == "[cfg(test)]")
}

/// Counts the tokens of the first item, which ends with `;` or a block.
fn item_length(tokens: &[TokenTree]) -> usize {
    let is_end = |token: &TokenTree| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        _ => is_punct(Some(token), ';'),
    };
    tokens.iter().position(is_end).map_or(tokens.len(), |end| end + 1)
}

fn is_punct(token: Option<&TokenTree>, sign: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == sign)
}

fn is_parenthesis(token: Option<&TokenTree>) -> bool {
    matches!(token, Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis)
}
