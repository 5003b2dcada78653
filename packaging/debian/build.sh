#!/usr/bin/env bash
# Makes a Debian package in a build folder that was set up with --prefix=/usr, and prints its path.
set -euo pipefail
umask 022

here=$(realpath "$(dirname "$0")")
maintainer='The hotlens contributors <hotlens@example.invalid>'
cd "$1"
root=debian/hotlens
doc=$root/usr/share/doc/hotlens
version=$(./hotlens --version | cut -d ' ' -f 2)
architecture=$(dpkg --print-architecture)

# describe FORMAT LIBRARY...: a list with commas, of the packages that hold these libraries' files.
describe() {
    local file package list=''
    for file in "${@:2}"; do
        package=$(dpkg-query -S "$(realpath "$(cc -print-file-name="$file")")")
        list+=${list:+, }$(dpkg-query -W -f "$1" "${package%%: *}")
    done
    echo "$list"
}

rm -rf debian
meson install --quiet --no-rebuild --destdir "$PWD/$root"
strip --remove-section=.comment --remove-section=.note "$root/usr/bin/hotlens"
mv "$root"/usr/share/zsh/{site-functions,vendor-completions}
chmod -R u=rwX,go=rX "$root"

# The notice of protobuf-c is the one that came with the copy that is linked in.
cat "$doc/LICENSE" "$here/linked-libraries.txt" >"$doc/copyright"
sed -n '/^Files: \*$/,/^$/p' /usr/share/doc/libprotobuf-c-dev/copyright | sed '1d; s/^ \.$//' >>"$doc/copyright"
rm "$doc/LICENSE"

printf 'hotlens (%s) unstable; urgency=medium\n\n  * Package hotlens %s.\n\n -- %s  %s\n' "$version" "$version" \
    "$maintainer" "$(date -Ru -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")" >"$doc/changelog"
gzip -9n "$doc/changelog" "$root"/usr/share/man/man1/*

# dpkg-shlibdeps cannot see the libraries that are loaded with dlopen.
mkdir "$root/DEBIAN"
touch debian/control
linked=$(dpkg-shlibdeps -O "$root/usr/bin/hotlens")
# shellcheck disable=SC2016 # these are dpkg-query's variables
{
    loaded=$(describe '${Package} (>= ${source:Upstream-Version})' lib{archive,capstone,debuginfod,microhttpd}.so)
    static=$(describe '${source:Package} (= ${source:Version})' lib{iberty,protobuf-c}.a)
}

cat >"$root/DEBIAN/control" <<END
Package: hotlens
Version: $version
Architecture: $architecture
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f 1)
Depends: ${linked#*=}, $loaded
Recommends: linux-perf
Suggests: binutils, less, python3
Built-Using: $static
Section: devel
Priority: optional
Description: viewer for the recordings of Linux perf
 hotlens reads what "perf record" wrote and shows where the cost is, by
 function, source line, call instruction and struct field. It works as text,
 as a full screen in a terminal, and as a page in a browser.
END
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

package=$PWD/hotlens_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$package" >&2
echo "$package"
