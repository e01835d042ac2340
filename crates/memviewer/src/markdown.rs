//! Parses Markdown into a tree of a few harmless elements, from which the page builds its nodes.
//!
//! No markup is ever sent. HTML stays text, an image becomes its description, and only a web or mail address
//! becomes a link.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::Serialize;

/// Elements below this depth give their text to their parent, so that no text can exhaust a stack.
const MAX_DEPTH: usize = 24;
const LINK_SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub(crate) enum Node {
    Text(String),
    Element(Element),
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct Element {
    tag: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    href: Option<String>,
    /// The first number of a numbered list.
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<u64>,
    children: Vec<Node>,
}

pub(crate) fn parse(text: &str) -> Vec<Node> {
    let (mut parents, mut current) = (Vec::new(), Element::default());
    let mut too_deep = 0;
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
        match event {
            Event::Start(Tag::Emphasis | Tag::Strong) | Event::End(TagEnd::Emphasis | TagEnd::Strong)
                if is_part_of_a_name(&text[span.clone()]) =>
            {
                let is_strong = matches!(event, Event::Start(Tag::Strong) | Event::End(TagEnd::Strong));
                current.add_text(&text[span][..if is_strong { 2 } else { 1 }]);
            }
            Event::Start(_) if parents.len() == MAX_DEPTH => too_deep += 1,
            Event::End(_) if too_deep > 0 => too_deep -= 1,
            Event::Start(tag) => {
                let element = Element::of(&tag, &current);
                parents.push(std::mem::replace(&mut current, element));
            }
            Event::End(_) => {
                let finished = std::mem::replace(&mut current, parents.pop().unwrap_or_default());
                current.children.push(Node::Element(finished));
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => current.add_text(&text),
            Event::SoftBreak | Event::HardBreak => current.add_text("\n"),
            Event::Code(code) => current.add_leaf("code", vec![Node::Text(code.into_string())]),
            Event::Rule => current.add_leaf("hr", Vec::new()),
            // The rest needs options that are off.
            _ => {}
        }
    }
    current.children
}

/// Tells whether what Markdown takes for emphasis is more likely code, as in `__init__.py` or `a/**/b and c/**/d`.
fn is_part_of_a_name(emphasis: &str) -> bool {
    emphasis.starts_with('_') || emphasis.trim_end_matches('*').ends_with('/')
}

impl Element {
    fn of(tag: &Tag, parent: &Self) -> Self {
        let named = |tag| Self { tag, ..Self::default() };
        match tag {
            Tag::Link { dest_url, .. } if LINK_SCHEMES.iter().any(|scheme| dest_url.starts_with(scheme)) => {
                Self { href: Some(dest_url.to_string()), ..named("a") }
            }
            Tag::List(Some(start)) => Self { start: Some(*start), ..named("ol") },
            _ => named(match tag {
                Tag::Paragraph | Tag::HtmlBlock => "p",
                // The page's own headings come above these.
                Tag::Heading { .. } => "h4",
                Tag::BlockQuote(_) => "blockquote",
                Tag::CodeBlock(_) => "pre",
                Tag::List(_) => "ul",
                Tag::Item => "li",
                Tag::Table(_) => "table",
                Tag::TableHead => "thead",
                Tag::TableRow => "tr",
                Tag::TableCell if parent.tag == "thead" => "th",
                Tag::TableCell => "td",
                Tag::Emphasis => "em",
                Tag::Strong => "strong",
                Tag::Strikethrough => "s",
                // A link to a file, or an image.
                Tag::Link { .. } | Tag::Image { .. } => "cite",
                _ => "span",
            }),
        }
    }

    fn add_text(&mut self, text: &str) {
        match self.children.last_mut() {
            Some(Node::Text(last)) => last.push_str(text),
            _ => self.children.push(Node::Text(text.to_owned())),
        }
    }

    fn add_leaf(&mut self, tag: &'static str, children: Vec<Node>) {
        self.children.push(Node::Element(Self { tag, children, ..Self::default() }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Writes each element as `tag(children)`.
    fn outline(nodes: &[Node]) -> String {
        let one = |node: &Node| match node {
            Node::Text(text) => text.clone(),
            Node::Element(Element { tag, href, start, children }) => {
                let attribute = href.clone().or(start.map(|start| start.to_string()));
                format!(
                    "{tag}{}({})",
                    attribute.map(|value| format!("={value}")).unwrap_or_default(),
                    outline(children)
                )
            }
        };
        nodes.iter().map(one).collect()
    }

    #[test]
    fn blocks_and_emphasis_become_elements() {
        for (text, tree) in [
            ("# A\n**b** `c`\nd", "h4(A)p(strong(b) code(c)\nd)"),
            ("3. a\n   - b", "ol=3(li(aul(li(b))))"),
            ("```sh\n<a> *b*\n```", "pre(<a> *b*\n)"),
            ("|a|\n|-|\n|b|", "table(thead(th(a))tr(td(b)))"),
            ("[a](https://example.com/b)", "p(a=https://example.com/b(a))"),
        ] {
            assert_eq!(outline(&parse(text)), tree);
        }
    }

    #[test]
    fn html_images_and_other_links_stay_text() {
        for (text, tree) in [
            ("<script>run()</script>", "p(<script>run()</script>)"),
            ("Vec<T> <img src=x onerror=run()>", "p(Vec<T> <img src=x onerror=run()>)"),
            ("![a](https://example.com/b.png)", "p(cite(a))"),
            (
                "[a](javascript:run()) [b](JAVA&#x53;CRIPT:run()) <data:text/html,c>",
                "p(cite(a) cite(b) cite(data:text/html,c))",
            ),
            ("[a](topic.md) [b](//example.com) [c](/api/memory)", "p(cite(a) cite(b) cite(c))"),
        ] {
            assert_eq!(outline(&parse(text)), tree);
        }
    }

    #[test]
    fn names_and_globs_keep_their_marks() {
        for text in [
            "Keep __init__.py and _private_ as they are",
            "Lint src/**/*.ts and lib/**/*.js",
            "a/*/b or c/*/d",
        ] {
            assert_eq!(outline(&parse(text)), format!("p({text})"));
        }
        assert_eq!(outline(&parse("**/remember** *it*")), "p(strong(/remember) em(it))");
    }

    #[test]
    fn deep_nesting_is_flattened_and_keeps_its_text() {
        let tree = outline(&parse(&format!("{} deep\n\nafter", ">".repeat(50_000))));
        assert_eq!(tree, format!("{}deep{}p(after)", "blockquote(".repeat(MAX_DEPTH), ")".repeat(MAX_DEPTH)));
    }
}
