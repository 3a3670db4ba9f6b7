#!/bin/sh
# Makes build/flagmatrix_VERSION_ARCH.deb, without root. Run it from the checkout's root.
set -eu
umask 022

fail() {
    printf 'package: %s\n' "$1" >&2
    exit 2
}

for program in dpkg-deb dpkg-shlibdeps; do
    command -v $program >/dev/null || fail "there is no $program; install the package dpkg-dev, or use ./bootstrap install"
done

# Whoever makes the package, as Debian's own tools find them.
maintainer() {
    name=${DEBFULLNAME:-$(git config user.name 2>/dev/null || id -un)}
    address=${DEBEMAIL:-${EMAIL:-$(git config user.email 2>/dev/null || echo "$(id -un)@$(uname -n)")}}
    case $address in *'<'*) printf '%s' "$address" ;; *) printf '%s <%s>' "$name" "$address" ;; esac | tr -d '\n'
}

# A library that the package carries needs no other package, but what that library needs does. The CUDA tools bring all
# theirs but libc.
libraries() (
    cd "$work"
    : >debian/control
    set -- "$private/bin/flagmatrix"
    for file in "$private"/.deps/lib/* "$private"/.deps/bin/*; do [ ! -e "$file" ] || set -- "$@" "$file"; done
    found=$(dpkg-shlibdeps --warnings=0 -O -l"$private/.deps/lib" "$@" 2>log) ||
        fail "$(cat log)
cannot tell which packages hold the tool's libraries; run ./bootstrap --fetch-all package, which carries them"
    echo "${found#shlibs:Depends=}"
)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM HUP
# dpkg-shlibdeps knows a package's own libraries by this layout.
root=$work/debian/flagmatrix
private=$root/usr/lib/flagmatrix
mkdir -p "$root/DEBIAN"
sh packaging/stage.sh "$root/usr" /usr
strip --remove-section=.comment "$private/bin/flagmatrix"
gzip -9n "$root/usr/share/man/man1/flagmatrix.1"

version=$(build/flagmatrix --version)
version=${version#* }
architecture=$(dpkg --print-architecture)
depends="$(libraries), g++, binutils"
[ -e "$private/.deps/bin/ninja" ] || depends="$depends, ninja-build (>= 1.10)"
printf '%s: %s\n' Package flagmatrix Version "$version" Architecture "$architecture" Maintainer "$(maintainer)" \
    Installed-Size "$(du -sk --apparent-size "$root/usr" | cut -f 1)" Depends "$depends" |
    cat - packaging/control >"$root/DEBIAN/control"
(cd "$root" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum >DEBIAN/md5sums)

package=build/flagmatrix_${version}_$architecture.deb
# With xz, the default, a fetched toolkit would take minutes.
dpkg-deb --root-owner-group -Zgzip -z6 --build "$root" "$package.new" >/dev/null
mv "$package.new" "$package"
echo "Made $package ($(du -h "$package" | cut -f 1)). To install it: sudo apt install ./$package"
[ ! -d "$private/.deps/cuda" ] ||
    echo "It holds NVIDIA's tools from .deps/cuda, under NVIDIA's licence. WITH_CUDA=no leaves them out."
