debian postgresql

# The server refuses to run as root. Its collation is not by bytes, as on most real ones.
postgres_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)
as_postgres=(setpriv --reuid=postgres --regid=postgres --clear-groups env --chdir=/)
chmod o+x "$SCRATCH"
install -d -o postgres -m 700 "$SCRATCH/postgres"
"${as_postgres[@]}" "$postgres_bin/initdb" --pgdata="$SCRATCH/postgres" --auth=trust --no-sync --encoding=UTF8 \
  --locale=C.UTF-8 --locale-provider=icu --icu-locale=en-US >/dev/null
"${as_postgres[@]}" "$postgres_bin/postgres" -D "$SCRATCH/postgres" -h 127.0.0.1 -p 33063 -k '' -N 500 \
  >"$SCRATCH/postgres.log" 2>&1 &
SERVER_PIDS+=($!)
for _ in $(seq 300); do
  "$postgres_bin/pg_isready" -q -h 127.0.0.1 -p 33063 && break
  sleep 0.2
done
"$postgres_bin/pg_isready" -q -h 127.0.0.1 -p 33063 || { cat "$SCRATCH/postgres.log" >&2; exit 1; }
export TICKWHEEL_TEST_POSTGRES=postgres://postgres@127.0.0.1:33063
