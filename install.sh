#!/bin/sh
# Installs mcptape from the files that make dist writes, after checking their checksum.
#
#   sh install.sh BASE_URL        or set MCPTAPE_BASE_URL; a folder will do too
#
# MCPTAPE_VERSION      which version (default: the one in BASE_URL/VERSION)
# MCPTAPE_INSTALL_DIR  where to (default: ~/.local/bin)
set -eu

fail() {
	echo "install.sh: $*" >&2
	exit 1
}

fetch() {
	case $base in
	*://*)
		if command -v curl >/dev/null; then curl -fsSL -o "$work/$1" "$base/$1"; else wget -q -O "$work/$1" "$base/$1"; fi
		;;
	*) cp "$base/$1" "$work/$1" ;;
	esac || fail "cannot get $base/$1"
}

# All in a function, so that a download of this script that was cut short does nothing.
main() {
	base=${1:-${MCPTAPE_BASE_URL:-}}
	base=${base%/}
	[ -n "$base" ] || fail "give the URL or folder that holds the archives"
	dir=${MCPTAPE_INSTALL_DIR:-$HOME/.local/bin}

	case $(uname -s) in
	Linux) os=linux ;;
	Darwin) os=darwin ;;
	*) fail "there is no archive for $(uname -s); on Windows, unpack the zip" ;;
	esac
	case $(uname -m) in
	x86_64 | amd64) arch=amd64 ;;
	aarch64 | arm64) arch=arm64 ;;
	*) fail "there is no archive for $(uname -m); go install builds from source" ;;
	esac

	work=$(mktemp -d)
	trap 'rm -rf "$work"' EXIT
	version=${MCPTAPE_VERSION:-}
	if [ -z "$version" ]; then
		fetch VERSION
		version=$(cat "$work/VERSION")
	fi
	version=${version#v}
	case $version in '' | *[!0-9A-Za-z.+-]*) fail "\"$version\" is not a version" ;; esac

	archive=mcptape_${version}_${os}_$arch.tar.gz
	fetch "$archive"
	fetch checksums.txt
	want=$(awk -v name="$archive" '$2 == name { print $1 }' "$work/checksums.txt")
	if command -v sha256sum >/dev/null; then got=$(sha256sum <"$work/$archive"); else got=$(shasum -a 256 <"$work/$archive"); fi
	[ -n "$want" ] && [ "$want" = "${got%% *}" ] || fail "the checksum of $archive is wrong or missing; nothing was installed"

	tar -xzf "$work/$archive" -C "$work" mcptape
	mkdir -p "$dir"
	# Beside it first, so that a running mcptape is replaced rather than overwritten.
	cp "$work/mcptape" "$dir/.mcptape.$$"
	chmod 755 "$dir/.mcptape.$$"
	mv -f "$dir/.mcptape.$$" "$dir/mcptape"
	echo "installed mcptape $version in $dir"
	case :$PATH: in *:"$dir":*) ;; *) echo "add $dir to your PATH" ;; esac
}

main "$@"
