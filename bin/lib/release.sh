# shellcheck shell=sh disable=SC2034,SC2154 # common.sh and the scripts that source this share its variables.
# Downloads and verifies this version's release, for install.sh and the background job. bin/lib/release.ps1 is its twin.

# download_release SOURCE VERSION FOLDER: unpacks the release of the plugin in SOURCE, and sets `release` to its folder.
# On failure it sets `no_release` to a sentence for the user. The caller deletes FOLDER either way.
download_release() {
    if has_local_changes "$1"; then
        refuse "This checkout has uncommitted changes, which a release would not have."
        return
    fi
    find_platform && find_releases "$1" || return
    bundle=memcore-$2-$platform
    archive=$3/$bundle.tar.gz
    url=$releases/v$2/$bundle.tar.gz
    shown=$(printf '%s\n' "$url" | sed 's|://.*@|://|')

    mkdir -p "$3" || refuse "The release cannot be saved in $3." || return
    fetch .sha256 && fetch "" || return
    actual=$(sha256 <"$archive" | cut -c1-64)
    [ -n "$actual" ] || refuse "The release cannot be verified without sha256sum or shasum." || return
    [ "$actual" = "$(head -n 1 "$archive.sha256" | cut -c1-64 | tr A-F a-f)" ] ||
        refuse "The download does not match its checksum, so it was deleted and not run: $shown" || return

    release=$3/$bundle
    # As root, tar would give the files to whoever has the id of the user who packed them.
    tar -xzof "$archive" -C "$3" || refuse "The release cannot be unpacked: $shown" || return
    for binary in $binaries; do
        [ -x "$release/bin/$binary" ] || refuse "The release has no $binary that can be run here: $shown" || return
    done
    [ "$("$release/bin/claude-memory" --version 2>/dev/null)" = "claude-memory $2" ] ||
        refuse "The release does not run here, or is not version $2: $shown"
}

refuse() {
    no_release=$1
    return 1
}

# git_in FOLDER ARGUMENTS: asks only that folder's own repository, and never one further up, such as a home folder's.
git_in() (
    unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
    [ -e "$1/.git" ] && git --no-optional-locks -C "$@" 2>/dev/null
)

has_local_changes() {
    [ -n "$(git_in "$1" status --porcelain --untracked-files=no)" ]
}

# Sets `platform` to the Rust target that the release workflow builds for this machine.
find_platform() {
    case $(uname -sm) in
    "Linux x86_64") platform=x86_64-unknown-linux-musl ;;
    "Linux aarch64" | "Linux arm64") platform=aarch64-unknown-linux-musl ;;
    "Darwin x86_64") platform=x86_64-apple-darwin ;;
    "Darwin arm64") platform=aarch64-apple-darwin ;;
    *) refuse "No release is made for this platform, $(uname -sm)." ;;
    esac
}

# find_releases SOURCE: sets `releases` to the address that has a folder for each tag.
find_releases() {
    releases=${MEMCORE_RELEASE_MIRROR:-}
    releases=${releases%/}
    [ -z "$releases" ] || return 0
    # The client's copy, in cache/MARKETPLACE/memcore/VERSION, has no .git. Its clone of the marketplace does.
    marketplace=${1%/*/*}
    clone=${marketplace%/cache/*}/marketplaces/${marketplace##*/}
    origin=$({ git_in "$1" ls-remote --get-url || git_in "$clone" ls-remote --get-url; } | web_address)
    [ -n "$origin" ] ||
        refuse "No release can be downloaded, because this copy of memcore has no git remote on a server." || return
    releases=$origin/releases/download
}

# Turns a git remote into its web address, without the login that was meant for git. A local path gives nothing.
web_address() {
    sed -e 's#/*$##' -e 's#\.git$##' | sed -E -n \
        -e 's#^(https?://)([^/]*@)?#\1#p' -e t \
        -e 's#^(ssh|git|git\+ssh)://([^/]*@)?([^/:]+)(:[0-9]*)?/#https://\3/#p' -e t \
        -e '\#://#d' \
        -e 's#^([^/]*@)?([^/:]+):/?#https://\2/#p'
}

# fetch SUFFIX: downloads the archive or its checksum. It gives up after five seconds with no connection, or ten with no data.
fetch() {
    if command -v curl >/dev/null; then
        answer=$(curl --silent --fail --location --globoff --proto-redir "=https,${url%%:*}" --connect-timeout 5 \
            --speed-limit 1000 --speed-time 10 --write-out '%{http_code}' --output "$archive$1" --url "$url$1") && return
    elif command -v wget >/dev/null; then
        answer=$(LC_ALL=C wget -S -t 1 -T 10 -O "$archive$1" -- "$url$1" 2>&1) && return
        answer=$(printf '%s\n' "$answer" | sed -n 's|^ *HTTP/[0-9.]* \([0-9]*\).*|\1|p' | tail -n 1)
    else
        refuse "The release cannot be downloaded without curl or wget."
        return
    fi
    case $answer in
    404 | 410) refuse "No release is published for this version and platform: $shown$1 was not found." ;;
    [45]??) refuse "The server refused the download with HTTP status $answer: $shown$1" ;;
    2??) refuse "The download stalled or broke off: $shown$1" ;;
    *) refuse "There is no network, or no working connection to the server: $shown$1" ;;
    esac
} </dev/null
