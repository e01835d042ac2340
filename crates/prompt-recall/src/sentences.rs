//! Splits Markdown into the sentences that a note can be made of.

use std::ops::Range;

use memcore::text;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// A longer code block is a listing, where a shorter one may be the command that answers.
const MAX_CODE_LINES: usize = 2;
const MAX_CODE_BYTES: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Block {
    Heading,
    Paragraph,
    ListItem,
    Code,
    /// One line of a table or a listing.
    Row,
}

#[derive(Debug)]
pub struct Sentence {
    pub text: String,
    pub block: Block,
    pub starts_block: bool,
}

pub fn of(markdown: &str) -> Vec<Sentence> {
    let mut sentences = Vec::new();
    let (mut block, mut span) = (Block::Paragraph, None::<Range<usize>>);
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        let next = match event {
            Event::Start(Tag::Paragraph) if block == Block::ListItem && span.is_none() => block,
            Event::Start(Tag::Heading { .. }) => Block::Heading,
            Event::Start(Tag::Item) => Block::ListItem,
            Event::Start(Tag::CodeBlock(_)) => Block::Code,
            Event::Start(Tag::Table(_)) => Block::Row,
            Event::Start(Tag::Paragraph | Tag::List(_) | Tag::BlockQuote(_) | Tag::HtmlBlock)
            | Event::Rule => Block::Paragraph,
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::CodeBlock)
            | Event::End(TagEnd::Table | TagEnd::HtmlBlock) => Block::Paragraph,
            Event::End(_) => continue,
            _ => {
                span = Some(span.map_or(range.clone(), |span| span.start..span.end.max(range.end)));
                continue;
            }
        };
        if let Some(source) = span.take().and_then(|span| markdown.get(span)) {
            add_block(&mut sentences, block, source);
        }
        block = next;
    }
    sentences
}

fn add_block(sentences: &mut Vec<Sentence>, block: Block, source: &str) {
    let whole = |text, block| Sentence { text, block, starts_block: true };
    let line = text::one_line(source);
    match block {
        Block::Code if source.lines().count() <= MAX_CODE_LINES && line.len() <= MAX_CODE_BYTES => {
            sentences.push(whole(format!("`{}`", text::one_line(&source.trim().replace('\n', "; "))), block));
        }
        Block::Code | Block::Row => {
            let rows = source.lines().filter(|row| row.contains(char::is_alphanumeric));
            sentences.extend(rows.map(|row| whole(text::one_line(row), Block::Row)));
        }
        Block::Heading => sentences.push(whole(without_bold(&line), block)),
        Block::Paragraph | Block::ListItem => {
            let first = sentences.len();
            for piece in text::sentences(&without_bold(&line)) {
                match sentences[first..].last_mut() {
                    Some(last) if is_unfinished(&last.text) => last.text += piece,
                    last => {
                        let starts_block = last.is_none();
                        sentences.push(Sentence { text: piece.into(), block, starts_block });
                    }
                }
            }
        }
    }
}

/// Tells whether the last full stop is inside code or brackets, or ends an abbreviation or a number.
fn is_unfinished(sentence: &str) -> bool {
    let last_word = sentence.split_whitespace().next_back().unwrap_or_default().trim_start_matches('(');
    sentence.matches('`').count() % 2 == 1
        || sentence.rfind('(') > sentence.rfind(')')
        || ["e.g.", "i.e.", "vs.", "Dr.", "Mr.", "Mrs."].contains(&last_word)
        || !sentence.contains(char::is_alphabetic)
}

/// Drops the marks for bold text. In code they are part of a glob.
fn without_bold(line: &str) -> String {
    let plain = |(at, part): (usize, &str)| if at % 2 == 0 { part.replace("**", "") } else { part.into() };
    line.split('`').enumerate().map(plain).collect::<Vec<_>>().join("`")
}

#[cfg(test)]
mod tests {
    fn texts(markdown: &str) -> Vec<String> {
        super::of(markdown).iter().map(|sentence| sentence.text.trim_end().to_owned()).collect()
    }

    #[test]
    fn a_sentence_does_not_end_in_code_brackets_an_abbreviation_or_a_wrapped_line() {
        let text = "Run `a. b` first (it is slow. Wait), e.g. at\r\nnight. **Then** stop. 好。再见";
        assert_eq!(
            texts(text),
            ["Run `a. b` first (it is slow. Wait), e.g. at night.", "Then stop.", "好。", "再见"]
        );
    }

    #[test]
    fn marks_go_but_a_glob_stays_and_a_listing_is_split_into_rows() {
        let text = "## Fix\n\n1. Ignore `**/tmp`\n   - and Vec<T>\n\n```sh\nmake\n```\n\n```\na\nb\nc\n```\n\n|a|\n|-|\n|b|";
        assert_eq!(
            texts(text),
            ["Fix", "Ignore `**/tmp`", "and Vec<T>", "`make`", "a", "b", "c", "|a|", "|b|"]
        );
    }
}
