//! Checks session ids. They become file names, so only a UUID is accepted.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, text};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SessionId(String);

impl SessionId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Returns the first digits, which are enough for a person to tell sessions apart.
    pub fn short(&self) -> &str {
        // A UUID of version 7, as Codex makes, starts with the time, and eight digits of that last a minute.
        &self.0[..if self.0.as_bytes()[14] == b'7' { 13 } else { 8 }]
    }
}

impl FromStr for SessionId {
    type Err = Error;

    fn from_str(id: &str) -> Result<Self, Error> {
        let is_hex = id.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit());
        if is_hex && id.split('-').map(str::len).eq([8, 4, 4, 4, 12]) {
            Ok(Self(id.to_ascii_lowercase()))
        } else {
            Err(Error::BadSessionId(text::shorten(id, 60)))
        }
    }
}

impl TryFrom<String> for SessionId {
    type Error = Error;

    fn try_from(id: String) -> Result<Self, Error> {
        id.parse()
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
