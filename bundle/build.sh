#!/bin/sh
# Builds an archive that installs Steward with no network, and keeps it only if it has just done so.
set -eu

python=${PYTHON:-python3}
root=$(cd "$(dirname "$0")/.." && pwd)
out=${1:-$root/dist}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

platform=$("$python" "$root/bundle/platform_tag.py")
version=$("$python" -c 'import sys, tomllib; print(tomllib.load(sys.stdin.buffer)["project"]["version"])' <"$root/pyproject.toml")
name=steward-$version-$platform

echo "Gathering wheels for $platform"
mkdir "$work/$name"
"$python" -m pip wheel --quiet --disable-pip-version-check --constraint "$root/constraints.txt" \
    --wheel-dir "$work/$name/wheels" "$root[postgres]"
echo "$platform" >"$work/$name/platform"
(cd "$root" && cp -R bundle/install.sh bundle/platform_tag.py README.md CHANGELOG.md docs "$work/$name")
tar -czf "$work/$name.tar.gz" -C "$work" "$name"
rm -r "${work:?}/$name"

if unshare --map-root-user --net true 2>/dev/null; then
    echo "Trying the archive in a namespace with no network"
    offline="unshare --map-root-user --net"
else
    echo "Trying the archive with no package index; this system offers no network namespace"
    offline=""
fi
# With none of this user's settings, so that neither their packages nor their data are within reach.
cd "$work"
$offline env -i PATH="$PATH" HOME="$work" PYTHON="$("$python" -c 'import sys; print(sys.executable)')" sh -eu -c '
    tar -xzf "$1.tar.gz"
    "$1/install.sh" installed >/dev/null
    installed/bin/python -m pip check >&2
    installed/bin/python -c "import psycopg"
    printf "Name,Length\nPetrel,9\nSkua,14\n" >Boats.csv
    installed/bin/steward import Boats.csv >/dev/null
    installed/bin/steward ask "how many boats" | grep "2 boats" >/dev/null
    installed/bin/steward backup boats.backup >/dev/null
' trial "$name" || {
    echo "The archive did not install and answer, so it was not kept." >&2
    exit 1
}

mkdir -p "$out"
mv "$name.tar.gz" "$out"
echo "Made $out/$name.tar.gz"
