//! Changes one value in JSON text, and leaves every other byte as it is.

use std::fmt;
use std::ops::Range;

use serde::Deserializer;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// A path is the keys and list positions from the top. `None` when it leads nowhere.
pub fn replace(text: &str, path: &[&str], new: &str) -> Option<String> {
    Some(spliced(text, span_of(text, path)?, new))
}

/// Takes the key and one comma with it.
pub fn remove(text: &str, path: &[&str]) -> Option<String> {
    let (name, parents) = path.split_last()?;
    let parent = span_of(text, parents)?;
    let children = children(text, parent.clone())?;
    let at = children.iter().rposition(|(own, _)| own == name)?;
    let after_separator =
        |from: usize| text.len() - text[from..].trim_start_matches([',', ' ', '\t', '\r', '\n']).len();
    let end = children[at].1.end;
    let span = match at {
        _ if children.len() == 1 => parent.start + 1..parent.end - 1,
        0 => after_separator(parent.start + 1)..after_separator(end),
        _ => children[at - 1].1.end..end,
    };
    Some(spliced(text, span, ""))
}

pub fn is_empty(text: &str, path: &[&str]) -> bool {
    span_of(text, path).and_then(|span| children(text, span)).is_some_and(|children| children.is_empty())
}

fn spliced(text: &str, span: Range<usize>, new: &str) -> String {
    [&text[..span.start], new, &text[span.end..]].concat()
}

/// Of a key that is there twice the last counts, as it does for the client.
fn span_of(text: &str, path: &[&str]) -> Option<Range<usize>> {
    let whole = text.len() - text.trim_start().len()..text.trim_end().len();
    path.iter().try_fold(whole, |span, name| {
        Some(children(text, span)?.into_iter().rfind(|(own, _)| own == name)?.1)
    })
}

fn children(text: &str, parent: Range<usize>) -> Option<Vec<(String, Range<usize>)>> {
    let values = serde_json::Deserializer::from_str(text.get(parent)?).deserialize_any(Children).ok()?;
    // A raw value is a slice of the text, so its address tells its place.
    let span = |value: &str| {
        let start = value.as_ptr().addr() - text.as_ptr().addr();
        start..start + value.len()
    };
    Some(values.into_iter().map(|(name, value)| (name, span(value.get()))).collect())
}

struct Children;

impl<'a> Visitor<'a> for Children {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object or a list")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }

    fn visit_seq<S: SeqAccess<'a>>(self, mut list: S) -> Result<Self::Value, S::Error> {
        let values = std::iter::from_fn(|| list.next_element().transpose());
        values.enumerate().map(|(at, value)| Ok((at.to_string(), value?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_value_and_its_comma_go() {
        let text = " {\r\n\t\"a\": [1.50 , \"],\\\"é\"],\r\n\t\"b\\u0021\": { \"c\": 1e3 }\r\n}\r\n";
        let cases: [(&[&str], &str); 5] = [
            (&["a"], " {\r\n\t\"b\\u0021\": { \"c\": 1e3 }\r\n}\r\n"),
            (&["b!"], " {\r\n\t\"a\": [1.50 , \"],\\\"é\"]\r\n}\r\n"),
            (&["a", "0"], &text.replace("1.50 , ", "")),
            (&["a", "1"], &text.replace(" , \"],\\\"é\"", "")),
            (&["b!", "c"], &text.replace("{ \"c\": 1e3 }", "{}")),
        ];
        for (path, expected) in cases {
            assert_eq!(remove(text, path).as_deref(), Some(expected), "{path:?}");
        }
        assert_eq!(remove(text, &["a", "0", "x"]), None);
    }

    #[test]
    fn the_last_of_two_equal_keys_is_the_one_changed() {
        assert_eq!(replace(r#"{"a":1,"a":2}"#, &["a"], "3").unwrap(), r#"{"a":1,"a":3}"#);
    }
}
