#!/bin/sh
# Installs Earwitness for this user alone: the app, its menu entry and its file type.
# "install.sh --remove" takes those away, and leaves projects and settings alone.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
app=$HOME/.local/lib/earwitness
command=$HOME/.local/bin/earwitness

if [ "${1:-}" = --remove ]; then
  rm -rf "$app" "$command" "$data/applications/earwitness.desktop" "$data/mime/packages/earwitness.xml" \
    "$data/icons/hicolor/scalable/apps/earwitness.svg"
  said="Earwitness is removed."
else
  mkdir -p "$data" "$HOME/.local/lib" "$HOME/.local/bin"
  if ! [ "$here" -ef "$app" ]; then
    rm -rf "$app"
    cp -a "$here" "$app"
  fi
  ln -sf "$app/earwitness" "$command"
  cp -R "$app/share/." "$data"
  {
    grep -v '^Exec=' "$app/share/applications/earwitness.desktop"
    case $app in
    *[!A-Za-z0-9/._-]*) printf 'Exec="%s" %%f\n' "$app/earwitness" ;;
    *) printf 'Exec=%s %%f\n' "$app/earwitness" ;; # Without a desktop, xdg-open cannot read quotes.
    esac
  } >"$data/applications/earwitness.desktop"
  said="Earwitness is now in your applications menu, and opens .earwitness files."
fi
if command -v update-mime-database >/dev/null; then update-mime-database "$data/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$data/applications"; fi
echo "$said"
