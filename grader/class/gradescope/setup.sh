#!/bin/bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"
. ./settings.sh
prefix=${WB_PREFIX:-/opt/wb}

# Students' programs run as another user, who must reach the compiler and wb's libraries.
umask 022
mkdir -p "$prefix/source"
tar -xzf wb-source.tar.gz -C "$prefix/source" --no-same-owner --no-same-permissions
"$prefix/source/bootstrap" build
cmake --install "$prefix/source/build" --prefix "$prefix" >/dev/null
command -v python3 >/dev/null || apt-get install -y python3 # for instructors' own generators
if ((${#packages[@]})) && ! dpkg -s "${packages[@]}" &>/dev/null; then # for OpenCL or OpenACC
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${packages[@]}"
fi

# That user must not reach the assignments and their generators. nvcc may be in source/.toolkit.
rm -rf "${prefix:?}"/source/*
chmod 700 . "$prefix/share/wb"

# A generator that cannot run here should fail the build, and not a student.
trial=$(mktemp -d)
"$prefix/bin/wb" datasets "$assignment" "$trial/data"
rm -rf "$trial"
