# Downloads and verifies this version's release, for install.ps1, whose helpers it uses. bin/lib/release.sh is its twin.

# Unpacks the release of the checkout in Folder, and returns where it is. It throws a sentence for the user if it cannot.
function Get-Release([string]$Checkout, [string]$Version, [string]$Folder) {
    if (Invoke-Git $Checkout @('status', '--porcelain', '--untracked-files=no')) {
        throw 'This checkout has uncommitted changes, which a release would not have.'
    }
    # Windows on Arm runs these too.
    $bundle = "memcore-$Version-x86_64-pc-windows-msvc"
    $url = "$(Get-ReleaseAddress $Checkout)/v$Version/$bundle.zip"
    $shown = Hide-Login $url
    $archive = Join-Path $Folder "$bundle.zip"

    $null = New-Item -ItemType Directory -Force -Path $Folder
    Save-Download "$url.sha256" "$archive.sha256"
    Save-Download $url $archive
    if ((Get-Sha256 $archive) -ne ([IO.File]::ReadAllText("$archive.sha256") -split '\s')[0]) {
        throw "The download does not match its checksum, so it was deleted and not run: $shown"
    }

    Add-Type -AssemblyName System.IO.Compression.FileSystem
    try { [IO.Compression.ZipFile]::ExtractToDirectory($archive, $Folder) }
    catch { throw "The release cannot be unpacked: $shown" }
    $release = Join-Path $Folder $bundle
    if (-not (Test-Version "$release/bin" $Version)) { throw "The release does not run here, or is not version ${Version}: $shown" }
    Write-Host "Downloaded and verified $shown"
    $release
}

function Hide-Login([string]$Url) {
    $Url -replace '://.*@', '://'
}

# Asks only the checkout's own repository, and never one further up. It returns nothing if git fails or is missing.
function Invoke-Git([string]$Checkout, [string[]]$Arguments) {
    $git = Find-Program git
    if (-not $git -or -not (Test-Path -LiteralPath "$Checkout/.git")) { return }
    $result = Invoke-Program $git (@('--no-optional-locks', '-C', $Checkout) + $Arguments)
    if ($result.Succeeded) { $result.Output }
}

# Returns the address that has a folder for each tag. The login in a remote was meant for git, and is left out.
function Get-ReleaseAddress([string]$Checkout) {
    if ($env:MEMCORE_RELEASE_MIRROR) { return $env:MEMCORE_RELEASE_MIRROR.TrimEnd('/') }
    $remote = "$(Invoke-Git $Checkout @('ls-remote', '--get-url'))" -replace '(\.git)?/*$'
    switch -Regex ($remote) {
        '^(https?://)(?:[^/]*@)?(.*)' { return "$($Matches[1])$($Matches[2])/releases/download" }
        '^(?:ssh|git|git\+ssh)://(?:[^/]*@)?([^/:]+)(?::\d*)?/(.*)' { return "https://$($Matches[1])/$($Matches[2])/releases/download" }
        # One letter before the colon is a drive.
        '^(?:[^/]*@)?([^/:\\]{2,}):(?!//)/?(.*)' { return "https://$($Matches[1])/$($Matches[2])/releases/download" }
    }
    throw 'No release can be downloaded, because this copy of memcore has no git remote on a server.'
}

# Windows comes with curl. Unlike Invoke-WebRequest in Windows PowerShell, it can give up on a stalled download.
function Save-Download([string]$Url, [string]$Path) {
    $curl = Find-Program curl
    if (-not $curl) { throw 'The release cannot be downloaded without curl.' }
    $result = Invoke-Program $curl @(
        '--silent', '--fail', '--location', '--globoff', '--proto-redir', "=https,$($Url.Split(':')[0])", '--connect-timeout', '5',
        '--speed-limit', '1000', '--speed-time', '10', '--write-out', '%{http_code}', '--output', $Path, '--url', $Url)
    if ($result.Succeeded) { return }
    $shown = Hide-Login $Url
    switch -Regex ($result.Output) {
        '^(404|410)$' { throw "No release is published for this version and platform: $shown was not found." }
        '^[45]\d\d$' { throw "The server refused the download with HTTP status ${_}: $shown" }
        '^2\d\d$' { throw "The download stalled or broke off: $shown" }
    }
    throw "There is no network, or no working connection to the server: $shown"
}
