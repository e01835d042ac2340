//! Keeps our MCP server in Gemini CLI's `settings.json`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::programs::{CONFIG_VARIABLE, Programs};
use crate::client::NAME;
use crate::json_file::{JsonFile, input_of, member};
use crate::{Error, Result};

const SERVERS: &str = "mcpServers";
const COMMAND: &str = "claude-memory";

pub(super) fn programs(path: &Path) -> Result<Vec<PathBuf>> {
    Ok(Vec::from_iter(own_program(&JsonFile::read(path.to_owned())?.values()?[SERVERS][NAME])))
}

/// Adds the server. Of one that is there already, only the program's path and our variable are set.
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
    wanted["command"] = programs.path(COMMAND).into();
    if let Some(folder) = &programs.config {
        wanted["env"][CONFIG_VARIABLE] = folder.as_str().into();
    }
    if wanted == present {
        return Ok(());
    }
    let text = file.edited(|root| {
        let servers = member(root, SERVERS)
            .unwrap_or_else(|| root.append(SERVERS, input_of(&json!({}))))
            .object_value()?;
        let server = member(&servers, NAME)
            .unwrap_or_else(|| servers.append(NAME, input_of(&json!({}))))
            .object_value()?;
        for (name, value) in wanted.as_object()?.iter().filter(|(name, value)| present[name] != **value) {
            match member(&server, name) {
                Some(field) => field.set_value(input_of(value)),
                None => drop(server.append(name, input_of(value))),
            }
        }
        Some(())
    })?;
    file.save(Some(&text))
}

/// Returns whether our server was there.
pub(super) fn remove(path: &Path) -> Result<bool> {
    JsonFile::take_out(path, COMMAND, |root| {
        let remove = || {
            let table = member(root, SERVERS)?;
            let servers = table.object_value()?;
            let server = member(&servers, NAME)?;
            own_program(&server.value()?.to_serde_value()?)?;
            if servers.properties().len() == 1 {
                table.remove()
            } else {
                server.remove()
            }
            Some(())
        };
        remove().is_some()
    })
}

fn own_program(server: &Value) -> Option<PathBuf> {
    server["command"].as_str().map(PathBuf::from).filter(|program| program.ends_with(COMMAND))
}
