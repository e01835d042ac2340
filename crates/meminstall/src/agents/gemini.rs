//! Keeps our MCP server in Gemini CLI's `settings.json`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::programs::{CONFIG_VARIABLE, Programs};
use crate::client::NAME;
use crate::json_file::{JsonFile, comments, input_of, member, member_or};
use crate::{Error, Result};

const SERVERS: &str = "mcpServers";
const COMMAND: &str = "claude-memory";

pub(super) fn programs(path: &Path) -> Result<Vec<PathBuf>> {
    Ok(Vec::from_iter(own_program(&JsonFile::read(path.to_owned())?.values()?[SERVERS][NAME])))
}

/// Adds the server. One that the user has written or changed is left alone, unless its program is gone.
pub(super) fn install(path: PathBuf, programs: &Programs) -> Result<()> {
    let file = JsonFile::read(path)?;
    let present = file.values()?[SERVERS][NAME].clone();
    let mut wanted =
        if present.is_null() { json!({"command": "", "args": ["mcp"]}) } else { present.clone() };
    if !present.is_null()
        && (own_program(&present).is_none() || !(present["env"].is_null() || present["env"].is_object()))
    {
        let cause = format!("{} has another MCP server named {NAME} and was left alone", file.path.display());
        return Err(Error::new(cause, "Rename that server first."));
    }
    if !is_ours(&present) && own_program(&present).is_some_and(|path| !path.has_root() || path.is_file()) {
        return Ok(());
    }
    wanted["command"] = programs.path(COMMAND).into();
    if let Some(folder) = &programs.config {
        wanted["env"][CONFIG_VARIABLE] = folder.as_str().into();
    }
    if wanted == present {
        return Ok(());
    }
    let text = file.edited(|root| {
        let servers = member_or(root, SERVERS, json!({})).object_value()?;
        let server = member_or(&servers, NAME, json!({})).object_value()?;
        for (name, value) in wanted.as_object()?.iter().filter(|(name, value)| present[name] != **value) {
            match member(&server, name) {
                Some(field) => field.set_value(input_of(value)),
                None => drop(server.append(name, input_of(value))),
            }
        }
        Some(())
    });
    file.save(Some(
        &text.map_err(|_| file.misshapen("`mcpServers` an object with an object for each server"))?,
    ))
}

/// Returns whether our server was there.
pub(super) fn remove(path: &Path) -> Result<bool> {
    JsonFile::take_out(path, COMMAND, |root| {
        let remove = || {
            let table = member(root, SERVERS)?;
            let servers = table.object_value()?;
            let server = member(&servers, NAME)?;
            server.value()?.to_serde_value().filter(is_ours)?;
            if servers.properties().len() == 1 && comments(&servers.children()).is_empty() {
                table.remove()
            } else {
                server.remove()
            }
            Some(())
        };
        remove().is_some()
    })
}

/// Tells whether the server is just as `install` writes it.
fn is_ours(server: &Value) -> bool {
    let mut written = json!({"command": server["command"], "args": ["mcp"]});
    if let Some(folder) = server["env"].get(CONFIG_VARIABLE) {
        written["env"][CONFIG_VARIABLE] = folder.clone();
    }
    *server == written && own_program(server).is_some_and(|path| path.has_root())
}

fn own_program(server: &Value) -> Option<PathBuf> {
    server["command"].as_str().map(PathBuf::from).filter(|program| {
        program.ends_with(COMMAND) || program.ends_with(memcore::platform::program_file(COMMAND))
    })
}
