#!/bin/sh
# A compiler launcher: runs a command and saves its NUL-separated arguments in the file $1.
record=$1
shift
printf '%s\0' "$@" >"$record"
exec "$@"
