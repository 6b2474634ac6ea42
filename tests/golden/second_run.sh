# Stands in for podstamp in a golden case, and gives each result to a second run, which must change nothing.
# A case whose templates read what the run writes avoids that with `command podstamp`.
podstamp() {
  local first argument previous='' mode=stream flags=()
  for argument; do
    case $previous:$argument in
      *:-i | *:--in-place) mode=files ;;
      *:--check | *:--diff | *:--plan | *:-h | *:--help | :kinds) mode=other ;;
      :operands) mode=operands ;;
      --config:* | --values:* | --live:* | --preserve-from:* | --exclude:* | --report:* | --log-file:*) flags+=("$argument") ;;
      *:-f | *:-) ;;
      *) [ -e "$argument" ] || flags+=("$argument") ;;
    esac
    previous=$argument
  done

  first=$(mktemp "$SCRATCH/XXXXXX")
  command podstamp "$@" | cat >"$first" || { local status=$?; cat "$first"; return $status; }
  case $mode in
    stream) command podstamp "${flags[@]}" <"$first" 2>"$first.log" | diff "$first" - ;;
    operands) command podstamp <"$first" 2>"$first.log" | diff "$first" - ;;
    files) cp -a . "$first.files" && command podstamp "$@" 2>"$first.log" && diff -r --no-dereference "$first.files" . ;;
  esac >"$first.diff" || { echo "A second \`podstamp $*\` fails or changes the result:"; cat "$first".{log,diff}; } >>"$SCRATCH/faults"
  cat "$first"
}
