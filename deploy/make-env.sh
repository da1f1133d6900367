#!/usr/bin/env bash
# Write .env, or the file named, with a random value for each secret.
set -euo pipefail
root=$(dirname "$0")/..
target=${1:-$root/.env}

if [[ -e $target ]]; then
  echo "$target exists already, and is left as it is."
  exit
fi
umask 077
while IFS= read -r line; do
  if [[ $line =~ ^[A-Z_]+=$ ]]; then
    random=$(head -c 96 /dev/urandom | base64 | tr -dc 'A-Za-z0-9')
    line+=${random:0:43}
  fi
  printf '%s\n' "$line"
done < "$root/.env.example" > "$target"
echo "Wrote $target. It holds the admin passwords."
