#!/bin/sh
# build.sh DATA VERSION: the background build that a hook starts. It leaves DATA/builds/VERSION/bin, or `failed`.
set -u

builds=$1/builds
version=$2
build=$builds/$version
cd "${0%/*}/../.." || exit
# shellcheck source=bin/lib/common.sh
. bin/lib/common.sh

take_lock() {
    ln -s $$ "$build/lock" || { ! is_building "$build" && rm -f "$build/lock" && ln -s $$ "$build/lock"; }
}

# Two can break a dead lock at once. cargo's own lock then lines them up, and the last holder goes on.
holds_lock() {
    [ "$(readlink "$build/lock")" = $$ ]
}

compile() {
    find_build_tools
    # The session's variables are meant for its own project.
    unset CARGO_BUILD_TARGET RUSTFLAGS CARGO_ENCODED_RUSTFLAGS
    nice "$cargo" build --release --locked --target-dir "$build/target"
}

collect() {
    rm -rf "$build/new" && mkdir "$build/new" || return
    for binary in $binaries; do
        cp "$build/target/release/$binary" "$build/new/" || return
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

compile >"$build/build.log" 2>&1
status=$?
# Uninstalled meanwhile, and cargo has made the folder again.
[ -L "$build/lock" ] || [ -d "$build/bin" ] || rm -rf "$build"
holds_lock || exit 0

if [ $status = 0 ] && collect >>"$build/build.log" 2>&1; then
    # First, so that opt-outs are known before any worker reads a transcript.
    "$build/new/claude-memory" catch-up
    mv "$build/new" "$build/bin"
    remove_old_versions
else
    touch "$build/failed"
fi
rm -rf "$build/target" "$build/new" "$build/lock"

[ -d "$build/bin" ] || exit 1
"$build/bin/claude-memory" catch-up
exec "$build/bin/claude-memory" worker
