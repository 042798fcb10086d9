import { quote } from "../../system/shell.js";
import { MAX_TREE_BYTES } from "../archive.js";
import { LISTING_FORMAT } from "../listing.js";
import { DUMP_STATE } from "./shell-state.js";

/**
 * The sandbox's first process. Its script arrives on standard input, out of sight of `ps`. Whatever
 * precedes the first NUL is dropped, since dockerode's attach request can spill its body there.
 */
export const BOOTSTRAP = ["bash", "-c", 'read -rd ""; read -rd "" script; eval "$script"'];

/** Arguments of `find` whose output changes when a file does, caches of git and Python aside. */
export const LIST_FILES = [
  "-xdev \\( -name __pycache__ -o -name .pytest_cache -o -name .mypy_cache -o -name .ruff_cache \\) -prune",
  "-o -type d -printf '%p %m %U\\n' -o -path '*/.git/index' -printf '%p %s\\n'",
  "-o -printf '%p %s %i %C@\\n'",
].join(" ");

/**
 * The persistent shell. It opens the supervisor's pipes anew for each step, so no redirection cuts
 * it off, and it reads the token only after the command, so no command can print it. It is all one
 * line, so bash's messages count lines from the start of the command.
 */
const shellLoop = (dumpsState: boolean): string =>
  [
    "builtin unset BASH_EXECUTION_STRING __pawl_loop;",
    "while IFS= TMOUT= builtin read -r __pawl </proc/1/fd/4 &&",
    'LC_ALL=C TMOUT= builtin read -r -N "$__pawl" __pawl </proc/1/fd/4; do',
    // The inner loop absorbs a stray `break` or `continue`.
    'for _ in 1; do builtin eval -- "$__pawl" </dev/null >/proc/1/fd/5 2>&1; done;',
    "__pawl_status=$?;",
    "IFS= TMOUT= builtin read -r __pawl </proc/1/fd/4;",
    `builtin printf '\\0%sstatus %s %s\\0' "$__pawl" "$__pawl_status" "\${PWD-}" >/proc/1/fd/5;`,
    `{ ${dumpsState ? `${DUMP_STATE};` : ""} builtin printf '\\0%sstate\\0' "$__pawl";`,
    "} >/proc/1/fd/5 || builtin :;",
    "done",
  ].join(" ");

/**
 * Process 1, which nothing inside can signal. It keeps no files, so a full or emptied disk does not
 * stop it, and it never waits for a command, so it always sees Pawl's next request or Pawl's death.
 *
 * Descriptors: 4 commands to the shell, 5 the shell's output to the relay, 8 requests, 9 replies.
 * 7 has the replies to `aside`, which may come while a command's output fills 9.
 */
const SUPERVISOR = `
# Anywhere else, \`kill -1\` would reach processes that are not the sandbox's.
(($$ == 1)) || { echo 'The supervisor is not process 1.' >&2; exit 1; }
# bwrap passes on whatever descriptors Pawl itself inherited.
for path in /proc/1/fd/*; do fd=\${path##*/}; ((fd > 2)) && exec {fd}>&-; done
exec 7>&2 8<&0 9>&1 </dev/null >/dev/null 2>&1
trap : INT
declare -A helpers earlier
reply() { printf '\\0%s%s\\0' "$token" "$*" >&9; }
alive() { [[ $shell && -e /proc/$shell && -e /proc/$relay ]]; }
start_relay() { exec 5<> >(exec cat >&9 4>&- 5>&- 6>&- 7>&- 8<&- 9>&-); relay=$!; }

# Whether a process was running before this command, or descends from one that was.
is_earlier() {
  local at=$1 stat
  until [[ \${earlier[$at]} ]]; do
    ((at > 1)) && read -r stat <"/proc/$at/stat" || return
    stat=\${stat##*) } stat=\${stat#* } at=\${stat%% *}
  done
}

# Ends the shell and what its last command started. The relay lasts until it has passed on the last
# output, so nothing is spared if that would hold the relay's pipe open.
end_shell() {
  kill -STOP -1
  doomed=() spared=()
  for path in /proc/[0-9]*; do
    pid=\${path#/proc/}
    [[ $pid == 1 || $pid == "$relay" ]] && continue
    if is_earlier "$pid"; then spared+=("$pid"); else doomed+=("$pid"); fi
  done
  for pid in "\${spared[@]}"; do
    for path in "/proc/$pid/fd/"*; do
      [[ $path -ef /proc/1/fd/5 ]] && { doomed+=("\${spared[@]}"); spared=(); break 2; }
    done
  done
  kill -KILL "\${doomed[@]}"
  exec 4>&- 5>&-
  kill -CONT -1
  status=137
  [[ $shell ]] && { wait "$shell"; status=$?; wait "$relay"; }
  if ((\${#spared[@]})); then
    kill -STOP "\${stopped[@]}"
    for pid in "\${doomed[@]}"; do
      while read -r stat <"/proc/$pid/stat" && [[ \${stat##*) } != Z* ]]; do kill -KILL "$pid"; done
    done
  else
    while left=(/proc/[0-9]*); ((\${#left[@]} > 1)); do kill -KILL -1; done
    helpers=() earlier=()
  fi
  shell= relay= strays=() stopped=() family=()
}

# bash exits when it cannot fork. So background processes are stopped while this one forks, and
# ended if they have left it no room.
hold() {
  strays=() stopped=() family=() crowded=0
  for path in /proc/[0-9]*; do
    pid=\${path#/proc/}
    [[ $pid == 1 || $pid == "$shell" || $pid == "$relay" || \${helpers[$pid]} ]] && continue
    strays+=("$pid")
    read -r stat <"$path/stat" || continue
    stat=\${stat##*) } parent=\${stat#* }
    [[ $stat == T* ]] && stopped+=("$pid")
    [[ $stat == Z* ]] || family+=("$pid:\${parent%% *}")
  done
  ((\${#strays[@]})) || return
  kill -STOP -1
  tasks=(/proc/[0-9]*/task/*)
  ((\${#tasks[@]} > process_limit - 6)) && { earlier=(); end_shell; crowded=1; }
}
release() { ((\${#strays[@]})) && { kill -CONT -1; kill -STOP "\${stopped[@]}"; }; }

# Background processes keep the old pipe, which is drained so that they neither block nor die.
divert_background_output() {
  exec 6</proc/1/fd/5
  kill -KILL "$relay"
  wait "$relay"
  cat <&6 4>&- 5>&- 6<&- 7>&- 8<&- 9>&- &
  helpers[$!]=1
  start_relay
  exec 6<&-
}

do_start() {
  end_shell
  hold
  exec 4<> <(:)
  wait $!
  start_relay
  (
    trap - INT QUIT
    # When memory runs out, the kernel ends the shell's processes before this one.
    echo 1000 >/proc/self/oom_score_adj
    __pawl_loop=$shell_loop exec bash -c 'eval "$__pawl_loop"' 4>&- 5>&- 7>&- 8<&- 9>&-
  ) &
  shell=$!
  release
  do_run
}

send_command() { printf '%s\\n%s%s\\n' "$size" "$argument" "$token" >&4; }
do_run() {
  alive || { reply absent; return; }
  read -r _ _ _ _ pid_before </proc/loadavg
  ((size < 4000)) && { send_command; return; }
  # More than a pipe is sure to hold could block this process.
  hold
  if alive; then send_command 5>&- & helpers[$!]=1; else reply absent; fi
  release
}

do_check() { alive || reply gone; }
do_reset() { end_shell; reply ended "$status"; }

do_survey() {
  hold
  ((\${#strays[@]})) && [[ $shell ]] && divert_background_output
  earlier=()
  for pid in "\${strays[@]}" "\${!helpers[@]}"; do earlier[$pid]=1; done
  reply listing
  [[ $argument ]] && eval "list $argument" >&9
  reply surveyed "$crowded" "\${pid_before:-0}" "\${family[@]}"
  release
}
list() { find "$@" -xdev ${LISTING_FORMAT}; }

do_aside() {
  printf '\\0%sbegun\\0' "$token" >&7
  eval "$argument" >&7
  printf '\\0%sdone %s\\0' "$token" $? >&7
}

do_upload() {
  hold
  reply begun
  directory=\${argument#* } length=\${argument%% *}
  {
    [[ -d $directory ]] || mkdir -p -- "$directory"
    if ((length)); then
      head -c "$length" <&8 | {
        tar -xpf - --no-same-owner -C "$directory"; status=$?; cat >/dev/null; exit "$status"
      }
    else
      [[ -d $directory && -w $directory ]]
    fi
  } 2>&9
  reply transferred $?
  release
}

do_download() {
  hold
  reply begun
  if [[ -L $argument || ! -d $argument ]]; then
    reply transferred missing
  elif usage=$(du -sbx -- "$argument"); ((\${usage%%[!0-9]*}+0 > ${MAX_TREE_BYTES})); then
    reply transferred large
  else
    tar -cf - --one-file-system -C "$argument" . >&9
    reply transferred $?
  fi
  release
}

do_inventory() {
  hold
  reply begun
  find "$argument" -xdev -mindepth 1 -printf '%s %i %C@ %T@ %P\\0' >&9
  reply transferred $?
  release
}

do_pick() {
  hold
  reply begun
  head -c "\${argument%% *}" <&8 | {
    tar -cf - -C "\${argument#* }" --no-recursion --null -T - >&9; status=$?; cat >/dev/null; exit "$status"
  }
  reply transferred $?
  release
}

# Clears the way to a directory that a command has locked, or replaced with a file.
do_unlock() {
  hold
  path=
  while IFS= read -rd / name; do
    path=\${path%/}/$name
    if [[ -d $path ]]; then chmod u+rwx -- "$path"; else rm -f -- "$path"; fi
  done < <(printf '%s/' "$argument")
  chmod -R u+rX -- "$argument"
  find "$argument" -xdev -type d -exec chmod u+w {} +
  reply unlocked
  release
}

[[ $HOME != / && -w $HOME ]] || { export HOME=/tmp/home; mkdir -p "$HOME"; }
read -r kernel </proc/sys/kernel/osrelease
reply ready "$UID" "\${GROUPS[0]}" "$kernel" "$HOME"

# A line without the token is the remains of an upload that nothing read.
while read -r key verb size <&8; do
  [[ $key == "$token" ]] || continue
  argument=
  ((size)) && LC_ALL=C read -r -N "$size" argument <&8
  "do_$verb"
done
`
  .replace(/^ *#.*\n/gm, "")
  .replace(/^ +/gm, "");

export function supervisorScript(
  token: string,
  {
    processLimit,
    setup,
    watchesCommands,
  }: { processLimit: number; setup: string; watchesCommands: boolean },
): string {
  const settings = `token=${token} process_limit=${processLimit} shell_loop=${quote(shellLoop(watchesCommands))}`;
  return `\0${settings}\n${setup}\n${SUPERVISOR}\0`;
}
