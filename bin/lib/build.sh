#!/bin/sh
# build.sh DATA VERSION: the background job that a hook starts. It downloads the release, or else builds.
# In DATA/builds/VERSION it leaves `bin` or `failed`, and `no-release` with the reason if there was no download.
set -u

builds=$1/builds
version=$2
build=$builds/$version
cd "${0%/*}/../.." || exit
# shellcheck source=bin/lib/common.sh
. bin/lib/common.sh
# shellcheck source=bin/lib/release.sh
. bin/lib/release.sh

take_lock() {
    ln -s $$ "$build/lock" || { ! is_building "$build" && rm -f "$build/lock" && ln -s $$ "$build/lock"; }
}

# Two can break a dead lock at once. cargo's own lock then lines them up, and the last holder goes on.
holds_lock() {
    [ "$(readlink "$build/lock")" = $$ ]
}

# Sets `made` to the folder that has the binaries.
download_or_compile() {
    rm -rf "$build/download"
    if download_release "$PWD" "$version" "$build/download"; then
        echo "Downloaded and verified $shown"
        made=$release/bin
        return
    fi
    rm -rf "$build/download"
    echo "$no_release" | tee "$build/no-release.$$"
    mv -f "$build/no-release.$$" "$build/no-release"
    find_build_tools
    [ -z "$missing" ] || return
    made=$build/target/release
    # The session's variables are meant for its own project.
    unset CARGO_BUILD_TARGET RUSTFLAGS CARGO_ENCODED_RUSTFLAGS
    # The launcher reads from the progress bar how far the build is.
    CARGO_TERM_PROGRESS_WHEN=always CARGO_TERM_PROGRESS_WIDTH=80 CARGO_TERM_COLOR=never CARGO_TERM_QUIET=false \
        nice "$cargo" build --release --locked --target-dir "$build/target"
}

collect() {
    rm -rf "$build/new" && mkdir "$build/new" || return
    for binary in $binaries; do
        cp "$made/$binary" "$build/new/" || return
    done
    built=$("$build/new/claude-memory" --version)
    [ "$built" = "claude-memory $version" ] || ! echo "The plugin is version $version, but this built '$built'."
}

# The last version that worked stays, for the sessions that are still open on it.
remove_old_versions() {
    previous=
    for old in "$builds"/*; do
        # shellcheck disable=SC3013
        if [ "$old" != "$build" ] && [ -d "$old/bin" ] && ! [ "$previous" -nt "$old" ]; then previous=$old; fi
    done
    for old in "$builds"/*; do
        [ "$old" = "$build" ] || [ "$old" = "$previous" ] || is_building "$old" || rm -rf "$old"
    done
}

take_lock || exit 0
if [ -d "$build/bin" ] || [ -e "$build/failed" ]; then exec rm -f "$build/lock"; fi

missing=
download_or_compile >"$build/build.log" 2>&1
status=$?
# Uninstalled meanwhile, and cargo has made the folder again.
[ -L "$build/lock" ] || [ -d "$build/bin" ] || rm -rf "$build"
holds_lock || exit 0

if [ $status = 0 ] && collect >>"$build/build.log" 2>&1; then
    # First, so that opt-outs are known before any worker reads a transcript.
    "$build/new/claude-memory" catch-up
    # Before a waiting slash command goes on, so that the hooks after it are not replaced as they start.
    replace_links "$PWD" "$1" "$build/new"
    mv "$build/new" "$build/bin"
    remove_old_versions
else
    # With the tools that were missing, if any, so that the launcher knows to go on as soon as they are there.
    printf '%s' "$missing" >"$build/failed"
fi
rm -rf "$build/download" "$build/target" "$build/new" "$build/lock"

[ -d "$build/bin" ] || exit 1
"$build/bin/claude-memory" catch-up
exec "$build/bin/claude-memory" worker
