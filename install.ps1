<#
.SYNOPSIS
Installs memcore as a Claude Code plugin on Windows, from a checkout or a release bundle. Safe to run again.
.DESCRIPTION
It downloads this version's release, and builds if there is none. It is for Windows PowerShell 5.1 and PowerShell 7.
.PARAMETER Build
Builds this checkout's own code.
.EXAMPLE
powershell -ExecutionPolicy Bypass -File install.ps1
#>
[CmdletBinding()]
param([switch]$Build)
Set-StrictMode -Version 3
$ErrorActionPreference = 'Stop'

# Finds a real program, and not an alias or a script of that name.
function Find-Program([string[]]$Names) {
    $found = Get-Command $Names -CommandType Application -ErrorAction Ignore | Select-Object -First 1
    if ($found) { $found.Path }
}

function Invoke-Program([string]$Program, [string[]]$Arguments) {
    # Otherwise Windows PowerShell stops at the first line on standard error.
    $ErrorActionPreference = 'Continue'
    try { $lines = @(& $Program @Arguments 2>&1) }
    catch { return @{ Succeeded = $false; Output = ''; WithErrors = "$_" } }
    @{
        Succeeded  = $LASTEXITCODE -eq 0
        Output     = @($lines | Where-Object { $_ -is [string] }) -join "`n"
        WithErrors = $lines -join "`n"
    }
}

function Get-Sha256([string]$Path) {
    [BitConverter]::ToString([Security.Cryptography.SHA256]::Create().ComputeHash([IO.File]::ReadAllBytes($Path))) -replace '-'
}

function Test-Version([string]$Binaries, [string]$Version) {
    (Invoke-Program "$Binaries/claude-memory.exe" @('--version')).Output -eq "claude-memory $Version"
}

function Find-Client {
    $client = if ($env:CLAUDE_BIN) { Find-Program $env:CLAUDE_BIN } else { Find-Program 'claude', "$HOME/.local/bin/claude.exe" }
    if (-not $client) {
        throw "install Claude Code first ('npm install -g @anthropic-ai/claude-code'), or set CLAUDE_BIN to its path."
    }
    $client
}

function Assert-Bundle([string]$Bundle, [string]$Version) {
    foreach ($line in [IO.File]::ReadAllLines("$Bundle/SHA256SUMS")) {
        $hash, $name = $line -split ' [ *]', 2
        if (-not (Test-Path -LiteralPath "$Bundle/$name") -or (Get-Sha256 "$Bundle/$name") -ne $hash) {
            throw "the bundle's files do not match its SHA256SUMS. Download and unpack it again."
        }
    }
    if (-not (Test-Version "$Bundle/bin" $Version)) {
        throw 'this bundle does not run here. See whether a virus scanner has blocked it, or install from a checkout.'
    }
}

# Returns the folder that has the binaries.
function Invoke-Build([string]$Checkout) {
    $cargoHome = if ($env:CARGO_HOME) { $env:CARGO_HOME } else { "$HOME/.cargo" }
    $cargo = Find-Program 'cargo', "$cargoHome/bin/cargo.exe"
    if (-not $cargo) {
        throw "building needs cargo (Rust) and Visual Studio's C++ build tools. Get both from https://rustup.rs, then run this again."
    }
    Write-Host 'Building memcore from this checkout. The first time takes a few minutes.'
    $target = if ($env:CARGO_TARGET_DIR) { $env:CARGO_TARGET_DIR } else { "$Checkout/target" }
    # cargo shows its progress on standard error.
    $ErrorActionPreference = 'Continue'
    & $cargo build --release --locked --manifest-path "$Checkout/Cargo.toml" --target-dir $target | Out-Host
    if ($LASTEXITCODE -ne 0) {
        throw "the build failed, and nothing was installed. It needs Visual Studio's C++ build tools. If Rust is too old, run 'rustup update'."
    }
    "$target/release"
}

# Lists a folder's files by their paths within it.
function Get-FileList([string]$Folder) {
    [IO.Directory]::GetFiles($Folder, '*', 'AllDirectories') | ForEach-Object { $_.Substring($Folder.Length + 1) }
}

# Windows lets a running program be renamed, but not overwritten or deleted, nor its folder be renamed. So files are
# swapped one by one, and an old one that still runs stays in .old until the next update.
function Install-Folder([string]$Fresh, [string]$Plugin) {
    $old = Join-Path $Plugin '.old'
    $null = New-Item -ItemType Directory -Force -Path $old
    $names = @(Get-FileList $Fresh) + @(Get-FileList $Plugin | Where-Object { $_ -notmatch '^\.old[\\/]' })
    foreach ($name in $names | Sort-Object -Unique) {
        $new, $file = (Join-Path $Fresh $name), (Join-Path $Plugin $name)
        if ([IO.File]::Exists($file)) { [IO.File]::Move($file, (Join-Path $old ([guid]::NewGuid()))) }
        if ([IO.File]::Exists($new)) {
            $null = [IO.Directory]::CreateDirectory([IO.Path]::GetDirectoryName($file))
            [IO.File]::Move($new, $file)
        }
    }
    Remove-Item -LiteralPath $old -Recurse -Force -ErrorAction Ignore
}

function Invoke-PluginCommand([string]$Client, [string[]]$Arguments) {
    $result = Invoke-Program $Client (@('plugin') + $Arguments)
    if (-not $result.Succeeded) {
        throw "'claude plugin $Arguments' failed. Fix what it says, or run 'claude update', then run this again:`n$($result.WithErrors)"
    }
}

function Add-ToUserPath([string]$Folder) {
    try {
        # Read from the registry, because [Environment] would expand the %VARIABLES% in the user's other entries for good.
        $key = [Microsoft.Win32.Registry]::CurrentUser.OpenSubKey('Environment', $true)
        $entries = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ })
        if ($entries -contains $Folder) { return }
        $key.SetValue('Path', (($entries + $Folder) -join ';'), 'ExpandString')
        # Removing a variable that does not exist only tells running programs to read the environment again.
        [Environment]::SetEnvironmentVariable('MEMCORE_PATH_CHANGED', [NullString]::Value, 'User')
        Write-Host "Added $Folder to your PATH. Open a new terminal for claude-memory and for Claude Code."
    }
    catch {
        Write-Host "Note: add $Folder to your PATH, under 'Edit environment variables for your account' in the Start menu."
    }
}

$work = $null
try {
    if (-not $env:LOCALAPPDATA) { throw 'LOCALAPPDATA is not set. On Linux and macOS, run install.sh.' }
    $client = Find-Client
    $version = (Get-Content -LiteralPath "$PSScriptRoot/.claude-plugin/plugin.json" -Raw | ConvertFrom-Json).version
    $plugin = [IO.Path]::Combine($env:LOCALAPPDATA, 'memcore', 'plugin')
    # Beside the plugin, so that files are moved into it by renaming.
    $work = "$plugin.new"
    if (Test-Path -LiteralPath $work) { Remove-Item -LiteralPath $work -Recurse -Force }

    $parts, $binaries = $PSScriptRoot, $null
    if (-not (Test-Path -LiteralPath "$PSScriptRoot/Cargo.toml")) {
        if ($Build) { throw 'a bundle has no source code. Run -Build in a checkout.' }
        Assert-Bundle $PSScriptRoot $version
        $binaries = "$PSScriptRoot/bin"
    }
    elseif (-not $Build) {
        . "$PSScriptRoot/bin/lib/release.ps1"
        Write-Host "Looking for the release of memcore $version..."
        try {
            $parts = Get-Release -Checkout $PSScriptRoot -Version $version -Folder (Join-Path $work 'download')
            $binaries = "$parts/bin"
            Write-Host "To use this checkout's own code instead, add -Build."
        }
        catch { Write-Host "$_" }
    }
    if (-not $binaries) { $binaries = Invoke-Build $PSScriptRoot }

    $fresh = Join-Path $work 'plugin'
    & "$PSScriptRoot/bin/lib/assemble.ps1" -Source $parts -Binaries $binaries -Folder $fresh
    Install-Folder $fresh $plugin
    Invoke-PluginCommand $client @('marketplace', 'add', $plugin)
    Invoke-PluginCommand $client @('install', 'memcore@memcore')
    Invoke-PluginCommand $client @('update', 'memcore@memcore')

    Write-Host "Installed memcore from $plugin."
    Add-ToUserPath (Join-Path $plugin 'bin')
    $privacy = [IO.Path]::Combine($plugin, 'docs', 'privacy.md')
    Write-Host "It keeps the redacted text of your conversations on this machine. The off switches are in $privacy"
    Write-Host "To search by meaning as well as by words, run 'claude-memory setup --semantic'. It downloads 182 MB."
    Write-Host "It is active from your next Claude Code session. 'claude-memory doctor' checks that all is well."
}
catch {
    [Console]::Error.WriteLine("install.ps1: $_")
    exit 1
}
finally {
    if ($work) { Remove-Item -LiteralPath $work -Recurse -Force -ErrorAction Ignore }
}
