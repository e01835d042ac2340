//! Reads a settings file into named values with their lines. A fault costs only the table that it is in.

use std::ops::Range;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml::de::{DeTable, DeValue};
use toml::{Spanned, Value};

/// A setting, or text that is no TOML with the name of the table that it stands under.
pub(super) enum Line {
    Setting { name: String, value: Value },
    Broken { table: String, cause: String },
}

/// Parses a settings file into lines, each with its number.
pub(super) fn parse(text: &str) -> Vec<(usize, Line)> {
    let mut lines = Vec::new();
    let Err(error) = parse_part(text, 0..text.len(), &mut lines) else { return lines };

    let line_starts = text.match_indices('\n').map(|(at, _)| at + 1);
    let headers = line_starts.filter(|&at| text[at..].trim_start_matches([' ', '\t']).starts_with('['));
    let starts: Vec<usize> = [0].into_iter().chain(headers).collect();
    let parts = starts.iter().zip(starts.iter().skip(1).copied().chain([text.len()]));
    let mut errors: Vec<_> =
        parts.filter_map(|(&start, end)| parse_part(text, start..end, &mut lines).err()).collect();
    // A table that is there twice is at fault in neither place by itself.
    errors.extend(errors.is_empty().then_some(error));
    for (at, cause) in errors {
        let start = starts[starts.partition_point(|&start| start <= at) - 1];
        let header = text[start..].trim_start().strip_prefix('[').unwrap_or_default();
        let table = header.split([']', '.', '\n']).next().unwrap_or_default().to_owned();
        lines.push((line_at(text, at), Line::Broken { table, cause }));
    }
    lines
}

/// Parses one range of the text, or fails with the offset and the cause.
fn parse_part(text: &str, part: Range<usize>, lines: &mut Vec<(usize, Line)>) -> Result<(), (usize, String)> {
    let (start, part) = (part.start, &text[part]);
    let table = DeTable::parse(part).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start).min(part.trim_end().len().saturating_sub(1));
        (start + at, error.message().trim().to_owned())
    })?;
    flatten("", table.into_inner(), &mut |at, line| lines.push((line_at(text, start + at), line)));
    Ok(())
}

fn flatten(prefix: &str, table: DeTable, visit: &mut impl FnMut(usize, Line)) {
    for (key, value) in table {
        let name = format!("{prefix}{}", key.get_ref());
        let span = value.span();
        match value.into_inner() {
            DeValue::Table(inner) => flatten(&format!("{name}."), inner, visit),
            value => {
                let line = match Value::deserialize(Spanned::new(span, value).into_deserializer()) {
                    Ok(value) => Line::Setting { name, value },
                    Err(error) => Line::Broken {
                        table: prefix.trim_end_matches('.').to_owned(),
                        cause: error.message().to_owned(),
                    },
                };
                visit(key.span().start, line);
            }
        }
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count() + 1
}
