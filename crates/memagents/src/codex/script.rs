//! Finds the commands in the JavaScript through which some of Codex's models call their tools.

const CALLS: [&str; 2] = ["tools.exec_command(", "tools.shell_command("];

/// Lists the commands that are written out as one string. One that the script puts together is left out.
pub fn commands(script: &str) -> Vec<String> {
    let arguments = |(at, _)| CALLS.iter().find_map(|call| script[at..].strip_prefix(call));
    script.match_indices("tools.").filter_map(arguments).filter_map(command_in).collect()
}

fn command_in(arguments: &str) -> Option<String> {
    let (key, value) = arguments.trim_start().strip_prefix('{')?.split_once(':')?;
    let is_command = matches!(key.trim().trim_matches(['"', '\'']), "cmd" | "command");
    let (command, rest) = literal(value.trim_start()).filter(|_| is_command)?;
    rest.trim_start().starts_with([',', '}']).then_some(command)
}

/// Reads the string that starts the text, and returns it with what follows it.
fn literal(text: &str) -> Option<(String, &str)> {
    let mut rest = text.chars();
    let quote = rest.next().filter(|quote| "\"'`".contains(*quote))?;
    if let Some(Ok(json)) =
        serde_json::Deserializer::from_str(text).into_iter::<&serde_json::value::RawValue>().next()
    {
        return Some((serde_json::from_str(json.get()).ok()?, &text[json.get().len()..]));
    }
    let mut string = String::new();
    loop {
        string.push(match rest.next()? {
            mark if mark == quote => return Some((string, rest.as_str())),
            '$' if quote == '`' && rest.as_str().starts_with('{') => return None,
            '\\' => match rest.next()? {
                'n' => '\n',
                't' => '\t',
                other => other,
            },
            other => other,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::commands;

    #[test]
    fn only_a_command_that_is_written_out_is_found() {
        let script = r#"await Promise.all([tools.exec_command({cmd:"echo \"\u00e9\"",workdir:"/a"}),
            tools.shell_command({ "command": 'it\'s\nok' }), tools.exec_command({cmd: `ls`}),
            tools.exec_command({cmd: `rm ${x}`}), tools.exec_command({cmd: "rm " + x}), tools.exec_command({cmd}),
            tools.write_stdin({chars: "y"}), tools.exec_command({cmd: "cut"#;
        assert_eq!(commands(script), ["echo \"é\"", "it's\nok", "ls"]);
    }
}
