# Makes a plugin for Windows in Folder, from a checkout or a bundle and a folder of binaries.
param(
    [Parameter(Mandatory)][string]$Source,
    [Parameter(Mandatory)][string]$Binaries,
    [Parameter(Mandatory)][string]$Folder
)
Set-StrictMode -Version 3
$ErrorActionPreference = 'Stop'

# Get-Content and Set-Content would change the encoding in Windows PowerShell.
function Edit-File([string]$Path, [string]$Pattern, [string]$Replacement) {
    $file = Convert-Path -LiteralPath $Path
    [IO.File]::WriteAllText($file, ([IO.File]::ReadAllText($file) -creplace $Pattern, $Replacement))
}

$null = New-Item -ItemType Directory -Force -Path "$Folder/bin"
foreach ($part in '.claude-plugin', '.codex-plugin', 'hooks', 'commands', 'skills', 'docs', 'README.md', 'LICENSE') {
    Copy-Item -LiteralPath "$Source/$part" -Destination $Folder -Recurse -Force
}
$names = (Select-String -LiteralPath "$PSScriptRoot/common.sh" -Pattern '^binaries="(.*)"').Matches[0].Groups[1].Value
foreach ($name in $names -split ' ') {
    Copy-Item -LiteralPath "$Binaries/$name.exe" -Destination "$Folder/bin"
}

# The client runs a hook with no shell, and is not documented to add the extension.
Edit-File -Path "$Folder/hooks/hooks.json" -Pattern '(/bin/[a-z-]+)"' -Replacement '$1.exe"'

# Claude's shell may be Git Bash or PowerShell, where a quoted path is not a command. The bare name works in both.
$quoted = [regex]::Escape('"${CLAUDE_PLUGIN_ROOT}/bin/claude-memory"')
foreach ($page in Get-ChildItem -LiteralPath "$Folder/commands", "$Folder/skills" -Recurse -File -Filter *.md) {
    Edit-File -Path $page.FullName -Pattern "Bash\($quoted([^)]*)\)" -Replacement 'Bash(claude-memory$1), PowerShell(claude-memory$1)'
    Edit-File -Path $page.FullName -Pattern $quoted -Replacement 'claude-memory'
}
